//! Does the client trust the folder enough to load the entry?

use crate::{
    config::{Distrust, DistrustReason, facts::EntryStatus},
    rules::{Findings, Severity, View},
};

rules! {
    /// Codex reads a project's config only once you have trusted the project. Gemini CLI loads no
    /// server at all, not even your own, in a folder that you have not trusted.
    ///
    /// Trust the folder in the client. `--trust-project` speaks only to mcptriage. This is a warning
    /// for your own servers in a folder that the client has never asked about.
    NOT_TRUSTED = "folder-not-trusted", Config, "The client does not trust this folder",
        "https://geminicli.com/docs/cli/trusted-folders/",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    let origin = &facts.file.origin;
    let (Some(entry), Some(distrust), Some(rules)) =
        (&facts.entry, &origin.distrust, &origin.dialect.folder_trust)
    else {
        return;
    };
    let severity = match facts.status {
        EntryStatus::Untrusted => Severity::Error,
        _ if facts.live_entry().is_some() => Severity::Warning,
        _ => return,
    };
    let folder = distrust.folder.display().to_string();
    let message = format!(
        "{} does not trust {folder}, and does not load `{}` there",
        origin.client.name,
        entry.name()
    );
    let advice = match distrust.reason {
        DistrustReason::Variable(name) => format!("Unset `{name}`"),
        _ => rules
            .advice
            .replace("{list}", &distrust.list.display().to_string())
            .replace("{folder}", &folder),
    };
    let finding = NOT_TRUSTED
        .finding(severity, message)
        .at(facts.file.location(&entry.member.key_span))
        .evidence(why(distrust))
        .fix(advice);
    found.push(finding);
}

fn why(distrust: &Distrust) -> String {
    let list = distrust.list.display();
    match distrust.reason {
        DistrustReason::NotListed => format!("{list} does not list the folder as trusted"),
        DistrustReason::Refused => format!("{list} lists the folder as not trusted"),
        DistrustReason::Variable(name) => format!("the variable `{name}` says so"),
    }
}
