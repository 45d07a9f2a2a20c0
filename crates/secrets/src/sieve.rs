//! The one pass over every byte, which picks out the few places that are worth a closer look.
//!
//! Every token is a long word that holds a digit or a capital, and every other secret stands next to one of a few cues.
//! Both are found 64 bytes at a time, and neither depends on whether the text is escaped.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// The least length of a run.
pub(crate) const MIN_RUN: usize = 16;

/// What a cue may announce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    Key,
    Name,
    Url,
    Escape,
    Option,
    Sql,
    Dsn,
    Pgpass,
}

/// Four bytes each, in any case; `?` is any byte. Cues of one group share a bit of the filter, so each group is
/// chosen such that mixing its members' bytes rarely gives common text.
const CUES: [([u8; 4], Cue, u8); 29] = [
    (*b"pwd?", Cue::Name, 0),
    (*b" -p?", Cue::Option, 0),
    (*b"://?", Cue::Url, 1),
    (*b"\\/??", Cue::Escape, 1),
    (*b"@tcp", Cue::Dsn, 2),
    (*b" -u ", Cue::Option, 2),
    (*b" -a ", Cue::Option, 2),
    (*b" --u", Cue::Option, 2),
    (*b"by '", Cue::Sql, 2),
    (*b":543", Cue::Pgpass, 2),
    (*b"key?", Cue::Key, 3),
    (*b"auth", Cue::Name, 3),
    (*b"secr", Cue::Name, 4),
    (*b"bear", Cue::Name, 4),
    (*b"sig=", Cue::Name, 4),
    (*b"pat=", Cue::Name, 5),
    (*b"pass", Cue::Name, 5),
    // The escapes of printable characters alone, since `\u001b` fills the output of a terminal.
    (*b"u002", Cue::Escape, 5),
    (*b"u003", Cue::Escape, 5),
    (*b"u004", Cue::Escape, 5),
    (*b"u005", Cue::Escape, 5),
    (*b"u006", Cue::Escape, 5),
    (*b"u007", Cue::Escape, 5),
    (*b"toke", Cue::Name, 6),
    (*b"cook", Cue::Name, 6),
    (*b"cred", Cue::Name, 6),
    (*b"%2??", Cue::Escape, 7),
    (*b"%3??", Cue::Escape, 7),
    (*b"%6??", Cue::Escape, 7),
];

/// A set of bytes for each of eight bits, as look-ups by low and high nibble, repeated for each 16-byte lane.
#[derive(Clone, Copy)]
struct Nibbles([[u8; 64]; 2]);

impl Nibbles {
    const EMPTY: Self = Self([[0; 64]; 2]);

    const fn add(&mut self, first: u8, last: u8, bit: u8) {
        let mut byte = first as usize;
        while byte <= last as usize {
            let mut lane = 0;
            while lane < 64 {
                self.0[0][lane + byte % 16] |= 1 << bit;
                self.0[1][lane + byte / 16] |= 1 << bit;
                lane += 16;
            }
            byte += 1;
        }
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, bytes: &[u8]) -> u8x64<S> {
        let bytes = u8x64::from_slice(simd, &bytes[..64]);
        let low = u8x64::from_slice(simd, &self.0[0]).swizzle_dyn_within_blocks(bytes & 15);
        low & u8x64::from_slice(simd, &self.0[1]).swizzle_dyn_within_blocks(bytes >> 4)
    }
}

static CUE_BYTES: [Nibbles; 4] = {
    let mut tables = [Nibbles::EMPTY; 4];
    let mut index = 0;
    while index < 4 * CUES.len() {
        let (bytes, _, group) = CUES[index / 4];
        let (table, byte) = (&mut tables[index % 4], bytes[index % 4]);
        if byte == b'?' {
            table.add(0, 255, group);
        }
        table.add(byte, byte, group);
        table.add(byte.to_ascii_uppercase(), byte.to_ascii_uppercase(), group);
        index += 1;
    }
    tables
};

/// The bits of `RUN_BYTES` that stand for digits and capitals.
const NOTABLE: u8 = 0b111;

static RUN_BYTES: Nibbles = {
    let mut table = Nibbles::EMPTY;
    table.add(b'0', b'9', 0);
    table.add(b'A', b'O', 1);
    table.add(b'P', b'Z', 2);
    table.add(b'a', b'o', 3);
    table.add(b'p', b'z', 4);
    table.add(b'_', b'_', 5);
    table.add(b'+', b'+', 6);
    table.add(b'-', b'-', 6);
    table.add(b'/', b'/', 6);
    table
};

/// Whether `byte` is in either base64 alphabet, which is what runs are made of.
#[inline]
pub(crate) fn is_run_byte(byte: u8) -> bool {
    RUN_BYTES.0[0][usize::from(byte % 16)] & RUN_BYTES.0[1][usize::from(byte / 16)] != 0
}

/// Takes what the sieve finds: runs in order, and cues in order.
pub(crate) trait Sink {
    /// A whole run of at least `MIN_RUN` bytes, with a digit or a capital in it.
    fn run(&mut self, run: Range<usize>);
    fn cue(&mut self, at: usize, cue: Cue);
}

pub(crate) fn sift(text: &[u8], sink: &mut impl Sink) {
    sift_at(Level::new(), text, sink);
}

/// The vector loop only notes its hits, a batch at a time. A call from inside it would cost it its registers.
fn sift_at(level: Level, text: &[u8], sink: &mut impl Sink) {
    let (mut sieve, mut batch) = (Sieve::default(), [Hits::default(); BATCH]);
    // The last block may be empty, so that a run at the very end is closed too.
    while sieve.base <= text.len() {
        let count = dispatch!(level, simd => sieve.fill(simd, text, &mut batch));
        batch[..count].iter().for_each(|hits| hits.report(text, sink));
    }
}

const BATCH: usize = 16;

/// What was found in a block of 64 bytes, with one bit for each byte.
#[derive(Clone, Copy, Default)]
struct Hits {
    base: usize,
    /// The bytes that follow a run.
    ends: u64,
    /// The bytes at which a cue may start.
    cues: u64,
    /// The bytes that no run has.
    outside: u64,
    /// Where the run starts that was open before the block.
    open_start: usize,
}

impl Hits {
    #[inline]
    fn report(&self, text: &[u8], sink: &mut impl Sink) {
        for end in set_bits(self.ends) {
            sink.run(start_of_run(self.base, self.outside & ((1 << end) - 1), self.open_start)..self.base + end);
        }
        for at in set_bits(self.cues).map(|offset| self.base + offset) {
            let bytes = text[at..].first_chunk().copied().unwrap_or_else(|| padded(&text[at..]));
            if let Some(cue) = cue_of(bytes) {
                sink.cue(at, cue);
            }
        }
    }
}

#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Where the run starts that follows the last byte in `outside`.
#[inline(always)]
fn start_of_run(base: usize, outside: u64, open_start: usize) -> usize {
    select_unpredictable(outside == 0, open_start, base + 64 - outside.leading_zeros() as usize)
}

#[inline]
fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut padded = [0; N];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}

#[inline]
fn cue_of(bytes: [u8; 4]) -> Option<Cue> {
    /// For each cue its bytes, and the bits of them that count.
    const PATTERNS: [[u32; CUES.len()]; 2] = {
        let (mut patterns, mut index) = ([[0; CUES.len()]; 2], 0);
        while index < 4 * CUES.len() {
            let (byte, shift) = (CUES[index / 4].0[index % 4], index % 4 * 8);
            let bits = if byte == b'?' { 0 } else { !(byte ^ byte.to_ascii_uppercase()) };
            patterns[0][index / 4] |= ((byte & bits) as u32) << shift;
            patterns[1][index / 4] |= (bits as u32) << shift;
            index += 1;
        }
        patterns
    };
    let ([values, bits], bytes) = (&PATTERNS, u32::from_le_bytes(bytes));
    (0..CUES.len()).find(|&index| bytes & bits[index] == values[index]).map(|index| CUES[index].1)
}

/// What is carried from one block to the next.
#[derive(Clone, Copy, Default)]
struct Sieve {
    base: usize,
    /// Where the open run starts, and whether it has had a digit or a capital.
    open_start: usize,
    is_notable: bool,
}

impl Sieve {
    /// Goes on until `batch` is full or the text ends, and says how many blocks had hits.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, text: &[u8], batch: &mut [Hits; BATCH]) -> usize {
        let (mut sieve, mut count, mut rest) = (*self, 0, &text[self.base..]);
        while count < BATCH
            && let Some(block) = rest.first_chunk()
        {
            // Written whether or not it is kept, which spares a branch that cannot be predicted.
            batch[count] = sieve.advance(simd, block);
            count += usize::from(batch[count].ends | batch[count].cues != 0);
            rest = &rest[64..];
        }
        if count < BATCH {
            batch[count] = sieve.advance(simd, &padded(rest));
            count += 1;
        }
        *self = sieve;
        count
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, block: &[u8; 67]) -> Hits {
        let classes = RUN_BYTES.look_up(simd, block);
        let cues = CUE_BYTES[0].look_up(simd, block)
            & CUE_BYTES[1].look_up(simd, &block[1..])
            & CUE_BYTES[2].look_up(simd, &block[2..])
            & CUE_BYTES[3].look_up(simd, &block[3..]);
        let zero = |bytes: u8x64<S>| bytes.simd_eq(0).to_bitmask();
        let (outside, Self { base, open_start, .. }) = (zero(classes), *self);
        // Adding carries a notable byte's bit along its run, to the byte after it.
        let (carried, is_notable) = (!outside).carrying_add(!zero(classes & NOTABLE), self.is_notable);
        let too_soon = [1, 2, 4, MIN_RUN / 2].iter().fold(outside << 1, |near, shift| near | near << shift);
        let too_soon = too_soon | ((1 << MIN_RUN) - 1) >> (base - open_start).min(MIN_RUN);
        *self = Self { base: base + 64, open_start: start_of_run(base, outside, open_start), is_notable };
        Hits { base, ends: carried & outside & !too_soon, cues: !zero(cues), outside, open_start }
    }
}

#[cfg(test)]
mod tests {
    use aho_corasick::AhoCorasick;

    use super::*;

    #[derive(Debug, Default, PartialEq)]
    struct Seen(Vec<Range<usize>>, Vec<(usize, Cue)>);

    impl Sink for Seen {
        fn run(&mut self, run: Range<usize>) {
            self.0.push(run);
        }

        fn cue(&mut self, at: usize, cue: Cue) {
            self.1.push((at, cue));
        }
    }

    #[test]
    fn the_sieve_agrees_with_aho_corasick_and_a_plain_loop() {
        let words = CUES.map(|(cue, ..)| cue.into_iter().filter(|&byte| byte != b'?').collect::<Vec<_>>());
        let oracle = AhoCorasick::builder().ascii_case_insensitive(true).build(&words).unwrap();
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..1000 {
            let mut text = Vec::new();
            for _ in 0..rng.usize(..40) {
                match rng.u8(..5) {
                    0 => text.extend(&words[rng.usize(..words.len())]),
                    1 => text.extend(words[rng.usize(..words.len())].to_ascii_uppercase()),
                    2 => text.extend((0..rng.usize(..90)).map(|_| rng.lowercase() as u8)),
                    _ => text.push(rng.u8(..)),
                }
            }
            let mut expected = Seen::default();
            expected
                .1
                .extend(oracle.find_overlapping_iter(&text).map(|hit| (hit.start(), CUES[hit.pattern().as_usize()].1)));
            expected.1.sort_by_key(|(at, _)| *at);
            let mut start = 0;
            for run in text.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/-_".contains(byte)) {
                if run.len() >= MIN_RUN && run.iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) {
                    expected.0.push(start..start + run.len());
                }
                start += run.len() + 1;
            }
            for level in [Level::new(), Level::baseline()] {
                let mut seen = Seen::default();
                sift_at(level, &text, &mut seen);
                assert_eq!(seen, expected);
            }
        }
    }
}
