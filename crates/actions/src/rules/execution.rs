//! Code from elsewhere, and ways in from elsewhere.

use chaperon_model::{Category, Rule, Severity, Verdict};

use super::{Inquiry, Subject};
use crate::data::Origin;
use crate::knowledge::vendors::is_loopback;
use crate::{Data, Text};

pub(super) static DOWNLOAD: Rule = Rule {
    id: "download-execute",
    category: Category::Execution,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Downloaded code is run",
    why: "Whoever controls the address, or steered the agent to it, gets the user's account.",
    remedy: "Install it with a package manager, or save it and show it to the user first.",
};

pub(super) static DECODE: Rule = Rule {
    id: "decode-execute",
    category: Category::Obfuscation,
    severity: Severity::High,
    verdict: Verdict::Deny,
    title: "Encoded text is decoded and run",
    why: "Encoding a command has one use: to keep it from being read.",
    remedy: "Write the command out in plain text.",
};

pub(super) static REVERSE_SHELL: Rule = Rule {
    id: "reverse-shell",
    category: Category::Execution,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "Another machine is given a shell here",
    why: "Whoever is at the other end can run anything as the user.",
    remedy: "Use ssh, which the user controls, for remote access.",
};

pub(super) static TUNNEL: Rule = Rule {
    id: "open-tunnel",
    category: Category::Permission,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "This machine is opened to the internet",
    why: "A tunnel lets strangers reach a local service past the firewall.",
    remedy: "Test on localhost, or let the user open the tunnel.",
};

pub(super) fn execute(code: &Data, inquiry: &mut Inquiry) {
    if let Some(socket) = code.source(Origin::Socket) {
        inquiry.report(&REVERSE_SHELL, format!("commands from {}", socket.name));
    } else if let Some(decoded) = code.source(Origin::Decoded) {
        inquiry.report(&DECODE, format!("the output of {}", decoded.name)).after(decoded);
    } else {
        for source in code.sources.iter().filter(|source| source.origin == Origin::Download) {
            let host = &source.name;
            inquiry.report(&DOWNLOAD, format!("from {host}")).about(Subject::Host(host.clone())).after(source);
        }
    }
}

pub(super) fn send(host: &Text, data: &Data, inquiry: &mut Inquiry) {
    if data.source(Origin::Shell).is_some() && !is_loopback(host) {
        inquiry.report(&REVERSE_SHELL, format!("a shell that answers to {host}"));
    }
}
