//! Says what a file is from its bytes, since its name may lie.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use chaperon_model::Severity;
use infer::MatcherType;

use crate::audit::Audit;
use crate::document::{file_name, has_extension, listed};
use crate::rules::UNINSPECTED;

/// How much of one bundled file or script is read.
pub(super) const LONGEST_FILE: usize = 16 << 20;

const MEDIA: &str = "png jpg jpeg gif webp avif heic bmp ico icns tif tiff psd ttf otf ttc woff woff2 eot pdf epub \
    docx xlsx pptx dotx xltx potx odt ods odp mp3 mp4 m4a mov wav ogg flac webm mkv avi";

pub(crate) enum Content<'b> {
    Text(Cow<'b, str>),
    /// Text with bytes that are not valid in its encoding.
    Damaged(Cow<'b, str>),
    /// An image, font, recording or document, by its name and its bytes alike.
    Media,
    Archive(Packing),
    /// Anything else, with what it is as a phrase.
    Opaque(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum Packing {
    Zip,
    Gzip,
    Tar,
}

pub(crate) fn of<'b>(path: &Path, bytes: &'b [u8]) -> Content<'b> {
    let kind = infer::get(bytes).map(|kind| (kind.matcher_type(), kind.extension()));
    let is_media = kind.is_some_and(|(_, extension)| listed(MEDIA, extension) || extension == "zip");
    if is_media && has_extension(path, MEDIA) || file_name(path) == ".ds_store" && bytes.get(4..8) == Some(b"Bud1") {
        return Content::Media;
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    // A shell runs a script with binary junk behind its first line.
    let first_line = text.split_inclusive('\n').next().unwrap_or_default();
    let has_stray_nul = || !is_damaged && memchr::memchr_iter(0, bytes).count() < bytes.len() / 32;
    let is_text = !text.contains('\0')
        || kind.is_none() && has_stray_nul()
        || kind.is_none_or(|(kind, _)| kind == MatcherType::Text) && !first_line.contains('\0') && first_line.len() > 8;
    match kind {
        _ if is_text && !is_damaged && !text.contains('\0') => Content::Text(text),
        Some((_, "zip" | "docx" | "xlsx" | "pptx" | "epub")) => Content::Archive(Packing::Zip),
        Some((_, "gz")) => Content::Archive(Packing::Gzip),
        Some((_, "tar")) => Content::Archive(Packing::Tar),
        _ if has_extension(path, "pyc pyo class") => Content::Opaque("bytecode"),
        _ if is_text => Content::Damaged(text),
        Some((MatcherType::App, _)) => Content::Opaque("an executable"),
        Some((MatcherType::Archive, extension)) if extension != "sqlite" => {
            Content::Opaque("an archive of a kind that is not unpacked")
        }
        _ => Content::Opaque(DATA),
    }
}

/// What is neither code nor packed, as far as can be told.
pub(super) const DATA: &str = "binary data";

/// The runs of printable ASCII in `bytes`, one to a line.
pub(super) fn strings(bytes: &[u8]) -> String {
    const SHORTEST: usize = 16;
    let runs = bytes.split(|byte| !matches!(byte, b' '..=b'~')).filter(|run| run.len() >= SHORTEST);
    runs.flat_map(|run| [str::from_utf8(run).unwrap_or_default(), "\n"]).collect()
}

impl Audit<'_> {
    /// A file's bytes, up to one past the limit.
    pub(crate) fn read_start(&mut self, path: &Path) -> Option<Vec<u8>> {
        let read = || {
            let Some((file, size)) = chaperon_store::files::open(path)? else { return Ok(None) };
            let mut bytes = Vec::with_capacity((size as usize).min(LONGEST_FILE) + 1);
            file.take(LONGEST_FILE as u64 + 1).read_to_end(&mut bytes).map_err(chaperon_store::Error::io(path))?;
            Ok(Some(bytes))
        };
        let bytes = read().inspect_err(|error: &chaperon_store::Error| self.gap(path, &error.cause()));
        bytes.ok()?.inspect(|bytes| self.count_file(bytes.len()))
    }

    pub(crate) fn note_truncation(&mut self, path: &Path, bytes: &[u8]) {
        if bytes.len() > LONGEST_FILE {
            let detail = format!("only its first {} MiB were read", LONGEST_FILE >> 20);
            self.gap(path, &format!("{detail}; inspect the rest yourself"));
            self.uninspected(path, bytes, Severity::Medium, &detail);
        }
    }

    pub(crate) fn uninspected(&mut self, path: &Path, bytes: &[u8], severity: Severity, what: &str) {
        self.flag_file(&UNINSPECTED, severity, path, what, &chaperon_store::digest([bytes]));
    }
}
