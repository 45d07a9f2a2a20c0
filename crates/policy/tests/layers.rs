//! A repository can tighten the policy and never loosen it.

use chaperon_model::Verdict;
use chaperon_policy::{Known, Mode, Policy, PolicyFile};

fn file(text: &str) -> PolicyFile {
    PolicyFile::parse(text.to_owned()).unwrap()
}

const LOOSE: &str = r#"
guard = { mode = "audit", mask_results = false }
verdicts = { a = "allow" }
allow = { hosts = ["*"] }
commands = [{ id = "any", program = "*", verdict = "allow" }]
"#;

#[test]
fn a_repository_cannot_loosen() {
    let policy = Policy { repository: file(LOOSE), ..Policy::default() };
    assert_eq!((policy.mode("claude"), policy.verdict("a", Verdict::Ask)), (Mode::Enforce, Verdict::Ask));
    assert!(policy.masks_results() && policy.allow().hosts.is_empty() && policy.commands().next().is_none());
    let lines: Vec<_> = policy.repository.ignored_in_repository().iter().map(|mistake| mistake.line).collect();
    assert_eq!(lines, [3, 4, 5]);
}

#[test]
fn the_user_can_loosen_and_a_repository_can_take_it_back() {
    let mut policy = Policy { user: file(LOOSE), ..Policy::default() };
    assert_eq!((policy.mode("claude"), policy.verdict("a", Verdict::Deny)), (Mode::Audit, Verdict::Allow));
    assert!(!policy.masks_results() && !policy.is_strict());
    policy.repository = file("guard = { mode = 'enforce', mask_results = true, strict = true }\nverdicts.a = 'ask'");
    assert_eq!((policy.mode("claude"), policy.verdict("a", Verdict::Deny)), (Mode::Enforce, Verdict::Ask));
    assert!(policy.masks_results() && policy.is_strict());
}

#[test]
fn mistakes_name_their_line() {
    let mistake = PolicyFile::parse("version = 1\r\n[guard]\r\nmode = 'Audit'\r\n".into()).unwrap_err();
    assert!(mistake.line == 3 && mistake.message.contains("`audit`"), "{mistake}");
    let unknown =
        file("\n[verdicts]\ngit-froce = 'ask'").unknown_names(Known { rules: &["x", "git-force"], hosts: &[] });
    assert_eq!(unknown[0].to_string(), "line 3: there is no rule `git-froce`; the nearest is `git-force`");
}

#[test]
fn a_newer_format_is_named_as_such() {
    let mistake = PolicyFile::parse("version = 2\nnovelty = true".into()).unwrap_err();
    assert!(mistake.message.contains("newer Chaperon"), "{mistake}");
}
