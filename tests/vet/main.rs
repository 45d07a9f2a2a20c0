//! `vet` and `skills`, through the binary.

mod cases;
mod config;
mod skills;

use chaperon_testkit::Outcome;
use serde_json::Value;

fn findings(outcome: &Outcome) -> Vec<Value> {
    outcome.json()["findings"].as_array().unwrap().clone()
}

/// The rules of the findings of medium severity or more, in the order of the report.
fn serious(outcome: &Outcome) -> Vec<String> {
    let serious = findings(outcome).into_iter().filter(|it| it["severity"] != "low" && it["severity"] != "info");
    serious.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

fn token() -> String {
    chaperon_secrets::samples::generate("github-token", &mut fastrand::Rng::with_seed(1))
}
