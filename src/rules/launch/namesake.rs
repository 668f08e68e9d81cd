//! The command that starts the same server in another client.

use std::path::Path;

use super::{
    command::{COMMAND_NOT_EXECUTABLE, COMMAND_NOT_FOUND, INTERPRETER_NOT_FOUND},
    crash::{
        DEPENDENCY_MISSING, ENTRYPOINT_MISSING, PACKAGE_NOT_FOUND, RUNTIME_TOO_OLD, WRONG_CWD,
    },
    remedy::{Remedy, text, with_remedies},
};
use crate::{
    base::secrets::{
        given::{ValueRole, in_arguments},
        is_harmless,
    },
    rules::{Finding, Rule, View},
    target::{Change, Command, Container, Launch, runners::Download},
};

/// An entry of the same name in another file, whose server works.
#[derive(Clone, Debug)]
pub(crate) struct Namesake {
    pub client: &'static str,
    pub launch: Launch,
    /// Where its program was found.
    pub program: String,
}

/// Whether another command could cure this fault.
pub(crate) fn is_about_the_command(rule: &Rule) -> bool {
    let rules = [
        &COMMAND_NOT_FOUND,
        &COMMAND_NOT_EXECUTABLE,
        &INTERPRETER_NOT_FOUND,
        &ENTRYPOINT_MISSING,
        &DEPENDENCY_MISSING,
        &PACKAGE_NOT_FOUND,
        &RUNTIME_TOO_OLD,
        &WRONG_CWD,
    ];
    rules.contains(&rule)
}

/// `finding` with a namesake's command as its fix, if that works here or has yet to be tried.
pub(super) fn with_its_command(finding: Finding, view: &View) -> Finding {
    let Some(own) = view.target.launch() else {
        return finding;
    };
    let namesakes = view.investigation.namesakes.iter();
    let remedies: Vec<_> = namesakes.flat_map(|other| remedies(own, other)).collect();
    if remedies.is_empty() || !is_about_the_command(finding.rule) {
        return finding;
    }
    with_remedies(finding, view, remedies)
}

/// The entry keeps the arguments of its own server, which may say what that has access to.
fn remedies(own: &Launch, other: &Namesake) -> Vec<Remedy> {
    // A container's options are its permissions.
    if Container::of(&other.launch).is_some() || would_misdirect_a_secret(own, other) {
        return Vec::new();
    }
    let (_, own_rest) = divided(own);
    let (mut start, rest) = divided(&other.launch);
    let mut paths = vec![other.program.clone()];
    let is_path = other.launch.program.contains(['/', '\\']);
    if is_path || other.launch.program == own.program {
        start[0] = other.program.clone();
    }
    if let Some(position) = Command::whole(&other.launch).entry()
        && let Some(script) = start.get_mut(position)
    {
        *script = text(&other.launch.cwd.join(Path::new(script)));
        paths.push(script.clone());
    }
    let mut lines = vec![[&start[..], &own_rest].concat()];
    if own_rest.is_empty() && !rest.is_empty() {
        lines.push([start, rest].concat());
    }
    lines
        .into_iter()
        .filter(|words| !brings_a_secret(words, own, &paths))
        .filter_map(|words| remedy(other.client, &words))
        .collect()
}

fn remedy(client: &str, words: &[String]) -> Option<Remedy> {
    let (program, args) = words.split_first()?;
    let summary = format!("Start it as {client} does: `{}`", words.join(" "));
    let change = Change::Command {
        program: program.clone(),
        args: args.to_vec(),
    };
    Some(Remedy::new(summary, change))
}

/// The words up to the server's script, module or package, and those that the server gets.
fn divided(launch: &Launch) -> (Vec<String>, Vec<String>) {
    let command = Command::whole(launch);
    let downloads = Download::within(&command);
    let package = downloads.first().map(|download| download.operand);
    let module = command.values(&["-m"], 1..2).first().map(|(at, _)| *at);
    let last = package.or(command.entry()).or(module).unwrap_or(0);
    let mut start: Vec<String> = launch.words().map(String::from).collect();
    let rest = start.split_off((last + 1).min(start.len()));
    (start, rest)
}

/// Whether the entry's own credentials would go to what may be another program.
fn would_misdirect_a_secret(own: &Launch, other: &Namesake) -> bool {
    let mut declared = own
        .declared
        .iter()
        .filter_map(|name| own.env.get_key_value(name));
    let has_secret = declared.any(|(name, value)| {
        !is_harmless(name, value) && other.launch.env.get(name) != Some(value)
    });
    has_secret && own.short_name() != other.launch.short_name()
}

/// Whether a word that the entry lacks is not known to be harmless. `paths` are.
fn brings_a_secret(words: &[String], own: &Launch, paths: &[String]) -> bool {
    let texts: Vec<&str> = words.iter().map(String::as_str).collect();
    let hidden = in_arguments(&texts, ValueRole::Program, ValueRole::Unknown);
    words.iter().zip(hidden).any(|(word, hidden)| {
        !hidden.is_empty() && !own.args.contains(word) && !paths.contains(word)
    })
}
