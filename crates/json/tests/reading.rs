//! The reader agrees with `serde_json` on valid input, and loses nothing on the rest.

use chaperon_json::{Document, Kind, Value};
use proptest::prelude::*;
use serde_json::json;

fn rebuild(value: Value<'_>) -> serde_json::Value {
    match value.kind() {
        Kind::Object => value.entries().map(|(key, value)| (key.text().unwrap(), rebuild(value))).collect(),
        Kind::Array => value.items().map(rebuild).collect(),
        Kind::String => json!(value.text()),
        _ => serde_json::from_slice(value.raw()).unwrap(),
    }
}

fn any_json() -> impl Strategy<Value = serde_json::Value> {
    let text = || "[a-c\"\\\\\\x00-\\x1f{},é😀]{0,8}|[a\"\\\\]{0,80}";
    let leaf = prop_oneof![Just(json!(null)), any::<i64>().prop_map(|n| json!(n)), text().prop_map(|s| json!(s))];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(|items| json!(items)),
            prop::collection::btree_map(text(), inner, 0..5).prop_map(|members| json!(members)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn agrees_with_serde_json(expected in any_json()) {
        for text in [expected.to_string(), format!("{expected:#}")] {
            let document = Document::parse(text.as_bytes());
            prop_assert!(document.is_complete());
            prop_assert_eq!(&rebuild(document.root()), &expected);
        }
    }

    #[test]
    fn a_cut_container_is_incomplete_and_can_be_walked(value in any_json(), cut in any::<prop::sample::Index>()) {
        let text = json!([value]).to_string();
        let document = Document::parse(&text.as_bytes()[..cut.index(text.len())]);
        prop_assert!(!document.is_complete());
        for value in document.root().descendants() {
            prop_assert!(value.text().is_some() == value.raw().starts_with(b"\""));
        }
    }
}

#[test]
fn escaped_and_repeated_keys_read_as_the_hosts_read_them() {
    let document = Document::parse(br#"{"command":"first","comm\u0061nd":"a\ud83db \ud83d\ude00"}"#);
    assert_eq!(document.root().get("command").text().unwrap(), "a\u{fffd}b 😀");
    assert_eq!(document.root().entries().count(), 2);
    assert!(!document.root().get("other").get("deeper").exists());
}

#[test]
fn deep_nesting_hides_nothing() {
    let text = format!(r#"{{"a":{}{},"b":"seen"}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert!(Document::parse(text.as_bytes()).root().get("b").is("seen"));
}
