//! Reads package names, one to a line, and prints those that would be questioned.
//!
//! `cargo run --release -p chaperon-packages --example typosquats npm < names.txt` measures false alarms.

use std::io::{self, Write};

use chaperon_packages::{Ecosystem, Spec};

fn main() -> io::Result<()> {
    let ecosystem = match std::env::args().nth(1).as_deref() {
        Some("npm") => Ecosystem::Npm,
        Some("pypi") => Ecosystem::PyPi,
        Some("cargo") => Ecosystem::Cargo,
        _ => return Err(io::Error::other("usage: typosquats npm|pypi|cargo")),
    };
    for name in io::stdin().lines() {
        let name = name?;
        if let Some(concern) = Spec::parse(ecosystem, &name).and_then(|spec| spec.concern()) {
            writeln!(io::stdout(), "{name}\t{concern:?}")?;
        }
    }
    Ok(())
}
