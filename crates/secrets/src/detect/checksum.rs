//! The checksums that some formats end in.

use crate::catalog::Check;

const BASE62: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
pub(crate) const BECH32: &[u8; 32] = b"QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L";

/// What `token` should end in, if its format has a checksum. `prefix` is the length of its fixed start.
pub(crate) fn expected(check: Check, token: &[u8], prefix: usize) -> Option<Vec<u8>> {
    let without = |length| token.get(..token.len().checked_sub(length)?);
    match check {
        Check::Crc32Base62 => {
            let crc = u64::from(crc32fast::hash(without(6)?.get(prefix..)?));
            Some((0..6).rev().map(|place| BASE62[(crc / 62u64.pow(place) % 62) as usize]).collect())
        }
        Check::Crc32Hex => Some(format!("{:08X}", crc32fast::hash(without(8)?)).into_bytes()),
        Check::Bech32 => Some(bech32(&token[..prefix - 1].to_ascii_lowercase(), without(6)?.get(prefix..)?)),
        Check::Jwt | Check::AwsPair | Check::Firebase => None,
    }
}

/// As BIP 173 defines it.
fn bech32(label: &[u8], data: &[u8]) -> Vec<u8> {
    const GENERATOR: [u32; 5] = [0x3b6a_57b2, 0x2650_8e6d, 0x1ea1_19fa, 0x3d42_33dd, 0x2a14_62b3];
    let data = data.iter().map(|byte| BECH32.iter().position(|digit| digit == byte).unwrap_or(0) as u8);
    let label = label.iter().map(|byte| byte >> 5).chain([0]).chain(label.iter().map(|byte| byte & 31));
    let sum = label.chain(data).chain([0; 6]).fold(1, |sum: u32, value| {
        let terms = GENERATOR.iter().enumerate().filter(|(bit, _)| sum >> (25 + bit) & 1 == 1);
        terms.fold((sum & 0x1ff_ffff) << 5 ^ u32::from(value), |next, (_, term)| next ^ term)
    });
    (0..6).rev().map(|place| BECH32[((sum ^ 1) >> (5 * place) & 31) as usize]).collect()
}
