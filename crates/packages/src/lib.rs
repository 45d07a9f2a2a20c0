//! Recognises typosquatted and known-bad packages.
//!
//! The data is plain text inside the binary, so it costs nothing until a package is looked up.

mod advisories;
mod popular;
mod slip;
mod spec;
mod typosquat;

pub use spec::Spec;

/// A family of packages that share one registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    /// npm, pnpm, yarn and bun.
    Npm,
    /// pip, uv and poetry.
    PyPi,
    /// Cargo.
    Cargo,
}

/// A reason not to install or run a package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Concern {
    /// The name is a slip of the keyboard away from a popular one.
    Typosquat {
        /// The package that was probably meant.
        meant: String,
    },
    /// The package, or this release of it, is known to attack its users.
    Malicious {
        /// What it does, as a clause.
        why: &'static str,
    },
    /// This release has a known hole.
    Vulnerable {
        /// The hole and the release that fixes it, as a clause.
        why: &'static str,
    },
}

impl Spec {
    /// What speaks against this package, if anything.
    pub fn concern(&self) -> Option<Concern> {
        advisories::find(self)
            .or_else(|| Some(Concern::Typosquat { meant: typosquat::meant(self.ecosystem, &self.name)? }))
    }
}
