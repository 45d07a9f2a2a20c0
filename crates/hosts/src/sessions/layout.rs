//! Recognises a kind of file by its path.

use chaperon_model::Route;

use super::{FindProject, Format, Role};

const SESSION: &str = "{session}";

/// One kind of file in a store.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The path below the store's root. A segment may hold one `*`, or one `{session}`, which also captures the
    /// session's id up to its first dot. The segment `**` stands for any number of segments.
    pattern: &'static str,
    /// How to read it.
    pub format: Format,
    /// What it is to its session.
    pub role: Role,
    /// Whether the host may write its contents back into the user's project.
    pub restored: bool,
    /// The name of a file beside it that, if it exists, is the fuller transcript.
    pub superseded_by: Option<&'static str>,
    /// Where to learn the session's directory, if the records do not name it.
    pub project: Option<FindProject>,
    /// What the host keeps elsewhere, where it cannot be read.
    pub caveat: Option<&'static str>,
}

impl Layout {
    /// A conversation.
    pub const fn transcript(pattern: &'static str, format: Format) -> Self {
        Self {
            pattern,
            format,
            role: Role::Transcript,
            restored: false,
            superseded_by: None,
            project: None,
            caveat: None,
        }
    }

    pub(crate) const fn subagent(pattern: &'static str, format: Format) -> Self {
        Self { role: Role::Subagent, ..Self::transcript(pattern, format) }
    }

    /// Session content outside a transcript.
    pub const fn side(pattern: &'static str, format: Format, route: Route) -> Self {
        Self { role: Role::Side(route), ..Self::transcript(pattern, format) }
    }

    pub(crate) const fn text(pattern: &'static str, route: Route) -> Self {
        Self::side(pattern, Format::Text, route)
    }

    /// A file whose format is not documented.
    pub const fn unknown(pattern: &'static str) -> Self {
        Self::side(pattern, Format::Unknown, Route::Stored)
    }

    /// A copy of a project file, kept for a rewind.
    pub(crate) const fn backup(pattern: &'static str, format: Format) -> Self {
        Self { restored: true, ..Self::side(pattern, format, Route::FileWrite) }
    }

    pub(crate) const fn in_project(self, project: FindProject) -> Self {
        Self { project: Some(project), ..self }
    }

    pub(crate) const fn with_caveat(self, caveat: &'static str) -> Self {
        Self { caveat: Some(caveat), ..self }
    }

    pub(crate) const fn superseded_by(self, name: &'static str) -> Self {
        Self { superseded_by: Some(name), ..self }
    }

    /// Whether a file is of this kind, and the session id in its path, which is empty if there is none.
    pub fn matches<'a>(&self, path: &[&'a str]) -> Option<&'a str> {
        match_path(self.pattern, path)
    }

    /// Whether a file of this kind may have this name.
    pub fn may_be_named(&self, name: &str) -> bool {
        self.pattern.rsplit('/').next().is_some_and(|pattern| match_segment(pattern, name).is_some())
    }

    /// Whether a file of this kind may lie below a folder.
    pub fn may_be_in(&self, folder: &[&str]) -> bool {
        let mut patterns = self.pattern.split('/');
        for name in folder {
            match patterns.next() {
                Some("**") => return true,
                Some(pattern) if match_segment(pattern, name).is_some() => {}
                _ => return false,
            }
        }
        patterns.next().is_some()
    }
}

fn match_path<'a>(pattern: &str, path: &[&'a str]) -> Option<&'a str> {
    let (name, below) = path.split_first()?;
    match pattern.split_once('/') {
        None if pattern == "**" => Some(""),
        None => below.is_empty().then(|| match_segment(pattern, name))?,
        Some(("**", rest)) => (0..path.len()).find_map(|skipped| match_path(rest, &path[skipped..])),
        Some((first, rest)) => {
            let session = match_segment(first, name)?;
            match_path(rest, below).map(|later| if session.is_empty() { later } else { session })
        }
    }
}

fn match_segment<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    let Some(at) = pattern.bytes().position(|byte| matches!(byte, b'*' | b'{')) else {
        return (pattern == name).then_some("");
    };
    let (prefix, rest) = pattern.split_at(at);
    let name = name.strip_prefix(prefix)?;
    match rest.strip_prefix(SESSION) {
        Some(suffix) => name.strip_suffix(suffix)?.split('.').next(),
        None => name.ends_with(&rest[1..]).then_some(""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_paths_and_capture_the_session() {
        let matches = |pattern, path: &'static str| Layout::unknown(pattern).matches(&Vec::from_iter(path.split('/')));
        assert_eq!(matches("p/*/{session}.jsonl", "p/x/s1.jsonl"), Some("s1"));
        assert_eq!(matches("p/*/{session}.jsonl", "p/x/s1/a.jsonl"), None);
        assert_eq!(matches("p/{session}/**/a-*.txt", "p/s1/a-1.txt"), Some("s1"));
        assert_eq!(matches("p/{session}/**/a-*.txt", "p/s1/x/y/a-1.txt"), Some("s1"));
        assert_eq!(matches("p/{session}", "p/s1.179.sh"), Some("s1"));
        assert_eq!(matches("p/**", "p/x/y"), Some(""));
        assert_eq!(matches("p/**", "p"), None);
    }

    #[test]
    fn only_folders_that_can_hold_a_match_are_entered() {
        let layout = Layout::unknown("p/*/logs/**");
        assert!(layout.may_be_in(&["p", "x"]) && layout.may_be_in(&["p", "x", "logs", "deep"]));
        assert!(!layout.may_be_in(&["plugins"]) && !layout.may_be_in(&["p", "x", "other"]));
    }
}
