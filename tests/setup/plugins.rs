//! The plugins in this repository.

use std::collections::BTreeSet;

use chaperon_testkit::{assert_generated, repository};

use crate::home::Home;

/// Writes the marketplace and its plugins below `~/market`.
pub fn copy_marketplace(home: &Home) {
    for (path, text) in chaperon_setup::plugins::files() {
        home.write(format!("market/{path}"), text);
    }
}

#[test]
fn are_what_the_source_of_setup_generates() {
    let files = chaperon_setup::plugins::files();
    files.iter().for_each(|(path, text)| assert_generated(path, text));
    let entries = walkdir::WalkDir::new(repository("plugins")).into_iter().map(Result::unwrap);
    let present: BTreeSet<_> =
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect();
    let generated = files.iter().filter(|(path, _)| path.starts_with("plugins/")).map(|(path, _)| repository(path));
    assert_eq!(present, generated.collect());
}

#[test]
fn pass_our_own_checks_and_name_only_commands_that_exist() {
    let home = Home::new();
    copy_marketplace(&home);
    home.ok("skills ../market");
    let skills = chaperon_setup::plugins::files().into_iter().filter(|(path, _)| path.ends_with("SKILL.md"));
    let text: String = skills.map(|(_, text)| text).collect();
    let commands: BTreeSet<_> = text.split('`').filter_map(|code| code.strip_prefix("chaperon ")).collect();
    assert!(commands.len() > 5);
    for command in commands {
        home.ok(&format!("{command} --help"));
    }
}

#[test]
fn doctor_sees_the_folders_of_antigravity_and_cursor() {
    for (host, folder) in
        [("antigravity", ".gemini/config/plugins/chaperon"), ("cursor", ".cursor/plugins/local/chaperon")]
    {
        let home = Home::new();
        copy_marketplace(&home);
        home.link(&home.home.join("market/plugins").join(host), folder);
        let status = home.status(host);
        assert_eq!((&status["state"], &status["routes"][0]["source"]), (&"enforcing".into(), &"the plugin".into()));
    }
}
