//! Numbers, names and dates as people read them.

use std::borrow::Borrow;
use std::fmt::Display;

use jiff::civil::Date;

/// The longest that a [`short_id`] gets.
pub const SHORT_ID: usize = 20;

/// `41,200`.
pub fn number(value: impl Display) -> String {
    let mut digits = value.to_string();
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    digits
}

/// `1 file`, `2,000 files`.
pub fn count(value: impl Display, noun: &str) -> String {
    let number = number(value);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// `812 B`, `1.2 kB`, `38 MB`.
pub fn size(bytes: u64) -> String {
    let (value, power) = scale(bytes);
    format!("{value} {}", ["B", "kB", "MB", "GB", "TB"][power])
}

/// `812`, `1.2k`, `38M`.
pub fn rounded(value: u64) -> String {
    let (value, power) = scale(value);
    format!("{value}{}", ["", "k", "M", "B", "T"][power])
}

/// Two or three digits, and the power of 1,000 that they stand for.
fn scale(value: u64) -> (String, usize) {
    let (mut scaled, mut power) = (value as f64, 0);
    while scaled >= 999.5 && power < 4 {
        (scaled, power) = (scaled / 1000.0, power + 1);
    }
    let decimals = usize::from(power > 0 && scaled < 9.95);
    (format!("{scaled:.decimals$}"), power)
}

/// `a, b and 3 more`: at most `limit` items.
pub fn list<T: Borrow<str>>(items: &[T], limit: usize) -> String {
    match items.split_at_checked(limit) {
        Some((named, rest)) if !rest.is_empty() => format!("{} and {} more", named.join(", "), number(rest.len())),
        _ => items.join(", "),
    }
}

/// `today`, `5 days ago`.
pub fn age(day: Date, today: Date) -> String {
    match today.duration_since(day).as_hours() / 24 {
        ..=0 => "today".to_owned(),
        1 => "yesterday".to_owned(),
        days @ 2..100 => format!("{days} days ago"),
        days @ 100..730 => format!("{} months ago", days * 12 / 365),
        days => format!("{} years ago", days / 365),
    }
}

/// The last part of a path, whichever system wrote it.
pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}

/// `path:12`, as editors take it.
pub fn file_and_line(path: String, line: Option<u64>) -> String {
    line.into_iter().fold(path, |path, line| format!("{path}:{line}"))
}

/// Enough of a session's id for `chaperon show`.
///
/// A version 7 UUID starts with its time, so sessions of the same minute share eight digits.
pub fn short_id(id: &str) -> &str {
    let is_uuid = id.len() == 36 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    match is_uuid {
        true if id.as_bytes()[14] == b'7' => &id[..13],
        true => &id[..8],
        false => &id[..id.floor_char_boundary(SHORT_ID)],
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn groups_digits_and_rounds_sizes() {
        assert_eq!([0, 999, 1000, 123_456, 1_234_567].map(number), ["0", "999", "1,000", "123,456", "1,234,567"]);
        assert_eq!([812, 1234, 9960, 999_999, 38_000_000].map(size), ["812 B", "1.2 kB", "10 kB", "1.0 MB", "38 MB"]);
        assert_eq!([1, 2].map(|value| count(value, "file")), ["1 file", "2 files"]);
    }

    #[test]
    fn says_how_long_ago() {
        let days = [date(2027, 1, 3), date(2027, 1, 1), date(2026, 12, 28), date(2026, 7, 1), date(2024, 1, 1)];
        let ages = days.map(|day| age(day, date(2027, 1, 2)));
        assert_eq!(ages, ["today", "yesterday", "5 days ago", "6 months ago", "3 years ago"]);
    }
}
