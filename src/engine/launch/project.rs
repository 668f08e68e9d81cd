//! Reads the manifest of the project that the server belongs to.

use std::path::Path;

use serde_json::Value;

use super::{Search, entry::read_start};
use crate::{
    base::programs::{self, Ecosystem},
    evidence::launch::Project,
};

const MANIFEST_BYTES: u64 = 16 << 20;

/// The nearest project at or above `folder`.
pub(crate) fn read(folder: &Path, search: &Search) -> Option<Project> {
    // Stray manifests in the home folder are common, and belong to no server below it.
    let is_own =
        |above: &&Path| *above == folder || Some(*above) != search.target.host.home.as_deref();
    folder.ancestors().take_while(is_own).find_map(|folder| {
        let venvs = [".venv", "venv", "env"].map(|name| folder.join(name));
        let mut pythons = venvs
            .iter()
            .flat_map(|venv| [venv.join("bin/python"), venv.join("Scripts/python.exe")]);
        let venv_python = pythons.find(|python| python.is_file());
        let is_python = programs::ecosystem(&search.launch.program_name()) != Some(Ecosystem::Node);
        let project = (python(folder).filter(|_| is_python))
            .or_else(|| node(folder))
            .or_else(|| compiled(folder));
        let project = project.or_else(|| venv_python.as_ref().map(|_| Project::default()))?;
        Some(Project {
            folder: folder.to_owned(),
            venv_python,
            ..project
        })
    })
}

pub(crate) fn read_json(file: &Path) -> Option<Value> {
    serde_json::from_str(&read_start(file, MANIFEST_BYTES)?).ok()
}

pub(crate) fn read_toml(file: &Path) -> Option<toml_edit::DocumentMut> {
    read_start(file, MANIFEST_BYTES)?.parse().ok()
}

fn node(folder: &Path) -> Option<Project> {
    // A build may leave a manifest with nothing but `type` in its output folder.
    let is_whole = |manifest: &Value| {
        manifest
            .as_object()
            .is_some_and(|fields| fields.keys().any(|key| key != "type"))
    };
    let manifest = read_json(&folder.join("package.json")).filter(is_whole)?;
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
    let known = builders
        .iter()
        .find(|(file, _)| folder.join(file).exists())
        .map(|(_, build)| *build);
    let is_dotnet = || {
        super::search::names_in(folder)
            .iter()
            .any(|name| name.ends_with(".csproj"))
    };
    let build = known.or_else(|| is_dotnet().then_some("dotnet build"))?;
    Some(Project {
        build_command: Some(build.to_owned()),
        ..Project::default()
    })
}
