//! Puts the guard into a host's file, and takes it out.

use std::path::PathBuf;

use chaperon_hosts::Host;
use chaperon_hosts::files::Scope;
use chaperon_hosts::files::install::Layout;
use chaperon_store::{Error, Result};

use crate::change::{read, refusal};
use crate::document::{Document, format_of};
use crate::entries::Editor;
pub use crate::invocation::Wanted;
use crate::invocation::{Invocation, PORTABLE};
use crate::ledger::Notes;
use crate::{Change, Site, shim};

/// The note on a file that was wired on this machine.
const WIRED: &str = "wired";

/// The file that gets one host's hooks in one scope.
pub struct HookFile {
    /// The host.
    pub host: &'static Host,
    /// Where the file is, or will be.
    pub path: PathBuf,
    scope: Scope,
    layout: Layout,
}

impl HookFile {
    /// None if the host reads no hooks in `scope`.
    pub fn new(site: &Site, host: &'static Host, scope: Scope) -> Option<Self> {
        Some(Self { host, path: site.hook_file(host, scope)?, scope, layout: host.files.install?.layout })
    }

    /// Whether it holds a hook of ours.
    pub fn is_wired(&self) -> Result<bool> {
        Ok(!self.invocations()?.is_empty())
    }

    /// What the file would hold if it had only our hooks.
    pub fn print(&self, wanted: Wanted<'_>) -> Result<String> {
        self.wired("", wanted, &mut Notes::new()).map_err(|cause| Error::invalid(&self.path, cause))
    }

    /// Adds our hooks, or brings them up to date.
    pub fn wire(&self, site: &Site, wanted: Wanted<'_>) -> Result<Change> {
        let mut change = Change::start(site, &self.path)?;
        // Or else a repository could have a file created anywhere.
        if self.scope == Scope::Project && change.before.is_none() && self.path.is_symlink() {
            return Err(Error::invalid(&self.path, "a link to a file that does not exist; remove the link"));
        }
        let text = change.before.as_deref().unwrap_or_default();
        change.after = Some(self.wired(text, wanted, &mut change.notes).map_err(refusal(&self.path))?);
        change.notes.insert(WIRED.to_owned(), String::new());
        Ok(change)
    }

    /// Takes our hooks out.
    pub fn unwire(&self, site: &Site) -> Result<Change> {
        let mut change = Change::start(site, &self.path)?;
        if !self.is_wired()? {
            return Ok(change);
        }
        let was_wired_here = change.notes.remove(WIRED).is_some();
        let Layout::Entries(layout) = self.layout else { return Ok(Change { after: None, ..change }) };
        let document = Document::parse(change.text(), format_of(&self.path)).map_err(refusal(&self.path))?;
        let document = Editor::new(self.host, layout, self.scope)
            .unwire(document, &mut change.notes)
            .map_err(refusal(&self.path))?;
        // On another machine than the one that wrote it, only its name says that the file was made for us.
        let is_named_for_us =
            self.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"chaperon"));
        let is_left_over =
            document.root.exists() && document.root.members().iter().all(|member| member.key == "version");
        change.after = (was_wired_here || !(is_named_for_us && is_left_over)).then_some(document.text);
        Ok(change)
    }

    pub(crate) fn invocations(&self) -> Result<Vec<Invocation>> {
        let Some(text) = read(&self.path)? else { return Ok(Vec::new()) };
        let Layout::Entries(layout) = self.layout else { return Ok(Vec::from_iter(shim::invocation(&text))) };
        // A file that does not name us needs no care, however broken it is.
        if !text.to_ascii_lowercase().contains(PORTABLE) {
            return Ok(Vec::new());
        }
        let document = Document::parse(text, format_of(&self.path)).map_err(refusal(&self.path))?;
        let entries = Editor::new(self.host, layout, self.scope).find(&document.root);
        Ok(entries.into_iter().map(|entry| entry.invocation).collect())
    }

    fn wired(&self, text: &str, mut wanted: Wanted<'_>, notes: &mut Notes) -> std::result::Result<String, String> {
        if self.scope == Scope::Project {
            wanted.program = Some(PORTABLE);
        }
        match self.layout {
            Layout::Entries(layout) => {
                let document = Document::parse(text, format_of(&self.path)).map_err(|error| error.to_string())?;
                let wired = Editor::new(self.host, layout, self.scope).wire(document, wanted, notes);
                wired.map(|document| document.text).map_err(|error| error.to_string())
            }
            Layout::Shim(source) => match shim::invocation(text) {
                None if !text.is_empty() => Err("`chaperon setup` did not write this, and needs its name".to_owned()),
                old => Ok(shim::write(self.host, source, old.as_ref(), wanted)),
            },
        }
    }
}
