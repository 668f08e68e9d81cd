//! An entry that waits for approval, in words.

use std::collections::BTreeSet;

use super::{Subject, quoted, relative};
use crate::{
    base::secrets::is_secret,
    clients::{Field, Scope},
    policy::entry::{self, Unapproved},
    rules::{Finding, Findings, View},
    target::Endpoint,
};

rules! {
    /// The entry was discovered, not named. Checking it starts its command, or contacts its URL,
    /// with your real credentials, so that waits for your approval.
    ///
    /// Pass `--yes`, or name the entry with `--server` or its file with `--config`.
    NOT_APPROVED = "launch-not-approved", Launch, "A discovered entry was not approved", PRACTICES,
        owner: User;

    /// A config in the current project came with the project, so its command is somebody else's. So
    /// is a URL to which it would send the values of your variables.
    ///
    /// The same goes for a project's file that one of your own entries would run only because of
    /// the current folder.
    ///
    /// Read the entry or the file. If you trust it, pass `--trust-project`. A project's config can
    /// also be named with `--config`.
    UNTRUSTED = "untrusted-project", Launch, "The project's config is not trusted", PRACTICES,
        owner: User;
}

const PRACTICES: &str =
    "https://modelcontextprotocol.io/docs/tutorials/security/security_best_practices";

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(subject) = Subject::of(view)
        && let Some(gate) = gate(subject)
    {
        found.push(gate);
        found.extend(relative::path(subject));
    }
}

fn gate(subject: Subject) -> Option<Finding> {
    let unapproved = entry::unapproved(subject.view)?;
    // As written, so that no variable's value is shown.
    let words = subject
        .entry
        .settings_of(Field::Command)
        .chain(subject.entry.settings_of(Field::Args));
    let action = match &subject.view.target.endpoint {
        Endpoint::Command(_) => {
            let platform = subject.view.target.host.platform;
            let line = platform.command_line(words.map(|word| &*word.written));
            format!("run: {line}")
        }
        Endpoint::Url(_) => format!("contact: {}", subject.entry.url()?.written),
        Endpoint::Absent => return None,
    };
    let finding = match unapproved {
        Unapproved::Project => {
            untrusted(subject).lifted_by(if subject.view.options.allow.discovered {
                vec!["--trust-project"]
            } else {
                vec!["--yes", "--trust-project"]
            })
        }
        Unapproved::Discovered => NOT_APPROVED
            .stop(format!(
                "checking an entry from {}'s config needs your approval",
                subject.file.origin.client_label()
            ))
            .fix("Pass `--yes`, or name it with `--server`")
            .lifted_by(["--yes"]),
    };
    let finding = finding
        .at(subject.at(&subject.entry.member.key_span))
        .evidence(format!("it would {action}"))
        .evidence_lines(credentials(subject))
        .evidence_lines(variables(subject));
    Some(finding)
}

fn untrusted(subject: Subject) -> Finding {
    match &subject.view.target.project_code {
        Some(path) => UNTRUSTED
            .stop(format!(
                "`{}` belongs to the current project, and was not run",
                path.display()
            ))
            .fix("Read it, and pass `--trust-project` if it is the server that you meant"),
        None => UNTRUSTED
            .stop("this entry came with the project, and was not started")
            .fix("Read the entry, and pass `--trust-project` if you trust it"),
    }
}

fn credentials(subject: Subject) -> Option<String> {
    let named = subject
        .entry
        .settings
        .iter()
        .filter(|setting| matches!(setting.field, Field::Env | Field::Headers));
    let pairs = named
        .map(|setting| (&*setting.name, &*setting.value))
        .chain(subject.entry.drawn_values());
    let names: BTreeSet<_> = pairs
        .filter(|(name, value)| is_secret(name, value))
        .map(|(name, _)| name)
        .collect();
    if names.is_empty() {
        return None;
    }
    Some(format!("with the credentials {}", quoted(names)))
}

/// A variable such as `NODE_OPTIONS` can run code as surely as the command does, so a project's are
/// all named.
fn variables(subject: Subject) -> Option<String> {
    let launch = subject.view.target.launch()?;
    let names: Vec<_> = launch.declared.iter().map(String::as_str).collect();
    if subject.file.origin.scope != Scope::Project || names.is_empty() {
        return None;
    }
    Some(format!("it sets {}", names.join(", ")))
}
