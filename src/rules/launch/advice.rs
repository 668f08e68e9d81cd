//! Sharpens a recognised failure with what is known about the server's setup.

use std::path::Path;

use super::{
    busy,
    crash::{CRASHED_AT_START, ENTRYPOINT_MISSING, RUNTIME_TOO_OLD},
    failure::LaunchFailure,
    remedy::{Remedy, text, with_remedies},
    signatures::{Recognised, Topic},
    variables,
};
use crate::{
    base::{Layer, ShellCommand, programs::Language},
    evidence::launch::{Installed, Runtime, Setup, version_numbers},
    rules::{Attempt, Finding, Owner, View},
    target::{Command, Launch},
};

pub(crate) fn sharpen(view: &View, failure: &LaunchFailure, recognised: &Recognised) -> Finding {
    let mut finding = recognised.finding();
    if *finding.rule == CRASHED_AT_START || recognised.subject.is_empty() {
        // Such a signature gives only a part of the story.
        let more = failure.output.telling();
        finding.evidence.retain(|line| !more.contains(line));
        finding.evidence.extend(more);
    }
    // A recording has the command, but not the values of its environment.
    if view.launch.resolved().is_none() {
        return finding;
    }
    let Some(launch) = view.target.launch() else {
        return finding;
    };
    let subject = recognised.subject.as_str();
    match recognised.topic() {
        Topic::Program => wanted_program(view, finding),
        Topic::Variable => variables::sharpen(view, launch, recognised)
            .unwrap_or_else(|| rejected_variable(failure, subject)),
        Topic::NodePackage => node_package(view, subject, finding),
        Topic::PythonModule => python_module(view, launch, subject, finding),
        Topic::PythonSdk => python_sdk(view, launch, finding),
        Topic::Runtime => suspect_runtime(view, failure, finding),
        Topic::Busy => busy::sharpen(view, failure, finding),
        Topic::Unavailable | Topic::Service | Topic::Code | Topic::Other => finding,
    }
}

fn rejected_variable(failure: &LaunchFailure, name: &str) -> Finding {
    CRASHED_AT_START
        .error(format!(
            "the server complains about `{name}`, although it is set"
        ))
        .owned_by(Owner::User)
        .evidence_lines(failure.output.telling())
        .fix("Correct its value. A wrapper such as `wsl` or `ssh` must be told to pass it on")
}

/// Tries the machine's other runtimes. A vague crash becomes `runtime-too-old` if a manifest or a
/// newer one shows that.
pub(crate) fn suspect_runtime(
    view: &View,
    failure: &LaunchFailure,
    mut finding: Finding,
) -> Finding {
    let (Some(launch), Some(setup)) = (view.target.launch(), &view.launch.setup) else {
        return finding;
    };
    let Some(runtime) = &setup.runtime else {
        return finding;
    };
    let is_vague = *finding.rule == CRASHED_AT_START;
    let wants_newer = is_vague || *finding.rule == RUNTIME_TOO_OLD;
    let current = version_numbers(&runtime.installed.version);
    let mut remedies = Vec::new();
    for other in &setup.other_runtimes {
        let version = version_numbers(&other.installed.version);
        let is_worth_trying = if wants_newer {
            version > current
        } else {
            version != current
        };
        if is_worth_trying {
            remedies.extend(switch_runtime(view, launch, other));
        }
    }
    let attempt = view.attempt(
        remedies.iter().map(|remedy| remedy.change.clone()),
        Layer::Launch,
    );
    let requirement = unmet_requirement(view, failure);
    if is_vague && (requirement.is_some() || matches!(attempt, Attempt::Worked(_))) {
        let Installed { name, version } = &runtime.installed;
        finding = RUNTIME_TOO_OLD
            .error(format!("`{name}` {version} is too old for this server"))
            .evidence_lines(finding.evidence)
            .fix(format!(
                "Install a newer `{name}`, and put it first on the server's PATH or give its \
                 absolute path"
            ));
    }
    let is_typescript = view
        .launch
        .entry()
        .is_some_and(|entry| entry.path.extension().is_some_and(|end| end == "ts"));
    if is_typescript
        && Language::of(&Command::main(launch).name()) == Some(Language::Node)
        && current < vec![22, 18]
    {
        finding = finding.fix(
            "This Node.js cannot run TypeScript: start the built JavaScript, or use `tsx` or \
             Node.js 22.18",
        );
    }
    let finding = finding
        .evidence(describe(runtime))
        .evidence_lines(requirement);
    with_remedies(finding, view, remedies)
}

/// A line of evidence, if the server asks for a newer runtime than it has.
pub(crate) fn unmet_requirement(view: &View, failure: &LaunchFailure) -> Option<String> {
    if let Some(requirement) = unmet_in_manifest(view) {
        return Some(requirement);
    }
    let npm_warning = failure
        .output
        .all()
        .find(|line| line.text.contains("EBADENGINE") && line.text.contains("required:"))?;
    Some(npm_warning.evidence())
}

fn unmet_in_manifest(view: &View) -> Option<String> {
    let runtime = view.launch.runtime()?;
    let (name, range) = view.launch.project()?.requires.as_ref()?;
    let lowest = range
        .split("||")
        .map(|choice| choice.split('<').next().map(version_numbers))
        .min()??;
    if runtime.name != *name || version_numbers(&runtime.version) >= lowest {
        return None;
    }
    Some(format!("the server's manifest asks for {name} {range}"))
}

fn describe(Runtime { installed, path }: &Runtime) -> String {
    format!(
        "it ran on {} {} ({})",
        installed.name,
        installed.version,
        path.display()
    )
}

fn switch_runtime(view: &View, launch: &Launch, other: &Runtime) -> Option<Remedy> {
    let Installed { name, version } = &other.installed;
    let remedy = match Language::of(&Command::main(launch).name()) {
        Some(Language::Shell) | None => Remedy::put_on_path(view, &other.path)?,
        Some(_) => start_with_runtime(launch, &other.path),
    };
    Some(Remedy {
        summary: format!("{}, for {name} {version}", remedy.summary),
        ..remedy
    })
}

fn start_with_runtime(launch: &Launch, runtime: &Path) -> Remedy {
    let summary = format!("Start the server with `{}`", runtime.display());
    Remedy::replace(summary, launch, 0, runtime)
}

fn wanted_program(view: &View, finding: Finding) -> Finding {
    let elsewhere = view
        .launch
        .setup
        .as_ref()
        .and_then(|setup| setup.wanted_program.elsewhere.as_ref());
    let Some(path) = elsewhere else {
        return finding;
    };
    let finding = finding.evidence(format!("there is one at {}", path.display()));
    with_remedies(
        finding,
        view,
        Remedy::put_on_path(view, path).into_iter().collect(),
    )
}

fn node_package(view: &View, module: &str, finding: Finding) -> Finding {
    let is_file = module.starts_with(['.', '/']) || module.contains(":\\");
    let Some(project) = view.launch.project() else {
        return finding;
    };
    let in_project = |words: Vec<&str>| view.command(words).in_folder(&project.folder);
    let installer = project.install_command.as_deref().unwrap_or("npm install");
    let install = in_project(installer.split(' ').collect());
    // A scoped name, such as `@scope/name`, has two segments.
    let segments = if module.starts_with('@') { 2 } else { 1 };
    let package = module
        .split_inclusive('/')
        .take(segments)
        .collect::<String>();
    let package = package.trim_end_matches('/');
    let is_declared = project
        .dependencies
        .iter()
        .flatten()
        .any(|name| name == package);
    let (fix, command) = match &project.build_command {
        _ if is_file && module.contains("node_modules") => (
            format!("Check the import's path and its `.js` ending, or run `{install}`"),
            install,
        ),
        Some(build) if is_file => {
            let build = in_project(build.split(' ').collect());
            let fix = format!("Run `{build}`. An import in an ES module needs its `.js` ending");
            (fix, build)
        }
        None if is_file => {
            return finding
                .fix("Correct the import's path. In an ES module it needs its `.js` ending");
        }
        _ if is_declared => (format!("Run `{install}`"), install),
        _ => {
            let adder = installer.replace("yarn install", "yarn add");
            let add = in_project(adder.split(' ').chain([package]).collect());
            let fix = format!("Run `{add}`: its `package.json` does not list it");
            (fix, add)
        }
    };
    finding.fix(fix).running(command)
}

fn python_module(view: &View, launch: &Launch, module: &str, finding: Finding) -> Finding {
    let Some(setup) = &view.launch.setup else {
        return finding;
    };
    let command = Command::main(launch);
    let is_main = command
        .values(&["-m"], 1..usize::MAX)
        .first()
        .is_some_and(|(_, main)| *main == module);
    let finding = if is_main && module.contains('.') {
        ENTRYPOINT_MISSING
            .error(finding.message)
            .evidence_lines(finding.evidence)
    } else {
        finding
    };
    let (fix, install) = python_install_advice(view, &command, setup, module);
    let finding = finding
        .evidence_lines(setup.runtime.as_ref().map(describe))
        .fix(fix);
    let finding = install.into_iter().fold(finding, Finding::running);
    with_remedies(
        finding,
        view,
        python_remedies(view, launch, &command, setup),
    )
}

/// The advice, and the command that it quotes.
fn python_install_advice(
    view: &View,
    command: &Command,
    setup: &Setup,
    module: &str,
) -> (String, Option<ShellCommand>) {
    let top = module.split('.').next().unwrap_or(module);
    if command.name().starts_with("uv") {
        let advice = format!(
            "Add `--with PACKAGE` for the package that provides `{top}`. For a project of your \
             own, use `uv --directory FOLDER run`, and list the package in its `pyproject.toml`"
        );
        return (advice, None);
    }
    let runtime = setup.runtime.as_ref();
    let python = runtime.map_or("python".to_owned(), |runtime| text(&runtime.path));
    let with_python = |args: &str| view.command([&*python].into_iter().chain(args.split(' ')));
    let project = setup.project.as_ref();
    match project.and_then(|project| Some((project.install_command.as_deref()?, &project.folder))) {
        Some((install, folder)) if install.starts_with("-m") => {
            let install = with_python(install).in_folder(folder);
            (format!("Run `{install}`"), Some(install))
        }
        Some((install, folder)) => {
            let install = view.command(install.split(' ')).in_folder(folder);
            let advice =
                format!("Run `{install}`, and start the server with that environment's Python");
            (advice, Some(install))
        }
        // A package often has another name than its module, and a guess may be a stranger's.
        None => {
            let install = with_python("-m pip install");
            let advice = format!(
                "Install the package that provides `{top}`: put its name after `{install}`"
            );
            (advice, Some(install))
        }
    }
}

/// Ways to start the server with a Python that may have the module.
fn python_remedies(view: &View, launch: &Launch, command: &Command, setup: &Setup) -> Vec<Remedy> {
    let project = setup.project.as_ref();
    let venv = project.and_then(|project| project.venv_python.as_ref());
    let mut remedies = Vec::new();
    if Language::of(&command.name()) == Some(Language::Python) {
        let other = setup.other_runtimes.first().map(|other| &other.path);
        for python in venv.into_iter().chain(other) {
            remedies.push(start_with_runtime(launch, python));
        }
    } else if command.name() == "uv" {
        remedies.extend(project.and_then(|project| uv_project(view, launch, &project.folder)));
    } else if let Some(python) = venv {
        remedies.extend(Remedy::put_on_path(view, python));
    }
    remedies
}

/// `uv run` takes its project from the working directory, not from the script's.
fn uv_project(view: &View, launch: &Launch, folder: &Path) -> Option<Remedy> {
    let download = view
        .launch
        .download()
        .filter(|download| download.runner == "uv run")?;
    let has_one = !download
        .command
        .values(&["--project", "--directory"], 1..download.operand)
        .is_empty();
    if has_one || launch.cwd.starts_with(folder) {
        return None;
    }
    let edit = download
        .command
        .insertion(download.verb, &["--project", &text(folder)]);
    let summary = format!("Add `--project` and `{}` after `uv run`", folder.display());
    Some(Remedy::new(
        summary,
        download.command.change(launch, vec![edit]),
    ))
}

fn python_sdk(view: &View, launch: &Launch, finding: Finding) -> Finding {
    let sdk = view.launch.sdk();
    let finding =
        finding.evidence_lines(sdk.map(|sdk| format!("{} {} is installed", sdk.name, sdk.version)));
    if let Some(download) = view.launch.download().filter(|download| download.is_uv()) {
        let edit = download
            .command
            .insertion(download.verb, &["--with", "mcp<2"]);
        let change = download.command.change(launch, vec![edit]);
        let summary = format!("Add `--with \"mcp<2\"` after `{}`", download.runner);
        return with_remedies(
            finding.fix(&summary),
            view,
            vec![Remedy::new(summary, change)],
        );
    }
    let Some(runtime) = view
        .launch
        .setup
        .as_ref()
        .and_then(|setup| setup.runtime.as_ref())
    else {
        return finding;
    };
    let python = text(&runtime.path);
    if sdk.is_some_and(|sdk| sdk.name == "mcp" && version_numbers(&sdk.version) < vec![1, 2]) {
        let message =
            "the installed Python SDK `mcp` is older than the one that the server was written for"
                .to_owned();
        let upgrade = view.command([&python, "-m", "pip", "install", "--upgrade", "mcp<2"]);
        return Finding { message, ..finding }
            .fix(format!("Run `{upgrade}`"))
            .running(upgrade);
    }
    let pip = view.command([&python, "-m", "pip", "install", "mcp<2"]);
    let uv = view.command(["uv", "pip", "install", "--python", &python, "mcp<2"]);
    finding
        .fix(format!("Pin `mcp<2`: run `{pip}`, or `{uv}`"))
        .running(pip)
        .running(uv)
}
