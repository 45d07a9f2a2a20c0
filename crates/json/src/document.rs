//! One pass over the input that records where each value starts and ends.

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use crate::{Kind, Value};

/// One value. Nodes stand in document order, so a container's descendants follow it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// The index of the first node after this one's descendants.
    pub(crate) next: usize,
}

/// The structure of one JSON text. Strings are decoded only when asked for.
#[derive(Debug)]
pub struct Document<'a> {
    pub(crate) input: &'a [u8],
    pub(crate) nodes: Vec<Node>,
    complete: bool,
}

impl<'a> Document<'a> {
    /// Reads the first value of `input`, as far as it goes.
    pub fn parse(input: &'a [u8]) -> Self {
        Self::parse_from(input, if input.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 })
    }

    /// Reads the object that follows this value in the input, if one does.
    pub fn following(&self) -> Option<Self> {
        let end = self.nodes.first()?.end;
        self.input[end..].trim_ascii_start().starts_with(b"{").then(|| Self::parse_from(self.input, end))
    }

    fn parse_from(input: &'a [u8], at: usize) -> Self {
        dispatch!(Level::new(), simd => Self::parse_with(simd, input, at))
    }

    #[inline(always)]
    fn parse_with(simd: impl Simd, input: &'a [u8], mut at: usize) -> Self {
        const NO_PARENT: usize = usize::MAX;
        let mut nodes: Vec<Node> = Vec::with_capacity(64);
        // While a container is open, its `next` links to its parent, which saves a stack.
        let mut open = NO_PARENT;
        let mut complete = true;
        while let Some(&byte) = input.get(at) {
            let start = at;
            at += 1;
            match byte {
                b' ' | b'\t' | b'\r' | b',' | b':' => continue,
                b'\n' => {
                    at += input[at..].first_chunk().map_or(0, |line| indentation(simd, line));
                    continue;
                }
                b'{' | b'[' => {
                    let kind = if byte == b'{' { Kind::Object } else { Kind::Array };
                    nodes.push(Node { kind, start, end: input.len(), next: open });
                    open = nodes.len() - 1;
                }
                b'}' | b']' => {
                    let count = nodes.len();
                    let Some(node) = nodes.get_mut(open) else { break };
                    complete &= (node.kind == Kind::Object) == (byte == b'}');
                    node.end = at;
                    open = std::mem::replace(&mut node.next, count);
                }
                b'"' => {
                    let end = string_end(simd, input, at);
                    complete &= end.is_some();
                    at = end.unwrap_or(input.len());
                    let kind = if end.is_some() { Kind::String } else { Kind::CutString };
                    nodes.push(Node { kind, start, end: at, next: nodes.len() + 1 });
                }
                _ => {
                    complete &= matches!(byte, b'-' | b'0'..=b'9' | b't' | b'f' | b'n');
                    at += input[at..].iter().take_while(|byte| !b",:]}[{\" \t\r\n".contains(byte)).count();
                    nodes.push(Node { kind: Kind::Scalar, start, end: at, next: nodes.len() + 1 });
                }
            }
            if open == NO_PARENT {
                break;
            }
        }
        complete &= !nodes.is_empty() && open == NO_PARENT && input[at..].trim_ascii_start().is_empty();
        let count = nodes.len();
        while let Some(node) = nodes.get_mut(open) {
            open = std::mem::replace(&mut node.next, count);
        }
        Self { input, nodes, complete }
    }

    /// The outermost value; missing if the input holds none.
    pub fn root(&self) -> Value<'_> {
        Value::new(self, 0)
    }

    /// Whether the input was one whole value, with every string and bracket closed and nothing after it.
    pub fn is_complete(&self) -> bool {
        self.complete
    }
}

/// One bit for each of the first 32 `bytes` that is `wanted`.
#[inline(always)]
fn positions(simd: impl Simd, bytes: &[u8], wanted: u8) -> u32 {
    u8x32::from_slice(simd, &bytes[..32]).simd_eq(wanted).to_bitmask() as u32
}

#[inline(always)]
fn indentation(simd: impl Simd, line: &[u8; 32]) -> usize {
    positions(simd, line, b' ').trailing_ones() as usize
}

/// The offset after the quote that closes a string whose contents start at `from`.
///
/// Most strings are short, and the long ones are full of escaped quotes. Both would cost a call of `memchr` each.
#[inline(always)]
fn string_end(simd: impl Simd, input: &[u8], from: usize) -> Option<usize> {
    let closes = |quote: usize| input[from..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let mut at = from;
    // The window starts two bytes early, to tell the quotes that follow exactly one backslash.
    while let Some(window) = input.get(at.wrapping_sub(2)..).and_then(<[u8]>::first_chunk::<34>) {
        let escaped = positions(simd, &window[1..], b'\\') & !positions(simd, window, b'\\');
        let mut quotes = positions(simd, &window[2..], b'"') & !escaped;
        while let Some(offset) = quotes.lowest_one() {
            if closes(at + offset as usize) {
                return Some(at + offset as usize + 1);
            }
            quotes &= quotes - 1;
        }
        at += 32;
    }
    (at..input.len()).find(|&at| input[at] == b'"' && closes(at)).map(|quote| quote + 1)
}
