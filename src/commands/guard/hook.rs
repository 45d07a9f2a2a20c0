//! `chaperon guard`, as a host calls it.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use chaperon_guard::Options;

/// The hook's options, if `arguments` call for the hook.
pub fn options(mut arguments: impl Iterator<Item = OsString>) -> Option<Options> {
    arguments.next().filter(|command| command == "guard")?;
    // Without any option it may be a person, who would otherwise stare at a program that waits for input.
    Options::parse(arguments).filter(|options| *options != Options::default() || !io::stdin().is_terminal())
}

pub fn run(options: &Options) -> ExitCode {
    // A panic's message may quote the event, secrets and all. The reply says that there was one.
    std::panic::set_hook(Box::new(|_| {}));
    let reply = chaperon_guard::respond(options, io::stdin().lock());
    // A host that has stopped listening has made up its mind.
    if !reply.stdout.is_empty() {
        io::stdout().write_all(reply.stdout.as_bytes()).ok();
    }
    io::stderr().write_all(reply.stderr.as_bytes()).ok();
    ExitCode::from(reply.code)
}
