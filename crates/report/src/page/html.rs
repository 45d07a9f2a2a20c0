//! One page that needs nothing else: no script, no font, no request.

use std::io::{self, Write};

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use chaperon_model::Severity;
use sha2::{Digest, Sha256};

use super::Page;
use crate::Assessment;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Html<'a> {
    page: Page<'a>,
    style: &'a str,
    /// The content security policy admits this one style sheet and nothing else.
    style_hash: String,
}

impl Html<'_> {
    fn class(&self, tone: &Option<Severity>) -> &'static str {
        tone.map_or("good", Severity::as_str)
    }
}

/// Writes the page.
pub fn write(out: &mut dyn Write, assessment: &Assessment) -> io::Result<()> {
    // A browser drops carriage returns before it hashes, and a checkout on Windows may add them.
    let style = include_str!("../../templates/report.css").replace('\r', "");
    let style_hash = BASE64_STANDARD.encode(Sha256::digest(&style));
    Html { page: Page::new(assessment), style: &style, style_hash }.write_into(out)?;
    writeln!(out)
}
