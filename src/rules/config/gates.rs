//! Nothing that was merely found is started without the user's word.

use super::{Subject, quoted};
use crate::{
    clients::{Field, Scope},
    config::Fate,
    redact::is_secret,
    rules::{Finding, Findings, View},
    target::Endpoint,
};

rules! {
    /// The entry was discovered, not named. Checking it starts its command, or contacts its URL, with your real
    /// credentials, so that waits for your approval.
    ///
    /// Pass `--yes`, or name the entry with `--server` or its file with `--config`.
    NOT_APPROVED = "launch-not-approved", Launch, "A discovered entry was not approved", PRACTICES;

    /// A config in the current project came with the project, so its command is somebody else's. So is a URL to
    /// which it would send the values of your variables.
    ///
    /// Read the entry. If you trust it, pass `--trust-project`, or name the file with `--config`.
    UNTRUSTED = "untrusted-project", Launch, "The project's config is not trusted", PRACTICES;
}

const PRACTICES: &str = "https://modelcontextprotocol.io/docs/tutorials/security/security_best_practices";

/// Whether the target waits for approval, so that nothing of it may be run or contacted.
pub fn is_gated(found: &Findings) -> bool {
    found.has(&NOT_APPROVED) || found.has(&UNTRUSTED)
}

pub fn check(view: &View, found: &mut Findings) {
    found.extend(Subject::of(view).and_then(gate));
}

fn gate(it: Subject) -> Option<Finding> {
    let allow = &it.view.options.allow;
    let draws = it.entry.uses().any(|(_, used)| matches!(used.fate, Fate::Expanded(_)));
    let is_risky = draws || it.view.target.launch().is_some();
    let is_untrusted = it.file.origin.scope == Scope::Project && is_risky && !allow.project;
    if allow.discovered && !is_untrusted {
        return None;
    }
    // As written, so that no variable's value is shown.
    let words = it.entry.settings_of(Field::Command).chain(it.entry.settings_of(Field::Args));
    let action = match &it.view.target.endpoint {
        Endpoint::Command(_) => {
            format!("run: {}", it.view.target.host.platform.command_line(words.map(|it| &*it.written)))
        }
        Endpoint::Url(_) => format!("contact: {}", it.entry.url()?.written),
        Endpoint::Absent => return None,
    };
    let finding = match is_untrusted {
        true => UNTRUSTED
            .stop("this entry came with the project, and was not started")
            .fix("Read the entry, and pass `--trust-project` if you trust it")
            .lifted_by((!allow.discovered).then_some("--yes").into_iter().chain(["--trust-project"])),
        false => NOT_APPROVED
            .stop(format!("this entry of {} was found, and waits for your approval", it.client.name))
            .fix("Pass `--yes`, or name it with `--server`")
            .lifted_by(["--yes"]),
    };
    let evidence = [Some(format!("it would {action}")), credentials(it), variables(it)];
    Some(finding.at(it.at(&it.entry.member.key_span)).evidence_lines(evidence.into_iter().flatten()))
}

fn credentials(it: Subject) -> Option<String> {
    let named = it.entry.settings.iter().filter(|it| matches!(it.field, Field::Env | Field::Headers));
    let pairs = named.map(|setting| (&*setting.name, &*setting.value)).chain(it.entry.drawn_values());
    let names: std::collections::BTreeSet<_> =
        pairs.filter(|(name, value)| is_secret(name, value)).map(|it| it.0).collect();
    (!names.is_empty()).then(|| format!("with the credentials {}", quoted(names)))
}

/// A variable such as `NODE_OPTIONS` can run code as surely as the command does, so a project's are all named.
fn variables(it: Subject) -> Option<String> {
    let names: Vec<_> = it.view.target.launch()?.declared.iter().map(String::as_str).collect();
    (it.file.origin.scope == Scope::Project && !names.is_empty()).then(|| format!("it sets {}", names.join(", ")))
}
