//! Candidate fixes, tried one after the other until one is proven, and the words for them.

use std::path::Path;

use super::{
    crash::{ALREADY_RUNNING, ENV_MISSING, PORT_IN_USE},
    gates::UNPINNED_INSTALL,
};
use crate::{
    base::{Layer, variable, wording::list},
    rules::{Finding, View},
    target::{Change, Command, Launch},
};

#[derive(Clone, Debug)]
pub(crate) struct Remedy {
    pub summary: String,
    pub change: Change,
}

/// `finding` with the remedy that worked or is next to be tried. If none did, it keeps the fix that
/// it has.
pub(crate) fn with_remedies(finding: Finding, view: &View, mut remedies: Vec<Remedy>) -> Finding {
    remedies.retain(|remedy| can_be_made(view, &remedy.change));
    let chosen = view
        .attempt(
            remedies.iter().map(|remedy| remedy.change.clone()),
            Layer::Launch,
        )
        .change();
    if let Some(remedy) = remedies
        .iter()
        .find(|remedy| Some(&remedy.change) == chosen.as_ref())
    {
        return finding.fix(&remedy.summary).change(chosen);
    }
    // These faults come only once the code has loaded, so a remedy that leads to one has done its
    // part.
    let later = [&ENV_MISSING, &PORT_IN_USE, &ALREADY_RUNNING];
    for Remedy { summary, change } in remedies {
        let Some(next) = view
            .trial(&change)
            .and_then(|trial| trial.root_cause_rule())
        else {
            continue;
        };
        if next == finding.rule {
            continue;
        }
        if next == &UNPINNED_INSTALL {
            return finding
                .evidence("the fix could not be tried without a download")
                .fix(summary)
                .change(change)
                .lifted_by(["--allow-install"]);
        }
        if later.contains(&next) {
            return finding
                .evidence(format!("with the fix it gets further, to `{}`", next.code))
                .fix(summary)
                .change(change);
        }
    }
    finding
}

/// Where a fault is certain, the first remedy is good advice even if the server then fails for
/// another reason.
pub(crate) fn with_first(finding: Finding, view: &View, remedies: Vec<Remedy>) -> Finding {
    let Some(first) = remedies.first().cloned() else {
        return finding;
    };
    let finding = with_remedies(finding.fix(first.summary), view, remedies);
    let next = view
        .trial(&first.change)
        .and_then(|trial| trial.root_cause_rule());
    let is_unfixed = finding.fix.as_ref().is_some_and(|fix| fix.change.is_none());
    match next {
        Some(rule) if is_unfixed => {
            finding.evidence(format!("with the fix, the next fault is `{}`", rule.code))
        }
        _ => finding,
    }
}

impl Remedy {
    pub(crate) fn new(summary: impl Into<String>, change: Change) -> Self {
        Self {
            summary: summary.into(),
            change,
        }
    }

    /// Starts `program` in place of the launch's own, with `before` ahead of its arguments.
    pub(crate) fn start_with(
        summary: impl Into<String>,
        launch: &Launch,
        program: String,
        before: &[String],
    ) -> Self {
        Self::new(
            summary,
            Change::Command {
                program,
                args: [before, &launch.args].concat(),
            },
        )
    }

    /// Puts `path` in place of the word at `position` of the server's command.
    pub(crate) fn replace(
        summary: impl Into<String>,
        launch: &Launch,
        position: usize,
        path: &Path,
    ) -> Self {
        Self::new(
            summary,
            Command::main(launch).change(launch, vec![(position, vec![text(path)])]),
        )
    }

    /// Makes the server's PATH lead to `program`.
    pub(crate) fn put_on_path(view: &View, program: &Path) -> Option<Self> {
        let folder = text(program.parent()?);
        let change = path_starting_with(view, &[&folder])?;
        Some(Self::new(
            format!("Put `{folder}` first on `PATH` in the server's environment"),
            change,
        ))
    }
}

/// Sets the server's PATH to `folders`, followed by what it has now.
pub(crate) fn path_starting_with(view: &View, folders: &[&str]) -> Option<Change> {
    let platform = view.target.host.platform;
    let (name, old) =
        variable(&view.target.launch()?.env, "PATH", platform).unwrap_or(("PATH", "/usr/bin:/bin"));
    let rest = old
        .split(platform.path_separator())
        .filter(|folder| !folders.contains(folder));
    let all: Vec<&str> = folders.iter().copied().chain(rest).collect();
    Some(Change::set_env(
        name,
        &all.join(&platform.path_separator().to_string()),
    ))
}

/// Whether the change is one, and the user's client would honour it.
pub(crate) fn can_be_made(view: &View, change: &Change) -> bool {
    match change {
        Change::SetEnv(pairs) => pairs.iter().all(|(name, _)| client_honours(view, name)),
        Change::Command { program, args } => view
            .target
            .launch()
            .is_some_and(|launch| launch.program != *program || launch.args != *args),
        _ => true,
    }
}

pub(crate) fn client_honours(view: &View, name: &str) -> bool {
    let Some(client) = view.target.client else {
        return true;
    };
    let launcher = &client.launcher;
    let is_discarded = launcher
        .discards
        .iter()
        .any(|discarded| discarded.eq_ignore_ascii_case(name));
    let is_only_appended = launcher.appends_path && name.eq_ignore_ascii_case("PATH");
    !is_discarded && !is_only_appended
}

/// Gives the server the shell's values of `names`.
pub(crate) fn inherit(names: &[&str]) -> Change {
    Change::InheritEnv(names.iter().map(|name| (*name).to_owned()).collect())
}

/// The names as a list in a sentence, each in backticks.
pub(crate) fn quoted_list(names: &[&str]) -> String {
    list(names.iter().map(|name| format!("`{name}`")))
}

pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
