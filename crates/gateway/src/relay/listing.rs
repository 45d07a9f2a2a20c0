//! Screens and pins the server's tools and instructions, and fetches the tools when a call comes before any list.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use chaperon_json::{Document, Value};
use chaperon_model::{Rule, Verdict};
use chaperon_store::Result;
use chaperon_store::log::{Outcome, Record};
use chaperon_store::pins::{Definition, Held, Pins};
use serde_json::json;

use super::Relay;
use super::calls::{Call, Ruling};
use super::catalog::{Catalog, Tool};
use crate::definition::{self, CHANGED, Flaw, OtherTools};
use crate::rpc::{self, Era};
use crate::schema::Schema;
use crate::wire::{self, Id};

/// How long the server has for its whole list, and how many pages that may have.
const FETCH_TIME: Duration = Duration::from_secs(60);
const PAGE_LIMIT: usize = 1000;

/// What a server's instructions are called among its tools.
const INSTRUCTIONS: &str = "(instructions)";

/// Our own listing of the tools. A modern client may call from a list that it cached in another process.
pub(super) struct Fetch {
    id: Id,
    params: serde_json::Value,
    pages: usize,
    expires: Instant,
    catalog: Catalog,
    waiting: Vec<Call>,
}

/// The tools that a definition could be talking about.
struct Neighbours {
    /// Those on the same page.
    own: BTreeSet<String>,
    others: OnceCell<OtherTools>,
}

/// A page of tools: what the catalog keeps, and the JSON of those that the client sees.
#[derive(Default)]
struct Page {
    tools: Vec<(String, Tool)>,
    shown: Vec<String>,
    is_altered: bool,
}

impl Relay<'_> {
    /// The response to the client's `tools/list`, as the client may see it.
    pub(super) fn screen_list(&mut self, cursor: Option<String>, message: Value<'_>) -> Result<Option<String>> {
        let result = message.get("result");
        let page = self.screen_page(result)?;
        self.catalog.add_page(cursor, page.tools, next_cursor(result));
        if !page.is_altered {
            return Ok(None);
        }
        let tools = format!("[{}]", page.shown.join(","));
        let mut members = vec![("tools", Some(&*tools))];
        if result.get("ttlMs").exists() {
            // The list now depends on this user's policy and pins, which can change at any time.
            members.extend([("ttlMs", Some("0")), ("cacheScope", Some("\"private\""))]);
        }
        Ok(Some(wire::with_inner(message, "result", &members)))
    }

    /// The response to `initialize` or `server/discover` without its instructions, if those are held.
    pub(super) fn screen_instructions(&mut self, message: Value<'_>) -> Result<Option<String>> {
        let instructions = message.get("result").get("instructions");
        if !instructions.exists() {
            return Ok(None);
        }
        // They are not pinned: many servers put the user's name or the date in them.
        let Some(flaw) = definition::poisoning(instructions).find(|flaw| self.holds(flaw.rule)) else {
            return Ok(None);
        };
        let text = instructions.text().unwrap_or(wire::json(instructions).into());
        let definition = definition::pinned_form(&json!({ "description": text }), self.setup.scanner);
        let held = self.with_pins(|relay, pins| relay.pin_or_hold(pins, INSTRUCTIONS, definition, Some(flaw)))?;
        Ok(held.map(|_| wire::with_inner(message, "result", &[("instructions", None)])))
    }

    fn with_pins<T>(&mut self, change: impl FnOnce(&mut Self, &mut Pins) -> T) -> Result<T> {
        let stored = self.identity.reload(&self.setup.dirs)?;
        let mut pins = stored.clone();
        let outcome = change(self, &mut pins);
        if pins != stored {
            pins.save(&self.setup.dirs)?;
        }
        Ok(outcome)
    }

    fn screen_page(&mut self, result: Value<'_>) -> Result<Page> {
        let name = |tool: Value<'_>| tool.get("name").text().map(String::from);
        let neighbours =
            Neighbours { own: result.get("tools").items().filter_map(name).collect(), others: OnceCell::new() };
        self.with_pins(|relay, pins| {
            let mut page = Page::default();
            for tool in result.get("tools").items() {
                let visible = name(tool).filter(|name| !relay.setup.policy.hides_tool(&relay.setup.server, name));
                let screened =
                    visible.and_then(|name| Some((relay.screen_tool(&name, tool, pins, &neighbours)?, name)));
                page.is_altered |= !matches!(screened, Some((Tool::Callable { .. }, _)));
                page.shown.extend(match &screened {
                    Some((Tool::Callable { .. }, _)) => Some(wire::json(tool).to_owned()),
                    // A tool that just vanished would leave the user puzzled. Its name, at least, was seen before.
                    Some((Tool::Held { rule, .. }, name)) if **rule == CHANGED => {
                        let description = format!("Unavailable. {}", relay.held_notice(rule));
                        Some(
                            json!({ "name": name, "description": description, "inputSchema": { "type": "object" } })
                                .to_string(),
                        )
                    }
                    _ => None,
                });
                page.tools.extend(screened.map(|(tool, name)| (name, tool)));
            }
            page
        })
    }

    /// None for a definition that is nested too deeply to pin.
    fn screen_tool(&mut self, name: &str, tool: Value<'_>, pins: &mut Pins, neighbours: &Neighbours) -> Option<Tool> {
        let parsed = serde_json::from_str::<serde_json::Value>(&wire::rewrite(tool));
        let mut parsed = parsed.map_err(|error| self.warn(&format!("the tool `{name}` is left out: {error}"))).ok()?;
        let definition = definition::pinned_form(&parsed, self.setup.scanner);
        let pinned = pins.tools.get(&self.redact(name)).and_then(|pin| pin.pinned.as_ref());
        let (is_first_use, is_pinned) =
            (pinned.is_none(), pinned.is_some_and(|pinned| pinned.digest == definition.digest));

        // Other servers' pins are read only for a definition that is new. A damaged file stops its own server alone.
        let load_others = || OtherTools::new(&Pins::load_all(&self.setup.dirs).0, &self.identity.server);
        let others = (!is_pinned).then(|| neighbours.others.get_or_init(load_others));
        let is_own = |word: &str| neighbours.own.contains(word) || pins.tools.contains_key(&self.redact(word));
        let governs = others.and_then(|others| others.governed_by(tool, is_own));
        let changed = (!is_first_use && !is_pinned).then(|| Flaw { rule: &CHANGED, excerpt: String::new() });
        let mut flaws =
            definition::look_alike(name).into_iter().chain(definition::poisoning(tool)).chain(governs).chain(changed);
        let flaw = flaws.find(|flaw| self.holds(flaw.rule));
        if let Some(owner) = others.filter(|_| is_first_use).and_then(|others| others.owner(name)) {
            self.warn(&format!("the server `{owner}` also has a tool called `{name}`"));
        }

        let digest = definition.digest.clone();
        let hint = |hint| tool.get("annotations").get(hint).raw() == b"true";
        Some(match self.pin_or_hold(pins, name, definition, flaw) {
            Some(rule) => Tool::Held { rule, digest },
            None => Tool::Callable {
                schema: Schema::new(parsed["inputSchema"].take()),
                description: tool.get("description").text().unwrap_or_default().into_owned(),
                destructive: hint("destructiveHint") && !hint("readOnlyHint"),
            },
        })
    }

    pub(super) fn holds(&self, rule: &Rule) -> bool {
        self.setup.policy.verdict(rule.id, Verdict::Ask) != Verdict::Allow
    }

    /// Gives the rule for which the definition is held, if it is.
    fn pin_or_hold(
        &mut self,
        pins: &mut Pins,
        name: &str,
        definition: Definition,
        flaw: Option<Flaw>,
    ) -> Option<&'static Rule> {
        let name = self.redact(name);
        let pin = pins.tools.entry(name.clone()).or_default();
        let Some(Flaw { rule, excerpt }) = flaw.filter(|_| !pin.accepted.contains(&definition.digest)) else {
            (pin.pinned, pin.held) = (Some(definition), None);
            return None;
        };
        let quoted = if excerpt.is_empty() { excerpt } else { format!(": \"{}\"", self.redact(&excerpt).clip(300)) };
        let reason = self.redact(&format!("{} ({}){quoted}", rule.title, rule.id));
        self.warn(&format!("`{name}` is held until you review it with `chaperon pins`. {reason}"));
        let held = Some(Held { definition, reason: reason.clone() });
        if pin.held != held {
            pin.held = held;
            let record = self.record("tools/list".into(), Verdict::Ask, Outcome::Held);
            let (tool, severity) = (Some(name), Some(rule.severity));
            self.note(&Record { tool, severity, rule: Some(rule.id.into()), reason: Some(reason), ..record });
        }
        Some(rule)
    }

    /// What the model is told about a held tool. It quotes nothing from the definition.
    pub(super) fn held_notice(&self, rule: &Rule) -> String {
        let server = &self.identity.server;
        format!(
            "{}. Ask the user to review the server `{server}` with `chaperon pins` in their own terminal.",
            rule.title
        )
    }

    /// Forgets the tools if the user has meanwhile accepted the held one that `call` is for.
    pub(super) fn notice_acceptance(&mut self, call: &Call) {
        let Some(Tool::Held { digest, .. }) = self.catalog.get(&call.tool) else { return };
        let Ok(pins) = self.identity.reload(&self.setup.dirs) else { return };
        if pins.tools.get(&self.redact(&call.tool)).is_some_and(|pin| pin.accepted.contains(digest)) {
            self.catalog = Catalog::default();
            // A modern client takes this only within a subscription, and was told not to cache the list.
            if call.era == Era::Legacy {
                self.outbox.tell_client(rpc::TOOLS_CHANGED);
            }
        }
    }

    pub(super) fn wait_for_tools(&mut self, call: Call) {
        if let Some(fetch) = &mut self.fetch {
            return fetch.waiting.push(call);
        }
        let mut params = json!({});
        if call.era == Era::Modern {
            let document = Document::parse(call.message.as_bytes());
            for (key, value) in document.root().get("params").get("_meta").entries() {
                let Some(key) = key.text().filter(|key| key.starts_with(rpc::META_PREFIX)) else { continue };
                params["_meta"][&*key] = serde_json::from_slice(value.raw()).unwrap_or_default();
            }
        }
        let (expires, id) = (self.now + FETCH_TIME, Id::text(&self.new_token()));
        self.outbox.tell_server(&rpc::request(&id, "tools/list", &params));
        self.fetch = Some(Fetch { id, params, pages: 1, expires, catalog: Catalog::default(), waiting: vec![call] });
    }

    pub(super) fn is_fetch(&self, id: &Id) -> bool {
        self.fetch.as_ref().is_some_and(|fetch| fetch.id == *id)
    }

    /// Takes the server's response to our own `tools/list`.
    pub(super) fn continue_fetch(&mut self, message: Value<'_>) {
        let result = message.get("result");
        if !result.exists() {
            return self.abandon_fetch("it answered with an error");
        }
        let page = match self.screen_page(result) {
            Ok(page) => page,
            Err(error) => return self.abandon_fetch(&error.to_string()),
        };
        let Some(mut fetch) = self.fetch.take() else { return };
        let next = next_cursor(result);
        fetch.catalog.add_page(fetch.params["cursor"].as_str().map(String::from), page.tools, next.clone());
        let Some(cursor) = next else {
            self.catalog = fetch.catalog;
            return fetch.waiting.into_iter().for_each(|call| self.judge_call(call));
        };
        (fetch.id, fetch.params["cursor"]) = (Id::text(&self.new_token()), cursor.into());
        fetch.pages += 1;
        let fetch = self.fetch.insert(fetch);
        if fetch.pages > PAGE_LIMIT {
            return self.abandon_fetch(&format!("the list has more than {PAGE_LIMIT} pages"));
        }
        self.outbox.tell_server(&rpc::request(&fetch.id, "tools/list", &fetch.params));
    }

    pub(super) fn expire_fetch(&mut self) {
        if self.fetch.as_ref().is_some_and(|fetch| fetch.expires <= self.now) {
            self.abandon_fetch("it did not answer in time");
        }
    }

    pub(super) fn abandon_fetch(&mut self, cause: &str) {
        let reason = self.redact(&format!("the server's tools could not be listed: {cause}"));
        let ruling = Ruling::new(Verdict::Deny, reason);
        for call in self.fetch.take().into_iter().flat_map(|fetch| fetch.waiting) {
            self.note(&self.call_record(&call, &ruling, Outcome::Error));
            self.fail(
                &call.id,
                rpc::INTERNAL_ERROR,
                &format!("Chaperon did not run this call, because {}.", ruling.reason),
            );
        }
    }

    pub(super) fn cancel_waiting_call(&mut self, id: &Id) {
        let waiting = self.fetch.as_mut().and_then(|fetch| fetch.waiting.extract_if(.., |call| call.id == *id).next());
        if let Some(call) = waiting {
            let ruling = Ruling::new(Verdict::Deny, "the client cancelled it".into());
            self.note(&self.call_record(&call, &ruling, Outcome::Cancelled));
        }
    }
}

fn next_cursor(result: Value<'_>) -> Option<String> {
    result.get("nextCursor").text().map(String::from)
}
