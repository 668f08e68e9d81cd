//! Reads the manifest of the project that the server belongs to.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Search, entry::read_start, search::names_in};
use crate::{
    base::programs::{self, Ecosystem},
    evidence::launch::Project,
};

const MANIFEST_BYTES: u64 = 16 << 20;

/// The nearest project at or above `folder`.
pub(crate) fn read(folder: &Path, search: &Search) -> Option<Project> {
    // Stray manifests in the home folder are common, and belong to no server below it.
    let home = search.target.host.home.as_deref();
    folder
        .ancestors()
        .take_while(|above| *above == folder || Some(*above) != home)
        .find_map(|above| project_in(above, search))
}

/// A virtual environment makes a project even where there is no manifest.
fn project_in(folder: &Path, search: &Search) -> Option<Project> {
    let venv_python = venv_python(folder);
    let project = match from_manifest(folder, search) {
        Some(project) => project,
        None if venv_python.is_some() => Project::default(),
        None => return None,
    };
    Some(Project {
        folder: folder.to_owned(),
        venv_python,
        ..project
    })
}

fn from_manifest(folder: &Path, search: &Search) -> Option<Project> {
    let is_node = programs::ecosystem(&search.launch.program_name()) == Some(Ecosystem::Node);
    if let Some(project) = python(folder)
        && !is_node
    {
        return Some(project);
    }
    node(folder).or_else(|| compiled(folder))
}

fn venv_python(folder: &Path) -> Option<PathBuf> {
    let venvs = [".venv", "venv", "env"].map(|name| folder.join(name));
    venvs
        .iter()
        .flat_map(|venv| [venv.join("bin/python"), venv.join("Scripts/python.exe")])
        .find(|python| python.is_file())
}

pub(crate) fn read_json(file: &Path) -> Option<Value> {
    serde_json::from_str(&read_start(file, MANIFEST_BYTES)?).ok()
}

pub(crate) fn read_toml(file: &Path) -> Option<toml_edit::DocumentMut> {
    read_start(file, MANIFEST_BYTES)?.parse().ok()
}

fn node(folder: &Path) -> Option<Project> {
    let manifest = read_json(&folder.join("package.json"))?;
    // A build may leave a manifest with nothing but `type` in its output folder.
    if manifest.as_object()?.keys().all(|key| key == "type") {
        return None;
    }
    let locks = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
    ];
    let manager = locks
        .iter()
        .find(|(lock, _)| folder.join(lock).exists())
        .map_or("npm", |(_, manager)| manager);
    let lists = [
        "dependencies",
        "devDependencies",
        "peerDependencies",
        "optionalDependencies",
    ];
    let names = lists
        .iter()
        .filter_map(|list| manifest[list].as_object())
        .flat_map(|list| list.keys().cloned());
    Some(Project {
        build_command: manifest["scripts"]
            .get("build")
            .map(|_| format!("{manager} run build")),
        install_command: Some(format!("{manager} install")),
        requires: manifest["engines"]["node"]
            .as_str()
            .map(|range| ("node", range.to_owned())),
        dependencies: Some(names.collect()),
        ..Project::default()
    })
}

fn python(folder: &Path) -> Option<Project> {
    let installers = [
        ("uv.lock", "uv sync"),
        ("poetry.lock", "poetry install"),
        ("requirements.txt", "-m pip install -r requirements.txt"),
        ("pyproject.toml", "-m pip install -e ."),
    ];
    let (_, install) = installers
        .iter()
        .find(|(file, _)| folder.join(file).exists())?;
    let manifest = read_toml(&folder.join("pyproject.toml"));
    let requires = manifest
        .as_ref()
        .and_then(|manifest| manifest.get("project")?.get("requires-python")?.as_str());
    let requires = requires.map(|range| ("python", range.to_owned()));
    Some(Project {
        install_command: Some((*install).to_owned()),
        requires,
        ..Project::default()
    })
}

fn compiled(folder: &Path) -> Option<Project> {
    let builders = [
        ("Cargo.toml", "cargo build --release"),
        ("go.mod", "go build"),
        ("pom.xml", "mvn package"),
        ("build.gradle", "gradle build"),
        ("build.gradle.kts", "gradle build"),
    ];
    let build = match builders.iter().find(|(file, _)| folder.join(file).exists()) {
        Some((_, build)) => *build,
        None if is_dotnet(folder) => "dotnet build",
        None => return None,
    };
    Some(Project {
        build_command: Some(build.to_owned()),
        ..Project::default()
    })
}

fn is_dotnet(folder: &Path) -> bool {
    names_in(folder)
        .iter()
        .any(|name| name.ends_with(".csproj"))
}
