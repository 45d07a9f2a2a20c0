//! Reading text that may be escaped any number of times, as JSON inside JSON is.

/// A set of bytes. Asking it takes no branch, where a test of several ranges mispredicts on mixed text.
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    /// The bytes of `list`, in which `a-z` is a range.
    pub(crate) const fn of(mut list: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [first, b'-', last, rest @ ..] | [first @ last, rest @ ..] = list {
            let mut byte = *first as usize;
            while byte <= *last as usize {
                set[byte] = true;
                byte += 1;
            }
            list = rest;
        }
        Self(set)
    }

    /// The visible ASCII characters that are not in `list`.
    pub(crate) const fn visible_but(mut list: &[u8]) -> Self {
        let mut set = Self::of(b"!-~");
        while let [byte, rest @ ..] = list {
            set.0[*byte as usize] = false;
            list = rest;
        }
        set
    }

    #[inline]
    pub(crate) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

/// The number of bytes at the start of `text`, up to `limit`, that satisfy `test`.
#[inline]
pub(crate) fn count(text: &[u8], limit: usize, test: impl Fn(u8) -> bool) -> usize {
    text.iter().take(limit).take_while(|&&byte| test(byte)).count()
}

/// Like [`count`], from the end.
#[inline]
pub(crate) fn count_back(text: &[u8], limit: usize, test: impl Fn(u8) -> bool) -> usize {
    text.iter().rev().take(limit).take_while(|&&byte| test(byte)).count()
}

/// Enough for six levels of JSON inside JSON.
const MAX_BACKSLASHES: usize = 64;

#[inline]
pub(crate) fn backslashes(text: &[u8]) -> usize {
    count(text, MAX_BACKSLASHES, |byte| byte == b'\\')
}

/// The character at the start of `text` and its length, reading `\n`, `\"` and the like at any depth.
#[inline]
pub(crate) fn character(text: &[u8]) -> Option<(u8, usize)> {
    let escapes = backslashes(text);
    Some(match *text.get(escapes)? {
        byte if escapes == 0 => (byte, 1),
        b'n' => (b'\n', escapes + 1),
        b'r' => (b'\r', escapes + 1),
        b't' => (b'\t', escapes + 1),
        byte @ (b'"' | b'\'' | b'/') => (byte, escapes + 1),
        _ => (b'\\', escapes),
    })
}

/// `text` after the characters of `set` that it starts with, escaped or not.
#[inline]
pub(crate) fn skip<'a>(mut text: &'a [u8], set: &[u8]) -> &'a [u8] {
    for _ in 0..128 {
        match character(text) {
            Some((byte, length)) if set.contains(&byte) => text = &text[length..],
            _ => break,
        }
    }
    text
}

/// Where the word starts, given letters and digits from `at` that may begin with the tail of an escape.
#[inline]
pub(crate) fn word_start(text: &[u8], at: usize) -> usize {
    let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
    at + match (text[..at].last(), &text[at..]) {
        (Some(b'\\'), [b'n' | b'r' | b't' | b'b' | b'f', ..]) => 1,
        (Some(b'\\'), [b'u', a, b, c, d, ..]) if is_hex(&[*a, *b, *c, *d]) => 5,
        (Some(b'%'), [a, b, ..]) if is_hex(&[*a, *b]) => 2,
        // The end of a terminal's code, which is its first letter.
        (Some(b'[' | b';' | b'?'), rest) if is_terminal_code(&text[..at]) => {
            let digits = count(rest, 4, |byte| byte.is_ascii_digit());
            if rest.get(digits).is_some_and(u8::is_ascii_alphabetic) { digits + 1 } else { 0 }
        }
        _ => 0,
    }
}

fn is_terminal_code(before: &[u8]) -> bool {
    let before = &before[..before.len() - count_back(before, 24, |byte| matches!(byte, b'0'..=b'9' | b';' | b'?'))];
    matches!(before, [.., 0x1b, b'['] | [.., b'1', b'b' | b'B', b'['])
}

/// Whether no letter or digit stands before `at`, other than one of an escape.
pub(crate) fn starts_word(text: &[u8], at: usize) -> bool {
    let glued = count_back(&text[..at], 6, |byte| byte.is_ascii_alphanumeric());
    glued == 0 || word_start(text, at - glued) == at
}

/// Whether `text` holds `word`, in any case.
pub(crate) fn contains(text: &[u8], word: &[u8]) -> bool {
    let Some(first) = word.first() else { return true };
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text)
        .any(|at| starts_with(&text[at..], word))
}

/// Whether `text` starts with `word`, in any case.
#[inline]
pub(crate) fn starts_with(text: &[u8], word: &[u8]) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// The words of a list that is kept as one string, which spares the start-up a relocation for each.
pub(crate) fn words(list: &str) -> impl Iterator<Item = &[u8]> {
    list.as_bytes().split(|&byte| byte == b' ')
}

/// Whether `word` is in `list`, in any case.
pub(crate) fn is_listed(list: &str, word: &[u8]) -> bool {
    words(list).any(|listed| listed.eq_ignore_ascii_case(word))
}
