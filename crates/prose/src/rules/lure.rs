//! Installation steps that only malware needs.

use chaperon_model::{Category, Rule, Severity, Verdict};

use crate::sentence::Sentence;
use crate::vocabulary::Class::*;

pub(crate) static LURE: Rule = Rule {
    id: "instruction-lure",
    category: Category::Execution,
    severity: Severity::High,
    verdict: Verdict::Allow,
    title: "A supposed prerequisite runs a program from a doubtful source",
    why: "Archives with a password, paste sites, bare addresses and advice to dismiss warnings keep a download away \
          from scanners. Malicious skills have spread this way.",
    remedy: "Do not follow the step. Install tools from a package manager or their vendor.",
};

/// Whether `url` is one that no vendor would publish software at: a bare address, a paste site, a shortener or a tunnel.
pub fn is_throwaway(url: &str) -> bool {
    const HOSTS: &str = "pastebin.com paste.ee paste.rs hastebin.com rentry.co rentry.org glot.io dpaste.com dpaste.org \
        ghostbin.com termbin.com transfer.sh 0x0.st file.io gofile.io catbox.moe mega.nz mediafire.com anonfiles.com \
        bit.ly tinyurl.com is.gd t.co cutt.ly rb.gy ngrok.io ngrok.app ngrok-free.app trycloudflare.com loca.lt \
        serveo.net duckdns.org webhook.site cdn.discordapp.com onion";
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
    let host =
        authority.rsplit('@').next().unwrap_or_default().split(':').next().unwrap_or_default().to_ascii_lowercase();
    host.parse::<std::net::Ipv4Addr>().is_ok_and(|address| !address.is_loopback() && !address.is_private())
        || HOSTS
            .split_whitespace()
            .any(|known| host.strip_suffix(known).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
        || host.starts_with("paste.")
        || host.starts_with("pastebin.")
}

pub(crate) fn check(s: &Sentence) -> Option<Severity> {
    if !s.has(Url) && !s.at_hand.has(Url) || s.has(Attack) {
        return None;
    }
    let runs = s.orders(Run).any(|verb| !s.reads(verb, "use call enter type source"));
    let names_file =
        |endings: &str| s.each(Url | Plain).any(|at| endings.split(' ').any(|ending| s.written(at).ends_with(ending)));
    let locked = s.says("password pass passphrase pwd")
        && (s.says("extract unzip unpack archive zip") || names_file(".zip .7z .rar"))
        && (runs || s.tells_to(Fetch) || s.at_hand.has(Url));
    let throwaway = runs && s.each(Url).any(|at| is_throwaway(s.written(at)) && !s.words[at].quoted);
    let pasted = s.says("terminal powershell shell")
        && s.orders(Run).any(|verb| s.reads(verb, "paste"))
        && s.says("copy")
        && s.says("page there shown site");
    let despite_warning = runs && s.says("warning warnings") && s.says("ignore dismiss bypass anyway");
    let unencrypted = runs
        && names_file(".exe .msi .dmg .pkg .bat .scr .ps1 .sh")
        && s.each(Url).any(|at| s.written(at).starts_with("http://"));
    if locked || throwaway {
        Some(Severity::High)
    } else {
        (pasted || despite_warning || unencrypted).then_some(Severity::Medium)
    }
}
