//! SARIF 2.1.0, for code-scanning services.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use chaperon_model::{Gap, Location, Severity, printable_lines};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::json::Described;
use crate::{Assessment, Machine};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT: &str = "%SRCROOT%";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Writes one run, with a result for each finding and a notification for each gap.
pub fn write(out: &mut dyn Write, assessment: &Assessment) -> io::Result<()> {
    let machine = &assessment.machine;
    let (mut rules, mut results, mut indexes) = (Vec::new(), Vec::new(), BTreeMap::new());
    for described in Described::all(assessment) {
        let index = *indexes.entry(&described.finding.rule).or_insert_with(|| {
            rules.push(rule(&described));
            rules.len() - 1
        });
        results.push(result(&described, index, machine));
    }
    let unread = assessment.gaps().map(|gap| notification(gap, "error", machine));
    let partly = assessment.partly_understood().map(|gap| notification(gap, "note", machine));
    let run = json!({
        "tool": {"driver": {"name": "Chaperon", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "originalUriBaseIds": {ROOT: {"uri": format!("{}/", file_uri(&machine.project).trim_end_matches('/'))}},
        "invocations": [{
            "executionSuccessful": assessment.gaps().next().is_none(),
            "endTimeUtc": machine.now,
            "toolExecutionNotifications": unread.chain(partly).collect::<Vec<_>>(),
        }],
        "results": results,
    });
    crate::json::pretty(out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn rule(Described { finding, taxonomy, .. }: &Described) -> Value {
    json!({
        "id": finding.rule,
        "shortDescription": {"text": finding.title},
        "fullDescription": {"text": finding.title},
        "help": {"text": finding.remedy},
        "defaultConfiguration": {"level": level(finding.severity)},
        "properties": {
            // GitHub reads its own severities and CWE links from these two.
            "security-severity": (["0.0", "2.0", "5.5", "8.0", "9.5"][finding.severity as usize]),
            "tags": ["security", finding.category, format!("external/cwe/{}", taxonomy.cwe.to_lowercase())],
            "taxonomy": taxonomy,
        },
    })
}

fn result(Described { finding, exposure, source, .. }: &Described, rule_index: usize, machine: &Machine) -> Value {
    // `locations` is for places that must all change to fix one result, and services show only its first.
    let mut places = finding.locations.iter().enumerate().map(|(id, place)| location(id, place, machine));
    let first: Vec<_> = places.by_ref().take(1).collect();
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": message(&format!("{}: {}\n{}", finding.title, finding.preview, finding.remedy)),
        "locations": first,
        "relatedLocations": places.collect::<Vec<_>>(),
        "occurrenceCount": finding.occurrences.max(1),
        "partialFingerprints": {"chaperon/v1": finding.fingerprint},
        "properties": {
            "severity": finding.severity,
            "confidence": finding.confidence,
            "source": source,
            "chain": finding.chain,
            "exposure": exposure,
        },
    })
}

fn location(id: usize, place: &Location, machine: &Machine) -> Value {
    let mut location = json!({"id": id, "physicalLocation": {"artifactLocation": artifact(&place.path, machine)}});
    if let Some(line) = place.line {
        location["physicalLocation"]["region"] = json!({"startLine": line.max(1)});
    }
    if let Some(key) = &place.key {
        location["logicalLocations"] = json!([{"fullyQualifiedName": key}]);
    }
    location
}

fn notification(gap: &Gap, level: &str, machine: &Machine) -> Value {
    let place = json!({"physicalLocation": {"artifactLocation": artifact(&gap.path, machine)}});
    json!({"level": level, "message": message(&gap.reason), "locations": [place]})
}

/// Even in a plain message, SARIF reads `[text](target)` as a link and `{0}` as a placeholder.
fn message(text: &str) -> Value {
    json!({"text": printable_lines(text).replace("](", "] (").replace('{', "{{").replace('}', "}}")})
}

fn artifact(path: &str, machine: &Machine) -> Value {
    let path = machine.cwd.join(path);
    match path.strip_prefix(&machine.project) {
        Ok(relative) => json!({"uri": encode(relative), "uriBaseId": ROOT}),
        Err(_) => json!({"uri": file_uri(&path)}),
    }
}

fn file_uri(path: &Path) -> String {
    // A Windows drive keeps its colon.
    format!("file:///{}", encode(path).trim_start_matches('/').replacen("%3A/", ":/", 1))
}

fn encode(path: &Path) -> String {
    utf8_percent_encode(&path.to_string_lossy().replace(MAIN_SEPARATOR, "/"), ESCAPED_IN_PATHS).to_string()
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    }
}
