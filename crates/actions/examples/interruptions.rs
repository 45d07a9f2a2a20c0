//! Lists the commands that would be interrupted, out of lines of `{"command": …}` on standard input. Nothing is run.

use std::io::{self, Write};
use std::path::Path;

use chaperon_actions::{Context, Engine, Memory};
use chaperon_model::{Action, Verdict};
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

#[derive(serde::Deserialize)]
struct Record {
    command: String,
}

fn main() -> io::Result<()> {
    let (policy, scanner) = (Policy::default(), Scanner::built_in());
    let project = Path::new("/home/dev/project");
    let context = Context::offline(Path::new("/home/dev"), project, project);
    let (mut out, mut all, mut interrupted) = (io::stdout().lock(), 0, 0);
    for line in io::stdin().lines() {
        let Record { command } = serde_json::from_str(&line?)?;
        let judgement = Engine::new(&policy, &scanner).judge(&Action::shell(command), &context, &mut Memory::default());
        all += 1;
        if let Some(ruling) = judgement.rulings.first().filter(|ruling| ruling.verdict != Verdict::Allow) {
            interrupted += 1;
            writeln!(out, "{}\t{}\t{}", ruling.finding.rule, ruling.finding.title, ruling.finding.preview)?;
        }
    }
    writeln!(out, "{interrupted} of {all} interrupted")
}
