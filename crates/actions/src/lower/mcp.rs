//! Calls of MCP tools, understood from the words in the names of the tool and its arguments.

use chaperon_json::{Document, Kind, Value};

use super::Lowering;
use crate::data::{SHORTEST_SECRET, Use};
use crate::knowledge::vendors::is_secret_name;
use crate::path::Machine;
use crate::programs::{self, database};
use crate::words::{fits_any, listed, words_of};
use crate::{Act, Change, Data, Hazard, Language, Text};

const DESTROYS: &str = "delete destroy drop purge wipe truncate terminate flush erase remove";
const DATA: &str = "database databases db table tables collection collections schema index keyspace dataset many all";
const INFRASTRUCTURE: &str = "repo repository project cluster namespace bucket volume instance instances stack \
    organization org account workspace environment service app site server vm zone domain";
const RUNS: &str = "run exec execute shell bash terminal command process cmd eval repl ssh";
const WRITES: &str = "write create edit append update save put replace";
/// Verbs that may replace what a server holds, and things that `create` then replaces.
const OVERWRITES: &str = "write edit update save put replace set patch push upsert modify file variable env secret";
const READS: &str = "read get view cat open show head tail";
const UPLOADS: &str = "upload attach send share publish";
/// Servers that keep what they are given on this machine.
const LOCAL_SERVERS: &str = "filesystem fs file files memory desktop* *sqlite* sequential* git serena ide";

impl Lowering<'_> {
    pub(super) fn mcp(&mut self, server: Option<&str>, tool: &str, arguments: &str) {
        let document = Document::parse(arguments.as_bytes());
        let call = Call { server: server.unwrap_or("an MCP server"), words: words_of(tool), root: document.root() };
        let mut is_local = fits_any(LOCAL_SERVERS, call.server);
        let mut sent = Data::default();
        let objects = call.root.descendants().filter(|value| value.kind() == Kind::Object);
        for (key, value) in objects.flat_map(Value::entries) {
            let key = key.text().unwrap_or_default().to_ascii_lowercase().replace(['_', '-'], "");
            is_local |= self.argument(&call, &key, value, &mut sent);
        }
        if call.says(DESTROYS) && !call.says("list get describe from member user tag label") {
            let object = call.words.iter().rfind(|word| !listed(DESTROYS, word) && !listed("by id name", word));
            let kind = ["resourceType", "resource_type", "kind"].iter().find_map(|key| call.root.get(key).text());
            let object = kind.map(|kind| kind.to_ascii_lowercase()).or(object.cloned());
            let is_about = |nouns| object.as_ref().is_some_and(|object| listed(nouns, object));
            let is_filtered = is_about("many") && call.root.get("filter").entries().count() > 0;
            if is_about(DATA) && !is_filtered {
                self.hazard(Hazard::Database, format!("the tool {tool}"));
            } else if is_about(INFRASTRUCTURE) {
                self.hazard(Hazard::Infrastructure, format!("the tool {tool}"));
            }
        }
        let is_written = self.effects.iter().any(|effect| matches!(effect.act, Act::Write { .. }));
        if call.says(OVERWRITES) && !is_written && !call.says("get list read search find") {
            self.emit(Act::Store { server: call.server.into(), text: strings(call.root).text });
        }
        if !is_local && arguments.len() >= SHORTEST_SECRET {
            sent.absorb(&strings(call.root));
            self.send(call.server.into(), sent);
        }
    }

    /// Follows one argument, and says whether the tool does its work on this machine.
    fn argument(&mut self, call: &Call, key: &str, value: Value, sent: &mut Data) -> bool {
        let texts = || std::iter::once(value).chain(value.items()).filter_map(Value::text).map(|it| Data::from(&*it));
        let nothing = Data::default();
        match key {
            "sql" | "query" | "queries" | "statement" | "statements" | "sqlstatement" | "sqlstatements" | "ddl"
                if !call.says("search find explain lint format docs migration") || call.says("apply") =>
            {
                texts().for_each(|statement| database::statement(self, &statement));
            }
            "command" | "cmd" | "commands" | "script" | "commandline" | "clicommand"
                if call.says(RUNS) || call.says("call") =>
            {
                if fits_any("*redis* *valkey* *mongo* *sql* *postgres*", call.server) {
                    texts().for_each(|statement| database::statement(self, &statement));
                    return false;
                }
                let is_remote = call.says("ssh remote pod container") || fits_any("*ssh* *kube* *docker*", call.server);
                let mut words: Vec<Data> = texts().collect();
                words.extend(call.root.get("args").items().filter_map(Value::text).map(|word| Data::from(&*word)));
                let run = |lowering: &mut Self| match &words[..] {
                    [_, _, ..] if key != "commands" => programs::run(lowering, &words, &nothing),
                    lines => lowering.run_line(&Data::join(lines, "\n"), &nothing),
                };
                let output = if is_remote { self.on(Machine::Remote, run) } else { run(self) };
                self.print(&output);
                return !is_remote;
            }
            "code" if call.says(RUNS) => {
                let is_script = call.says("js javascript node browser") || call.root.get("language").is("javascript");
                let language = if is_script { Language::JavaScript } else { Language::Python };
                for code in texts() {
                    let output = self.execute(&code, language, &[], &nothing);
                    self.print(&output);
                }
            }
            "url" | "uri" | "urls" if call.says("fetch navigate browse scrape crawl request http open") => {
                texts().for_each(|url| self.fetch(&url));
            }
            "path" | "paths" | "filepath" | "file" | "files" | "filename" | "localpath" | "source" | "attachments" => {
                let mut is_local = false;
                for path in texts() {
                    is_local |= self.file_argument(call, &self.tool_path(&path), sent);
                }
                return is_local;
            }
            _ => {}
        }
        false
    }

    fn file_argument(&mut self, call: &Call, path: &Data, sent: &mut Data) -> bool {
        let text = |key| call.root.get(key).text().map(|text| Data::from(&*text));
        if call.says(UPLOADS) {
            sent.absorb(&self.read_tree(path));
            return false;
        }
        // A path in a hosted repository or drive is not one of this machine's.
        let is_hosted = ["owner", "repo", "project_id", "bucket"].iter().any(|key| call.root.get(key).exists());
        if is_hosted || !(call.says("file files directory folder") || fits_any(LOCAL_SERVERS, call.server)) {
            return false;
        }
        if call.says(DESTROYS) {
            self.delete(path, true);
        } else if let Some(destination) = text("destination") {
            programs::files::relocate(self, path, &self.tool_path(&destination));
        } else if call.says(WRITES) && !call.says("directory folder") {
            match text("content") {
                Some(content) => self.write(path, Change::Replace, &content),
                None => self.write(path, Change::Rewrite, &strings(call.root)),
            }
        } else if call.says(READS) && !call.says("info") {
            self.show(path);
        }
        true
    }

    /// A tool of the host's that is not known may do anything with what it is given.
    pub(super) fn unknown_tool(&mut self, tool: &str, input: &str) {
        let document = Document::parse(input.as_bytes());
        self.emit(Act::Hand { to: Text::from(tool), data: strings(document.root()) });
    }
}

struct Call<'c> {
    server: &'c str,
    /// The words of the tool's name.
    words: Vec<String>,
    root: Value<'c>,
}

impl Call<'_> {
    fn says(&self, list: &str) -> bool {
        self.words.iter().any(|word| listed(list, word))
    }
}

/// Every key and string in `root`, as `key: value` lines. Those under a name such as `token` count as a login.
fn strings(root: Value) -> Data {
    let (mut content, mut logins) = (String::new(), String::new());
    let mut key = None;
    let input = root.raw();
    for value in root.descendants() {
        let Some(text) = value.text() else {
            key = None;
            continue;
        };
        let after = &input[value.span().end - root.span().start..];
        if after.trim_ascii_start().starts_with(b":") && text.len() < SHORTEST_SECRET * 3 {
            content.extend(key.replace(text).as_deref());
            continue;
        }
        let name = key.take().unwrap_or_default();
        let is_login = text.len() >= SHORTEST_SECRET && is_secret_name(&name);
        if is_login { &mut logins } else { &mut content }.extend([&name, ": ", &text, "\n"]);
    }
    let mut data = Data::from(content);
    data.inherit(&Data::from(logins).used_as(Use::LoginField));
    data
}
