//! The one pass over every byte, which picks out the few places that are worth a closer look.
//!
//! Every token is a long word that holds a digit or a capital, and every other secret stands next to one of a few cues.
//! Both are found 64 bytes at a time, and neither depends on whether the text is escaped.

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
}

/// Four bytes each, in any case; `?` is any byte. Cues of one group share a bit of the filter, so each group is
/// chosen such that mixing its members' bytes rarely gives common text.
const CUES: [([u8; 4], Cue, u8); 23] = [
    (*b"key?", Cue::Key, 0),
    (*b"pwd?", Cue::Name, 0),
    (*b"toke", Cue::Name, 1),
    (*b"@tcp", Cue::Dsn, 1),
    (*b"secr", Cue::Name, 2),
    (*b" -u ", Cue::Option, 2),
    (*b" -a ", Cue::Option, 2),
    (*b" --u", Cue::Option, 2),
    (*b" -p?", Cue::Option, 0),
    (*b"pat=", Cue::Name, 3),
    (*b"by '", Cue::Sql, 5),
    (*b"pass", Cue::Name, 3),
    (*b"\\u00", Cue::Escape, 3),
    (*b"auth", Cue::Name, 4),
    (*b"cook", Cue::Name, 4),
    (*b"bear", Cue::Name, 5),
    (*b"sig=", Cue::Name, 5),
    (*b"cred", Cue::Name, 6),
    (*b"://?", Cue::Url, 6),
    (*b"%2??", Cue::Escape, 7),
    (*b"%3??", Cue::Escape, 7),
    (*b"%6??", Cue::Escape, 7),
    (*b"\\/??", Cue::Escape, 7),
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

pub(crate) fn sift(text: &[u8], sink: &mut dyn Sink) {
    dispatch!(Level::new(), simd => sift_with(simd, text, sink));
}

#[inline(always)]
fn sift_with<S: Simd>(simd: S, text: &[u8], sink: &mut dyn Sink) {
    let mut runs = Runs::default();
    let mut padded;
    // The last block is padded, and may be empty, so that a run at the very end is closed too.
    for base in (0..=text.len()).step_by(64) {
        let block: &[u8; 67] = if let Some(block) = text[base..].first_chunk() {
            block
        } else {
            padded = [0; 67];
            padded[..text.len() - base].copy_from_slice(&text[base..]);
            &padded
        };
        let classes = RUN_BYTES.look_up(simd, block);
        let cues = CUE_BYTES[0].look_up(simd, block)
            & CUE_BYTES[1].look_up(simd, &block[1..])
            & CUE_BYTES[2].look_up(simd, &block[2..])
            & CUE_BYTES[3].look_up(simd, &block[3..]);
        runs.advance(base, nonzero(classes), nonzero(classes & NOTABLE), sink);
        let mut cues = nonzero(cues);
        while cues != 0 {
            let offset = cues.trailing_zeros() as usize;
            if let Some(cue) = cue_of([block[offset], block[offset + 1], block[offset + 2], block[offset + 3]]) {
                sink.cue(base + offset, cue);
            }
            cues &= cues - 1;
        }
    }
}

#[inline(always)]
fn nonzero<S: Simd>(bytes: u8x64<S>) -> u64 {
    !bytes.simd_eq(0).to_bitmask()
}

#[inline]
fn cue_of(bytes: [u8; 4]) -> Option<Cue> {
    let bytes = u32::from_le_bytes(bytes.map(|byte| byte.to_ascii_lowercase()));
    let is = |cue: [u8; 4]| {
        let fixed = u32::from_le_bytes(cue.map(|byte| if byte == b'?' { 0 } else { 0xff }));
        (bytes ^ u32::from_le_bytes(cue)) & fixed == 0
    };
    CUES.iter().find(|(cue, ..)| is(*cue)).map(|(_, cue, _)| *cue)
}

/// Follows runs from block to block, with one bit for each byte.
#[derive(Default)]
struct Runs {
    previous: u64,
    /// Whether the open run has had a digit or a capital.
    notable: bool,
    /// Where the open run starts.
    start: usize,
}

impl Runs {
    #[inline(always)]
    fn advance(&mut self, base: usize, inside: u64, notable: u64, sink: &mut dyn Sink) {
        // Adding carries a notable byte's bit along its run, to the byte after it.
        let carried;
        (carried, self.notable) = inside.carrying_add(notable, self.notable);
        let mut long = u128::from(inside) << 64 | u128::from(self.previous);
        for shift in [1, 2, 4, MIN_RUN / 2] {
            long &= long << shift;
        }
        let start_before = |outside: u64| (outside != 0).then(|| base + 64 - outside.leading_zeros() as usize);
        let mut ends = (long >> 63) as u64 & carried & !inside;
        while ends != 0 {
            let end = ends.trailing_zeros() as usize;
            sink.run(start_before(!inside & ((1 << end) - 1)).unwrap_or(self.start)..base + end);
            ends &= ends - 1;
        }
        self.start = start_before(!inside).unwrap_or(self.start);
        self.previous = inside;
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
                dispatch!(level, simd => sift_with(simd, &text, &mut seen));
                assert_eq!(seen, expected);
            }
        }
    }
}
