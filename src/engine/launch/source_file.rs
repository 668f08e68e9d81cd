//! Chooses the file that a server's findings are filed under, when no config names the server.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::{Search, entry::working_directory, search::tidy};
use crate::target::{Command, Target};

/// Files that stand for a whole project, the most telling first.
const MANIFESTS: [&str; 12] = [
    "server.json",
    "package.json",
    "pyproject.toml",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle.kts",
    "build.gradle",
    "deno.json",
    "requirements.txt",
    "Dockerfile",
    "README.md",
];

/// Folders that a project fills, and does not commit.
const INSTALLED: [&str; 5] = ["node_modules", "site-packages", ".venv", "venv", "target"];

/// The server's script if that is the project's own, since code hosts show only such files. Or else
/// the project's manifest, or a script elsewhere.
pub(crate) fn source_file(target: &Target) -> Option<PathBuf> {
    let project = &target.host.cwd;
    let script = script(target);
    if script.as_ref().is_some_and(|path| is_own(path, project)) {
        return script;
    }
    let mut manifests = MANIFESTS.iter().map(|name| project.join(name));
    manifests.find(|path| path.is_file()).or(script)
}

/// The file that a runtime is given, the module of `python -m`, or the program if it is a path.
fn script(target: &Target) -> Option<PathBuf> {
    let launch = target.launch()?;
    let command = Command::main(launch);
    let folder = working_directory(&Search { launch, target }, &command);
    let candidates = match (command.entry(), command.values(&["-m"], 1..3).first()) {
        (Some(position), _) => {
            let written = command.get(position)?;
            vec![written.to_owned(), format!("{written}.js")]
        }
        (None, Some((_, module))) => {
            let module = module.replace('.', "/");
            let files = [format!("{module}.py"), format!("{module}/__main__.py")];
            let under_src = files.each_ref().map(|file| format!("src/{file}"));
            [files, under_src].concat()
        }
        (None, None) => vec![command.get(0)?.to_owned()],
    };
    let mut paths = candidates.iter().map(|file| tidy(&folder.join(file)));
    paths.find(|path| path.is_file())
}

fn is_own(path: &Path, project: &Path) -> bool {
    let is_foreign = |part: &OsStr| part == ".." || INSTALLED.iter().any(|folder| part == *folder);
    let inside = path.strip_prefix(project);
    inside.is_ok_and(|inside| !inside.iter().any(is_foreign))
}
