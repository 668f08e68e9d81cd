//! Looks at a command, its interpreter and its project, without talking to the server.

mod ask;
mod downloads;
mod entry;
mod packages;
mod processes;
mod project;
mod resolve;
mod runtime;
mod scripts;
mod search;

use search::Search;

use crate::{
    diagnosis::guidance::WantedFacts,
    evidence::{launch::Setup, silence::Silence},
    policy::{Mode, install},
    rules::{self, Investigation, View, launch::Topic},
    target::{Command, Launch},
};

#[derive(Clone, Debug)]
pub enum Survey {
    Resolve,
    /// Only which versions a package runner chose.
    Packages,
    /// The runtime, the SDK and the project.
    Setup,
    /// The setup, and what may mend a launch that failed.
    Failure {
        wanted_program: Option<String>,
        is_busy: bool,
    },
}

/// What to find out before anything else happens: first of all, what the command resolves to.
pub fn first(view: &View) -> Option<Survey> {
    (view.target.launch().is_some() && view.launch.program.is_none()).then_some(Survey::Resolve)
}

/// What to find out once the runs are over. It is costly, so only for a fault or a hand-over report.
pub fn last(view: &View, wanted: Option<WantedFacts>) -> Option<Survey> {
    // A survey runs the server's runtime, so it needs the permission that a run has had.
    if view.launch.setup.is_some() || view.launch.resolved().is_none() || view.runs.is_empty() {
        return None;
    }
    match view.options.mode {
        Mode::Trial => None,
        _ if wanted == Some(WantedFacts::AboutLaunch) => {
            let recognised = rules::launch::recognised_failure(view);
            let about = |topic| recognised.as_ref().filter(|recognised| recognised.topic() == topic);
            let wanted_program = about(Topic::Program).map(|recognised| recognised.subject.clone());
            Some(Survey::Failure { wanted_program, is_busy: about(Topic::Busy).is_some() })
        }
        _ if view.options.learn_versions || wanted.is_some() => Some(Survey::Setup),
        _ if view.heard() && view.launch.downloads.iter().any(|it| !install::floating(it).is_empty()) => {
            Some(Survey::Packages)
        }
        _ => None,
    }
}

pub async fn perform(survey: Survey, investigation: &mut Investigation) {
    let Some(launch) = investigation.target.launch() else { return };
    let search = Search { launch, target: &investigation.target };
    if let Survey::Resolve = survey {
        let program = resolve::resolve(&search);
        let (wrapped, downloads) = downloads::survey(&search);
        let facts = &mut investigation.evidence.launch;
        (facts.program, facts.wrapped, facts.downloads) = (Some(program), wrapped, downloads);
    } else {
        investigation.evidence.launch.setup =
            Some(look_around(&survey, &search, investigation).await.unwrap_or_default());
    }
}

/// What to spawn: the resolved program, with a package runner kept offline unless it may install.
/// `None` if the command cannot be started, or may not be.
pub fn runnable(investigation: &Investigation) -> Option<Launch> {
    let mut launch = downloads::restrained(investigation.target.launch()?, &investigation.situation())?;
    if let Some(program) = &investigation.launch.program {
        // A path that is not UTF-8 cannot be written here, so the system finds it again from the name.
        if let Some(path) = program.as_ref().ok()?.path.to_str() {
            launch.program = path.to_owned();
        }
    }
    Some(launch)
}

async fn look_around(survey: &Survey, search: &Search<'_>, investigation: &Investigation) -> Option<Setup> {
    let (program, command) = (investigation.launch.resolved()?, Command::main(search.launch));
    let download = investigation.launch.download();
    let needs_python = download.is_some_and(|download| download.runner.starts_with("uv"));
    let mut setup = Setup::default();
    let mut python_path = Vec::new();
    if (needs_python || !matches!(survey, Survey::Packages))
        && let Some((runtime, path)) = runtime::identify(search, &command, program, download).await
    {
        (setup.runtime, python_path) = (Some(runtime), path);
    }
    let npm_folder = download.and_then(|download| packages::npm_folder(download, search));
    setup.packages = download.map(|d| packages::chosen(d, npm_folder.as_deref(), &python_path)).unwrap_or_default();
    if let Survey::Packages = survey {
        return Some(setup);
    }

    setup.entry = entry::locate(search, &command, program).or_else(|| entry::of_npm_package(npm_folder.as_deref()?));
    let code_folder = npm_folder.unwrap_or_else(|| entry::code_folder(search, &command, program, setup.entry.as_ref()));
    setup.project = project::read(&code_folder, search);
    setup.sdk = packages::sdk(&code_folder, &python_path, setup.runtime.as_ref());
    let innermost = download.map_or(&command, |download| &download.command);
    if matches!(survey, Survey::Setup) && Silence::read(&View::new(investigation)).is_some() {
        setup.live_copy = processes::live_copy(search, innermost, download).await;
    }
    if let Survey::Failure { wanted_program, is_busy } = survey {
        setup.wanted_program = wanted_program.as_deref().map(|name| search.leads(name)).unwrap_or_default();
        if *is_busy {
            setup.live_copy = processes::live_copy(search, innermost, download).await;
        } else if let Some(runtime) = &setup.runtime {
            setup.other_runtimes = runtime::others(search, runtime).await;
        }
    }
    Some(setup)
}
