//! The MCP gateway, and Chaperon's own MCP tools.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use chaperon_testkit::{Sandbox, repository, run as finish};
use serde_json::{Value, json};

use crate::measure::{quantile, time};
use crate::{built, heading, peer, row, sandbox};

/// What `bench-gateway` reports, and the unit of each.
const FIGURES: [(&str, &str); 6] = [
    ("startup_ms", "ms"),
    ("latency_p50_us", "µs"),
    ("latency_p99_us", "µs"),
    ("own_rss_after_calls_mb", "MB"),
    ("result_1mb_p50_ms", "ms"),
    ("own_peak_rss_mb", "MB"),
];

pub fn run() {
    heading("The gateway", &["Path", "Start-up", "Call", "Call, p99", "Memory", "1 MB result", "Memory by then"]);
    let paths: [(&str, Option<PathBuf>); 3] =
        [("Direct", None), ("Chaperon", Some(built("chaperon"))), ("skynt", Some(peer("venv/bin/skynt")))];
    let rounds: Vec<_> = (0..5).map(|_| paths.each_ref().map(|(_, gateway)| relay(gateway.as_ref()))).collect();
    for (index, (name, _)) in paths.iter().enumerate() {
        let cells = FIGURES.map(|(key, unit)| {
            format!(
                "{:.1} {unit}",
                quantile(rounds.iter().map(|round| round[index][key].as_f64().unwrap()).collect(), 0.5)
            )
        });
        row(&[*name].into_iter().chain(cells.iter().map(String::as_str)).collect::<Vec<_>>());
    }
}

/// On one core, since spreading the three processes over several doubles the latency of every path.
fn relay(gateway: Option<&PathBuf>) -> Value {
    let sandbox = sandbox();
    let mut command = sandbox.program("taskset");
    command.args(["--cpu-list", "0"]).arg(repository("tests/tools/bench-gateway")).args(["--json", "--"]);
    if let Some(gateway) = gateway {
        command.arg(gateway).args(["run", "--"]);
    }
    finish(command.arg(peer("venv/bin/python3")).arg(repository("tests/tools/echo-server")), b"").json()
}

/// Prints a row of wall time for each tool of `chaperon mcp`.
pub fn time_own_tools(sandbox: &Sandbox, session: &str, runs: usize) {
    let mut command = sandbox.command(&["mcp", "--enable-recall"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let mut replies = BufReader::new(output).lines();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "bench", "version": "1" },
    });
    let tools = [
        ("scan_sessions", json!({})),
        ("vet_configs", json!({})),
        ("list_sessions", json!({})),
        ("session_stats", json!({})),
        ("search_sessions", json!({ "query": "xylophone", "hours": 8_760 })),
        ("get_session", json!({ "session_id": session })),
    ];
    for (tool, arguments) in tools {
        let once = |run| {
            let params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
            let request =
                json!({ "jsonrpc": "2.0", "id": format!("{tool}{run}"), "method": "tools/call", "params": params });
            let started = Instant::now();
            input.write_all(format!("{request}\n").as_bytes()).unwrap();
            let reply = replies.next().unwrap().unwrap();
            let seconds = started.elapsed().as_secs_f64();
            let reply: Value = serde_json::from_str(&reply).unwrap();
            assert!(reply["result"].is_object() && reply["result"]["isError"] != true, "{tool}: {reply}");
            seconds
        };
        row(&[&format!("MCP `{tool}`"), &time(quantile((0..runs).map(once).collect(), 0.5)), "", ""]);
    }
    drop(input);
    server.wait().unwrap();
}
