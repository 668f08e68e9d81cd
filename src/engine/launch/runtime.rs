//! Which Node, Python or other runtime the server gets, and which others this machine has.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use futures_util::future::join_all;

use super::{Search, ask::ask};
use crate::{
    base::programs::{self, Language},
    evidence::launch::{Installed, Program, Runtime},
    target::{Command, program_name, runners::Download},
};

/// Prints the version, the executable and the import path, a line each, in any version of Python.
const PYTHON_REPORT: &str = "import sys;print(chr(10).join([sys.version,sys.executable]+sys.path))";
const MOST_OTHERS: usize = 4;

/// The runtime, and for Python the folders that it imports from.
pub(crate) async fn identify(
    search: &Search<'_>,
    command: &Command,
    program: &Program,
    download: Option<&Download>,
) -> Option<(Runtime, Vec<PathBuf>)> {
    if let Some(download) = download.filter(|download| download.is_uv()) {
        return ask_uv(search, download).await;
    }
    let path = runtime_path(search, command, program)?;
    if Language::of(&name_of(&path)) == Some(Language::Python) {
        let report = ask(&path, &["-c", PYTHON_REPORT], search.launch).await?;
        let (runtime, import_path) = read_python_report(&report)?;
        return Some((Runtime { path, ..runtime }, import_path));
    }
    Some((version_of(search, path).await?, Vec::new()))
}

/// The other copies of `runtime`, the one of the user's shell first.
pub(crate) async fn others(search: &Search<'_>, runtime: &Runtime) -> Vec<Runtime> {
    let name = if runtime.installed.name == "python" {
        "python3"
    } else {
        &runtime.installed.name
    };
    // The Pythons of two virtual environments are links to one file, so it is their folders that
    // are compared.
    let mut seen = HashSet::from([real_folder(&runtime.path)]);
    let paths = search
        .everywhere(name)
        .filter(|path| seen.insert(real_folder(path)))
        .take(MOST_OTHERS);
    join_all(paths.map(|path| version_of(search, path)))
        .await
        .into_iter()
        .flatten()
        .collect()
}

fn real_folder(file: &Path) -> Option<PathBuf> {
    fs::canonicalize(file.parent()?).ok()
}

fn runtime_path(search: &Search, command: &Command, program: &Program) -> Option<PathBuf> {
    if !command.is_direct() && search.launch.program_name() == "wsl" {
        return None;
    }
    let started = if command.is_direct() {
        program.path.clone()
    } else {
        search.find(command.get(0)?)?
    };
    if is_runtime(&started) {
        return Some(started);
    }
    if command.is_direct()
        && let Some(interpreter) = &program.interpreter
        && is_runtime(interpreter)
    {
        return Some(interpreter.clone());
    }
    if programs::is_node_runner(&command.name())
        && let Some(node) = search.find("node")
    {
        return Some(node);
    }
    venv_python(search, &started)
}

fn is_runtime(path: &Path) -> bool {
    Language::of(&name_of(path)).is_some_and(|language| language != Language::Shell)
}

/// The Python of the virtual environment that `program` is installed in, if it is in one.
fn venv_python(search: &Search, program: &Path) -> Option<PathBuf> {
    let folder = program.parent()?;
    if !folder.with_file_name("pyvenv.cfg").exists() {
        return None;
    }
    search
        .in_folders(vec![folder.to_owned()], "python")
        .find(|path| path.exists())
}

async fn version_of(search: &Search<'_>, path: PathBuf) -> Option<Runtime> {
    let name = name_of(&path);
    let (name, option) = match Language::of(&name)? {
        Language::Node => ("node".to_owned(), "--version"),
        Language::Python => ("python".to_owned(), "--version"),
        Language::Other(option) => (name, option),
        Language::Shell => return None,
    };
    let version = version_in(&ask(&path, &[option], search.launch).await?)?;
    Some(Runtime {
        installed: Installed { name, version },
        path,
    })
}

/// Only uv knows which of its environments a command line leads to, so the same line is asked to
/// run Python.
async fn ask_uv(search: &Search<'_>, download: &Download) -> Option<(Runtime, Vec<PathBuf>)> {
    // An option that is not understood, or that undoes the offline mode, could make the question a
    // download.
    if download.unknown_option.is_some() {
        return None;
    }
    let command = &download.command;
    let dropped: Vec<usize> = download
        .conflict_removals()
        .ok()?
        .into_iter()
        .map(|(position, _)| position)
        .collect();
    let options = command
        .from(1)
        .take_while(|(position, _)| *position < download.operand);
    let mut args: Vec<&str> = options
        .filter(|(at, _)| !dropped.contains(at))
        .map(|(_, word)| word)
        .collect();
    if download.runner == "uv run" {
        args.push("--no-sync");
    } else if command.values(&["--from"], 1..download.operand).is_empty() {
        args.extend(["--from", command.get(download.operand)?]);
    }
    args.retain(|arg| *arg != "--" && *arg != "-m" && *arg != "--script");
    args.extend(["python", "-c", PYTHON_REPORT]);
    let uv = search.find(command.get(0)?)?;
    read_python_report(&ask(&uv, &args, search.launch).await?)
}

fn read_python_report(report: &str) -> Option<(Runtime, Vec<PathBuf>)> {
    let installed = Installed {
        name: "python".to_owned(),
        version: version_in(report)?,
    };
    let mut paths = report
        .lines()
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    let path = paths.next()?;
    Some((Runtime { installed, path }, paths.collect()))
}

/// `20.11.1` from `v20.11.1`, `go1.20.1` or `openjdk version "20.11.1"`.
fn version_in(text: &str) -> Option<String> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    numbers
        .find(|number| number.starts_with(|c: char| c.is_ascii_digit()))
        .map(str::to_owned)
}

fn name_of(path: &Path) -> String {
    program_name(&path.to_string_lossy())
}
