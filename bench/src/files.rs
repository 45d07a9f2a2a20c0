//! `skills` and `vet`.

use std::path::Path;

use chaperon_testkit::Sandbox;

use crate::measure::{COLUMNS, Job, in_turns};
use crate::{Bench, commands, heading, inputs, sandbox, tirith};

pub fn run(bench: &Bench) {
    heading("Skills and configuration", &COLUMNS);
    if let Some(folder) = &bench.skills {
        beside_tirith(&sandbox(), &folder.canonicalize().unwrap(), "the given skills");
    }
    let (pages, sources) = (inputs::own_files("docs", "md"), inputs::own_files("tests/tools", "py"));
    for count in [200, 2_000] {
        let sandbox = sandbox();
        for (number, page) in pages.iter().cycle().take(count).enumerate() {
            let front = format!("---\nname: skill-{number}\ndescription: Explains topic {number}.\n---\n");
            sandbox.write(format!("skills/skill-{number}/SKILL.md"), front + page);
            sandbox.write(format!("skills/skill-{number}/scripts/run.py"), format!("# {number}\n{}", sources[0]));
        }
        in_turns(5, &[skills(&sandbox, &sandbox.home.join("skills"), &format!("{count} generated skills"))]);
    }
    let sandbox = sandbox();
    sandbox.copy_captures();
    commands::time_each(&sandbox, &[("vet --format json", "\"coverage\"")], 20);
}

fn beside_tirith(sandbox: &Sandbox, folder: &Path, name: &str) {
    let mut scan = sandbox.program(tirith());
    scan.args(["scan", "--format", "json"]).arg(folder).env("TIRITH_OFFLINE", "1");
    in_turns(5, &[skills(sandbox, folder, name), (format!("tirith on {name}"), scan, "{")]);
}

fn skills(sandbox: &Sandbox, folder: &Path, name: &str) -> Job<'static> {
    let mut command = sandbox.command(&["skills", "--format", "json", "--fail-on", "never"]);
    command.arg(folder);
    (format!("`skills` on {name}"), command, "\"label\"")
}
