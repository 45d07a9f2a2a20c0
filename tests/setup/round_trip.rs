//! An edit followed by its undo is the identity, for files in any layout.

use std::fs;

use chaperon_hosts::Host;
use chaperon_hosts::files::tree::Node;
use chaperon_hosts::files::{Format, Machine, Scope};
use chaperon_secrets::Scanner;
use chaperon_setup::Site;
use chaperon_setup::hooks::{HookFile, Wanted};
use chaperon_setup::servers::{Gateway, ServerFile, Standing};
use chaperon_store::Dirs;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

const PROGRAM: &str = "/opt/Zoë's tools/chaperon";

fn constant(texts: &[&str]) -> BoxedStrategy<String> {
    select(Vec::from_iter(texts.iter().map(|&text| text.to_owned()))).boxed()
}

/// A JSON list or table of some of `children`, in any order, with any blanks and comments between them.
fn container(brackets: [char; 2], children: Vec<BoxedStrategy<String>>) -> BoxedStrategy<String> {
    let gap = || constant(&["", "", " ", "\n", "\n  ", "\n\t", "\n\n    ", " // a, b \n  ", "/* ], */", "\n  /**/ "]);
    let count = children.len();
    let children = children.prop_flat_map(move |children| subsequence(children, 0..=count)).prop_shuffle();
    (children, prop::collection::vec((gap(), gap()), count + 1), any::<bool>())
        .prop_map(move |(children, gaps, has_last_comma)| {
            let spaced = children.iter().zip(&gaps).map(|(child, (before, after))| format!("{before}{child}{after}"));
            let comma = if has_last_comma && !children.is_empty() { "," } else { "" };
            format!("{}{}{comma}{}{}", brackets[0], Vec::from_iter(spaced).join(","), gaps[count].0, brackets[1])
        })
        .boxed()
}

fn table(members: Vec<(&'static str, BoxedStrategy<String>)>) -> BoxedStrategy<String> {
    let member = |(key, value): (&'static str, BoxedStrategy<String>)| {
        value.prop_map(move |value| format!("\"{key}\": {value}")).boxed()
    };
    container(['{', '}'], members.into_iter().map(member).collect())
}

fn list(item: &BoxedStrategy<String>) -> BoxedStrategy<String> {
    container(['[', ']'], vec![item.clone(); 2])
}

fn json_file() -> BoxedStrategy<String> {
    let word = constant(&[r#""db""#, r#""\u0064\/b""#, r#""C:\\é\\db.exe""#, r#""--""#]);
    let server = table(vec![("command", word.clone()), ("args", list(&word)), ("env", constant(&["{}"]))]);
    let foreign = list(&constant(&[r#"{"command": "lint"}"#, r#"{"matcher": "Bash", "hooks": []}"#]));
    let events = ["PreToolUse", "BeforeTool", "AfterTool", "preToolUse", "pre_run_command", "Stop"];
    let hooks = table(events.map(|event| (event, foreign.clone())).into());
    let servers = table(vec![("a", server.clone()), ("-b", server)]);
    let root = table(vec![
        ("hooks", hooks),
        ("mcpServers", servers),
        ("version", constant(&["1"])),
        ("chaperon", constant(&["{}", "{\n}"])),
    ]);
    let margin = || constant(&["", "", "\n", " // end", "\n\n"]);
    let whole = (constant(&["", "// mine\n"]), root, margin()).prop_map(|(start, root, end)| start + &root + &end);
    prop_oneof![9 => whole, 1 => margin()].boxed()
}

fn toml_file() -> BoxedStrategy<String> {
    let top = constant(&[
        "",
        "model = 'k2'\n",
        "hooks = []\n",
        "hooks = [ # none\n]\n",
        "hooks = [{ event = 'Stop', command = 'bell' }]\n",
    ]);
    let args =
        constant(&["", "args = []", "args = [ # none\n]", "args = ['a']", "args = [\n  \"a\", # why\n  'b',\n]"]);
    let server = (0..4, args, constant(&["'db'", "\"\\u0064b\"", "'''db'''"]), constant(&["", " # why", "  "]));
    let server = server.prop_map(|(style, args, command, end)| {
        let after = |start: &str| if args.is_empty() { String::new() } else { format!("{start}{args}") };
        match style {
            0 => format!("[mcp_servers.db]\n  command = {command}{end}{}", after("\n")),
            1 => format!("[mcp_servers.\"d b\"]{}\ncommand = {command}{end}\n[mcp_servers.\"d b\".env]", after("\n")),
            2 => format!("[mcp_servers]\ndb = {{ command = {command}{} }}{end}", after(", ")),
            _ => format!("[mcp_servers]\ndb.command = {command}{end}{}", after("\ndb.")),
        }
    });
    let section = constant(&["", "[[hooks]]\nevent = 'Stop'\ncommand = 'bell' # mine\n"]);
    let whole = (top, section, prop::option::of(server), constant(&["", "\n", "\n\n# end", "\n \n"]));
    whole
        .prop_map(|(top, section, server, end)| {
            let section = if top.starts_with("hooks") { "" } else { &section };
            format!("{top}{section}{}{end}", server.unwrap_or_default())
        })
        .boxed()
}

/// The text as editors save it.
fn saved(text: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    (constant(&["", "", "\u{feff}"]), text, constant(&["\n", "\r\n"]))
        .prop_map(|(mark, text, newline)| mark + &text.replace('\n', &newline))
}

/// Makes both kinds of edit to one file and undoes them, each pair in either order.
fn check(host: &str, original: &str, format: Format, order: [bool; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let site = Site { machine: Machine::isolated(home), ..Site::new(&Dirs::under(home), home, home) };
    let hooks = HookFile::new(&site, Host::by_id(host).unwrap(), Scope::User).unwrap();
    fs::create_dir_all(hooks.path.parent().unwrap()).unwrap();
    fs::write(&hooks.path, original).unwrap();
    let servers = ServerFile::named(&site, &hooks.path).unwrap();

    let wire = |strict| hooks.wire(&site, Wanted { program: Some(PROGRAM), strict, policy: None }).unwrap();
    let protect = || servers.protect(&site, Gateway { program: PROGRAM, policy: None }).unwrap().0;
    for is_hooks in [order[0], !order[0]] {
        site.apply(&if is_hooks { wire(None) } else { protect() }, &Scanner::built_in()).unwrap();
    }
    let edited = fs::read_to_string(&hooks.path).unwrap();
    assert!(Node::parse(&edited, format).is_ok() && hooks.is_wired().unwrap(), "{edited}");
    assert!(servers.servers(&site).unwrap().iter().all(|server| server.standing != Standing::Unprotected), "{edited}");
    assert!(wire(None).is_empty() && protect().is_empty(), "{edited}");
    assert!(!original.contains('\r') || !edited.replace("\r\n", "").contains('\n'), "{edited:?}");

    site.apply(&wire(Some(true)), &Scanner::built_in()).unwrap();
    for is_hooks in [order[1], !order[1]] {
        site.apply(
            &if is_hooks { hooks.unwire(&site) } else { servers.unprotect(&site).map(|(change, _)| change) }.unwrap(),
            &Scanner::built_in(),
        )
        .unwrap();
    }
    assert_eq!(fs::read_to_string(&hooks.path).unwrap(), original, "by way of {edited}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn json(host in select(&["gemini", "claude", "cursor", "copilot", "antigravity", "windsurf"][..]), text in saved(json_file()), order: [bool; 2]) {
        check(host, &text, Format::Json, order);
    }

    #[test]
    fn toml(text in saved(toml_file()), order: [bool; 2]) {
        check("kimi", &text, Format::Toml, order);
    }
}
