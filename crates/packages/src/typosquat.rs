//! Decides whether an unknown name stands for a popular one.
//!
//! Offline, an honest but obscure package cannot be told from a squatter. So the shorter or less popular the
//! original, the more telling the difference has to be.

use crate::slip::{self, Slip};
use crate::{Ecosystem, popular};

/// The popular package that `name` probably stands for.
pub(crate) fn meant(ecosystem: Ecosystem, name: &str) -> Option<String> {
    if let Some((scope, package)) = name.split_once('/') {
        return meant_scope(scope, package);
    }
    if popular::any_starts_with(ecosystem, &format!("{name}\n")) {
        return None;
    }
    let slips = popular::names(ecosystem).enumerate().filter_map(|(rank, popular)| {
        let slip = slip::between(name.as_bytes(), popular.as_bytes())?;
        // The list of crates is short and has no order.
        let rank = if ecosystem == Ecosystem::Cargo { 0 } else { rank };
        (rank < ranks_at_risk(slip, popular.len())).then_some((slip, rank, popular))
    });
    let (_, _, meant) = slips.min()?;
    Some(meant.to_owned())
}

/// How far down the list names of this length are protected from this kind of slip.
fn ranks_at_risk(slip: Slip, length: usize) -> usize {
    match (slip, length) {
        (Slip::Telling, ..4) | (Slip::Plausible, ..5) => 0,
        (Slip::Telling, 4) => 1_000,
        (Slip::Telling, 5) => 6_000,
        (Slip::Telling, _) => usize::MAX,
        (Slip::Plausible, 5) => 500,
        (Slip::Plausible, 6) => 2_500,
        (Slip::Plausible, _) => 6_000,
    }
}

/// Only its owner can publish in a scope, so it is the scope that gets imitated.
fn meant_scope(scope: &str, package: &str) -> Option<String> {
    if popular::any_starts_with(Ecosystem::Npm, &format!("{scope}/")) {
        return None;
    }
    let mut scoped = popular::names(Ecosystem::Npm).filter_map(|name| name.split_once('/'));
    let (meant, _) = scoped.find(|&(popular_scope, popular_package)| {
        let is_distinctive = popular_scope.len() > 12;
        (is_distinctive || popular_package == package)
            && slip::between(scope.as_bytes(), popular_scope.as_bytes()).is_some()
    })?;
    Some(format!("{meant}/{package}"))
}
