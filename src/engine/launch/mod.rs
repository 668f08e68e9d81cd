//! Looks at a command, its interpreter and its project, without talking to the server.

mod ask;
mod downloads;
mod entry;
mod lost;
mod packages;
mod processes;
mod project;
mod release;
mod resolve;
mod runtime;
mod scripts;
mod search;
mod source_file;
pub(super) mod stand_in;
mod wrapped_script;

pub(crate) use release::installed_release;
use search::Search;
pub(super) use source_file::source_file;

use crate::{
    diagnosis::guidance::WantedFacts,
    evidence::{
        launch::{Obstacle, Setup},
        silence::Silence,
    },
    policy::{Mode, install},
    rules::{self, Investigation, View, launch::Topic},
    target::{Command, Launch, Target},
};

#[derive(Clone, Debug)]
pub(crate) enum LaunchAction {
    Resolve,
    /// Only which versions a package runner chose.
    Packages,
    /// The runtime, the SDK and the project.
    Setup,
    /// The setup, and what may fix a launch that failed.
    Failure {
        wanted_program: Option<String>,
        is_busy: bool,
    },
}

/// What to find out before anything else happens: first of all, what the command resolves to.
pub(crate) fn first(view: &View) -> Option<LaunchAction> {
    if view.target.launch().is_none() || view.launch.program.is_some() {
        return None;
    }
    Some(LaunchAction::Resolve)
}

/// Whether there is anything left to find out about the command. That runs the server's runtime, so
/// it needs the permission that a run has had.
pub(crate) fn may_look_around(view: &View) -> bool {
    let has_run = view.launch.resolved().is_some() && !view.runs.is_empty();
    has_run && view.launch.setup.is_none() && view.options.mode != Mode::Trial
}

/// What to find out once the runs are over. It is costly, so only for a fault or a hand-over
/// report.
pub(crate) fn last(view: &View, wanted: Option<WantedFacts>) -> Option<LaunchAction> {
    if wanted == Some(WantedFacts::AboutLaunch) {
        return Some(explain_failure(view));
    }
    if view.options.learn_versions || wanted.is_some() {
        return Some(LaunchAction::Setup);
    }
    let mut downloads = view.launch.downloads.iter();
    if view.heard() && downloads.any(|download| !install::floating(download).is_empty()) {
        return Some(LaunchAction::Packages);
    }
    None
}

fn explain_failure(view: &View) -> LaunchAction {
    let recognised = rules::launch::recognised_failure(view);
    let topic = recognised.as_ref().map(|recognised| recognised.topic());
    let wanted_program = match recognised {
        Some(recognised) if topic == Some(Topic::Program) => Some(recognised.subject),
        _ => None,
    };
    LaunchAction::Failure {
        wanted_program,
        is_busy: topic == Some(Topic::Busy),
    }
}

pub(crate) async fn perform(action: LaunchAction, investigation: &mut Investigation) {
    let Some(launch) = investigation.target.launch() else {
        return;
    };
    let search = Search {
        launch,
        target: &investigation.target,
    };
    if let LaunchAction::Resolve = action {
        let program = resolve::resolve(&search);
        let (wrapped, downloads) = downloads::find(&search);
        investigation
            .evidence
            .record_program(program, wrapped, downloads);
    } else {
        let setup = look_around(&action, &search, investigation)
            .await
            .unwrap_or_default();
        investigation.evidence.record_setup(setup);
    }
}

/// Why the target's command cannot be started, if the files show it.
pub(crate) fn obstacle(target: &Target) -> Option<Obstacle> {
    let launch = target.launch()?;
    resolve::resolve(&Search { launch, target }).err()
}

/// What to spawn: the resolved program, with a package runner kept offline unless it may install.
/// `None` if the command cannot be started, or may not be.
pub(crate) fn runnable(investigation: &Investigation) -> Option<Launch> {
    let mut launch =
        downloads::restrained(investigation.target.launch()?, &investigation.situation())?;
    if let Some(program) = &investigation.launch.program {
        // A path that is not UTF-8 cannot be written here, so the system finds it again from the
        // name.
        if let Some(path) = program.as_ref().ok()?.path.to_str() {
            launch.program = path.to_owned();
        }
    }
    let launch = stand_in::through_interpreter(&launch).unwrap_or(launch);
    let mut launch = launch.through_tap();
    // An entry's recording is of its client. Our start there would hide the client's last failure.
    if launch.is_tap() && investigation.target.origin.is_some() {
        launch.env.insert(Launch::UNRECORDED.into(), "1".into());
    }
    Some(launch)
}

async fn look_around(
    action: &LaunchAction,
    search: &Search<'_>,
    investigation: &Investigation,
) -> Option<Setup> {
    let program = investigation.launch.resolved()?;
    let command = Command::main(search.launch);
    let download = investigation.launch.download();
    let needs_python = download.is_some_and(|download| download.is_uv());
    let mut setup = Setup::default();
    let mut python_path = Vec::new();
    if (needs_python || !matches!(action, LaunchAction::Packages))
        && let Some((runtime, path)) = runtime::identify(search, &command, program, download).await
    {
        setup.runtime = Some(runtime);
        python_path = path;
    }
    let npm_folder = download.and_then(|download| packages::npm_folder(download, search));
    if let Some(download) = download {
        setup.packages = packages::chosen(download, npm_folder.as_deref(), &python_path);
    }
    if let LaunchAction::Packages = action {
        return Some(setup);
    }

    setup.entry = entry::locate(search, &command, program)
        .or_else(|| entry::of_npm_package(npm_folder.as_deref()?));
    let code_folder = npm_folder
        .unwrap_or_else(|| entry::code_folder(search, &command, program, setup.entry.as_ref()));
    setup.project = project::read(&code_folder, search);
    setup.sdk = packages::sdk(&code_folder, &python_path, setup.runtime.as_ref());
    let innermost = download.map_or(&command, |download| &download.command);
    if matches!(action, LaunchAction::Setup) && Silence::read(&View::new(investigation)).is_some() {
        setup.live_copy = processes::live_copy(search, innermost, download).await;
    }
    if let LaunchAction::Failure {
        wanted_program,
        is_busy,
    } = action
    {
        setup.lost_paths = lost::paths(search, &command, investigation.config.as_ref());
        setup.cut_path = lost::pieces(search.launch, &command);
        setup.script_flaw = wrapped_script::flaw(search, &command);
        if let Some(name) = wanted_program {
            setup.wanted_program = search.leads(name);
        }
        if *is_busy {
            setup.live_copy = processes::live_copy(search, innermost, download).await;
        } else if let Some(runtime) = &setup.runtime {
            setup.other_runtimes = runtime::others(search, runtime).await;
        }
    }
    Some(setup)
}
