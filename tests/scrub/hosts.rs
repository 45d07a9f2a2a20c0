//! The real hosts resume a scrubbed session, and the model then sees only masks.
#![cfg(target_os = "linux")]

use chaperon_testkit::sandbox;

use crate::*;

fn resumes_after_a_scrub(host: &str) {
    let (sandbox, typed, printed) = (sandbox!(), token(1), password(2));
    sandbox.write("project/settings.txt", format!("DB_PASSWORD={printed}\n"));
    let first = sandbox.drive(host).shell("cat settings.txt").prompt(&format!("remember the heron, and {typed}"));
    assert!(first.model_saw(&typed) && first.model_saw(&printed), "{:?}", first.outcome);
    fs::remove_file(sandbox.project.join("settings.txt")).unwrap();

    let outcome = sandbox.run(&["scrub", "--yes"]);
    assert_eq!(outcome.code, 0, "{outcome:?}");
    assert_eq!(secret_findings(&sandbox), [Value::Null; 0]);
    assert_eq!([holders(&sandbox, &typed), holders(&sandbox, &printed)].concat(), NO_FILES);

    let second = sandbox.drive(host).option("--resume").prompt("which bird was it?");
    assert_eq!(second.outcome.code, 0, "{:?}", second.outcome);
    assert!(second.model_saw(&format!("remember the heron, and {}", mask_of(&typed))));
    assert!(second.model_saw(&format!("DB_PASSWORD={}", mask_of(&printed))));
    assert!(!second.model_saw(&typed) && !second.model_saw(&printed));
}

#[test]
fn claude_resumes() {
    resumes_after_a_scrub("claude");
}

#[test]
fn codex_resumes() {
    resumes_after_a_scrub("codex");
}

#[test]
fn gemini_resumes() {
    resumes_after_a_scrub("gemini");
}

#[test]
fn copilot_resumes() {
    resumes_after_a_scrub("copilot");
}

/// The agent itself runs the scrub, so its session is surely running.
#[test]
fn a_running_host_keeps_its_session() {
    for host in ["claude", "codex", "copilot"] {
        let sandbox = sandbox!();
        let command = format!("sleep 1; '{}' scrub --yes --format json > result.json", sandbox.binary.display());
        sandbox.drive(host).shell(&command).prompt(&token(1));
        let result: Value = serde_json::from_str(&sandbox.read("project/result.json")).unwrap();
        let files = result["files"].as_array().unwrap();
        assert!(!files.is_empty() && files.iter().all(|file| file["status"] == "in-use"), "{host}: {result}");
    }
}
