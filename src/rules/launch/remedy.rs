//! Candidate fixes, tried one after the other until one is proven.

use std::path::Path;

use super::{
    crash::{ALREADY_RUNNING, ENV_MISSING, PORT_IN_USE},
    gates::UNPINNED_INSTALL,
};
use crate::{
    base::{Layer, variable},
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
        match view
            .trial(&change)
            .and_then(|trial| trial.root_cause_rule())
            .filter(|next| *next != finding.rule)
        {
            Some(next) if next == &UNPINNED_INSTALL => {
                let finding = finding
                    .evidence("the fix could not be tried without a download")
                    .fix(summary);
                return finding.change(change).lifted_by(["--allow-install"]);
            }
            Some(next) if later.contains(&next) => {
                return finding
                    .evidence(format!("with the fix it gets further, to `{}`", next.code))
                    .fix(summary)
                    .change(change);
            }
            _ => {}
        }
    }
    finding
}

impl Remedy {
    pub(crate) fn new(summary: impl Into<String>, change: Change) -> Self {
        Self {
            summary: summary.into(),
            change,
        }
    }

    /// Starts `words` in place of the launch's program.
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
    view.target
        .client
        .map(|client| &client.launcher)
        .is_none_or(|launcher| {
            let is_discarded = launcher
                .discards
                .iter()
                .any(|discarded| discarded.eq_ignore_ascii_case(name));
            !(is_discarded || launcher.appends_path && name.eq_ignore_ascii_case("PATH"))
        })
}

pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
