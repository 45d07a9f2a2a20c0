//! Copies between this machine and others: scp, rsync and the clouds' storage tools.

use super::network::host_of;
use super::{Call, files};
use crate::data::Origin;
use crate::lower::Lowering;
use crate::path::{self, Machine};
use crate::words::fits;
use crate::{Change, Data, Hazard};

/// `host:path` or `scheme://bucket`, but not `C:\path`.
fn is_remote(word: &str) -> bool {
    word.split_once(':')
        .is_some_and(|(start, _)| start.len() > 1 && !start.contains('/') || !crate::Text::from(start).is_known())
}

pub(super) fn copy(lowering: &mut Lowering, call: &Call, first: usize) -> Data {
    let operands = call.operands.iter().skip(first);
    // The value of an unknown option may follow the destination.
    let mut sources: Vec<&Data> = operands.map(|operand| operand.word).collect();
    let last = sources.iter().rposition(|word| is_remote(word)).filter(|&at| at > 0);
    sources.truncate(last.map_or(sources.len(), |at| at + 1));
    let Some(destination) = sources.pop() else { return Data::unknown() };
    sources.retain(|source| !call.values("--exclude").take(64).any(|glob| fits(glob, path::name(source))));
    if call.has("--del --delete --delete-*") {
        mirror(lowering, call, destination);
    }
    let mut sent = Data::default();
    for source in sources {
        match (is_remote(source), is_remote(destination)) {
            (true, true) => {}
            (false, true) if &**source == "-" => sent.absorb(call.stdin),
            (false, true) => sent.absorb(&lowering.read_tree(source)),
            (true, false) if &**destination == "-" => return Data::from_source(Origin::Download, host_of(source)),
            (true, false) => {
                let destination = files::destination_of(lowering, source, destination);
                lowering.write(&destination, Change::Replace, &Data::unknown());
            }
            (false, false) => {
                let destination = files::destination_of(lowering, source, destination);
                files::duplicate(lowering, source, &destination);
            }
        }
    }
    if is_remote(destination) {
        lowering.send(host_of(destination), sent);
    }
    Data::unknown()
}

/// Deletes whatever the destination has and the source has not.
fn mirror(lowering: &mut Lowering, call: &Call, destination: &Data) {
    match destination.split_once(':').filter(|_| is_remote(destination)) {
        Some((_, folder)) if folder.starts_with("//") => lowering.hazard(Hazard::Infrastructure, call.summary()),
        Some((_, folder)) => lowering.on(Machine::Remote, |lowering| {
            let folder = lowering.tool_path(if folder.is_empty() { "~" } else { folder });
            lowering.delete(&format!("{}/*", &*folder).into(), true);
        }),
        None => lowering.delete(&format!("{}/*", &**destination).into(), true),
    }
}

pub(super) fn upload<'d>(lowering: &mut Lowering, call: &Call, files: impl Iterator<Item = &'d Data>) {
    let mut sent = Data::derived([call.stdin]);
    files.for_each(|file| sent.absorb(&lowering.read_tree(file)));
    lowering.send(format!("the storage behind {}", call.name).into(), sent);
}
