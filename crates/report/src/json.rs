//! One JSON document with everything in it.

use std::io::{self, Write};

use chaperon_model::{Finding, Gap, Taxonomy};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::exposure::Exposure;
use crate::{Assessment, Protection, Subject};

/// The version of the JSON and NDJSON shapes. Fields are added without changing it.
pub const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    version: &'static str,
    generated: Timestamp,
    findings: Vec<Described<'a>>,
    accepted: u64,
    coverage: Coverage<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    protection: Option<&'a [Protection]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<&'a str>,
    #[serde(flatten)]
    extra: &'a Map<String, Value>,
}

/// A finding with what follows from its locations and category.
#[derive(Serialize)]
pub(crate) struct Described<'a> {
    #[serde(flatten)]
    pub finding: &'a Finding,
    pub source: Subject,
    #[serde(flatten)]
    pub exposure: Exposure<'a>,
    pub taxonomy: Taxonomy,
}

impl<'a> Described<'a> {
    pub fn all(assessment: &'a Assessment) -> impl Iterator<Item = Self> {
        assessment.findings().into_iter().map(|(source, finding)| Self {
            finding,
            source,
            exposure: Exposure::of(finding),
            taxonomy: finding.category.taxonomy(),
        })
    }
}

#[derive(Serialize)]
struct Coverage<'a> {
    files: u64,
    bytes: u64,
    gaps: Vec<&'a Gap>,
    partly_understood: Vec<&'a Gap>,
}

/// Writes the document, with the `extra` fields at its top level.
pub fn write(out: &mut dyn Write, assessment: &Assessment, extra: &Map<String, Value>) -> io::Result<()> {
    let document = Document {
        schema: SCHEMA,
        version: env!("CARGO_PKG_VERSION"),
        generated: assessment.machine.now,
        findings: Described::all(assessment).collect(),
        accepted: assessment.total(|scan| scan.accepted as u64),
        coverage: Coverage {
            files: assessment.total(|scan| scan.report.coverage.files),
            bytes: assessment.total(|scan| scan.report.coverage.bytes),
            gaps: assessment.gaps().collect(),
            partly_understood: assessment.partly_understood().collect(),
        },
        protection: assessment.protection.as_deref(),
        scope: assessment.scope.caveat(),
        extra,
    };
    pretty(out, &document)
}

/// Writes `value` indented, with a final line break.
pub fn pretty(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
