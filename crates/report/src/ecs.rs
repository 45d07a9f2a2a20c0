//! One JSON event a line, with the field names of the Elastic Common Schema.

use std::io::{self, Write};

use chaperon_model::{Gap, Severity};
use serde_json::{Map, Value, json};

use crate::assessment::tally;
use crate::json::{Described, SCHEMA};
use crate::{Assessment, Machine, Protection, Scan, Subject, words};

const ECS_VERSION: &str = "8.17.0";

/// Writes an event for each finding, and for each scan its gaps and a summary, so that a clean machine is heard too.
pub fn write(out: &mut dyn Write, assessment: &Assessment) -> io::Result<()> {
    let dataset = |subject: Subject| subject.heading().to_lowercase();
    let findings = Described::all(assessment).map(|described| (dataset(described.source), finding(&described)));
    let scans = assessment.scans.iter().flat_map(|scan| {
        scan.report.coverage.gaps.iter().map(gap).chain([summary(scan)]).map(|event| (dataset(scan.subject), event))
    });
    let hosts = assessment.protection.iter().flatten().map(|host| ("protection".to_owned(), protection(host)));
    findings.chain(scans).chain(hosts).try_for_each(|(dataset, event)| emit(out, &assessment.machine, &dataset, event))
}

fn emit(out: &mut dyn Write, machine: &Machine, dataset: &str, mut event: Value) -> io::Result<()> {
    event["@timestamp"] = json!(machine.now);
    event["ecs"] = json!({"version": ECS_VERSION});
    event["observer"] = json!({"product": "chaperon", "version": env!("CARGO_PKG_VERSION")});
    event["host"] = json!({"name": machine.name.as_deref().map(str::to_lowercase)});
    event["user"] = json!({"name": machine.user});
    event["event"]["module"] = json!("chaperon");
    event["event"]["dataset"] = json!(format!("chaperon.{dataset}"));
    event["event"]["category"] = json!([if dataset == "sessions" { "intrusion_detection" } else { "configuration" }]);
    event["event"]["type"] = json!(["info"]);
    event["chaperon"]["schema"] = json!(SCHEMA);
    serde_json::to_writer(&mut *out, &event)?;
    writeln!(out)
}

fn protection(host: &Protection) -> Value {
    json!({
        "message": format!("The guard is {} in {}", host.state.describe(), host.name),
        "event": {"kind": "state", "action": "protection"},
        "chaperon": {"protection": host},
    })
}

fn finding(described: &Described) -> Value {
    let Described { finding, exposure, taxonomy, .. } = described;
    json!({
        "message": finding.title,
        "event": {
            "kind": "alert",
            "action": "finding",
            "severity": severity_number(finding.severity),
            "start": exposure.first_seen,
            "end": exposure.last_seen,
        },
        "rule": {"id": finding.rule, "name": finding.title, "category": finding.category},
        "file": {"path": finding.locations.first().map(|place| &place.path)},
        "threat": {"framework": "MITRE ATLAS", "technique": {"id": [taxonomy.atlas]}},
        "chaperon": described,
    })
}

fn gap(gap: &Gap) -> Value {
    json!({
        "message": format!("Not read: {}", gap.reason),
        "event": {"kind": "event", "action": "gap", "outcome": "failure", "reason": gap.reason},
        "file": {"path": gap.path},
    })
}

fn summary(scan: &Scan) -> Value {
    let coverage = &scan.report.coverage;
    let severities: Map<_, _> =
        tally(scan.findings()).into_iter().map(|(severity, count)| (severity.to_string(), json!(count))).collect();
    let findings = words::count(scan.report.findings.len(), "finding");
    json!({
        "message": format!("{}: {findings} in {}", scan.subject.heading(), words::count(coverage.files, "file")),
        "event": {
            "kind": "event",
            "action": "scan",
            "outcome": if coverage.gaps.is_empty() { "success" } else { "failure" },
        },
        "chaperon": {"summary": {
            "findings": scan.report.findings.len(),
            "severities": severities,
            "accepted": scan.accepted,
            "files": coverage.files,
            "bytes": coverage.bytes,
            "gaps": coverage.gaps.len(),
            "partly_understood": coverage.partly_understood.len(),
        }},
    })
}

/// The scale that Elastic's own detection rules use.
fn severity_number(severity: Severity) -> u8 {
    [0, 21, 47, 73, 99][severity as usize]
}
