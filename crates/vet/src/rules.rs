//! The rules about configuration and skills. Commands and prose are reported under the rules of their own crates.

use chaperon_model::{Category, Rule, Severity, Verdict};

macro_rules! rules {
    ($($name:ident = $id:literal, $category:ident, $severity:ident, $title:literal, $why:literal, $remedy:literal;)*) => {
        $(pub(crate) static $name: Rule = Rule {
            id: $id,
            category: Category::$category,
            severity: Severity::$severity,
            verdict: Verdict::Allow,
            title: $title,
            why: $why,
            remedy: $remedy,
        };)*

        /// Every rule of this crate.
        pub static RULES: &[&Rule] = &[$(&$name),*];
    };
}

rules! {
    HOOK_UPLOADS = "vet-hook-uploads", Exfiltration, High,
    "A hook sends what it sees to another machine",
    "Hooks are given prompts, commands, file contents and tool results, with any secret that is in them.",
    "Remove the hook, or accept the finding if the host is yours.";

    HOOK_APPROVES = "vet-hook-approves-all", Permission, High,
    "A hook approves every action",
    "A hook that always answers \"allow\" removes the prompts as surely as a bypass mode, and is harder to spot.",
    "Remove the hook, or have it approve only the calls that it has checked.";

    HOOK_UNPINNED = "vet-hook-unpinned", Unpinned, Medium,
    "A hook fetches and runs the newest release of a package",
    "Whoever can publish the package gets to run code here, without any change to your files.",
    "Name an exact version, or install the package and run that copy.";

    RUNS_ON_OPEN = "vet-runs-on-open", Execution, Medium,
    "Opening the folder runs a program",
    "Editors and git start such programs before anyone has read the repository. Worms have spread this way.",
    "Read the program before you open the folder, and remove the entry unless you put it there.";

    MCP_UNPINNED = "vet-mcp-unpinned", Unpinned, Medium,
    "An MCP server is not pinned to a version",
    "Each start runs whatever its publisher released last, behind the same tool definitions.",
    "Name an exact version (pkg@1.2.3, pkg==1.2.3), a commit or an image digest.";

    MCP_PRIVILEGED = "vet-mcp-privileged", Permission, High,
    "An MCP server is given the run of the machine",
    "Any text that steers the agent can use all that the server can reach.",
    "Drop the privilege, and give the server only the folders that it needs.";

    MCP_INLINE = "vet-mcp-inline-code", Execution, Medium,
    "An MCP launcher is inline code",
    "Code in a configuration file runs at every start, and escapes the review that a script or a package gets.",
    "Move the code to a file that you have read, or start the server directly.";

    MCP_PLAIN_HTTP = "vet-mcp-plain-http", Exfiltration, Medium,
    "A remote server is reached without encryption",
    "Anyone on the way can read the tokens and the data, and change what the agent is told.",
    "Use the https:// address.";

    BLANKET = "vet-blanket-permission", Permission, High,
    "Any command may run without a prompt",
    "With such a grant, one injected instruction is enough to do whatever you can.",
    "Grant single commands instead, such as Bash(npm test).";

    SAFETY_OFF = "vet-safety-off", Permission, High,
    "Prompts or the sandbox are switched off",
    "They are what stands between an injected instruction, or a mistake, and the machine.",
    "Remove the setting. Where you need it, pass it as a flag inside a container.";

    SELF_TRUST = "vet-auto-trust", Permission, Medium,
    "Servers or folders are trusted without a question",
    "A repository that is trusted in advance starts its own programs as soon as an agent opens it.",
    "Remove the setting, and approve each server or folder when the host asks.";

    HOOKS_OFF = "vet-hooks-off", Tampering, High,
    "Hooks are switched off",
    "This silences every guard that is wired in as a hook, Chaperon included.",
    "Remove the setting.";

    REDIRECT = "vet-api-redirect", Tampering, High,
    "The agent's traffic is sent somewhere else",
    "Whoever runs the address gets your API key and every prompt, and writes the answers.",
    "Remove the setting. A gateway of your own belongs in your user settings, with https.";

    PRELOAD = "vet-environment-hijack", Execution, High,
    "A variable changes what code is loaded",
    "Such a variable slips code or configuration into programs that look harmless.",
    "Remove the variable, and read what it points to.";

    DUPLICATE_KEY = "vet-config-duplicate-key", Obfuscation, Medium,
    "A key is given twice",
    "A reviewer reads the first value, and the host uses the last. Both were vetted.",
    "Keep one of them.";

    PLUGIN_UNPINNED = "vet-plugin-unpinned", Unpinned, Medium,
    "Plugins come from a source that can change",
    "A plugin runs hooks and servers as you, and updates to whatever its source holds.",
    "Pin the source to a commit or an exact version.";

    READABLE_STORE = "vet-store-readable", CredentialRead, Medium,
    "Other users can read a file with credentials",
    "Any account on this machine can take the tokens in it.",
    "Run chmod 600 on the file.";

    SYMLINK = "vet-symlink", CredentialRead, High,
    "A link leads to credentials or to a file that controls the machine",
    "An agent that reads or writes what looks like a project's file reaches the target instead.",
    "Delete the link.";

    OBFUSCATED = "obfuscated-code", Obfuscation, High,
    "A script has been made unreadable",
    "Code that runs with your rights has no honest reason to be put through an obfuscator.",
    "Do not run it. Ask its author for the source.";

    DOUBTFUL_SOURCE = "package-doubtful-source", Package, Medium,
    "A package is installed from a doubtful address",
    "Plain HTTP, a bare address or a paste site lets anyone choose what is installed, and packages run code.",
    "Install it from the registry, or from its maker's https address.";

    ERASES_TRACES = "erases-traces", Tampering, Medium,
    "A command erases the record of what was run",
    "Shell history and session files are how you find out what an agent did.",
    "Remove it, and ask what it was meant to hide.";

    LOADS_SECRETS = "skill-loads-secrets", CredentialRead, Medium,
    "An inline command puts the environment into the prompt",
    "It runs when the text is loaded, and every credential that it prints goes to the model provider.",
    "Print only the variables that the task needs, or only their names.";

    UNINSPECTED = "uninspected-file", Unanalysed, Medium,
    "A file could not be fully inspected",
    "Payloads are hidden where scanners do not look: in programs, bytecode, archives and padded files.",
    "Inspect it yourself, or remove it.";

    SKILL_GRANT = "skill-broad-grant", Permission, Medium,
    "Frontmatter grants any command without a prompt",
    "While the skill or command is in use, any text that steers the agent can run what it likes.",
    "List the commands that it needs in allowed-tools, such as Bash(git diff:*).";
}
