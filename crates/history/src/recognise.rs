//! Tells from its contents which host wrote a file that lies outside every store.

use chaperon_hosts::Host;
use chaperon_hosts::sessions::{Format, Layout, Role, Shape, Timeline};
use chaperon_json::Document;

use crate::{Block, Reader, StoreFile, database};

const SAMPLED_RECORDS: usize = 64;

/// The host whose transcripts a file is most like, and how to read it.
pub(crate) fn recognise<'l>(
    file: &StoreFile,
    layouts: impl Iterator<Item = (&'static Host, &'l Layout)>,
) -> Option<(&'static Host, Format)> {
    let mut layouts = layouts.filter(|(_, layout)| layout.role == Role::Transcript);
    let (mut reader, mut block) = (Reader::open(file).ok()?, Block::default());
    let format: fn(&'static Shape) -> Format = match reader.format() {
        Format::Lines(_) => Format::Lines,
        Format::Document(_) => Format::Document,
        Format::Database(_) => {
            drop(reader);
            return layouts.find(|(_, layout)| is_database_of(file, layout)).map(|(host, kind)| (host, kind.format));
        }
        _ => return None,
    };
    reader.next(&mut block).ok()?;
    let records = Vec::from_iter(block.records().take(SAMPLED_RECORDS).map(|record| Document::parse(record.bytes)));
    let (mut best, mut most) = (None, 0);
    for (host, layout) in layouts {
        let (Format::Lines(shape) | Format::Document(shape)) = layout.format else { continue };
        let likeness = likeness(&records, host, shape);
        if likeness > most {
            (best, most) = (Some((host, format(shape))), likeness);
        }
    }
    best
}

fn is_database_of(file: &StoreFile, layout: &Layout) -> bool {
    let Format::Database(tables) = layout.format else { return false };
    let has_known_table = || {
        let selections = database::select(&database::open(&file.path).ok()?, &tables()).ok()?;
        Some(selections.iter().any(|selection| selection.table.record.is_some()))
    };
    layout.may_be_named(&file.path.file_name().unwrap_or_default().to_string_lossy()) && has_known_table() == Some(true)
}

/// How much of `records` a host's reader understands.
fn likeness(records: &[Document<'_>], host: &Host, shape: &Shape) -> usize {
    let (mut timeline, mut entries) = (Timeline::default(), 0);
    for record in records {
        timeline.read(host, shape, (record.root(), ""), &mut |_, _| entries += 1);
    }
    let known = [!timeline.session.is_empty(), !timeline.project.is_empty(), timeline.time.is_some()];
    let facts = known.into_iter().filter(|known| *known).count();
    // Much JSON has a time or an id, and is no transcript.
    if entries > 0 || facts == known.len() { entries + facts } else { 0 }
}
