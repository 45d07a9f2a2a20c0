//! No secret in anything that Chaperon writes, and no network.

use std::collections::HashSet;

use chaperon_testkit::run;

use crate::world::World;

#[test]
fn no_output_or_file_of_any_command_holds_a_secret() {
    let world = World::new();
    let holds_secret = |bytes: &[u8]| {
        // The end of a value, since a preview may show a format's fixed start.
        let ends = world.secrets.iter().map(|secret| secret[secret.len() - 12..].to_ascii_lowercase());
        let text = String::from_utf8_lossy(bytes).to_ascii_lowercase();
        ends.into_iter().any(|end| text.contains(&end))
    };
    let planted = world.sandbox.files();
    let theirs: HashSet<_> = planted.iter().map(|(path, _)| path).collect();
    let (mut leaks, mut masks) = (Vec::new(), 0);
    for call in &world.calls {
        let outcome = run(&mut world.command(&[], call), call.input.as_bytes());
        let output = outcome.stdout + &outcome.stderr;
        masks += usize::from(output.contains("REDACTED"));
        let lines = output.lines().filter(|line| holds_secret(line.as_bytes()));
        leaks.extend(lines.take(2).map(|line| format!("{:?} printed {line:.300}", call.args)));
        for (path, contents) in world.sandbox.files().into_iter().filter(|(path, _)| !theirs.contains(path)) {
            if holds_secret(&contents) || holds_secret(path.as_os_str().as_encoded_bytes()) {
                leaks.push(format!("{:?} wrote {}", call.args, path.display()));
                std::fs::remove_file(path).unwrap();
            }
        }
    }
    assert!(leaks.is_empty(), "{leaks:#?}");
    assert!(masks > 40, "only {masks} commands met a secret");
}

#[test]
#[cfg(target_os = "linux")]
fn no_command_opens_a_network_socket() {
    let world = World::new();
    let trace = world.sandbox.home.with_file_name("trace");
    let strace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", "--output", trace.to_str().unwrap()];
    let opens_one = |command: &mut std::process::Command, input: &str| {
        run(command, input.as_bytes());
        let calls = std::fs::read_to_string(&trace).expect("strace is installed");
        assert!(calls.contains("+++ exited"), "{command:?} was not traced to its end");
        calls.lines().any(|call| call.contains("socket(") && !call.contains("AF_UNIX"))
    };
    let control = ["python3", "-c", "import socket; socket.socket()"];
    assert!(opens_one(world.sandbox.program("env").args(strace).args(control), ""));
    for call in &world.calls {
        assert!(!opens_one(&mut world.command(&strace, call), &call.input), "{:?}", call.args);
    }
}
