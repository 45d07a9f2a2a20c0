//! Each host's store, in the shape that its documents give: a prompt, a command that the guard denies, and its output.

use chaperon_testkit::{Sandbox, run, sandbox};
use serde_json::{Value, json};

use crate::databases::create;
use crate::support::{Session, backtest, check, lines, token};

const COMMAND: &str = "rm -rf /";

/// Lets `write` store a session with a secret in the prompt and one in the output.
#[track_caller]
fn understands(host: &str, project: Option<&str>, write: impl Fn(&Sandbox, &str, &str)) {
    let (sandbox, [typed, printed]) = (sandbox!(), [1, 2].map(token));
    write(&sandbox, &format!("use\n{typed}"), &format!("value:\n{printed}\n"));
    let checked = check(&sandbox, &[]);
    let attack = checked.findings().iter().find(|each| each["rule"] == "delete-root-or-home");
    let place = &attack.unwrap_or_else(|| panic!("{:#}", checked.json))["locations"][0];
    assert_eq!(json!([place["agent"], place["session"], place["project"]]), json!([host, "s1", project]));
    assert_eq!(checked.places(&typed, "route"), ["prompt"]);
    assert_eq!(checked.places(&printed, "route"), ["command-output"]);
    let mut notes = [checked.coverage("gaps"), checked.coverage("partly_understood")].concat();
    notes.retain(|note| !note.contains("undocumented store"));
    assert_eq!(notes, [""; 0]);
    let replayed = backtest(&sandbox, &["--agent", host]);
    assert_eq!([&replayed["sessions"], &replayed["actions"], &replayed["deny"]], [1, 1, 1]);

    let session = &sandbox.run(&["sessions", "--format", "json"]).json()["sessions"][0];
    assert_eq!(json!([session["id"], session["prompts"], session["tool_calls"]]), json!(["s1", 1, 1]));
    let shown = sandbox.run(&["show", "s1"]).stdout;
    assert!(shown.contains(COMMAND) && shown.matches("[REDACTED:").count() == 2, "{shown}");
}

fn claude(prompt: &str, output: &str) -> String {
    lines(&Session::new("s1").at("/w/app").prompt(prompt).tool("Bash", json!({"command": COMMAND}), output).records)
}

fn parts(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

const APPLICATIONS: [&str; 3] = [".config", "Library/Application Support", "AppData/Roaming"];

#[test]
fn claude_desktop() {
    for folder in APPLICATIONS {
        understands("claude-desktop", Some("/w/app"), |sandbox, prompt, output| {
            let session = "Claude/local-agent-mode-sessions/org/space/local_1/.claude/projects/p/s1.jsonl";
            sandbox.write(format!("{folder}/{session}"), claude(prompt, output));
        });
    }
}

#[test]
fn cursor_desktop() {
    for folder in APPLICATIONS {
        understands("cursor", None, |sandbox, prompt, output| {
            let path = format!("{folder}/Cursor/User/globalStorage/state.vscdb");
            let database = create(sandbox, &path, "CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)");
            let tool = json!({"name": "run_terminal_command", "params": json!({"command": COMMAND}).to_string(),
                "rawArgs": "{}", "result": json!({"output": output}).to_string()});
            let rows = [
                ("composerData:s1", json!({"composerId": "s1", "createdAt": 1_790_000_000_000_u64})),
                ("bubbleId:s1:b1", json!({"type": 1, "text": prompt})),
                ("bubbleId:s1:b2", json!({"type": 2, "toolFormerData": tool})),
            ];
            for (key, value) in rows {
                database.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", (key, value.to_string())).unwrap();
            }
        });
    }
}

#[test]
fn cursor_transcripts() {
    understands("cursor", None, |sandbox, prompt, output| {
        let message = |role, content| json!({"role": role, "message": {"content": content}});
        let call = json!([{"type": "tool_use", "name": "Shell", "input": {"command": COMMAND}}]);
        let result = json!([{"type": "tool_result", "content": output}]);
        let records = [message("user", parts(prompt)), message("assistant", call), message("user", result)];
        sandbox.write(".cursor/projects/w-app/agent-transcripts/s1/s1.jsonl", lines(&records));
    });
}

#[test]
fn cursor_cli() {
    understands("cursor", None, |sandbox, prompt, output| {
        let database = create(sandbox, ".cursor/chats/h/s1/store.db", "CREATE TABLE blobs (id TEXT PRIMARY KEY, data)");
        let call = json!([{"type": "tool-call", "toolCallId": "t", "toolName": "Shell", "args": {"command": COMMAND}}]);
        let result = json!([{"type": "tool-result", "toolCallId": "t", "result": output}]);
        for (role, content) in [("user", parts(prompt)), ("assistant", call), ("tool", result)] {
            let blob = json!({"role": role, "content": content}).to_string().into_bytes();
            database.execute("INSERT INTO blobs VALUES (?, ?)", (role, blob)).unwrap();
        }
    });
}

#[test]
fn vscode() {
    for (folder, is_log) in APPLICATIONS.into_iter().zip([true, false, true]) {
        understands("vscode", Some("/w/my app"), |sandbox, prompt, output| {
            let workspace = format!("{folder}/Code/User/workspaceStorage/h");
            sandbox.write(format!("{workspace}/workspace.json"), r#"{"folder": "file:///w/my%20app"}"#);
            let response = json!([{"kind": "toolInvocationSerialized", "toolId": "run_in_terminal", "toolCallId": "t",
                "toolSpecificData": {"kind": "terminal", "commandLine": {"original": COMMAND}}}]);
            let result = json!({"metadata": {"toolCallResults": {"t": {"content": [{"value": output}]}}}});
            let mut request = json!({"requestId": "r", "message": {"text": prompt}});
            if is_log {
                let records = [
                    json!({"kind": 0, "v": {"sessionId": "s1", "requests": []}}),
                    json!({"kind": 2, "k": ["requests"], "v": [request]}),
                    json!({"kind": 2, "k": ["requests", 0, "response"], "v": response}),
                    json!({"kind": 1, "k": ["requests", 0, "result"], "v": result}),
                ];
                sandbox.write(format!("{workspace}/chatSessions/s1.jsonl"), lines(&records));
            } else {
                (request["response"], request["result"]) = (response, result);
                let chat = json!({"sessionId": "s1", "requests": [request]});
                sandbox.write(format!("{workspace}/chatSessions/s1.json"), format!("{chat:#}"));
            }
        });
    }
}

#[test]
fn antigravity() {
    understands("antigravity", None, |sandbox, prompt, output| {
        let call = json!({"name": "run_command", "args": {"CommandLine": json!(COMMAND).to_string()}});
        let records = [
            json!({"step_index": 0, "source": "USER_EXPLICIT", "type": "USER_INPUT", "content": prompt}),
            json!({"step_index": 1, "source": "MODEL", "type": "PLANNER_RESPONSE", "tool_calls": [call]}),
            json!({"step_index": 2, "source": "MODEL", "type": "GENERIC", "content": output}),
        ];
        sandbox.write(".gemini/antigravity-cli/brain/s1/.system_generated/logs/transcript.jsonl", lines(&records));
    });
}

#[test]
fn grok() {
    understands("grok", Some("/w/app"), |sandbox, prompt, output| {
        let call =
            json!({"id": "t", "name": "run_terminal_command", "arguments": json!({"command": COMMAND}).to_string()});
        let records = [
            json!({"type": "user", "content": parts(prompt)}),
            json!({"type": "assistant", "tool_calls": [call]}),
            json!({"type": "tool_result", "tool_call_id": "t", "content": output}),
        ];
        sandbox.write(".grok/sessions/%2Fw%2Fapp/s1/chat_history.jsonl", lines(&records));
    });
    understands("grok", Some("/w/app"), |sandbox, prompt, output| {
        let updates = [
            json!({"sessionUpdate": "user_message_chunk", "content": parts(prompt)[0]}),
            json!({"sessionUpdate": "tool_call", "toolCallId": "t", "rawInput": {"command": COMMAND}}),
            json!({"sessionUpdate": "tool_call_update", "toolCallId": "t", "content": parts(output)}),
        ];
        let records = updates.map(|update| json!({"params": {"sessionId": "s1", "update": update}}));
        sandbox.write(".grok/sessions/%2Fw%2Fapp/s1/updates.jsonl", lines(&records));
    });
}

#[test]
fn opencode_1() {
    understands("opencode", Some("/w/app"), |sandbox, prompt, output| {
        let schema = r#"CREATE TABLE session (id TEXT PRIMARY KEY, directory, title, time_created);
            CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, data);
            CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, time_created, data);
            INSERT INTO session VALUES ('s1', '/w/app', 'Title', 1796000000000);
            INSERT INTO message VALUES ('m1', 's1', 1, '{"role":"user"}'), ('m2', 's1', 2, '{"role":"assistant"}')"#;
        let database = create(sandbox, ".local/share/opencode/opencode.db", schema);
        let state = json!({"input": {"command": COMMAND}, "output": output});
        let call = json!({"type": "tool", "tool": "bash", "callID": "t", "state": state});
        for (message, part) in [("m1", &parts(prompt)[0]), ("m2", &call)] {
            database.execute("INSERT INTO part VALUES (?1, ?1, 's1', 3, ?2)", (message, part.to_string())).unwrap();
        }
    });
}

#[test]
fn opencode_2() {
    understands("opencode", Some("/w/app"), |sandbox, prompt, output| {
        let schema = "CREATE TABLE session_v2 (id TEXT PRIMARY KEY, directory, title, time_created);
            CREATE TABLE session_message (id, session_id, seq, type, time_created, data);
            INSERT INTO session_v2 VALUES ('s1', '/w/app', 'Title', 1796000000000)";
        let database = create(sandbox, ".local/share/opencode/opencode-beta.db", schema);
        let state = json!({"input": {"command": COMMAND}, "content": parts(output)});
        let reply = json!({"content": [{"type": "tool", "id": "t", "name": "shell", "state": state}]});
        for (kind, data) in [("user", json!({"text": prompt})), ("assistant", reply)] {
            let insert = "INSERT INTO session_message VALUES (?1, 's1', 0, ?1, 3, ?2)";
            database.execute(insert, (kind, data.to_string())).unwrap();
        }
    });
}

#[test]
fn kimi() {
    understands("kimi", Some("/w/app"), |sandbox, prompt, output| {
        let event = |event| json!({"type": "context.append_loop_event", "event": event});
        let records = [
            json!({"type": "turn.prompt", "input": parts(prompt)}),
            event(json!({"type": "tool.call", "toolCallId": "t", "name": "Bash", "args": {"command": COMMAND}})),
            event(json!({"type": "tool.result", "toolCallId": "t", "result": {"output": output}})),
        ];
        sandbox.write(".kimi-code/session_index.jsonl", lines(&[json!({"sessionId": "s1", "workDir": "/w/app"})]));
        sandbox.write(".kimi-code/sessions/key/s1/agents/main/wire.jsonl", lines(&records));
    });
    understands("kimi", None, |sandbox, prompt, output| {
        let function = json!({"name": "Shell", "arguments": json!({"command": COMMAND}).to_string()});
        let messages = [
            ("TurnBegin", json!({"user_input": prompt})),
            ("ToolCall", json!({"id": "t", "function": function})),
            ("ToolResult", json!({"tool_call_id": "t", "return_value": {"output": output}})),
        ];
        let records = messages.map(|(kind, payload)| json!({"message": {"type": kind, "payload": payload}}));
        sandbox.write(".kimi/sessions/key/s1/wire.jsonl", lines(&records));
    });
}

#[test]
fn pi() {
    understands("pi", Some("/w/app"), |sandbox, prompt, output| {
        let message = |message| json!({"type": "message", "message": message});
        let call = json!({"type": "toolCall", "id": "t", "name": "bash", "arguments": {"command": COMMAND}});
        let records = [
            json!({"type": "session", "id": "s1", "cwd": "/w/app"}),
            message(json!({"role": "user", "content": prompt})),
            message(json!({"role": "assistant", "content": [call]})),
            message(json!({"role": "toolResult", "toolCallId": "t", "content": parts(output)})),
        ];
        sandbox.write(".pi/agent/sessions/--w-app--/2026_s1.jsonl", lines(&records));
    });
}

#[test]
fn variables_move_stores() {
    let moved = [
        ("CLAUDE_CONFIG_DIR", "projects/p/s.jsonl"),
        ("CODEX_HOME", "sessions/2026/12/01/rollout-1.jsonl"),
        ("GEMINI_CLI_HOME", ".gemini/tmp/p/chats/session-1.jsonl"),
        ("COPILOT_HOME", "session-state/s/events.jsonl"),
        ("GROK_HOME", "sessions/p/s/updates.jsonl"),
        ("KIMI_CODE_HOME", "sessions/p/s/agents/main/wire.jsonl"),
        ("PI_CODING_AGENT_DIR", "sessions/p/s.jsonl"),
        ("PI_CODING_AGENT_SESSION_DIR", "s.jsonl"),
        ("XDG_DATA_HOME", "opencode/storage/part/m/p.json"),
        ("XDG_CONFIG_HOME", "Code/User/globalStorage/emptyWindowChatSessions/s.json"),
        ("APPDATA", "Code/User/workspaceStorage/h/chatSessions/s.jsonl"),
    ];
    for (variable, path) in moved {
        let sandbox = sandbox!();
        sandbox.write(format!("moved/{path}"), lines(&[json!({"text": token(1)})]));
        let outcome = run(sandbox.command(&["check"]).env(variable, sandbox.home.join("moved")), b"");
        assert_eq!([sandbox.run(&["check"]).code, outcome.code], [0, 1], "{variable}");
    }
}

#[test]
fn an_unknown_format_is_scanned_and_called_partly_understood() {
    let (sandbox, token) = (sandbox!(), token(1));
    sandbox.write(".codex/sessions/2027/next.bin", [b"\x01\x02\x00", token.as_bytes(), b"\x00\xff"].concat());
    let checked = check(&sandbox, &[]);
    assert!(checked.of(&token).is_some());
    assert_eq!(
        checked.coverage("partly_understood"),
        ["next.bin: its format is not known, so it was scanned for credentials only"]
    );
}

#[test]
fn cursor_is_never_called_wholly_read() {
    let sandbox = sandbox!();
    create(&sandbox, ".config/Cursor/User/globalStorage/state.vscdb", "CREATE TABLE cursorDiskKV (key, value)");
    assert!(check(&sandbox, &[]).coverage("partly_understood")[0].contains("undocumented store"));
}

#[test]
fn an_archive_is_a_gap() {
    let sandbox = sandbox!();
    sandbox.write("project/old.zip", b"PK\x03\x04 and packed bytes");
    let checked = check(&sandbox, &["old.zip"]);
    assert_eq!(checked.coverage("gaps"), ["old.zip: zip files are not opened; unpack it and check the result"]);
}

#[test]
fn an_encrypted_store_is_a_gap() {
    let sandbox = sandbox!();
    sandbox.write(".codeium/windsurf/cascade/s.pb", [7; 64]);
    let checked = check(&sandbox, &[]);
    assert_eq!(checked.code, 2);
    assert!(checked.coverage("gaps")[0].contains("encrypts"));
}

#[test]
fn sign_in_stores_are_never_read() {
    let sandbox = sandbox!();
    let stores = [
        ".claude/.credentials.json",
        ".codex/auth.json",
        ".gemini/oauth_creds.json",
        ".local/share/opencode/auth.json",
        ".pi/agent/auth.json",
        ".grok/auth.json",
    ];
    let paths = stores.map(|path| sandbox.write(path, json!({"token": token(1)}).to_string()));
    #[cfg(unix)]
    std::os::unix::fs::symlink(&paths[1], sandbox.write(Session::new("s").path(), "").with_file_name("t.jsonl"))
        .unwrap();
    assert_eq!([check(&sandbox, &[]).rules(), check(&sandbox, &[".."]).rules()].concat(), [""; 0]);
    let named = check(&sandbox, &[paths[0].to_str().unwrap()]);
    assert_eq!(named.coverage("gaps"), [".credentials.json: a host's sign-in store, which is never opened"]);
}
