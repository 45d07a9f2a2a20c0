//! Where Codex stores its sessions, and how to read them.

use chaperon_json::Value;
use chaperon_model::{Action, Replacement, Route};

use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{Format, Layout, Sessions, Shape, Sink, Store, Table, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static ROLLOUT: Shape = Shape::new(read).marked(r#"_call" "cwd" "exec-"#);
static PROMPTS: Shape = Shape::new(read_prompt);
static ITEM: Shape = Shape::new(|item, sink| read_item(item, sink.copies()));

fn stores(machine: &Machine) -> Vec<Store> {
    let databases = Layout::side("*.sqlite", Format::Database(tables), Route::Stored);
    let layouts = vec![
        Layout::transcript("sessions/**/*.jsonl", Format::Lines(&ROLLOUT)),
        Layout::transcript("archived_sessions/**/*.jsonl", Format::Lines(&ROLLOUT)),
        Layout::unknown("sessions/**"),
        Layout::unknown("archived_sessions/**"),
        Layout::side("history.jsonl", Format::Lines(&PROMPTS), Route::Prompt),
        Layout::side("session_index.jsonl", Format::Lines(&PROMPTS), Route::Prompt),
        Layout::text("shell_snapshots/{session}", Route::Environment),
        Layout::text("log/*.log", Route::Stored),
        Layout::text("memories/**/*.md", Route::Reply),
        databases,
    ];
    vec![
        Store { roots: machine.moved("CODEX_HOME", ".codex"), layouts },
        Store { roots: Vec::from_iter(machine.variable("CODEX_SQLITE_HOME")), layouts: vec![databases] },
    ]
}

fn tables() -> Vec<Table> {
    let items = Table::named("thread_items");
    vec![
        Table { session: "id", project: "cwd", time: "created_at", route: Route::Prompt, ..Table::named("threads") },
        Table { session: "thread_id", time: "created_at_ms", record: Some(("item_json", &ITEM)), ..items },
    ]
}

fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(record.get("timestamp"));
    let payload = record.get("payload");
    match word(record.get("type")) {
        b"session_meta" => {
            sink.session(member(payload, "session_id id"));
            sink.directory(payload.get("cwd"));
            if payload.get("parent_thread_id").exists() || payload.get("source").get("subagent").exists() {
                sink.subagent();
            }
        }
        b"turn_context" => {
            sink.directory(payload.get("cwd"));
            sink.model(payload.get("model"));
        }
        b"response_item" => read_response(payload, sink),
        b"event_msg" => read_event(payload, sink),
        b"compacted" => {
            sink.context(payload.get("message"));
            payload.get("replacement_history").items().for_each(|item| read_response(item, sink.copies()));
        }
        // Early rollouts have no envelope.
        _ if !payload.exists() => read_response(record, sink),
        _ => {}
    }
}

fn read_response(item: Value<'_>, sink: &mut Sink<'_>) {
    const HOST_TAGS: [&str; 4] = ["<environment_context>", "<user_instructions>", "# AGENTS.md", "<turn_aborted>"];
    let id = item.get("call_id");
    match word(item.get("type")) {
        b"message" => {
            for text in item.get("content").items().map(|part| part.get("text")) {
                match word(item.get("role")) {
                    b"user" => sink.user_text(text, &HOST_TAGS),
                    b"assistant" => sink.reply(text),
                    _ => sink.context(text),
                }
            }
        }
        b"agent_message" => sink.context(item.get("content")),
        b"reasoning" => sink.thinking(item.get("summary")),
        b"function_call" | b"custom_tool_call" => {
            let (name, input) = (item.get("name"), member(item, "arguments input"));
            match item.get("namespace").text().filter(|namespace| namespace != "functions") {
                Some(namespace) => {
                    let separator =
                        if namespace.starts_with("mcp__") && !namespace.ends_with("__") { "__" } else { "" };
                    sink.call_named(id, &format!("{namespace}{separator}{}", name.text().unwrap_or_default()), input);
                }
                None => sink.call(id, name, input),
            }
        }
        b"local_shell_call" => sink.call_named(id, "shell", item.get("action")),
        b"web_search_call" => sink.call_named(id, "web_search", item.get("action")),
        b"function_call_output" | b"custom_tool_call_output" => sink.result(id, item.get("output")),
        _ => {}
    }
}

fn read_event(event: Value<'_>, sink: &mut Sink<'_>) {
    match word(event.get("type")) {
        b"token_count" => {
            let keys = ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
            let tokens = Tokens::read(event.get("info").get("last_token_usage"), keys).without_cached_input();
            // The event is sent again with each change of rate limits; the running total tells the requests apart.
            sink.usage(event.get("info").get("total_token_usage"), tokens);
        }
        b"user_message" => sink.copies().prompt(event.get("message")),
        b"agent_message" => sink.copies().reply(event.get("message")),
        b"task_complete" => sink.copies().reply(event.get("last_agent_message")),
        b"item_completed" => {
            // What a script calls in code mode is recorded nowhere else.
            let item = event.get("item");
            let is_nested = word(item.get("id")).starts_with(b"exec-");
            read_item(item, if is_nested { sink } else { sink.copies() });
        }
        _ => {}
    }
}

/// Rollouts spell an item's type in Pascal case, and the database in camel case.
fn read_item(item: Value<'_>, sink: &mut Sink<'_>) {
    let id = item.get("id");
    match word(item.get("type")) {
        b"UserMessage" | b"userMessage" => sink.prompt(item.get("content")),
        b"AgentMessage" | b"agentMessage" => sink.reply(member(item, "content text")),
        b"CommandExecution" | b"commandExecution" => {
            let command = item.get("command");
            let is_script = command.items().nth(1).is_some_and(|flag| flag.is("-lc") || flag.is("-c"));
            match command.items().nth(2).filter(|_| is_script).or(command.escaped().map(|_| command)) {
                Some(script) => sink.command(id, "exec_command", script),
                None => sink.call_named(id, "shell", item),
            }
            sink.copies().result(id, member(item, "aggregated_output aggregatedOutput"));
        }
        b"McpToolCall" | b"mcpToolCall" => {
            sink.mcp_call(id, item.get("server"), item.get("tool"), item.get("arguments"));
            sink.copies().result(id, item.get("result"));
        }
        b"FileChange" | b"fileChange" => read_changes(id, item.get("changes"), sink),
        _ => {}
    }
}

fn read_changes(id: Value<'_>, changes: Value<'_>, sink: &mut Sink<'_>) {
    let text = |value: Value<'_>| value.text().unwrap_or_default().into_owned();
    let listed = changes.items().map(|change| (change.get("path"), change));
    for (path, change) in changes.entries().chain(listed) {
        let path = text(path);
        let action = match word(change.get("type")) {
            b"add" => Action::Write { path, content: text(change.get("content")) },
            b"delete" => Action::Delete { path },
            _ => {
                let diff = text(member(change, "unified_diff diff"));
                let side = |sign| Vec::from_iter(diff.lines().filter_map(|line| line.strip_prefix(sign))).join("\n");
                Action::Edit { path, replacements: vec![Replacement { old: side('-'), new: side('+') }] }
            }
        };
        sink.action(id, "apply_patch", change, action);
    }
}

fn read_prompt(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.session(member(record, "session_id id"));
    sink.time(member(record, "ts updated_at"));
}
