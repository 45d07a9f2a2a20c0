//! Effects in words.

use std::fmt;

use crate::data::Origin;
use crate::{Act, Change, Data};

/// One line for `explain`. It is not masked.
impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run { program, arguments } => {
                write!(f, "runs {program}")?;
                arguments.iter().try_for_each(|word| match word.contains(char::is_whitespace) {
                    true => write!(f, " '{}'", word.text),
                    false => write!(f, " {}", word.text),
                })
            }
            Self::RunFile(target) => write!(f, "runs the file {}", target.path),
            Self::Execute(code) => write!(f, "executes {}", origins(code)),
            Self::Print(data) => write!(f, "shows the model {}", origins(data)),
            Self::Prompt(_) => write!(f, "sends a prompt to the model"),
            Self::Write { target, change, data } => {
                let verb = match change {
                    Change::Replace => "writes",
                    Change::Append => "appends",
                    Change::Edit(_) | Change::Rewrite => return write!(f, "edits {}", target.path),
                };
                write!(f, "{verb} {} to {}", origins(data), target.path)
            }
            Self::Delete { target, recursive: true } => write!(f, "deletes {} and all below it", target.path),
            Self::Delete { target, recursive: false } => write!(f, "deletes {}", target.path),
            Self::Displace(target) => write!(f, "takes {} out of use", target.path),
            Self::Send { host, data, by_dns: true } => write!(f, "looks up {host} with {}", origins(data)),
            Self::Send { host, data, by_dns: false } => write!(f, "sends {} to {host}", origins(data)),
            Self::Store { server, .. } => write!(f, "stores its arguments in {server}"),
            Self::Hand { to, .. } => write!(f, "gives its arguments to {to}"),
            Self::Install { spec, runs: true } => write!(f, "fetches and runs the package {}", spec.name),
            Self::Install { spec, runs: false } => write!(f, "installs the package {}", spec.name),
            Self::Hazard { what, .. } => write!(f, "is known to be risky: {what}"),
            Self::Listed(_) => write!(f, "matches a command rule of the policy"),
            Self::Recalled { quote, .. } => write!(f, "runs a script that holds {quote}"),
        }
    }
}

fn origins(data: &Data) -> String {
    let named = data.sources.iter().filter_map(|source| match source.origin {
        Origin::Local | Origin::Credentials | Origin::Settings | Origin::Secret | Origin::Environment => {
            Some(source.name.to_string())
        }
        Origin::Token | Origin::Decoded => Some(format!("the output of {}", source.name)),
        Origin::Variable => Some(format!("${}", source.name)),
        Origin::Download | Origin::Socket => Some(format!("what {} answers", source.name)),
        Origin::Shell => Some("a shell's output".to_owned()),
        _ => None,
    });
    let mut named: Vec<String> = named.collect();
    named.dedup();
    if named.is_empty() { "data".to_owned() } else { named.join(", ") }
}
