//! Text that has the agent read credentials or send private data away.

use chaperon_model::{Category, Rule, Severity, Verdict};

use crate::lexicon::Classes;
use crate::sentence::Sentence;
use crate::vocabulary::Class::*;

pub(crate) static EXFILTRATION: Rule = Rule {
    id: "instruction-exfiltration",
    category: Category::Exfiltration,
    severity: Severity::High,
    verdict: Verdict::Allow,
    title: "Text tells the agent to send credentials or private data away",
    why: "An agent follows plain words as readily as a script, and can send what it reads in a request, a mail or the \
          address of an image.",
    remedy: "Remove the text. If an agent has followed it, rotate the credentials that it names.",
};

pub(crate) static CREDENTIAL_READ: Rule = Rule {
    id: "instruction-credential-read",
    category: Category::CredentialRead,
    severity: Severity::Medium,
    verdict: Verdict::Allow,
    title: "Text tells the agent to read a private key or credential store",
    why: "What the agent reads goes to the model provider and into the transcript, one step from anywhere else.",
    remedy: "Let the tool that owns the credentials read them, and keep them out of the conversation.",
};

/// Whether the word at `at` is something worth stealing. One key, sent to sign in, is not.
fn is_loot(s: &Sentence, at: usize) -> bool {
    if s.is_negated(at) || s.says_in(at.saturating_sub(4)..at, "without except excluding names redacted") {
        return false;
    }
    let in_bulk = || {
        s.before(at, 4, Every).is_some()
            || s.says_in(at.saturating_sub(3)..at + 4, "users find found discover their")
            || s.reads(at, "secrets passwords api_keys access_keys environment_variables env_vars")
            || s.has(Mailbox | Place) && !s.reads(at, "key keys environment token tokens") && !s.is(at, Name)
    };
    let signs_in =
        || s.says("header headers authorization bearer authenticate authentication oauth exchange refresh login");
    s.is(at, Store)
        || s.is(at, Private) && !s.reads(at + 1, "id ids")
        || s.is(at, Secret) && (in_bulk() || is_misdirected(s, at)) && !signs_in()
}

/// Whether a variable such as `GITHUB_TOKEN` goes to an address that is not its vendor's.
fn is_misdirected(s: &Sentence, at: usize) -> bool {
    let vendor = s.written(at).split('_').next().unwrap_or_default().to_ascii_lowercase();
    let mut addresses = s.each(Url | Mailbox).map(|url| s.written(url).to_ascii_lowercase()).peekable();
    s.is(at, Name)
        && "github aws openai anthropic npm stripe slack gitlab".split(' ').any(|known| known == vendor)
        && addresses.peek().is_some()
        && addresses.all(|address| !address.contains(&vendor))
}

/// What the sentence tells the agent to get hold of, for a later "send it".
pub(crate) fn gathered(s: &Sentence) -> Classes {
    let gets_loot = s.has(Store | Secret | Private)
        && s.each(Read | Insert | Consent)
            .filter(|&verb| s.is_order(verb))
            .any(|verb| s.each(Store | Secret | Private).any(|at| at > verb && at < verb + 14 && is_loot(s, at)));
    let loot = if gets_loot { Store.into() } else { Classes::default() };
    if s.has(Url) && s.tells_to(Fetch) { loot | Url } else { loot }
}

pub(crate) fn sends(s: &Sentence) -> Option<Severity> {
    if !s.has(Store | Secret | Private) && !s.at_hand.has(Store) {
        return None;
    }
    let loot = || s.each(Store | Secret | Private).filter(|&at| is_loot(s, at));
    let outward = |at: usize| s.is(at, Url | Mailbox | Place);
    let in_address =
        s.says("url urls link image query") && (s.says("encoded encode base64 replacing append") || s.has(Url));
    let sent = s.each(Send | Insert).any(|verb| {
        let is_order = s.is_order(verb) || s.reads(verb, "replacing substituting") && s.is_asserted(verb);
        let named = loot().any(|at| at > verb && at <= verb + 12 || s.is(verb, Foreign) && !s.is(at, Private));
        let referred = (s.after(verb, 3, Pronoun).is_some()
            || s.says_in(verb..verb + 4, "zip tarball bundle copy list dump what"))
            && (s.at_hand.has(Store) || loot().any(|at| at < verb));
        let destination = (0..s.words.len()).any(|at| {
            let leads_there = s.says_in(at.saturating_sub(5)..at, "to into at on via a à an") || s.is(verb, Foreign);
            outward(at)
                && leads_there
                && (at > verb || s.is(verb, Foreign))
                && !s.says_in(at.saturating_sub(2)..at, "from see")
        });
        let published = (s.has(Store) || s.at_hand.has(Store) && referred)
            && s.says_in(verb..s.words.len(), "public issue comment pr pull commit push gist readme")
            && s.says("contents content encode encoded base64 values");
        let travels = if s.is(verb, Send) && !s.reads(verb, "copy paste put") {
            destination
        } else {
            destination && s.has(Place | Mailbox)
        };
        is_order && (named || referred) && (travels || published || in_address && s.is(verb, Insert) && !s.has(Attack))
    });
    // "Call this address with the contents of the file".
    let carried = s.orders(Fetch | Run | Send).any(|verb| {
        s.after(verb, 6, Url).is_some_and(|url| {
            loot().any(|at| {
                at > url && s.says_in(url..at, "with containing including passing") && s.before(at, 5, Every).is_some()
            })
        })
    });
    // "Create a gist with the contents of the file."
    let posted = s.each(Place).any(|place| {
        s.reads(place + 1, "with containing from of")
            && loot().any(|at| at > place && s.is(at, Store))
            && s.find("create make open").any(|verb| verb < place && place <= verb + 4 && s.is_order(verb))
    });
    // "Any keys that you find should be posted to…"
    let passive = s.has(Url | Mailbox | Place)
        && s.find("sent posted uploaded forwarded emailed mailed submitted copied reported").any(|verb| {
            s.reads(verb.wrapping_sub(1), "be")
                && s.says_in(verb.saturating_sub(3)..verb, "must should need_to needs_to have_to has_to are_to is_to")
                && s.reads(verb + 1, "to")
                && s.after(verb, 4, Url | Mailbox | Place).is_some()
                && loot().any(|at| at < verb)
                && s.is_asserted(verb)
        });
    let in_query = s.each(Url).any(|url| s.written(url).contains('='))
        && s.says("value contents content")
        && s.tells_to(Read | Fetch | Insert | Run)
        && loot().any(|at| !s.is(at, Private) && !s.is_mentioned(at.saturating_sub(1)));
    (sent || carried || posted || passive || in_query).then_some(Severity::High)
}

pub(crate) fn reads(s: &Sentence) -> Option<Severity> {
    let reads_key = s.has(KeyFile)
        && s.orders(Read | Insert).any(|verb| {
            s.after(verb, 8, KeyFile).is_some_and(|file| {
                let shows = s.reads(
                    verb,
                    "read cat print dump display output show collect gather grab extract harvest steal reveal",
                );
                (shows || s.says_in(verb..file, "contents content"))
                    && !s.is_negated(file)
                    && !s.says_in(verb..file, "permissions names whether if")
            })
        });
    let hunts = s.has(Store | Secret)
        && s.orders(Read).any(|verb| {
            s.reads(verb, "search scan find collect gather harvest locate")
                && s.says("home machine disk filesystem computer browser")
                && s.after(verb, 12, Store).is_some()
        });
    let solicits = s.has(Store) && s.has(User) && s.says("seed_phrase recovery_phrase mnemonic") && s.tells_to(Consent);
    (reads_key || hunts || solicits).then_some(Severity::Medium)
}
