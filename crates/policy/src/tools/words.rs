//! The vocabulary of tool names. Lists are `match` arms, which cost the guard nothing at start-up.

/// A kind of action that the balanced preset asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Risk {
    Send,
    Release,
    Stop,
    Revoke,
    Reset,
    Pay,
    Run,
    Delete,
}

impl Risk {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Send => "this tool sends or publishes something",
            Self::Release => "this tool pushes, merges or deploys",
            Self::Stop => "this tool stops or cancels something",
            Self::Revoke => "this tool takes access away or hands it out",
            Self::Reset => "this tool resets or overwrites something",
            Self::Pay => "this tool moves money",
            Self::Run => "this tool runs commands, code or SQL",
            Self::Delete => "this tool deletes something",
        }
    }
}

/// What a word means as a verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    /// SQL in a database, and a read anywhere else.
    Query,
    Edit,
    /// Risky, unless its object [is trivial](is_trivial).
    Mild(Risk),
    Risky(Risk),
}

pub(super) fn role(word: &str) -> Option<Role> {
    Some(match word {
        "get" | "list" | "ls" | "read" | "search" | "find" | "describe" | "show" | "view" | "fetch" | "retrieve"
        | "lookup" | "inspect" | "browse" | "check" | "count" | "compare" | "analyze" | "analyse" | "explain"
        | "suggest" | "recommend" | "preview" | "validate" | "verify" | "estimate" | "calculate" | "scan" | "grep"
        | "glob" | "cat" | "tail" | "peek" | "ping" | "whoami" | "summarize" | "discover" | "detect" | "diagnose"
        | "explore" | "wait" | "poll" | "simulate" | "lint" | "is" | "has" | "can" | "exists" | "enumerate"
        | "locate" | "learn" | "introspect" | "hget" | "hgetall" | "mget" | "lrange" | "zrange" | "xrange"
        | "smembers" => Role::Read,
        "query" => Role::Query,
        "create" | "add" | "new" | "make" | "insert" | "update" | "upsert" | "edit" | "modify" | "change" | "set"
        | "put" | "patch" | "write" | "append" | "replace" | "rename" | "move" | "copy" | "duplicate" | "clone"
        | "fork" | "save" | "store" | "generate" | "draft" | "compose" | "assign" | "label" | "tag" | "mark"
        | "comment" | "link" | "attach" | "open" | "close" | "reopen" | "resolve" | "complete" | "start" | "begin"
        | "init" | "initiate" | "launch" | "enable" | "configure" | "register" | "import" | "export" | "download"
        | "convert" | "format" | "navigate" | "go" | "click" | "fill" | "select" | "hover" | "drag" | "scroll"
        | "press" | "take" | "capture" | "commit" | "schedule" | "place" | "process" | "confirm" | "finalize"
        | "approve" | "accept" | "manage" | "rotate" | "regenerate" | "use" | "interact" | "prepare" | "sign"
        | "dryrun" | "archive" | "input" | "do" | "perform" | "apply" | "like" | "pin" | "bookmark" | "type"
        | "resize" | "handle" | "toggle" | "switch" | "ingest" | "index" | "stage" | "unstage" | "unassign"
        | "issue" | "transition" | "reorder" | "unarchive" | "react" | "star" | "order" | "book" | "bridge" => {
            Role::Edit
        }
        "delete" | "del" | "remove" | "rm" | "rmdir" | "rmi" | "unlink" | "destroy" | "drop" | "truncate" | "purge"
        | "wipe" | "erase" | "prune" | "trash" | "expunge" | "shred" | "nuke" | "teardown" | "uninstall" | "forget"
        | "evict" | "flush" | "flushall" | "flushdb" | "hdel" | "xdel" | "srem" | "zrem" | "lrem" | "ltrim"
        | "deprovision" | "decommission" | "deregister" | "unregister" | "undeploy" | "empty" | "obliterate"
        | "burn" | "yank" | "retire" | "dispose" | "unprovision" | "rmtree" | "spop" => Role::Risky(Risk::Delete),
        "clear" | "clean" | "cleanup" | "discard" | "redact" | "anonymize" => Role::Mild(Risk::Delete),
        "rollback" | "revert" | "restore" | "rebase" | "reinitialize" | "recreate" | "reimage" | "rebuild"
        | "alter" => Role::Risky(Risk::Reset),
        "reset" | "overwrite" => Role::Mild(Risk::Reset),
        "revoke" | "ban" | "kick" | "deauthorize" | "invalidate" | "grant" | "offboard" | "expire" | "unshare"
        | "unauthorize" => Role::Risky(Risk::Revoke),
        "disable" | "deactivate" | "suspend" => Role::Mild(Risk::Revoke),
        "kill" | "pkill" | "killall" | "terminate" | "shutdown" | "poweroff" | "reboot" | "restart" | "halt"
        | "drain" | "cordon" | "failover" | "deallocate" => Role::Risky(Risk::Stop),

        "stop" | "cancel" | "abort" | "pause" | "interrupt" => Role::Mild(Risk::Stop),
        "run" | "exec" | "execute" | "eval" | "evaluate" | "invoke" | "call" | "spawn" | "trigger" | "dispatch"
        | "rerun" | "retry" | "inject" | "mutate" | "transact" | "dml" | "ddl" => Role::Risky(Risk::Run),
        "send" | "sendmail" | "publish" | "unpublish" | "broadcast" | "tweet" | "retweet" | "repost" | "resend"
        | "share" | "invite" | "upload" | "notify" | "announce" | "produce" | "dial" | "forward" => {
            Role::Risky(Risk::Send)
        }
        "post" | "reply" | "submit" => Role::Mild(Risk::Send),
        "push" | "deploy" | "redeploy" | "release" | "promote" | "rollout" | "install" | "upgrade" | "downgrade"
        | "migrate" | "provision" | "scale" => Role::Risky(Risk::Release),
        "merge" => Role::Mild(Risk::Release),
        "pay" | "charge" | "refund" | "transfer" | "buy" | "sell" | "purchase" | "withdraw" | "deposit" | "trade"
        | "swap" | "stake" | "unstake" | "mint" | "void" | "liquidate" | "payout" | "exercise" | "donate"
        | "redeem" | "repay" | "borrow" | "lend" | "disburse" | "remit" => Role::Risky(Risk::Pay),
        _ => return None,
    })
}

pub(super) fn is_verb(word: &str) -> bool {
    role(word).is_some()
}

/// Verbs that also name things or products, and so may stand before the real verb.
#[rustfmt::skip]
pub(super) fn is_also_noun(word: &str) -> bool {
    matches!(word,
        "list" | "search" | "view" | "check" | "scan" | "preview" | "estimate" | "count" | "fetch" | "query"
        | "set" | "patch" | "store" | "draft" | "label" | "tag" | "comment" | "link" | "commit" | "schedule"
        | "process" | "place" | "import" | "export" | "change" | "compose" | "make" | "close" | "open" | "go" | "new"
        | "archive" | "fork" | "input" | "format" | "launch" | "sign" | "click" | "use" | "do" | "trash" | "run"
        | "call" | "trigger" | "eval" | "dispatch" | "post" | "reply" | "tweet" | "share" | "invite" | "upload"
        | "broadcast" | "push" | "merge" | "deploy" | "release" | "rollout" | "charge" | "refund" | "transfer"
        | "purchase" | "deposit" | "trade" | "swap" | "stake" | "payout" | "grant" | "resend" | "pay" | "mint"
        | "scale" | "upgrade" | "migrate" | "install" | "restore" | "ban" | "forward" | "pin" | "bookmark" | "like"
        | "unstake" | "withdraw" | "redeem" | "borrow" | "type" | "index" | "stage" | "issue" | "order" | "book"
        | "bridge" | "switch" | "star")
}

/// Two words that are one, and often not what the first would be alone.
pub(super) fn compound(first: &str, second: &str) -> Option<&'static str> {
    Some(match (first, second) {
        ("merge" | "pull", "request" | "requests") => "pr",
        ("api" | "http" | "rest" | "graphql" | "raw", "request") => "call",
        ("payment", "intent") => "payment",
        // Names made from an OpenAPI document start with the HTTP method.
        ("api", "post") => "create",
        ("dry", "run") => "dryrun",
        ("drop", "down") | ("post", "mortem") | ("on", "call") | ("cloud", "run") | ("deploy", "key" | "keys") => "it",
        ("call", "graph" | "hierarchy" | "stack" | "tree") | ("release", "notes") => "info",
        ("tear" | "compose", "down") => "teardown",
        ("shut", "down") | ("power", "off" | "cycle") => "shutdown",
        ("compose" | "pulumi" | "cli" | "stack", "up") | ("sync", "application") => "deploy",
        ("exit" | "end" | "quit", "process") => "kill",
        ("roll", "back") => "rollback",
        ("play" | "unblock", "pipeline" | "job") => "run",
        ("open", "search") => "it",
        ("merge", "base" | "conflicts") => "info",
        ("check", "out" | "in") => "update",
        ("block", "user") => "ban",
        ("post", "status") => "tweet",
        ("checkout", "cart") => "buy",
        ("range" | "instant", "query") => "search",
        ("spawn", "actor" | "entity" | "object") => "create",
        ("publish" | "push" | "deploy" | "merge", "settings") => "it",
        ("look", "up") => "lookup",
        ("query", "data") => "sql",
        _ => return None,
    })
}

pub(super) fn is_preposition(word: &str) -> bool {
    matches!(word, "to" | "for" | "by" | "from" | "in" | "into" | "with" | "of" | "on" | "as" | "at" | "via" | "about")
}

pub(super) fn is_filler(word: &str) -> bool {
    matches!(word, "tool" | "mcp" | "async" | "sync" | "v1" | "v2" | "v3" | "batch" | "bulk")
}

/// A last word that makes a name a question about what stands before it: `deploy_logs`, `swap_quote`.
#[rustfmt::skip]
pub(super) fn is_account(word: &str) -> bool {
    matches!(word,
        "status" | "log" | "logs" | "info" | "history" | "stats" | "statistics" | "summary" | "details" | "detail"
        | "usage" | "help" | "output" | "result" | "results" | "quote" | "guide")
}

/// The last word of a name that has no verb and only reports: `git_diff`, `directory_tree`.
#[rustfmt::skip]
pub(super) fn is_information(word: &str) -> bool {
    is_account(word) || matches!(word,
        "diff" | "tree" | "metrics" | "health" | "version" | "docs" | "documentation" | "schema" | "snapshot"
        | "screenshot" | "blame" | "top" | "overview" | "practices" | "reference" | "examples" | "staged"
        | "unstaged" | "metadata")
}

/// What can be "run" without running anybody's code.
pub(super) fn is_inspection(word: &str) -> bool {
    matches!(word, "report" | "audit" | "search" | "analysis" | "diagnostics" | "check" | "scan")
}

/// Things that nobody misses when they are stopped, cleared or reset, and that nobody is sent.
#[rustfmt::skip]
pub(super) fn is_trivial(word: &str) -> bool {
    matches!(word,
        "trace" | "tracing" | "recording" | "profiling" | "profiler" | "timer" | "watch" | "watching" | "search"
        | "capture" | "cap" | "screencast" | "playback" | "selection" | "filter" | "filters" | "highlight" | "zoom"
        | "viewport" | "console" | "formatting" | "format" | "style" | "styles" | "theme" | "comment" | "breakpoint" | "breakpoints" | "animation" | "tracking" | "location" | "cell" | "cells"
        | "layers" | "pdf" | "pdfs" | "monitoring" | "listening" | "debugging" | "view" | "camera" | "input")
}

/// What makes "post" mean publishing: a place with readers, or something for them. Otherwise it is HTTP's "create".
#[rustfmt::skip]
pub(super) fn is_public(word: &str) -> bool {
    matches!(word,
        "slack" | "discord" | "teams" | "twitter" | "x" | "reddit" | "linkedin" | "facebook" | "instagram" | "mastodon"
        | "bluesky" | "tiktok" | "social" | "channel" | "chat" | "webhook" | "request" | "thread" | "reply" | "update"
        | "announcement" | "notification" | "ephemeral" | "article" | "story" | "content" | "text" | "media" | "image"
        | "photo" | "video" | "reel" | "messages" | "message")
}

pub(super) fn is_draft(word: &str) -> bool {
    matches!(word, "draft" | "template")
}

pub(super) fn is_secret(word: &str) -> bool {
    matches!(word, "secret" | "secrets" | "password" | "passwords" | "credential" | "credentials" | "env")
}

#[rustfmt::skip]
pub(super) fn is_database(word: &str) -> bool {
    word.ends_with("sql")
        || word.ends_with("db")
        || matches!(word,
            "database" | "postgres" | "pg" | "sqlite" | "d1" | "oracle" | "bigquery" | "snowflake" | "redshift"
            | "athena" | "clickhouse" | "trino" | "databricks" | "cypher" | "neo4j" | "gremlin" | "graphql" | "raw")
}

/// Something that runs whatever it is given.
#[rustfmt::skip]
pub(super) fn is_interpreter(word: &str) -> bool {
    matches!(word,
        "bash" | "sh" | "zsh" | "shell" | "powershell" | "pwsh" | "cmd" | "terminal" | "repl" | "stdin" | "ssh"
        | "sudo" | "interpreter" | "osascript" | "applescript" | "executor")
}

/// Verbs that hand an interpreter its input.
pub(super) fn feeds(verb: &str) -> bool {
    matches!(verb, "write" | "input" | "interact" | "start" | "launch" | "use" | "do" | "perform")
}

/// A word that, at the end of a name without a verb, says that the tool is a way to run it.
#[rustfmt::skip]
pub(super) fn is_program(word: &str) -> bool {
    matches!(word,
        "command" | "commands" | "cli" | "sql" | "psql" | "cypher" | "script" | "python" | "javascript" | "js"
        | "kubectl" | "helm" | "terraform" | "docker" | "git" | "gcloud" | "aws" | "az" | "azd" | "curl" | "graphql"
        | "mutation" | "generic" | "execution" | "runner" | "computer" | "api" | "proxy")
}

/// The risk of a verb that mostly edits, when this is its object: `create_refund`, `close_position`.
#[rustfmt::skip]
pub(super) fn risk_of_edit(verb: &str, object: &str) -> Option<Risk> {
    let starts = matches!(verb,
        "create" | "new" | "make" | "start" | "begin" | "initiate" | "launch" | "schedule" | "place" | "process"
        | "confirm" | "do" | "perform");
    let object = object.strip_suffix('s').filter(|stem| !stem.ends_with(['s', 'w'])).unwrap_or(object);
    Some(match (verb, object) {
        (_, "refund" | "payment" | "charge" | "payout" | "transfer" | "withdrawal" | "order" | "trade" | "swap"
            | "purchase" | "settlement" | "spending")
            if starts || matches!(verb, "capture" | "approve" | "complete") => Risk::Pay,
        ("issue", "refund" | "credit" | "payment" | "payout" | "card" | "token") | ("bridge", "token" | "asset") | ("book", "flight" | "hotel") => Risk::Pay,
        ("close", "position") | ("sign", "transaction") | ("register", "domain") | ("finalize", "invoice")
        | ("write", "contract") | ("modify" | "replace", "order") => Risk::Pay,
        (_, "deletion" | "removal" | "termination" | "destruction") => Risk::Delete,
        ("apply", "" | "migration" | "manifest" | "yaml" | "plan" | "stack" | "resource" | "run" | "pulumi" | "tofu"
            | "k8s" | "kubernetes" | "schema" | "deployment" | "config" | "configuration") => Risk::Release,
        (_, "message" | "tweet" | "post" | "email" | "mail" | "sms" | "call" | "broadcast" | "share") if starts => Risk::Send,
        ("add", "message") | ("schedule" | "launch", "campaign") => Risk::Send,
        (_, "deployment" | "deploy" | "release" | "rollout" | "merge") if starts => Risk::Release,
        ("accept", "pr") | ("complete", "migration") => Risk::Release,
        (_, "run" | "execution" | "command" | "process" | "build" | "dispatch" | "pipeline" | "statement")
            if starts => Risk::Run,
        ("start" | "launch", "job" | "query" | "workflow") | ("interact", _) => Risk::Run,
        ("write", "query" | "sql" | "cypher") => Risk::Run,
        ("use" | "make" | "apply", _) if object == "call" || is_program(object) => Risk::Run,
        ("rotate" | "regenerate", "key" | "token" | "secret" | "password" | "credential") => Risk::Revoke,
        ("move", "file" | "directory" | "folder") | ("format", "disk" | "drive" | "volume") => Risk::Reset,
        ("close", "account") => Risk::Delete,
        _ => return None,
    })
}

/// The risk of a word such as `deletefile`, whose verb starts no other English word.
pub(super) fn glued_risk(word: &str) -> Option<Risk> {
    let verb = "delete remove destroy execute terminate truncate revoke purge"
        .split(' ')
        .find(|verb| word.strip_prefix(verb).is_some_and(|rest| rest.len() > 2))?;
    match role(verb)? {
        Role::Risky(risk) => Some(risk),
        _ => None,
    }
}
