//! `chaperon unprotect`.

use std::process::ExitCode;

use chaperon_report::words::count;
use chaperon_setup::Program;

use super::protect;
use crate::app::App;
use crate::editing::Run;

/// Take MCP servers out of the gateway again
///
/// Each server gets its own command back, byte for byte. Whatever else has changed in the file stays.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: protect::Choice,
}

pub fn run(Args { choice }: Args, app: &App) -> anyhow::Result<ExitCode> {
    let site = app.site();
    let mut run = Run::new(app, &site);
    let mut changed = 0;
    for file in choice.files(&mut run) {
        let Some((change, mut servers)) = run.attempt(file.unprotect(&site)) else { continue };
        servers.retain(|server| server.is_changed);
        if choice.print || run.apply(&change) {
            let outcome = if choice.print { "would start directly" } else { "starts directly again" };
            protect::list(&mut run, &file, &servers, |_| outcome.to_owned())?;
            changed += servers.len();
        }
    }
    if changed == 0 {
        run.say("Found no server that starts through the gateway.")?;
    } else if choice.print {
        run.say("Nothing was changed.")?;
    } else {
        Program::remove_unused_copy(&site);
        run.say(&format!("Took {} out of the gateway. Restart the agents that use them.", count(changed, "server")))?;
    }
    run.finish()
}
