//! `chaperon guard --self-test`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use chaperon_hosts::{HOSTS, Host};
use chaperon_model::{Severity, printable};
use chaperon_report::layout::{GOOD, paint, severity_style};
use chaperon_report::words::count;

use crate::terminal;

pub fn run(only: Option<&'static Host>) -> anyhow::Result<ExitCode> {
    let program = std::env::current_exe().context("cannot find this program's own file")?;
    let checks = chaperon_guard::self_test(&program, only.as_ref().map_or(HOSTS, std::slice::from_ref));
    anyhow::ensure!(!checks.is_empty(), "this host has no hooks; `chaperon protect` guards its MCP servers");

    let mut out = terminal::styled();
    for checks in checks.chunk_by(|a, b| a.host == b.host) {
        let failures: Vec<_> = checks.iter().filter_map(|check| Some((check.name, check.failure.as_ref()?))).collect();
        let mark =
            if failures.is_empty() { paint(GOOD, "ok    ") } else { paint(severity_style(Severity::High), "FAILED") };
        writeln!(out, "{mark}  {} ({})", checks[0].host.name, count(checks.len(), "check"))?;
        for (name, failure) in failures {
            writeln!(out, "        expected that {name}, but {}", printable(failure))?;
        }
    }
    writeln!(out, "\nThis tests the binary. `chaperon doctor` tells whether your agents call it.")?;
    out.flush()?;
    Ok(ExitCode::from(u8::from(checks.iter().any(|check| check.failure.is_some()))))
}
