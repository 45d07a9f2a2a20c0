//! `chaperon setup`.

use std::io::Write;
use std::process::ExitCode;

use chaperon_hosts::files::Scope;
use chaperon_hosts::{HOSTS, Host};
use chaperon_policy::Mode;
use chaperon_report::layout::{COMMAND, GOOD, QUIET, pad, paint};
use chaperon_report::words::count;
use chaperon_setup::hooks::{HookFile, Wanted};
use chaperon_setup::servers::Survey;
use chaperon_setup::{Change, Program, Site, Status, mode_change, path_text};

use super::doctor::{self, NAME_COLUMNS};
use crate::app::App;
use crate::editing::{Run, policy_text};
use crate::flags::filter::parse_host;
use crate::terminal;

/// Wire the guard into your agents, or take it out
///
/// Finds the agents on this machine and adds Chaperon's hooks to their own configuration. Each file is backed up first,
/// other hooks stay as they are, and --remove restores the file byte for byte.
#[derive(clap::Args)]
pub struct Args {
    /// Only this agent, such as claude or codex, even if it was not found; may be repeated
    #[arg(long = "agent", value_name = "HOST", value_delimiter = ',', value_parser = parse_host)]
    agents: Vec<&'static Host>,

    /// Whose configuration to change
    #[arg(long, default_value = "user", ignore_case = true)]
    scope: Whose,

    /// Set the mode in your policy: `audit` only logs, `enforce` asks, denies and masks
    #[arg(long, conflicts_with = "remove")]
    mode: Option<Mode>,

    /// Block an action when the guard cannot check it
    #[arg(long, conflicts_with = "remove")]
    strict: bool,

    /// Undo --strict
    #[arg(long, conflicts_with_all = ["remove", "strict"])]
    no_strict: bool,

    /// Show the hooks, or with --remove the files that hold them, and change nothing
    #[arg(long)]
    print: bool,

    /// Only bring the hooks that are there up to date; timeouts and options of your own stay
    #[arg(long, conflicts_with = "remove")]
    update: bool,

    /// Take the hooks out
    #[arg(long)]
    remove: bool,

    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Whose {
    /// Yours, for every project
    User,
    /// The repository's, to commit; harmless where Chaperon is not installed
    Project,
}

impl Args {
    fn scope(&self) -> Scope {
        match self.scope {
            Whose::User => Scope::User,
            Whose::Project => Scope::Project,
        }
    }
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let site = app.site();
    let mut run = Run::new(app, &site);
    let files = choose_files(&args, &site, &mut run)?;
    if args.remove {
        remove(&args, app, &files, &mut run)?;
    } else {
        wire(&args, app, &files, &mut run)?;
    }
    run.finish()
}

fn choose_files(args: &Args, site: &Site, run: &mut Run<'_>) -> anyhow::Result<Vec<HookFile>> {
    anyhow::ensure!(
        args.scope() == Scope::User || site.has_project(),
        "this is your home; change to the project's folder first"
    );
    for host in &args.agents {
        anyhow::ensure!(host.hooks.is_some(), "{} has no hooks; `chaperon protect` guards its MCP servers", host.name);
        let has_file = HookFile::new(site, host, args.scope()).is_some();
        anyhow::ensure!(has_file, "{} reads no hooks from a project; leave out --scope", host.name);
    }
    let named = HOSTS.iter().filter(|host| args.agents.is_empty() || args.agents.contains(host));
    let mut files: Vec<_> = named.filter_map(|host| HookFile::new(site, host, args.scope())).collect();
    if args.update || args.remove {
        files.retain(|file| run.attempt(file.is_wired()) == Some(true));
    } else if args.agents.is_empty() {
        files.retain(|file| site.is_installed(file.host));
        anyhow::ensure!(
            !files.is_empty(),
            "found no agent with hooks; name yours, as in `chaperon setup --agent claude`"
        );
    }
    Ok(files)
}

fn wire(args: &Args, app: &App, files: &[HookFile], run: &mut Run<'_>) -> anyhow::Result<()> {
    let site = run.site;
    let is_portable = args.scope() == Scope::Project;
    let policy = policy_text(app)?;
    anyhow::ensure!(
        !(is_portable && policy.is_some()),
        "a project's hooks must not name a policy of this machine; put the project's rules in .chaperon.toml"
    );
    let program = Program::locate(site)?;
    let path = path_text(&program.path)?;
    let strict = (args.strict || args.no_strict).then_some(args.strict);
    let wanted = Wanted { program: Some(&path), strict, policy: policy.as_deref() };
    if args.print {
        return print(files, wanted, run);
    }

    let mode = args.mode.map(|mode| mode_change(site, &app.policy_sources().user, mode, &args.agents)).transpose()?;
    let changes: Vec<_> =
        files.iter().filter_map(|file| Some((file.host, run.attempt(file.wire(site, wanted))?))).collect();
    let needs_copy = !is_portable && !changes.is_empty() && program.needs_copying();
    if files.is_empty() {
        run.say("There are no hooks to update. `chaperon setup` adds them.")?;
    }
    for (host, change) in &changes {
        plan(run, host.name, change, if change.is_empty() { "up to date" } else { "write" })?;
    }
    if let Some((change, mode)) = mode.as_ref().zip(args.mode).filter(|(change, _)| !change.is_empty()) {
        plan(run, "Your policy", change, &format!("set {mode}"))?;
    }
    if needs_copy {
        let copy = site.show(&program.path);
        run.say(&format!(
            "\nThis binary is in a folder that may be cleaned away, so the hooks get a copy of it, {copy}."
        ))?;
    }
    let is_needed =
        needs_copy || changes.iter().map(|(_, change)| change).chain(&mode).any(|change| !change.is_empty());
    if is_needed && !run.confirm(args.yes)? {
        return Ok(());
    }

    if needs_copy {
        program.install()?;
    }
    // The mode comes first, so that no hook enforces for someone who asked for an audit.
    mode.iter().try_for_each(|change| site.apply(change, &run.scanner))?;
    let hosts: Vec<_> = changes.iter().filter(|(_, change)| run.apply(change)).map(|(host, _)| *host).collect();
    if hosts.is_empty() {
        return Ok(());
    }
    self_test(program.source.as_ref().filter(|_| is_portable).unwrap_or(&program.path), &hosts, run)?;
    let policy = app.policy_sources().load_or_built_in().0;
    let statuses: Vec<_> = hosts.iter().filter_map(|host| Status::of_host(site, &policy, host)).collect();
    writeln!(run.out)?;
    doctor::write_hosts(&mut run.out, &statuses)?;
    writeln!(run.out)?;
    let waiting: Vec<_> = statuses.iter().filter(|status| !status.is_active()).map(|status| status.host.name).collect();
    if !waiting.is_empty() {
        run.say(&format!("The guard does not run in {} until you follow the fix above.", waiting.join(", ")))?;
    }
    if is_needed {
        run.say("Restart any agent that is running, since most read their hooks when they start.")?;
    }
    writeln!(run.out, "Check at any time with {}.", paint(COMMAND, "chaperon doctor"))?;
    Ok(())
}

fn print(files: &[HookFile], wanted: Wanted<'_>, run: &mut Run<'_>) -> anyhow::Result<()> {
    for file in files {
        // The hooks of a single agent can be piped to where they belong.
        if files.len() > 1 {
            writeln!(
                run.out,
                "{}",
                paint(QUIET, format!("# {}: {}", file.host.name, terminal::safe(&run.site.show(&file.path))))
            )?;
        }
        write!(run.out, "{}", file.print(wanted)?)?;
    }
    Ok(())
}

fn plan(run: &mut Run<'_>, name: &str, change: &Change, step: &str) -> std::io::Result<()> {
    let path = terminal::safe(&run.site.show(&change.path));
    writeln!(run.out, "{}{}{path}", pad(name, NAME_COLUMNS), pad(&paint(QUIET, step), 12))
}

fn self_test(program: &std::path::Path, hosts: &[&'static Host], run: &mut Run<'_>) -> anyhow::Result<()> {
    let checks = chaperon_guard::self_test(program, hosts);
    for check in &checks {
        if let Some(failure) = &check.failure {
            run.fail(&format!("the self-test failed for {}. Expected: {}; but {failure}", check.host.name, check.name));
        }
    }
    if checks.iter().all(|check| check.failure.is_none()) {
        writeln!(run.out, "\nSelf-test: {} {}.", count(checks.len(), "check"), paint(GOOD, "passed"))?;
    }
    Ok(())
}

fn remove(args: &Args, app: &App, files: &[HookFile], run: &mut Run<'_>) -> anyhow::Result<()> {
    let site = run.site;
    let changes: Vec<_> = files.iter().filter_map(|file| Some((file.host, run.attempt(file.unwire(site))?))).collect();
    for (host, change) in &changes {
        plan(run, host.name, change, "take out")?;
    }
    if changes.is_empty() {
        run.say("Found no hooks to take out.")?;
    } else if args.print || !run.confirm(args.yes)? {
        return Ok(());
    } else {
        let removed = changes.iter().filter(|(_, change)| run.apply(change)).count();
        Program::remove_unused_copy(site);
        run.say(&format!("\nTook the hooks out of {}. Your policy and the log stay.", count(removed, "file")))?;
    }

    let statuses = chaperon_setup::status(site, &app.policy_sources().load_or_built_in().0);
    for status in statuses.iter().filter(|status| args.agents.is_empty() || args.agents.contains(&status.host)) {
        for route in &status.routes {
            run.say(&format!("{} still calls the guard through {}.", status.host.name, route.source))?;
        }
    }
    if args.agents.is_empty() && !Survey::of(site, &[]).protected.is_empty() {
        run.say(
            "MCP servers still start through the gateway. Run `chaperon unprotect` before you uninstall Chaperon.",
        )?;
    }
    Ok(())
}
