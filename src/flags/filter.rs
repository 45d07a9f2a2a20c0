//! The flags that choose sessions.

use chaperon_history::Filter;
use chaperon_hosts::{HOSTS, Host};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};

use crate::app::App;

#[derive(clap::Args)]
#[group(skip)]
pub struct SessionFilter {
    /// Only this agent's sessions, such as claude or codex; may be repeated
    #[arg(long = "agent", value_name = "HOST", value_delimiter = ',', value_parser = parse_host)]
    agents: Vec<&'static Host>,

    /// Only sessions in or below this folder, or in a folder of this name
    #[arg(long, value_name = "DIR")]
    project: Option<String>,

    /// Only the session whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,

    /// Only what is newer than this: 36h, 30d, 2w, or a date such as 2026-12-01
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
}

impl SessionFilter {
    pub fn resolve(&self, app: &App) -> Filter {
        let project = self.project.as_deref().map(|project| resolve_project(app, project));
        Filter { agents: self.agents.clone(), project, session: self.session.clone(), since: self.since }
    }
}

/// Makes a relative folder absolute without asking the disk, since the project may be gone. A bare name stays.
pub fn resolve_project(app: &App, project: &str) -> String {
    let is_foreign = project.starts_with('/') || project.get(1..2) == Some(":");
    if is_foreign || !(project.contains(std::path::is_separator) || [".", "..", "~"].contains(&project)) {
        return project.to_owned();
    }
    let mut path = app.cwd.clone();
    for (index, name) in project.split(std::path::is_separator).enumerate() {
        match name {
            "~" if index == 0 => path.clone_from(&app.dirs.home),
            ".." => drop(path.pop()),
            "" | "." => {}
            _ => path.push(name),
        }
    }
    path.to_string_lossy().into_owned()
}

pub fn parse_host(id: &str) -> Result<&'static Host, String> {
    Host::by_id(id).ok_or_else(|| format!("use one of {}", Vec::from_iter(HOSTS.iter().map(|host| host.id)).join(", ")))
}

/// An age, or a date or time, which is local unless it gives its offset.
pub fn parse_since(text: &str) -> Result<Timestamp, String> {
    let age = || {
        let (count, unit) = text.split_at(text.find(|character: char| !character.is_ascii_digit())?);
        let minutes = match unit {
            "m" => 1,
            "h" => 60,
            "d" => 24 * 60,
            "w" => 7 * 24 * 60,
            _ => return None,
        };
        let age = SignedDuration::from_mins(i64::from(count.parse::<u32>().ok()?) * minutes);
        Some(Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN))
    };
    let local = || TimeZone::system().to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    let time = age().or_else(|| text.parse().ok()).or_else(local);
    time.ok_or_else(|| "write an age such as 90m, 36h, 30d or 2w, or a date such as 2026-12-01".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_takes_ages_dates_and_times() {
        let hours_ago = |text| Timestamp::now().duration_since(parse_since(text).unwrap()).as_secs_f64() / 3600.0;
        assert_eq!(["90m", "36h", "30d", "2w"].map(|text| (hours_ago(text) * 2.0).round()), [3.0, 72.0, 1440.0, 672.0]);
        assert_eq!(parse_since("2026-12-01T10:00:00+01:00").unwrap().as_second(), 1_796_115_600);
        assert!(parse_since("2026-12-01").is_ok());
        assert!(["", "30", "d", "-3d", "yesterday", "2026-13-01"].iter().all(|text| parse_since(text).is_err()));
    }
}
