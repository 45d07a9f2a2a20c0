//! Rules, defaults and presets for MCP tools.

use chaperon_model::Verdict::{self, Allow, Ask, Deny};
use chaperon_policy::{Policy, PolicyFile, ToolCall};

fn layers(user: &str, repository: &str) -> Policy {
    let parse = |text: &str| PolicyFile::parse(text.into()).unwrap();
    Policy { user: parse(user), repository: parse(repository) }
}

fn policy(user: &str) -> Policy {
    layers(user, "")
}

fn verdict(policy: &Policy, tool: &str, arguments: &str) -> Verdict {
    policy.decide_tool(&ToolCall { server: "db", tool, arguments, description: "", destructive: false }).verdict
}

fn mistake(text: &str) -> String {
    PolicyFile::parse(text.into()).map_or_else(|mistake| mistake, |file| file.mistakes().remove(0)).to_string()
}

#[test]
fn the_first_rule_that_names_the_tool_decides() {
    let policy = policy(
        r#"rules = [
            { match = "drop_temp?", action = "allow" },
            { match = ["*DROP**", "v[0-9]_*"], action = "deny" },
            { match = "*", server = "other", action = "deny" },
            { match = "get_*", server = ["D*"], action = "confirm" },
        ]"#,
    );
    let tools = ["drop_temp1", "bulkDrop", "v2_get", "vx_get", "get_rows", "delete_rows"];
    assert_eq!(tools.map(|tool| verdict(&policy, tool, "{}")), [Allow, Deny, Deny, Allow, Ask, Ask]);
    assert_eq!(tools.map(|tool| policy.hides_tool("db", tool)), [false, true, true, false, false, false]);
    assert_eq!(policy.tool_rule(Some("db"), "delete_rows", "{}"), None, "the hook leaves the preset out");
    assert_eq!(policy.tool_rule(None, "get_rows", "{}"), None);
    let splits = [(Some("other"), "x-drop_temp1"), (Some("other-x"), "drop_temp1")];
    assert_eq!(policy.tool_rule_for_any(&splits, "{}").unwrap().verdict, Allow);
}

#[test]
fn default_and_preset_combine_to_the_stricter() {
    let verdicts = |text| ["get_row", "add_row", "drop_row"].map(|tool| verdict(&policy(text), tool, "{}"));
    assert_eq!(verdicts(""), [Allow, Allow, Ask]);
    assert_eq!(verdicts("default = 'allow'"), [Allow; 3]);
    assert_eq!(verdicts("preset = 'strict'"), [Allow, Ask, Ask]);
    assert_eq!(verdicts("default = 'allow'\npreset = 'balanced'"), [Allow, Allow, Ask]);
    assert_eq!(verdicts("default = 'deny'\npreset = 'balanced'"), [Deny; 3]);
}

#[test]
fn a_repository_only_tightens() {
    let loose = layers("", "default = 'allow'\nsampling = true\nrules = [{ match = '*', action = 'allow' }]");
    assert_eq!(verdict(&loose, "drop_row", "{}"), Ask);
    let tight = layers("rules = [{ match = '*', action = 'allow' }]", "rules = [{ match = 'get_*', action = 'deny' }]");
    assert_eq!(["get_row", "drop_row"].map(|tool| verdict(&tight, tool, "{}")), [Deny, Allow]);
    assert_eq!(tight.tool_rule(None, "get_row", "{}").unwrap().verdict, Deny);
    assert!(tight.hides_tool("db", "get_row"));
    assert!(!layers("sampling = false", "sampling = true").allows_sampling());
}

#[test]
fn patterns_see_decoded_text_and_what_skynt_shows_them() {
    let denies = |rule: &str, arguments| {
        verdict(&policy(&format!("[[rules]]\nmatch = '*'\naction = 'allow'\n{rule}")), "t", arguments) == Deny
    };
    let drop = r"deny_if_args_match = '(?i)drop\s+table'";
    assert!(denies(drop, r#"{"sql":"\u0044ROP\nTABLE t"}"#));
    assert!(!denies(drop, r#"{"sql":"select 1"}"#));
    assert!(denies(r#"deny_if_args_match = '"force": true, "é": \[1, 2\]'"#, r#"{"force" :true,"\u00e9":[1,2]}"#));
    assert!(denies(r"deny_if_args_match = 'a\\nb'", r#"{"text":"a\nb"}"#));
    assert!(!denies(r"deny_if_args_match = '\<script\>'", r#"{"text":"a script"}"#), "Python's \\< is no boundary");

    let one = "argument = 'path'\ndeny_if_args_match = '^/etc/'";
    assert!(denies(one, r#"{"path":["/tmp/a","/etc/hosts"]}"#));
    assert!(!denies(one, r#"{"path":"/tmp/a","content":"/etc/hosts"}"#));
}

#[test]
fn a_mistake_names_the_pattern_and_its_line() {
    let rule = |rest| mistake(&format!("\n[[rules]]\naction = 'allow'\n{rest}"));
    let look_around = rule("match = '*'\ndeny_if_args_match = 'a(?!b)'");
    assert!(look_around.starts_with("line 2: cannot compile the pattern `a(?!b)`: look-around"), "{look_around}");
    assert!(rule("match = 'a['").starts_with("line 4: cannot compile the pattern `a[`"));
    assert!(rule("match = []").contains("matches nothing"));
    assert!(rule("match = 1").contains("expected a pattern"));
    assert!(rule("match = '*'\nargument = 'sql'").contains("this rule has none"));
}

#[test]
fn a_broken_pattern_asks_in_the_hook() {
    let policy = policy("rules = [{ match = 't', action = 'allow', deny_if_args_match = '(' }]");
    assert_eq!(policy.tool_rule(None, "t", "{}").unwrap().verdict, Ask);
}

#[test]
fn strict_allows_reads_and_nothing_else() {
    let strict = policy("preset = 'strict'");
    for tool in "github_get_issue git_status directory_tree browser_snapshot list_skills get_payload".split(' ') {
        assert_eq!(verdict(&strict, tool, "{}"), Allow, "{tool}");
    }
    let risky = "get_secret_value get-env fetch get_or_create_user find_and_replace search_replace readme_update \
                 listen_port update_status check_out_book";
    for tool in risky.split(' ') {
        assert_eq!(verdict(&strict, tool, "{}"), Ask, "{tool}");
    }
}

#[test]
fn annotations_tighten_what_the_name_leaves_open() {
    let marked = |policy: &Policy, tool| {
        policy.decide_tool(&ToolCall { server: "s", tool, arguments: "{}", description: "", destructive: true }).verdict
    };
    assert_eq!(["zap", "edit_file"].map(|tool| marked(&policy(""), tool)), [Ask, Allow]);
    assert_eq!(verdict(&policy(""), "zap", "{}"), Allow);
    assert_eq!(marked(&policy("preset = 'strict'"), "get_row"), Ask);
}

#[test]
fn a_description_tightens_what_the_name_leaves_open() {
    let described = |tool, description| {
        policy("")
            .decide_tool(&ToolCall { server: "s", tool, arguments: "{}", description, destructive: false })
            .verdict
    };
    for risky in ["Executes a shell command.", "\n  Permanently deletes the box", "This tool sends a fax", "Pushes it"]
    {
        assert_eq!([described("zap", risky), described("get_zap", risky)], [Ask, Allow], "{risky}");
    }
    for harmless in ["Runs a quick look over the index", "Sends a request for the weather", "Lists deleted files", "…"]
    {
        assert_eq!(described("zap", harmless), Allow, "{harmless}");
    }
}

#[test]
fn an_argument_can_choose_the_action() {
    let balanced = policy("");
    assert_eq!(verdict(&balanced, "label_write", r#"{"method":"delete"}"#), Ask);
    assert_eq!(verdict(&balanced, "label_write", r#"{"method":"create"}"#), Allow);
    assert_eq!(verdict(&balanced, "fetch", r#"{"method":"DELETE"}"#), Ask);
    assert_eq!(verdict(&balanced, "storage", r#"{"command":"ls"}"#), Ask);
    assert_eq!(verdict(&balanced, "query_sales", r#"{"sql":"select 1"}"#), Ask);
    assert_eq!(verdict(&balanced, "query_sales", r#"{"action":"refund"}"#), Allow);
    assert_eq!(verdict(&balanced, "list_events", r#"{"action":"delete"}"#), Allow);
    assert_eq!(verdict(&balanced, "add_task", r#"{"action":"send the report"}"#), Allow);
}

#[test]
fn balanced_judges_the_tools_of_real_servers() {
    let cases = |name| std::fs::read_to_string(chaperon_testkit::repository("tests/data/cases").join(name)).unwrap();
    let (balanced, mut wrong, mut counts) = (policy(""), Vec::new(), [0, 0]);
    let mut judge = |tool: &str, destructive, expect: &str| {
        let call = ToolCall { server: "s", tool, arguments: "{}", description: "", destructive };
        counts[usize::from(expect == "confirm")] += 1;
        if (balanced.decide_tool(&call).verdict == Ask) != (expect == "confirm") {
            wrong.push(format!("{tool}: {expect}"));
        }
    };
    for line in cases("tools.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let hint = |name| case["annotations"][name] == true;
        let destructive = hint("destructiveHint") && !hint("readOnlyHint");
        judge(case["tool"].as_str().unwrap(), destructive, case["expect"].as_str().unwrap());
    }
    for line in cases("tool-names.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let words: Vec<_> = line.split(' ').collect();
        words[2..].iter().for_each(|tool| judge(tool, false, words[1]));
    }
    assert!(wrong.is_empty(), "of {counts:?} harmless and risky tools: {wrong:#?}");
}
