//! Has the user given the client the trust that it needs to load the entry?

use crate::{
    clients::Scope,
    config::{
        Distrust, DistrustReason,
        facts::{ConfigFacts, EntryStatus},
        syntax::{Node, Value},
    },
    rules::{Finding, Findings, Severity, View},
};

rules! {
    /// Codex reads a project's config only once you have trusted the project. Gemini CLI loads no
    /// server at all, not even your own, in a folder that you have not trusted.
    ///
    /// Trust the folder in the client. `--trust-project` speaks only to mcptriage. This is a warning
    /// for your own servers in a folder that the client has never asked about.
    NOT_TRUSTED = "folder-not-trusted", Config, "The client does not trust this folder",
        super::CLIENTS,
        owner: User;

    /// Claude Code asks before it first uses a server of a project's `.mcp.json`, and until then
    /// lists it as pending. `claude -p` does not ask.
    ///
    /// Start the client in the project, and approve the server.
    PENDING = "approval-pending", Config, "The client has yet to be allowed this server",
        "https://code.claude.com/docs/en/mcp",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    found.extend(not_trusted(facts).or_else(|| pending(facts)));
}

fn not_trusted(facts: &ConfigFacts) -> Option<Finding> {
    let origin = &facts.file.origin;
    let entry = facts.entry.as_ref()?;
    let distrust = origin.distrust.as_ref()?;
    let rules = origin.dialect.folder_trust.as_ref()?;
    let severity = match facts.status {
        EntryStatus::Untrusted => Severity::Error,
        _ if facts.live_entry().is_some() => Severity::Warning,
        _ => return None,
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
    Some(finding)
}

fn pending(facts: &ConfigFacts) -> Option<Finding> {
    let origin = &facts.file.origin;
    let approval = origin.dialect.approval.as_ref()?;
    let entry = facts
        .live_entry()
        .filter(|_| origin.scope == Scope::Project)?;
    let name = entry.name();
    let sections: Vec<_> = facts
        .client_files
        .iter()
        .flat_map(|file| file.sections())
        .collect();
    let is_used_here = sections.iter().any(|(path, _)| !path.0.is_empty());
    let is_approved = sections.iter().any(|(_, section)| {
        let listed = section
            .get(approval.list)
            .map(Node::items)
            .unwrap_or_default();
        let all = section.get(approval.all);
        listed.iter().any(|item| item.text() == Some(name))
            || all.is_some_and(|all| all.value == Value::Bool(true))
    });
    if is_approved || !is_used_here {
        return None;
    }
    let client = origin.client.name;
    let finding = PENDING
        .note(format!("{client} will ask before it uses `{name}`"))
        .at(facts.file.location(&entry.member.key_span))
        .evidence(format!(
            "no `{}` of its settings lists the server",
            approval.list
        ))
        .fix(format!(
            "Start {client} in the project, and approve the server"
        ));
    Some(finding)
}

fn why(distrust: &Distrust) -> String {
    let list = distrust.list.display();
    match distrust.reason {
        DistrustReason::NotListed => format!("{list} does not list the folder as trusted"),
        DistrustReason::Refused => format!("{list} lists the folder as not trusted"),
        DistrustReason::Variable(name) => format!("the variable `{name}` says so"),
    }
}
