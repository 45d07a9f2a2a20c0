//! Where a host keeps its configuration, and how hooks are added to it.

mod classify;
mod command;
pub mod install;
mod locate;
mod place;
pub mod tree;

pub use classify::{Class, classify, inside, is_sign_in_name};
pub use command::{is_chaperon, is_guard_command, wrapped_launcher};
pub use locate::{Found, Machine, in_project, of_user};
pub(crate) use place::APPLICATIONS;
pub use place::{Base, Config, Format, Kind, Place, Scope};

/// Where a host keeps its configuration, and how hooks are added to it.
pub struct Files {
    /// What it reads, grouped by the folder that the paths start from. A file that several hosts read is listed once,
    /// by the host that it is named after.
    pub places: &'static [(Base, &'static [Place])],
    /// How the guard is added, if the host has hooks.
    pub install: Option<&'static install::Install>,
}
