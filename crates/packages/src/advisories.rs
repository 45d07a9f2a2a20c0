//! Releases that are known to be bad.

use crate::{Concern, Ecosystem, Spec};

const ADVISORIES: &str = include_str!("../data/advisories.txt");

pub(crate) fn find(spec: &Spec) -> Option<Concern> {
    let registry = match spec.ecosystem {
        Ecosystem::Npm => "npm",
        Ecosystem::PyPi => "pypi",
        Ecosystem::Cargo => "cargo",
    };
    ADVISORIES.lines().filter_map(fields).find_map(|[ecosystem, names, versions, kind, why]| {
        let applies = ecosystem == registry
            && names.split(' ').any(|name| name == spec.name)
            && versions.split(' ').any(|versions| covers(versions, spec.release()));
        applies.then_some(if kind == "malicious" { Concern::Malicious { why } } else { Concern::Vulnerable { why } })
    })
}

fn fields(line: &str) -> Option<[&str; 5]> {
    let mut fields = line.split('|').map(str::trim);
    Some([fields.next()?, fields.next()?, fields.next()?, fields.next()?, fields.next()?])
}

fn covers(versions: &str, release: Option<&str>) -> bool {
    fn numbers(version: &str) -> impl Iterator<Item = u64> {
        version.split(['.', '-']).map_while(|part| part.parse().ok())
    }
    match (versions.strip_prefix('<'), release) {
        (Some(fixed), Some(release)) => numbers(release).lt(numbers(fixed)),
        _ => versions == "*" || Some(versions) == release,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_an_advisory() {
        for line in ADVISORIES.lines().skip(1) {
            let [ecosystem, _, _, kind, _] = fields(line).expect(line);
            assert!(
                ["npm", "pypi", "cargo"].contains(&ecosystem) && ["malicious", "vulnerable"].contains(&kind),
                "{line}"
            );
        }
    }
}
