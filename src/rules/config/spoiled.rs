//! Is a sound entry lost to a fault beside it?

use std::sync::Arc;

use super::{CLIENTS, Subject, reference, shape};
use crate::{
    clients::Cost,
    config::{ConfigFile, Entry, Spoiler, facts::EntryStatus},
    evidence::entry::LiveEntry,
    rules::{Finding, Findings, View},
};

rules! {
    /// Some clients check a config as a whole, so that one wrong entry, even a disabled one, costs
    /// all the others. Codex and OpenCode then do not start at all. Neither does Gemini CLI if one
    /// of its files does not parse, or Codex if a server with `required = true` fails.
    ///
    /// Correct the entry or the file that the finding names.
    SPOILED = "config-spoiled", Config, "A fault elsewhere keeps this entry from loading", CLIENTS,
        owner: User;
}

/// A server that failed, and without which its client does not start.
#[derive(Debug)]
pub(crate) struct VitalFailure {
    pub name: String,
    /// The field that makes it vital.
    pub switch: &'static str,
    pub client_files: Arc<[Arc<ConfigFile>]>,
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    if let Some(failure) = &view.investigation.lost_to {
        return found.push(vital_failed(facts.file.origin.client.name, failure));
    }
    let (Some(entry), EntryStatus::Spoiled(spoiler)) = (&facts.entry, &facts.status) else {
        return;
    };
    let finding = match &spoiler.entry {
        Some(culprit) => wrong_entry(view, spoiler, culprit, entry),
        None => broken_file(spoiler),
    };
    found.push(finding.at(facts.file.location(&entry.member.key_span)));
}

fn vital_failed(client: &str, VitalFailure { name, switch, .. }: &VitalFailure) -> Finding {
    SPOILED
        .error(format!(
            "{client} does not start, because `{name}` fails and has `{switch}` set"
        ))
        .fix(format!("Correct `{name}`, or remove its `{switch}`"))
}

fn wrong_entry(view: &View, spoiler: &Spoiler, culprit: &Entry, entry: &Entry) -> Finding {
    let origin = &spoiler.file.origin;
    let client = origin.client.name;
    let name = culprit.name();
    let lost = match spoiler.cost {
        Cost::AllFiles => "no server",
        _ => "no server of this file",
    };
    let cause = if spoiler.is(entry) {
        "this entry is wrong, although it is not in use".to_owned()
    } else {
        format!("the entry `{name}` is wrong")
    };
    let finding = SPOILED.error(format!("{client} loads {lost}, because {cause}"));
    let place = reference(&spoiler.file.location(&culprit.member.key_span));
    let live = LiveEntry {
        entry: culprit,
        file: &spoiler.file,
        target: &view.target,
        client: origin.client,
        dialect: origin.dialect,
    };
    let subject = Subject { view, live };
    let own = live
        .rejection()
        .and_then(|rejection| shape::describe(subject, rejection));
    match own {
        Some(Finding {
            message,
            fix: Some(fix),
            ..
        }) => finding
            .evidence(format!("`{name}` at {place}: {message}"))
            .fix(format!("Correct `{name}`. {}", fix.summary)),
        _ => finding
            .evidence(format!(
                "`{name}` at {place} names a file that cannot be read"
            ))
            .fix(format!("Create that file, or correct its path in `{name}`")),
    }
}

fn broken_file(spoiler: &Spoiler) -> Finding {
    let file = &spoiler.file;
    let client = file.origin.client.name;
    let path = file.origin.path.display();
    let key = file.origin.dialect.key;
    let (problem, advice) = match &file.root {
        Err(fault) => (fault.problem.clone(), fault.advice.as_str()),
        Ok(_) if file.has_refused_byte_order_mark() => (
            "it starts with a byte-order mark".to_owned(),
            "Save it as UTF-8 without a BOM",
        ),
        Ok(_) => (
            format!("it or its `{key}` is not an object"),
            "Put each server under its name",
        ),
    };
    SPOILED
        .error(format!(
            "{client} loads no server, because it cannot parse {path}"
        ))
        .evidence(format!("{path}: {problem}"))
        .fix(format!("Correct that file. {advice}"))
}
