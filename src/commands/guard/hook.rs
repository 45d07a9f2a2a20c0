//! `chaperon guard`, as a host calls it.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use chaperon_guard::{Options, Watchdog};
use chaperon_hosts::hooks::Reply;

/// Well inside the time that `setup` has the hosts wait.
const DEADLINE: Duration = Duration::from_secs(8);

/// The hook's options, if `arguments` call for the hook.
pub fn options(mut arguments: impl Iterator<Item = OsString>) -> Option<Options> {
    arguments.next().filter(|command| command == "guard")?;
    // Without any option it may be a person, who would otherwise stare at a program that waits for input.
    Options::parse(arguments).filter(|options| *options != Options::default() || !io::stdin().is_terminal())
}

pub fn run(options: &Options) -> ! {
    // A panic's message may quote the event, secrets and all. The reply says that there was one.
    std::panic::set_hook(Box::new(|_| {}));
    let watchdog = Watchdog { deadline: DEADLINE, deliver: |reply| deliver(reply) };
    deliver(&chaperon_guard::respond(options, io::stdin().lock(), watchdog))
}

/// Of the check and its watchdog only the first gets to answer, since the lock on the output is never released.
#[expect(clippy::exit, reason = "the watchdog's thread must end the check's too")]
fn deliver(reply: &Reply) -> ! {
    let mut out = io::stdout().lock();
    // A host that has stopped listening has made up its mind.
    out.write_all(reply.stdout.as_bytes()).and_then(|()| out.flush()).ok();
    io::stderr().write_all(reply.stderr.as_bytes()).ok();
    std::process::exit(reply.code.into())
}
