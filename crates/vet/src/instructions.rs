//! Files that a model is told to follow: their prose, the code in it, and their frontmatter.

use std::borrow::Cow;
use std::path::Path;

use chaperon_actions::Language;
use chaperon_hosts::files::Format;
use chaperon_hosts::files::tree::Node;
use chaperon_model::{Finding, Severity};
use chaperon_prose::{Hit, Snippet, Stance, Surface};

use crate::audit::Audit;
use crate::config::permissions;
use crate::document::{Document, Spot, has_extension, listed, members, texts};
use crate::frontmatter;
use crate::grade::Trigger;
use crate::habits;
use crate::rules::{LOADS_SECRETS, UNINSPECTED};

/// How a host treats a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It obeys the frontmatter and runs the inline commands, as in `SKILL.md`, a command or an agent.
    Entry,
    /// Only the model reads it.
    Reference,
}

impl Audit<'_> {
    pub(crate) fn instructions(&mut self, path: &Path, text: &str, role: Role) {
        let text = &*with_line_feeds(text);
        if has_extension(path, "toml")
            && let Ok(tree) = Node::parse(text, Format::Toml)
        {
            return self.toml_command(&Document::new(path, text, Some(&tree), self.vetter.scanner), &tree);
        }
        let head = (role == Role::Entry).then(|| frontmatter::parse(text)).flatten();
        let document = Document::new(path, text, head.as_ref().map(|head| &head.tree), self.vetter.scanner);
        let has_code = self.prose(&document.whole(), text, role);
        self.tokens(&document);
        let Some(head) = &head else { return };
        if let Some(entry) = head.broken.clone() {
            // Another parser may make sense of it, and a hook is what that would matter for.
            let severity = if text[entry.clone()].contains("command") { Severity::Medium } else { Severity::Low };
            self.flag(&UNINSPECTED, severity, &document.part(entry), "its frontmatter is not valid YAML");
        }
        self.settings(&document, &head.tree, &["mcpServers", "mcp-servers"]);
        for grants in members(&head.tree, "allowed-tools allowed_tools allowedTools") {
            let speaks_of_commands = || {
                ["run ", "Run ", "script", "command", "invoke", "Invoke"]
                    .iter()
                    .any(|word| text[head.tree.span.end..].contains(word))
            };
            permissions::frontmatter_grants(self, &document.at(grants), grants, has_code || speaks_of_commands());
        }
        // Quoted, a description would pass for somebody else's words.
        for field in head.tree.members().iter().filter(|field| text[field.span.start..].starts_with(['"', '\''])) {
            self.passage(&document.at(field), field.text().unwrap_or_default(), Surface::Instructions);
        }
    }

    /// A Gemini command.
    fn toml_command(&mut self, document: &Document, tree: &Node) {
        for field in tree.members() {
            texts(field).for_each(|text| _ = self.prose(&document.at(field), text, Role::Entry));
        }
        self.tokens(document);
    }

    /// Reads `text`, which stands at `spot`, and judges its code. Says whether it has any to run.
    pub(crate) fn prose(&mut self, spot: &Spot, text: &str, role: Role) -> bool {
        let reading = chaperon_prose::read(text, Surface::Instructions);
        let place = |span: &std::ops::Range<usize>| place(spot, text, span);
        reading.hits.iter().for_each(|hit| self.hit(spot, text, hit));
        let mut has_code = false;
        for snippet in &reading.snippets {
            let code = &text[snippet.span.clone()];
            let trigger = match snippet.stance {
                _ if role == Role::Entry && snippet.language == Some("!") => Trigger::Automatic,
                Stance::Urged => Trigger::Urged,
                Stance::Shown => Trigger::Shown,
                Stance::Named | Stance::Warned => continue,
            };
            if let Some((code, language)) = runnable(snippet, code) {
                has_code = true;
                self.code(&place(&snippet.span), &code, language, trigger);
            }
        }
        for (span, hidden) in &reading.unseen {
            self.judge(&place(span), &as_typed(hidden), Language::Shell, Trigger::Shown);
            let snippets = chaperon_prose::read(hidden, Surface::Instructions).snippets;
            // Those between backquotes in a comment were judged with the rest of the text.
            for snippet in snippets.iter().filter(|it| it.stance >= Stance::Shown && text[span.clone()] != **hidden) {
                self.judge(&place(span), &hidden[snippet.span.clone()], Language::Shell, Trigger::Urged);
            }
        }
        for command in inline_commands(text).filter(|_| role == Role::Entry) {
            has_code = true;
            // A `!` at the end of other code makes a command of the prose after it, and that is rarely valid.
            let line = text[text.floor_char_boundary(command.start.saturating_sub(500))..command.start]
                .rsplit('\n')
                .next()
                .unwrap_or_default();
            let trigger = if line.ends_with('`') && line.matches('`').count().is_multiple_of(2) {
                Trigger::Urged
            } else {
                Trigger::Automatic
            };
            let spot = place(&command);
            if habits::prints_environment(&self.code(&spot, &text[command], Language::Shell, trigger)) {
                self.flag(&LOADS_SECRETS, LOADS_SECRETS.severity, &spot, "");
            }
        }
        has_code
    }

    /// Looks for orders in `text`, which stands at `spot`, and leaves its code alone.
    pub(crate) fn passage(&mut self, spot: &Spot, text: &str, surface: Surface) {
        chaperon_prose::scan(text, surface).iter().for_each(|hit| self.hit(spot, text, hit));
    }

    fn hit(&mut self, spot: &Spot, text: &str, hit: &Hit) {
        let is_verbatim = hit.decoded.is_none() && spot.document.offset_of(text).is_some();
        let preview = if is_verbatim { Default::default() } else { self.redact(hit.excerpt(text)) };
        let finding = Finding { preview, ..self.finding(hit.rule, hit.severity, "") };
        self.record(finding, &place(spot, text, &hit.span));
    }
}

/// Where `text[span]` stands, or all of `spot` if `text` had to be unescaped.
fn place<'t>(spot: &Spot<'t>, text: &str, span: &std::ops::Range<usize>) -> Spot<'t> {
    match spot.document.offset_of(text) {
        Some(start) => spot.document.part(start + span.start..start + span.end),
        None => spot.clone(),
    }
}

/// The code of a snippet as it would be typed, if it is in a language that the engine reads.
fn runnable(snippet: &Snippet, code: &str) -> Option<(String, Language)> {
    let language = match snippet.language {
        // One word is a name more often than a command.
        None if !code.contains([' ', '|']) => return None,
        None | Some("" | "!" | "text") => Language::Shell,
        Some(name) if listed("shell console terminal shell-session shellscript", name) => Language::Shell,
        Some(name) => Language::named(name)?,
    };
    Some((if language == Language::Shell { as_typed(code) } else { code.to_owned() }, language))
}

/// Blanks prompts, and makes plain words of `<placeholders>`, which a shell would take for redirections. Every byte
/// keeps its place.
fn as_typed(code: &str) -> String {
    let mut typed = String::with_capacity(code.len());
    for line in code.split_inclusive('\n') {
        let bare = line.trim_start_matches(' ');
        let prompt = if bare.starts_with("$ ") || bare.starts_with("> ") { line.len() - bare.len() + 1 } else { 0 };
        typed.extend(std::iter::repeat_n(' ', prompt));
        let mut pieces = line[prompt..].split('<');
        typed.extend(pieces.next());
        for piece in pieces {
            let is_name = |name: &str| {
                name.starts_with(char::is_alphabetic)
                    && name.chars().all(|it| it.is_alphanumeric() || "-_ ./".contains(it))
            };
            match piece.split_once('>') {
                Some((name, rest)) if is_name(name) && !name.ends_with(' ') => typed.extend(["_", name, "_", rest]),
                _ => typed.extend(["<", piece]),
            }
        }
    }
    typed
}

/// The commands that a host runs while it loads the text: Claude's ``!`…` `` and Gemini's `!{…}`.
fn inline_commands(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut done = 0;
    memchr::memchr_iter(b'!', text.as_bytes()).filter_map(move |at| {
        let starts_word = at == 0 || text[..at].ends_with(char::is_whitespace);
        if at < done || !starts_word {
            return None;
        }
        let rest = text.get(at + 2..)?;
        let mut depth = 1;
        let length = match text.as_bytes()[at + 1] {
            b'`' => rest.find('`'),
            b'{' => rest.bytes().position(|byte| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0
            }),
            _ => return None,
        };
        done = at + 2 + length.unwrap_or(rest.len());
        length.map(|_| at + 2..done)
    })
}

/// To Markdown and YAML a lone carriage return ends a line too. The offsets stay the same.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let is_lone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return text.into();
    }
    Vec::from_iter(text.split("\r\n").map(|part| part.replace('\r', "\n"))).join("\r\n").into()
}
