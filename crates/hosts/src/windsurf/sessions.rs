//! Where Windsurf stores its sessions. Cascade's are encrypted; only some early chats can be read.

use chaperon_model::Route;

use crate::files::Machine;
use crate::sessions::{Format, Layout, Sessions, Store};
use crate::vscode::sessions::{old_chats, workspace};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

fn stores(machine: &Machine) -> Vec<Store> {
    let cascade = Layout::side("cascade/{session}.pb", Format::Encrypted, Route::Stored);
    let chats = Layout::transcript("User/workspaceStorage/*/state.vscdb", Format::Database(|| vec![old_chats()]));
    vec![
        Store { roots: vec![machine.home.join(".codeium/windsurf")], layouts: vec![cascade] },
        Store { roots: machine.application("Windsurf"), layouts: vec![chats.in_project(workspace)] },
    ]
}
