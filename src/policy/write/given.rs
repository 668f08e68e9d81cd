//! Arguments, at any depth, that tell a tool to write.

use serde_json::Value;

use super::{
    Suspicion,
    operation::{SELECTORS, is_named, writing_verb},
    statement,
    vocabulary::{WordKind, is_among},
    words,
};
use crate::schema;

const COMMAND_LINES: &str = "args arguments argv";
const STATEMENTS: &str =
    "cmd command commands cypher pipeline q queries query script sql statement statements";
/// What these hold describes the things to read.
const FILTERS: &str = "filter filters match where";
/// Verbs that write when they are the whole name of a switch. With an object they may only shape
/// the result, as in `remove_duplicates`.
const ACTS: &str = "append apply archive clear commit create delete destroy drop erase execute \
                    flush kill overwrite prune publish purge push remove reset restart save send \
                    update upsert wipe write";
/// Those that write with any object.
const PLAIN_ACTS: &str = "create delete destroy erase mark overwrite purge save send wipe write";

/// The members of a call's arguments and of the objects in them, each with its name.
pub(crate) struct GivenArguments<'a>(Vec<(&'a str, &'a Value)>);

impl<'a> GivenArguments<'a> {
    pub(crate) fn new(arguments: &'a Value) -> Self {
        let mut members = Vec::new();
        let mut pending = vec![arguments];
        while let Some(value) = pending.pop() {
            pending.extend(value.as_array().into_iter().flatten());
            for (name, member) in value.as_object().into_iter().flatten() {
                if is_named(name, FILTERS) {
                    continue;
                }
                members.push((name.as_str(), member));
                pending.push(member);
            }
        }
        Self(members)
    }

    /// `action=delete`
    pub(crate) fn operation(&self) -> Option<Suspicion> {
        let has_operands = self.0.iter().filter(|(_, value)| value.is_number()).count() >= 2;
        self.texts(SELECTORS).find_map(|(name, text)| {
            let verb = writing_verb(text).filter(|verb| !(verb == "add" && has_operands))?;
            Some(tells(name, &verb))
        })
    }

    /// `args=["push", "--force"]`
    pub(crate) fn command_line(&self) -> Option<Suspicion> {
        self.named(COMMAND_LINES).find_map(|(name, value)| {
            let line = schema::strings(value).collect::<Vec<_>>().join(" ");
            let verb = line.split([';', '|', '&', '\n']).find_map(command_verb)?;
            Some(tells(name, &verb))
        })
    }

    pub(crate) fn has_url(&self) -> bool {
        self.named("endpoint uri url urls").next().is_some()
    }

    /// `method=DELETE`
    pub(crate) fn http_method(&self) -> Option<Suspicion> {
        for (name, text) in self.texts("method verb") {
            let method = text.to_ascii_lowercase();
            if is_among(&method, "delete patch post put") {
                return Some(tells(name, &method));
            }
        }
        None
    }

    /// `delete=true`
    pub(crate) fn switch(&self) -> Option<Suspicion> {
        self.0.iter().find_map(|(name, value)| {
            let verb = switched_on(name, value)?;
            Some(tells(name, &verb))
        })
    }

    /// `sql=DROP TABLE notes`
    pub(crate) fn statement(&self) -> Option<Suspicion> {
        self.texts(STATEMENTS).find_map(|(name, text)| {
            let keyword = statement::writing_keyword(text)?;
            Some(Suspicion::Statement {
                name: name.to_owned(),
                keyword,
            })
        })
    }

    fn named(&self, names: &'static str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.0
            .iter()
            .copied()
            .filter(move |(name, _)| is_named(name, names))
    }

    fn texts(&self, names: &'static str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.named(names)
            .flat_map(|(name, value)| schema::strings(value).map(move |text| (name, text)))
    }
}

fn tells(name: &str, verb: &str) -> Suspicion {
    Suspicion::Argument {
        name: name.to_owned(),
        verb: verb.to_owned(),
    }
}

/// The verb of one command. Operands that are paths are left out, and so are options, unless they
/// are verbs as `--delete` is.
fn command_verb(command: &str) -> Option<String> {
    // `describe pod kill-switch` has one verb.
    let mut said = Vec::new();
    let mut all = command.split_whitespace();
    let program = all.next()?.rsplit('/').next()?;
    for word in [program].into_iter().chain(all) {
        if !may_be_verb(word) {
            continue;
        }
        let follows_reader = said
            .iter()
            .any(|earlier: &&str| words::listed(earlier) == Some(WordKind::Reads));
        if !follows_reader || word.starts_with('-') {
            said.push(word);
        }
    }
    writing_verb(&said.join(" "))
}

fn may_be_verb(word: &str) -> bool {
    match word.strip_prefix('-') {
        Some(option) => is_among(option.trim_start_matches('-'), ACTS),
        None => !word.contains(['/', '.', '=']),
    }
}

/// The verb of a switch that is on, or that is given something to act on.
fn switched_on(name: &str, value: &Value) -> Option<String> {
    // The stages by which a pipeline of MongoDB writes.
    if is_among(name, "$merge $out") {
        return Some("write".to_owned());
    }
    let is_on = *value == true || *value == "true";
    let has_operand = schema::strings(value)
        .any(|text| !text.is_empty() && !is_among(text, "false never no none off"));
    match words::split(name).as_slice() {
        [verb] if is_among(verb, ACTS) && is_on => Some(verb.clone()),
        [verb] if is_among(verb, PLAIN_ACTS) && has_operand => Some(verb.clone()),
        [verb, ..] if is_among(verb, PLAIN_ACTS) && is_on => Some(verb.clone()),
        _ => None,
    }
}
