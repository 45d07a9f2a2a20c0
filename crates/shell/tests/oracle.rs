//! Compares the parser with `rable`, a full bash parser, on generated scripts.

use chaperon_shell::{Form, Part, Pipeline, Redirect, Word};
use proptest::prelude::*;
use proptest::sample::select;

/// Commands, with arguments that look like commands and are not.
const SIMPLE: [&str; 14] = [
    "one",
    "two 'a; no' \"b | no\"",
    "three a\\;no \\\n more",
    "four a#b >out 2>&1",
    "five $'it\\'s; no' ${v:-a;no}",
    "six done fi then }",
    "seven \"a \\\" ; no\" '$(no)'",
    "eight $((1 << 2)) <in",
    "nine <<< 'no; no'",
    "ten \"\\$(no)\" &>/dev/null",
    "{ eleven <<'E'\nno $(no)\nE\n}",
    "{ twelve <<-E\n\tno\n\tE\n}",
    "{ thirteen # ; no\n}",
    "[[ a < b && -n no ]]",
];
/// Ways to combine the scripts `A` and `B`.
const COMPOUND: [&str; 14] = [
    "A; B",
    "A\nB",
    "A && B",
    "A | B",
    "A & B",
    "( A ) || B",
    "if A; then B; fi",
    "while A; do B; done",
    "for x in no no; do A; done; B",
    "case no in no|x) A;; (*) B;; esac",
    "f() { A; }; B",
    "outer \"$( A )\"; B",
    "outer <( A ); B",
    "outer x$( A )y | B",
];

fn script() -> impl Strategy<Value = String> {
    select(&SIMPLE[..])
        .prop_map(str::to_owned)
        .prop_recursive(4, 24, 2, |inner| {
            (select(&COMPOUND[..]), inner.clone(), inner).prop_map(|(form, a, b)| {
                let (start, end) = form.split_once('B').unwrap();
                format!("{}{b}{end}", start.replace('A', &a))
            })
        })
        .prop_filter("the oracle looks two substitutions deep", |text| text.matches("outer").count() <= 2)
}

fn in_word(word: &Word, found: &mut Vec<String>) {
    for part in word {
        if let Part::Output { body, .. } | Part::ReadFrom(body) | Part::WriteTo(body) = part {
            programs(body, found);
        }
    }
}

fn programs(pipelines: &[Pipeline], found: &mut Vec<String>) {
    for command in pipelines.iter().flat_map(|pipeline| &pipeline.commands) {
        match &command.form {
            Form::Simple { words, .. } => {
                if let Some([Part::Bare(name)]) = words.first().map(Vec::as_slice) {
                    found.push((*name).to_owned());
                }
                words.iter().for_each(|word| in_word(word, found));
            }
            Form::Group { body, .. } | Form::Loop { body, .. } | Form::Function { body, .. } => programs(body, found),
            Form::Test(_) | Form::Expression(_) => {}
        }
    }
}

/// Read from the tree's debug form, which spares a match over its fifty kinds of node.
fn oracle(text: &str) -> Vec<String> {
    let tree = format!("{:?}", rable::parse(text, false).unwrap());
    let commands = tree.split("Command { assignments: [], words: [Node { kind: Word { value: \"").skip(1);
    commands.map(|rest| rest[..rest.find('"').unwrap()].to_owned()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 1000, ..Default::default() })]

    #[test]
    fn finds_the_commands_that_the_oracle_finds(text in script()) {
        let script = chaperon_shell::parse(&text);
        let mut found = Vec::new();
        programs(&script.body, &mut found);
        prop_assert_eq!(script.problem, None);
        prop_assert_eq!(found, oracle(&text));
    }

    #[test]
    fn any_text_parses_with_valid_spans(text in r#"[a-cé $'"`\\(){}\[\]<>|&;#=~%@*!\n\r0-2-]{0,40}"#) {
        for parse in [chaperon_shell::parse, chaperon_shell::parse_powershell, chaperon_shell::parse_cmd] {
            prop_assert!(parse(&text).body.iter().all(|pipeline| text.get(pipeline.span.clone()).is_some()));
        }
    }
}

#[test]
fn only_an_unquoted_heredoc_runs_its_substitutions() {
    for (delimiter, expected) in [("E", &["inner"][..]), ("'E'", &[]), ("\\E", &[])] {
        let text = format!("cat <<{delimiter}\n$(inner)\nE\nafter");
        let script = chaperon_shell::parse(&text);
        let [Redirect::Heredoc(index)] = script.body[0].commands[0].redirects[..] else { panic!("{script:?}") };
        let mut found = Vec::new();
        in_word(&script.heredocs[index], &mut found);
        assert_eq!((found, script.body.len()), (expected.iter().map(|name| name.to_string()).collect(), 2));
    }
}
