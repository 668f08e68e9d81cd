//! Candidate fixes, tried one after the other until one is proven, and the words for them.

use std::path::Path;

use super::{
    crash::{ALREADY_RUNNING, ENV_MISSING, PORT_IN_USE},
    gates::UNPINNED_INSTALL,
};
use crate::{
    base::{Layer, Platform, variable, wording::list},
    clients::{Field, PlaceholderForm},
    config::Setting,
    evidence::entry::LiveEntry,
    rules::{Finding, View, config::gates::UNTRUSTED},
    target::{
        Change, Command, Launch,
        script_fix::{ScriptEdit, ScriptFix},
    },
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
        if next == &UNTRUSTED {
            return finding
                .evidence("the fix was not tried: it would run a file of the current project")
                .fix(summary)
                .change(change)
                .lifted_by(["--trust-project"]);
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
    let is_unfixed = finding.fix.as_ref().is_some_and(|fix| fix.change.is_none());
    let trial = view.trial(&first.change).filter(|_| is_unfixed);
    let Some(next) = trial.and_then(|trial| trial.root_cause.as_ref()) else {
        return finding;
    };
    // The diagnosis follows the fix on to that fault.
    let change = Some(first.change).filter(|_| next.message != finding.message);
    finding
        .evidence(format!(
            "with the fix, the next fault is `{}`",
            next.rule.code
        ))
        .change(change)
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

/// The change that makes `edit` in the file at `path`, unless that came with an untrusted project.
pub(crate) fn script_change(view: &View, path: &Path, edit: ScriptEdit) -> Option<Change> {
    let is_withheld = !view.options.allow.project && is_found_by_project(view, path);
    let is_tried = view
        .target
        .launch()?
        .fixes_of(path)
        .any(|made| made == edit);
    if is_withheld || is_tried || view.target.host.platform == Platform::Windows {
        return None;
    }
    Some(Change::Script(ScriptFix {
        path: path.to_owned(),
        edit,
    }))
}

/// Whether the entry leads to `path` only because of the project that is open.
fn is_found_by_project(view: &View, path: &Path) -> bool {
    let Some(live) = LiveEntry::of(view) else {
        return false;
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let leads_there = |word: &Setting| {
        let is_on_path = word.field == Field::Command && !word.value.contains('/');
        let is_relative = !is_on_path && !word.value.starts_with('/');
        let mut forms = word.uses.iter().map(|used| used.placeholder.form);
        let names_project =
            forms.any(|form| form == PlaceholderForm::Editor) && !word.written.contains("userHome");
        word.value.contains(&*name) && (is_relative || names_project)
    };
    let program = live.entry.settings_of(Field::Command);
    let mut words = program.chain(live.entry.settings_of(Field::Args));
    path.starts_with(&live.file.origin.project) && words.any(leads_there)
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
