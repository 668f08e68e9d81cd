//! An `envFile` that the client cannot read.

use super::{Subject, blame};
use crate::{
    clients::Scope,
    config::{EnvFileFault, Setting},
    rules::{Finding, Findings, View},
    target::config_change::{ConfigChange, Edit},
};

rules! {
    /// The file that `envFile` names cannot be read. VS Code then refuses to start the server. It
    /// expands no `~` there, and looks for a relative path in the folder that it was itself started
    /// in, which is seldom the project.
    ///
    /// Create the file, or correct the path. In VS Code, start that with `${workspaceFolder}` or
    /// `${userHome}`.
    ENV_FILE = "env-file-missing", Config, "The entry's env file cannot be read",
        "https://code.visualstudio.com/docs/agents/reference/mcp-configuration",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(subject) = Subject::of(view) else {
        return;
    };
    let Some(setting) = subject.entry.env_file_setting(subject.file) else {
        return;
    };
    let finding = match &subject.entry.env_file {
        _ if subject.rejection().is_some() => return,
        Ok(_) => return,
        Err(EnvFileFault::Relative) => relative(subject, setting),
        Err(EnvFileFault::Unreadable(problem)) => unreadable(subject, setting, problem),
    };
    let finding = finding.at(subject.at(&setting.span));
    if blame::could_explain(view, setting) {
        blame::suspect(view, found, finding, blame::weigh);
    } else {
        found.push(finding);
    }
}

fn relative(subject: Subject, setting: &Setting) -> Finding {
    let client = subject.client.name;
    let origin = &subject.file.origin;
    let folder = match origin.scope {
        Scope::Project => "${workspaceFolder}".into(),
        _ => origin.project.to_string_lossy(),
    };
    let path = format!("{folder}/{}", setting.written.trim_start_matches("./"));
    let finding = ENV_FILE
        .error(format!(
            "{client} does not look for a relative `{}` in the project",
            setting.name
        ))
        .evidence(format!(
            "it looks in the folder that {client} itself was started in"
        ));
    with_path(finding, setting, path)
}

fn unreadable(subject: Subject, setting: &Setting, problem: &str) -> Finding {
    let message = format!("the file that `{}` names cannot be read", setting.name);
    let finding = if subject.lacks_required_env_file() {
        ENV_FILE.error(message)
    } else {
        ENV_FILE.warning(message)
    };
    let path = subject.file.origin.project.join(&setting.value);
    let finding = finding.evidence(format!("{}: {problem}", path.display()));
    match setting.written.strip_prefix("~/") {
        Some(rest) => with_path(finding, setting, format!("${{userHome}}/{rest}")),
        None => finding.fix("Create the file, or correct its path"),
    }
}

fn with_path(finding: Finding, setting: &Setting, path: String) -> Finding {
    let advice = format!("Set `{}` to `{path}`", setting.name);
    let edit = Edit::Set(setting.path.clone(), path.into());
    finding.fix(advice).change(ConfigChange::of([edit]))
}
