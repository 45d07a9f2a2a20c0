//! What a tool does, read from its name: split it into words, find the verb, and look at its object.

use super::words::{self, Risk, Role};

/// What a tool does. Ordered, so that a name with two verbs has their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    Read,
    /// A read, unless its arguments hold SQL.
    Query,
    ReadSecret,
    Unknown,
    Edit,
    Risky(Risk),
}

impl Effect {
    pub(super) fn risk(self) -> Option<Risk> {
        if let Self::Risky(risk) = self { Some(risk) } else { None }
    }
}

pub(super) fn effect_of(name: &str) -> Effect {
    let spaced = spaced_lowercase(name);
    let words = join_compounds(spaced.split_whitespace());
    let is_gesture = words.contains(&"drag");
    let mut clauses = words.split(|word| matches!(*word, "and" | "or" | "then") && !is_gesture);
    let first = clauses.next().map_or(Effect::Unknown, effect_of_clause);
    // In `list_commands_and_scripts` the second part has no verb of its own.
    let with_verb = clauses.filter(|clause| clause.first().is_some_and(|word| words::is_verb(word)));
    with_verb.map(effect_of_clause).fold(first, Effect::max)
}

/// The risk that a description owns up to in its first words, as in "Executes a script on the device".
pub(super) fn described_risk(description: &str) -> Option<Risk> {
    const OPENING_WORDS: usize = 5;
    let opening = spaced_lowercase(description.split(['.', ',', '\n']).find(|part| !part.trim().is_empty())?);
    let mut opening: Vec<_> = opening
        .split_whitespace()
        .skip_while(|word| matches!(*word, "this" | "tool" | "permanently"))
        .take(OPENING_WORDS)
        .collect();
    let first = opening.first_mut()?;
    *first = [Some(*first), first.strip_suffix('s'), first.strip_suffix("es")]
        .into_iter()
        .flatten()
        .find(|word| words::is_verb(word))?;
    // "Runs a search" and "sends a request" are how reads are described too.
    let is_vague = |risk: &Risk| match risk {
        Risk::Run => {
            !opening.iter().any(|word| words::is_program(word) || words::is_interpreter(word) || *word == "code")
        }
        _ => opening.contains(&"request"),
    };
    effect_of_clause(&opening).risk().filter(|risk| !is_vague(risk))
}

/// `getHTTPStatus` and `get-http.status` both become `get http status`.
fn spaced_lowercase(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut spaced = String::with_capacity(bytes.len() + 8);
    for (at, &byte) in bytes.iter().enumerate() {
        if at > 0 && byte.is_ascii_uppercase() {
            let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            spaced.extend((!bytes[at - 1].is_ascii_uppercase() || ends_acronym).then_some(' '));
        }
        spaced.push(if byte.is_ascii_alphanumeric() { char::from(byte.to_ascii_lowercase()) } else { ' ' });
    }
    spaced
}

fn join_compounds<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut joined: Vec<&str> = Vec::new();
    for word in words {
        match joined.last_mut().and_then(|last| Some((words::compound(last, word)?, last))) {
            Some((compound, last)) => *last = compound,
            None => joined.push(word),
        }
    }
    joined
}

fn effect_of_clause(clause: &[&str]) -> Effect {
    // What follows a preposition does not say what is done: `list_items_to_delete`.
    let end = clause.iter().skip(1).position(|word| words::is_preposition(word)).map_or(clause.len(), |at| at + 1);
    let Some((at, role)) = find_verb(&clause[..end]).or_else(|| find_verb(clause)) else {
        return effect_without_verb(&clause[..end]);
    };
    let verb = clause[at];
    let others = || clause.iter().enumerate().filter(|&(index, _)| index != at).map(|(_, word)| *word);
    let object = clause[..end].iter().rfind(|word| **word != verb && !words::is_filler(word)).copied();
    let object = object.unwrap_or_default();
    match role {
        Role::Read if others().any(words::is_secret) => Effect::ReadSecret,
        // On its own, this requests any URL.
        Role::Read if verb == "fetch" && matches!(object, "" | "url") => Effect::Unknown,
        Role::Read => Effect::Read,
        Role::Query if object.is_empty() || others().any(words::is_database) => Effect::Risky(Risk::Run),
        Role::Query => Effect::Query,
        Role::Edit if verb != "complete" && others().any(words::is_draft) => Effect::Edit,
        Role::Edit if others().any(words::is_interpreter) && words::feeds(verb) => Effect::Risky(Risk::Run),
        Role::Edit => words::risk_of_edit(verb, object).map_or(Effect::Edit, Effect::Risky),
        Role::Risky(Risk::Run) if words::is_inspection(object) => Effect::Read,
        Role::Mild(_) if others().any(words::is_trivial) => Effect::Edit,
        Role::Mild(_) if verb == "post" && at + 1 < end && !others().any(words::is_public) => {
            words::risk_of_edit("create", object).map_or(Effect::Edit, Effect::Risky)
        }
        Role::Risky(risk) | Role::Mild(risk) => Effect::Risky(risk),
    }
}

/// The first verb, unless it can be a noun and a later word is the better verb: `run_list`, `label_delete`.
fn find_verb(clause: &[&str]) -> Option<(usize, Role)> {
    let mut verbs = clause.iter().enumerate().filter_map(|(at, word)| Some((at, words::role(word)?)));
    let first @ (at, role) = verbs.next()?;
    if !words::is_also_noun(clause[at]) {
        // In `confirm_delete` and `insert_execute_cell` the second verb is done too.
        let is_done_too = |&(next, next_role): &(usize, Role)| {
            let follows = role == Role::Edit && next == at + 1;
            follows && matches!(next_role, Role::Risky(_)) && !words::is_also_noun(clause[next])
        };
        return verbs.next().filter(is_done_too).or(Some(first));
    }
    let last = clause.len() - 1;
    let better = verbs.find(|&(later, later_role)| {
        let is_plain = !words::is_also_noun(clause[later]);
        match (role, later_role) {
            (Role::Read, _) => is_plain && later == last,
            (_, Role::Read) => is_plain || clause[later] == "list" || (later == last && clause[later] == "search"),
            (Role::Risky(_) | Role::Mild(_), Role::Edit) => is_plain && later == last,
            _ => is_plain,
        }
    });
    let is_about = last > at && words::is_account(clause[last]) && !matches!(role, Role::Edit | Role::Query);
    Some(better.unwrap_or(if is_about { (at, Role::Read) } else { first }))
}

fn effect_without_verb(clause: &[&str]) -> Effect {
    let last = clause.iter().rfind(|word| !words::is_filler(word));
    if last.is_some_and(|word| words::is_information(word)) {
        return if clause.iter().any(|word| words::is_secret(word)) { Effect::ReadSecret } else { Effect::Read };
    }
    if clause.iter().any(|word| words::is_interpreter(word)) || last.is_some_and(|word| words::is_program(word)) {
        return Effect::Risky(Risk::Run);
    }
    clause.iter().find_map(|word| words::glued_risk(word)).map_or(Effect::Unknown, Effect::Risky)
}
