//! How one name can turn into another by accident, or be made to look like it.

/// How likely a small difference is to be a mistake, rather than another package's own name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slip {
    /// Letters swapped, doubled, undoubled or exchanged for look-alikes. Nobody names a package that way in good faith.
    Telling,
    /// A letter or separator dropped, added or mistyped. Many honest names differ so.
    Plausible,
}

/// The slip that turns `meant` into `typed`, if a single one does.
pub(crate) fn between(typed: &[u8], meant: &[u8]) -> Option<Slip> {
    if typed.len().abs_diff(meant.len()) > 2 {
        return None;
    }
    let start = typed.iter().zip(meant).take_while(|(a, b)| a == b).count();
    let end = typed[start..].iter().rev().zip(meant[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let before = start.checked_sub(1).map(|index| meant[index]);
    let (is_first, is_last) = (start == 0, end == 0);
    match (&typed[start..typed.len() - end], &meant[start..meant.len() - end]) {
        (b"rn", b"m") | (b"m", b"rn") | (b"vv", b"w") => Some(Slip::Telling),
        (&[a], &[b]) if look_alike(a, b) && !(is_last && b.is_ascii_digit()) => Some(Slip::Telling),
        (&[digit], []) if before == Some(digit) && meant.len() > 6 => Some(Slip::Telling),
        // Another number is another generation of the package.
        (typed, meant) if typed.iter().chain(meant).any(u8::is_ascii_digit) => None,
        (&[a, b], &[c, d]) if (a, b) == (d, c) => Some(Slip::Telling),
        (&[letter], []) | ([], &[letter]) if before == Some(letter) => Some(Slip::Telling),
        // A new first or last letter is how forks and relatives are named: preact, httpx.
        (&[letter], []) => (!is_first && (!is_last || letter == b's')).then_some(Slip::Plausible),
        ([], [_]) => (!is_first).then_some(Slip::Plausible),
        (&[a], &[b]) if !is_first && easily_confused(a, b) => Some(Slip::Plausible),
        (typed, meant) if without_separators(typed).eq(without_separators(meant)) => Some(Slip::Plausible),
        (a, b) if a.len() == b.len() && has_same_words(typed, meant) => Some(Slip::Plausible),
        _ => None,
    }
}

/// `react-dom-router` for `react-router-dom`. With two words the other order is often another tool: `json-csv`.
fn has_same_words(typed: &[u8], meant: &[u8]) -> bool {
    let words = |name| <[u8]>::split(name, |&byte| byte == b'-');
    let is_in = |part, whole| words(part).all(|word| words(whole).any(|other| other == word));
    words(meant).count() > 2 && !words(meant).any(|word| word == b"to") && is_in(typed, meant) && is_in(meant, typed)
}

fn without_separators(name: &[u8]) -> impl Iterator<Item = &u8> {
    name.iter().filter(|byte| !b"-_.".contains(byte))
}

fn in_one_group(groups: &str, a: u8, b: u8) -> bool {
    groups.split(' ').map(str::as_bytes).any(|group| group.contains(&a) && group.contains(&b))
}

fn look_alike(a: u8, b: u8) -> bool {
    in_one_group("il1 o0 s5", a, b)
}

/// Letters that sound alike, or lie side by side on the keyboard.
fn easily_confused(a: u8, b: u8) -> bool {
    let side_by_side = b"qwertyuiop asdfghjkl zxcvbnm".windows(2).any(|pair| pair == [a, b] || pair == [b, a]);
    side_by_side || in_one_group("aeiouy bp bd dt ckq cs sz gj gq fv vw uv", a, b)
}
