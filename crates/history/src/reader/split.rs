//! Splits a long JSON value between two items of a list, so that a session of any length is read in pieces.

use chaperon_json::{Document, Kind, Value};

/// Hosts keep their lists of messages near the top.
const DEEPEST_LIST: usize = 8;
/// A member this short says what the record is, and is repeated in each piece.
const LONGEST_LABEL: usize = 64;

/// Where to split, and how to go on.
#[derive(Debug, PartialEq)]
pub(super) struct Split {
    /// Where the rest starts. What comes before it is JSON that is cut off.
    pub(super) at: usize,
    /// What makes the rest a value of the same shape as the whole. It has no line break, and is shorter than `at`.
    pub(super) opening: Vec<u8>,
}

/// Finds the outermost list of objects that is still open at the end of `start`.
pub(super) fn split(start: &[u8]) -> Option<Split> {
    let document = Document::parse(start);
    let (mut open, mut opening) = (document.root(), Vec::new());
    for _ in 0..DEEPEST_LIST {
        if open.kind() == Kind::Object {
            let (key, last) = open.entries().last()?;
            opening.push(b'{');
            for (key, value) in open.entries().filter(|&(_, value)| is_label(value) && value.span() != last.span()) {
                opening.extend([key.raw(), b":", value.raw(), b","].concat());
            }
            opening.extend([key.raw(), b":"].concat());
            open = last;
            continue;
        }
        let (earlier, last) = open.items().enumerate().last()?;
        opening.push(b'[');
        // Strings stay together, since they may be the lines of a key.
        if earlier > 0 && last.kind() == Kind::Object {
            opening.retain(|&byte| byte != b'\n');
            return Some(Split { at: last.span().start, opening }).filter(|split| 2 * split.opening.len() < split.at);
        }
        open = last;
    }
    None
}

fn is_label(value: Value<'_>) -> bool {
    value.raw().len() <= LONGEST_LABEL
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rest(start: &str) -> Option<String> {
        let Split { at, opening } = split(start.as_bytes())?;
        Some(String::from_utf8(opening).unwrap() + &start[at..])
    }

    #[test]
    fn the_rest_keeps_the_path_and_the_labels() {
        let long = "x".repeat(200);
        let start = format!("{{\"k\": [\n1], \"big\": \"{long}\", \"v\": {{\"all\": [{{\"a\": 1}}, {{\"b\": [{{}}, {{");
        assert_eq!(rest(&start).unwrap(), r#"{"k":[1],"v":{"all":[{"b": [{}, {"#);
        assert_eq!(rest(&format!(r#"[{{"a": [{{"b": "{long}"}}, {{"c""#)).unwrap(), r#"[{"a":[{"c""#);
    }

    #[test]
    fn only_a_list_of_objects_is_split() {
        let starts =
            [r#"{"a": "text"#, r#"{"a": ["one", "two", "three", "#, r#"[{"a": 1"#, "", "text", &"[".repeat(99)];
        assert_eq!(starts.map(rest), [const { None }; 6]);
    }
}
