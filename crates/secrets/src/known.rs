//! Finds secrets again where nothing around them gives them away.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use foldhash::{HashMap, HashSet};

use crate::search::Search;
use crate::secret::Basis;
use crate::{Secret, decode};

/// A shorter value would turn up in ordinary text.
const MIN_LENGTH: usize = 8;
/// Every value has four bytes in a row that start at a multiple of this, so only those places are looked up.
const STRIDE: usize = MIN_LENGTH - 3;
const FILTER_BITS: usize = 1 << 18;

/// The values of secrets that were found, to be found again in every encoding that the scanner sees through.
pub struct KnownSecrets {
    secrets: Vec<Secret>,
    /// The bytes to look for, and the index of their secret.
    needles: Vec<(Vec<u8>, usize)>,
    /// For four bytes, the needles that have them near their end, and at which offset.
    grams: HashMap<[u8; 4], Vec<(usize, usize)>>,
    filter: Vec<u8>,
}

impl KnownSecrets {
    /// Values shorter than eight bytes are left out.
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Self {
        let mut known = Self {
            secrets: Vec::new(),
            needles: Vec::new(),
            grams: HashMap::default(),
            filter: vec![0; FILTER_BITS / 8],
        };
        let mut seen = HashSet::default();
        for secret in secrets.into_iter().filter(|secret| seen.insert(&secret.value)) {
            spellings(secret).into_iter().for_each(|needle| known.add(needle));
            known.secrets.push(Secret { wrapping: None, ..secret.clone() });
        }
        known
    }

    fn add(&mut self, needle: Vec<u8>) {
        // Many tokens share their start, and few their end.
        for offset in (needle.len() - MIN_LENGTH..).take(STRIDE) {
            let gram = [needle[offset], needle[offset + 1], needle[offset + 2], needle[offset + 3]];
            self.filter[filter_bit(gram) / 8] |= 1 << (filter_bit(gram) % 8);
            self.grams.entry(gram).or_default().push((self.needles.len(), offset));
        }
        self.needles.push((needle, self.secrets.len()));
    }

    /// The places in `text`, which may be JSON, that hold one of the values. Each line of a private key counts.
    pub fn find(&self, text: &[u8]) -> Vec<Secret> {
        Search { known: Some(self), ..Search::default() }.find(text)
    }

    pub(crate) fn find_verbatim(&self, text: &[u8], found: &mut Vec<Secret>) {
        let Some(filter) = self.filter.first_chunk::<{ FILTER_BITS / 8 }>().filter(|_| !self.needles.is_empty()) else {
            return;
        };
        for (step, &gram) in text.array_windows().step_by(STRIDE).enumerate() {
            let bit = filter_bit(gram);
            if filter[bit / 8] & (1 << (bit % 8)) == 0 {
                continue;
            }
            for &(needle, offset) in self.grams.get(&gram).into_iter().flatten() {
                let (needle, secret) = &self.needles[needle];
                if let Some(start) = (step * STRIDE).checked_sub(offset)
                    && text[start..].starts_with(needle)
                {
                    found.push(Secret { span: start..start + needle.len(), ..self.secrets[*secret].clone() });
                }
            }
        }
    }
}

#[inline]
fn filter_bit(gram: [u8; 4]) -> usize {
    (u32::from_le_bytes(gram).wrapping_mul(0x9e37_79b1) >> (32 - FILTER_BITS.ilog2())) as usize
}

/// The value as it is, as it is inside up to three JSON strings, and in base64 if that is too short to be decoded.
fn spellings(secret: &Secret) -> Vec<Vec<u8>> {
    if secret.basis == Basis::Armour {
        // The first line of an OpenSSH key is the same in all of them.
        let lines = secret.value.split(|&byte| byte == b'\n').skip(usize::from(&*secret.rule == "ssh-private-key"));
        return lines.filter(|line| line.len() >= 2 * MIN_LENGTH).map(<[u8]>::to_vec).collect();
    }
    let escape = |value: &Vec<u8>| {
        let quoted = serde_json::to_vec(std::str::from_utf8(value).ok()?).ok()?;
        Some(quoted[1..quoted.len() - 1].to_vec()).filter(|escaped| escaped != value)
    };
    let value = Some(secret.value.clone()).filter(|value| value.len() >= MIN_LENGTH);
    let encoded =
        value.as_ref().filter(|value| value.len() < decode::MIN_WRAPPED).map(|value| STANDARD_NO_PAD.encode(value));
    std::iter::successors(value, escape).take(4).chain(encoded.map(String::into_bytes)).collect()
}
