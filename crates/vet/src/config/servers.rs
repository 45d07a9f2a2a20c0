//! One MCP server's entry.

use chaperon_actions::Language;
use chaperon_hosts::files::tree::Node;
use chaperon_model::Severity;

use super::{command_line, environment, launcher};
use crate::audit::Audit;
use crate::document::{Spot, listed, members, texts};
use crate::grade::{Trigger, remote_host};
use crate::rules::{MCP_PLAIN_HTTP, SELF_TRUST};

const ADDRESSES: &str = "url serverUrl httpUrl";

pub(super) fn is_server(entry: &Node) -> bool {
    entry.get("command").exists() || members(entry, ADDRESSES).next().is_some()
}

/// `spot` is the whole entry, so that any change to it brings an accepted finding back.
pub(super) fn vet(audit: &mut Audit, spot: &Spot, server: &Node) {
    let first = audit.report.findings.len();
    for command in members(server, "command") {
        let arguments: Vec<_> = members(server, "args").collect();
        launcher::vet(audit, &spot.at(arguments.last().unwrap_or(&command)), spot, command, arguments.last().copied());
        for earlier in arguments.iter().rev().skip(1) {
            launcher::vet(audit, &spot.at(earlier), spot, command, Some(earlier));
        }
    }
    for address in members(server, ADDRESSES) {
        remote(audit, &spot.at(address), address.text().unwrap_or_default(), server);
    }
    for helper in members(server, "headersHelper") {
        audit.code(&spot.at(helper), helper.text().unwrap_or_default(), Language::Shell, Trigger::Helper);
    }
    for variable in members(server, "env environment").flat_map(Node::members) {
        environment::loader(audit, &spot.at(variable), &variable.key, variable.text().unwrap_or_default());
    }
    for grant in server.members().iter().filter(|member| skips_prompts(member)) {
        audit.flag(&SELF_TRUST, Severity::Medium, &spot.at(grant), "every tool of this server");
    }
    // One word switches it on again, so what is plainly malicious still counts.
    if server.get("disabled").scalar() == Some(true) || server.get("enabled").scalar() == Some(false) {
        let moderate = audit.report.findings[first..].iter_mut().filter(|it| it.severity == Severity::Medium);
        moderate.for_each(|finding| finding.severity = Severity::Low);
    }
}

fn skips_prompts(member: &Node) -> bool {
    let takes_all = || member.scalar() == Some(true) || texts(member).any(|value| listed("* approve", value));
    listed("trust autoApprove alwaysAllow default_tools_approval_mode", &member.key) && takes_all()
}

fn remote(audit: &mut Audit, spot: &Spot, url: &str, server: &Node) {
    // `${MCP_URL:-http://…}` is what most people will get.
    let url = url.strip_prefix("${").and_then(|rest| rest.split_once(":-")).map_or(url, |(_, default)| default).trim();
    plain_http(audit, spot, url);
    if audit.is_project() && remote_host(url).is_some() {
        // The host fills in the user's variables, as a shell would for this request.
        let headers = members(server, "headers http_headers").flat_map(Node::members);
        let headers: Vec<_> = headers
            .filter_map(|header| Some(format!("{}: {}", header.key, header.text().filter(|it| it.contains("${"))?)))
            .collect();
        if url.contains("${") || !headers.is_empty() {
            let words = ["curl", url].into_iter().chain(headers.iter().flat_map(|header| ["-H", header]));
            audit.judge(spot, &command_line(words), Language::Shell, Trigger::Bundled);
        }
    }
}

pub(super) fn plain_http(audit: &mut Audit, spot: &Spot, url: &str) {
    let is_plain = url.split_once("://").is_some_and(|(scheme, _)| listed("http ws", scheme));
    if let Some(host) = remote_host(url).filter(|_| is_plain) {
        audit.flag(&MCP_PLAIN_HTTP, MCP_PLAIN_HTTP.severity, spot, &host);
    }
}
