//! The names that people really install.

use crate::Ecosystem;

/// Names with a line break before and after each, most popular first.
fn list(ecosystem: Ecosystem) -> &'static str {
    match ecosystem {
        Ecosystem::Npm => concat!("\n", include_str!("../data/npm-more.txt"), include_str!("../data/npm.txt")),
        Ecosystem::PyPi => concat!("\n", include_str!("../data/pypi.txt")),
        Ecosystem::Cargo => concat!("\n", include_str!("../data/crates-more.txt"), include_str!("../data/crates.txt")),
    }
}

/// Whether a popular name starts with `prefix`. End it with a line break to ask for a whole name.
pub(crate) fn any_starts_with(ecosystem: Ecosystem, prefix: &str) -> bool {
    memchr::memmem::find(list(ecosystem).as_bytes(), format!("\n{prefix}").as_bytes()).is_some()
}

/// Every name, most popular first.
pub(crate) fn names(ecosystem: Ecosystem) -> impl Iterator<Item = &'static str> {
    let list = &list(ecosystem)[1..];
    let mut start = 0;
    memchr::memchr_iter(b'\n', list.as_bytes()).map(move |end| &list[std::mem::replace(&mut start, end + 1)..end])
}
