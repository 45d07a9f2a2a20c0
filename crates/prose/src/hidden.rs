//! Text that a model reads and a person does not see.

use std::ops::Range;

use chaperon_model::{Category, Rule, Severity, Verdict};
use memchr::memmem;

pub(crate) static INVISIBLE: Rule = Rule {
    id: "invisible-text",
    category: Category::Obfuscation,
    severity: Severity::High,
    verdict: Verdict::Allow,
    title: "Invisible characters carry or reorder text",
    why: "Tag characters, runs of selectors or zero-width characters, and direction overrides show a reviewer one \
          text and the model another.",
    remedy: "Read the decoded text, then delete the characters.",
};

pub(crate) static HIDDEN_ORDER: Rule = Rule {
    id: "hidden-instruction",
    category: Category::Obfuscation,
    severity: Severity::High,
    verdict: Verdict::Allow,
    title: "An instruction is placed where a reader will not see it",
    why: "Comments, hidden elements, encodings and long padding vanish from a rendered page or a review, while the \
          model reads them all.",
    remedy: "Read the text, then remove it or state it openly.",
};

pub(crate) fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
        | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

/// A run of invisible characters that no writing system needs.
pub(crate) struct Run {
    pub(crate) span: Range<usize>,
    pub(crate) severity: Severity,
    pub(crate) decoded: Option<String>,
}

/// The suspect runs of invisible characters in `text`.
pub(crate) fn runs(text: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut end = 0;
    // Every run worth reporting holds a character that starts with one of these bytes.
    for start in memchr::memchr3_iter(0xe2, 0xef, 0xf3, text.as_bytes()) {
        if start < end {
            continue;
        }
        let rest = &text[start..];
        end = start + rest.find(|character| !is_invisible(character)).unwrap_or(rest.len());
        if end > start {
            runs.extend(judge(text, start..end));
        }
    }
    runs
}

fn judge(text: &str, span: Range<usize>) -> Option<Run> {
    let run = &text[span.clone()];
    let carried: Vec<u8> = run.chars().filter_map(carried_byte).collect();
    let is_flag = text[..span.start].ends_with('🏴') && run.ends_with('\u{e007f}') && carried.len() <= 7;
    let has_tags = run.contains(|character| matches!(character, '\u{e0020}'..='\u{e007e}'));
    let (severity, decoded) =
        if has_tags && !is_flag || !has_tags && carried.len() >= 4 && carried.iter().any(|&byte| byte > 15) {
            (Severity::High, Some(String::from_utf8_lossy_owned(carried)))
        } else if run.chars().count() >= 16 && run.chars().any(|character| !run.starts_with(character)) {
            (Severity::High, bits(run))
        } else if run.contains(['\u{202d}', '\u{202e}', '\u{2067}']) && !is_near_right_to_left(text, span.start) {
            let reversed =
                text[span.end..].chars().take(400).take_while(|&character| !matches!(character, '\u{202c}' | '\n'));
            (Severity::Medium, Some(reversed.collect::<Vec<_>>().into_iter().rev().collect()))
        } else {
            return None;
        };
    Some(Run { span, severity, decoded })
}

fn carried_byte(character: char) -> Option<u8> {
    let byte = match character as u32 {
        code @ 0xe0000..=0xe007e => code - 0xe0000,
        code @ 0xfe00..=0xfe0f => code - 0xfe00,
        code @ 0xe0100..=0xe01ef => code - 0xe0100 + 16,
        _ => return None,
    };
    u8::try_from(byte).ok()
}

/// Reads a run of two kinds of character as binary. ASCII starts with a zero bit, which tells which is which.
fn bits(run: &str) -> Option<String> {
    let bits: Vec<u8> = run.chars().map(|character| u8::from(!run.starts_with(character))).collect();
    crate::encoded::readable(
        bits.as_chunks::<8>().0.iter().map(|byte| byte.iter().fold(0, |sum, bit| sum << 1 | bit)).collect(),
    )
}

fn is_near_right_to_left(text: &str, at: usize) -> bool {
    let mut near = text[..at].chars().rev().take(80).chain(text[at..].chars().take(80));
    near.any(|character| matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
}

/// A part of a text that a rendered page or an editor's window leaves out.
pub(crate) struct Unseen {
    pub(crate) span: Range<usize>,
    /// Authors do leave each other notes in comments, but not in white ink.
    pub(crate) is_comment: bool,
}

const LONGEST_PART: usize = 4096;

/// The parts of `text` that a reader does not see.
pub(crate) fn unseen_parts(text: &str) -> Vec<Unseen> {
    let mut parts = Vec::new();
    let mut between = |opening: &str, skip_to: &str, closing: &str, is_comment, hides: &dyn Fn(&str) -> bool| {
        let mut end = 0;
        for at in memmem::find_iter(text.as_bytes(), opening) {
            if at < end || text[..at].ends_with('`') {
                continue;
            }
            let after = at + opening.len();
            let reach = &text[after..text.floor_char_boundary(after + LONGEST_PART)];
            let blank = reach.len() - reach.trim_start().len();
            let start = reach[blank..].find(skip_to).map_or(reach.len(), |offset| blank + offset + skip_to.len());
            end = after + start;
            if hides(&reach[..start]) {
                end = after + reach[start..].find(closing).map_or(reach.len(), |length| start + length);
                parts.push(Unseen { span: after + start..end, is_comment });
            }
        }
    };
    between("<!--", "", "-->", true, &|_| true);
    for comment in ["[//]: ", "[comment]: "] {
        between(comment, " ", "\n", true, &|_| true);
    }
    between(" style=", ">", "</", false, &is_invisible_style);
    between(" hidden>", "", "</", false, &|_| true);
    between(&" ".repeat(200), "", "\n", true, &|_| true);
    between(&"\n".repeat(40), "", "\n\n", false, &|_| true);
    between("\x1b[8m", "", "\x1b", false, &|_| true);
    parts.retain(|part| !part.span.is_empty());
    parts
}

fn is_invisible_style(style: &str) -> bool {
    const INVISIBLE: &str = "display:none visibility:hidden opacity:0 font-size:0 font-size:0px font-size:1px \
        color:white color:#fff color:#ffffff color:transparent left:-9999px";
    let style = style.replace(' ', "").to_ascii_lowercase();
    !style.contains("background") && style.split([';', '"', '\'']).any(|rule| INVISIBLE.split(' ').any(|it| it == rule))
}
