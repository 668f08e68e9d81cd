//! An entry that waits for approval, in words.

use super::{Subject, quoted};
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
    /// Read the entry. If you trust it, pass `--trust-project`, or name the file with `--config`.
    UNTRUSTED = "untrusted-project", Launch, "The project's config is not trusted", PRACTICES,
        owner: User;
}

const PRACTICES: &str =
    "https://modelcontextprotocol.io/docs/tutorials/security/security_best_practices";

pub(crate) fn check(view: &View, found: &mut Findings) {
    found.extend(Subject::of(view).and_then(gate));
}

fn gate(it: Subject) -> Option<Finding> {
    let unapproved = entry::unapproved(it.view)?;
    // As written, so that no variable's value is shown.
    let words = it
        .entry
        .settings_of(Field::Command)
        .chain(it.entry.settings_of(Field::Args));
    let action = match &it.view.target.endpoint {
        Endpoint::Command(_) => {
            format!(
                "run: {}",
                it.view
                    .target
                    .host
                    .platform
                    .command_line(words.map(|it| &*it.written))
            )
        }
        Endpoint::Url(_) => format!("contact: {}", it.entry.url()?.written),
        Endpoint::Absent => return None,
    };
    let finding = match unapproved {
        Unapproved::Project => UNTRUSTED
            .stop("this entry came with the project, and was not started")
            .fix("Read the entry, and pass `--trust-project` if you trust it")
            .lifted_by(if it.view.options.allow.discovered {
                vec!["--trust-project"]
            } else {
                vec!["--yes", "--trust-project"]
            }),
        Unapproved::Discovered => NOT_APPROVED
            .stop(format!(
                "this entry of {} was found, and waits for your approval",
                it.client.name
            ))
            .fix("Pass `--yes`, or name it with `--server`")
            .lifted_by(["--yes"]),
    };
    let evidence = [
        Some(format!("it would {action}")),
        credentials(it),
        variables(it),
    ];
    Some(
        finding
            .at(it.at(&it.entry.member.key_span))
            .evidence_lines(evidence.into_iter().flatten()),
    )
}

fn credentials(it: Subject) -> Option<String> {
    let named = it
        .entry
        .settings
        .iter()
        .filter(|it| matches!(it.field, Field::Env | Field::Headers));
    let pairs = named
        .map(|setting| (&*setting.name, &*setting.value))
        .chain(it.entry.drawn_values());
    let names: std::collections::BTreeSet<_> = pairs
        .filter(|(name, value)| is_secret(name, value))
        .map(|it| it.0)
        .collect();
    (!names.is_empty()).then(|| format!("with the credentials {}", quoted(names)))
}

/// A variable such as `NODE_OPTIONS` can run code as surely as the command does, so a project's are
/// all named.
fn variables(it: Subject) -> Option<String> {
    let names: Vec<_> = it
        .view
        .target
        .launch()?
        .declared
        .iter()
        .map(String::as_str)
        .collect();
    (it.file.origin.scope == Scope::Project && !names.is_empty())
        .then(|| format!("it sets {}", names.join(", ")))
}
