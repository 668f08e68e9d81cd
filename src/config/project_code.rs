//! Where one of the user's own entries leads into the current project, whose files may be anybody's.

use std::path::{Path, PathBuf};

use super::{Entry, Fate, facts::ConfigFacts};
use crate::{
    base::{Host, files, programs::Language},
    clients::Scope,
    target::{Command, Launch, Target, config_change::PathStep},
};

/// Parts of the names of the placeholders that follow the current project.
const PROJECT_NAMES: [&str; 4] = ["workspace", "project_dir", "pwd", "cwd"];
/// How the ways of writing a home folder end, in lower case.
const HOME_ENDINGS: [&str; 5] = ["~", "home", "home}", "userprofile%", "userprofile}"];

impl ConfigFacts {
    /// The project's program or script that `target` starts only because of the current folder.
    pub(crate) fn project_code(&self, target: &Target) -> Option<PathBuf> {
        let launch = target.launch()?;
        let code = code_paths(launch).into_iter();
        let mut code = code.filter(|path| is_in_project(path, &target.host));
        let found = code.find(|path| path.exists() || path.with_added_extension("js").exists())?;
        self.is_apart_from_project(&target.host).then_some(found)
    }

    /// The file or folder of the project that a trial's `changed` target is given, and `original`
    /// is not. A folder is as good as a file to `python -m` or `npm start`.
    pub(crate) fn new_way_into_project(
        &self,
        original: &Target,
        changed: &Target,
    ) -> Option<PathBuf> {
        let host = &changed.host;
        let launch = changed.launch()?;
        let before = original.launch().map(|it| given_paths(it, host));
        let mut given = given_paths(launch, host).into_iter();
        // Without an earlier launch, the folder is the client's own choice.
        let is_new = |path: &PathBuf| match &before {
            Some(before) => !before.contains(path),
            None => *path != launch.cwd,
        };
        let found = given.find(|path| is_in_project(path, host) && is_new(path))?;
        self.is_apart_from_project(host).then_some(found)
    }

    /// Whether its file is one of the user's own, and lies outside the current project.
    pub(crate) fn is_outside_project(&self, host: &Host) -> bool {
        let origin = &self.file.origin;
        origin.scope != Scope::Project && !is_in_project(&origin.path, host)
    }

    /// Whether the entry is the user's own, and was not written with this project in mind.
    fn is_apart_from_project(&self, host: &Host) -> bool {
        let origin = &self.file.origin;
        let Some(entry) = &self.entry else {
            return false;
        };
        let is_for_one_project = matches!(
            entry.path.0.first(),
            Some(PathStep::Key(key)) if origin.dialect.projects_key == Some(key)
        );
        origin.scope != Scope::Project
            && origin.package.is_none()
            && !is_for_one_project
            && !names_project(entry, host)
    }
}

/// The programs that `launch` names by a path, and the scripts and modules that it gives to a runtime.
fn code_paths(launch: &Launch) -> Vec<PathBuf> {
    let mut folder = launch.cwd.clone();
    let mut paths = Vec::new();
    for command in std::iter::once(Command::whole(launch)).chain(Command::all(launch)) {
        if command.name() == "cd" {
            folder.extend(command.words().last());
            continue;
        }
        let program = command.get(0).filter(|it| it.contains(['/', '\\']));
        let script = command.entry().and_then(|position| command.get(position));
        let module = python_module(&command).into_iter();
        paths.extend(module.flat_map(|name| {
            [
                format!("{name}.py"),
                format!("{name}/__main__.py"),
                format!("{name}/__init__.py"),
            ]
            .map(|file| folder.join(file))
        }));
        let words = program.into_iter().chain(script);
        paths.extend(words.map(|word| folder.join(word).components().collect::<PathBuf>()));
    }
    paths
}

/// The outermost name after `python -m`, which is looked for in the working directory first.
fn python_module(command: &Command) -> Option<&str> {
    if Language::of(&command.name()) != Some(Language::Python) {
        return None;
    }
    let module = command.words().skip_while(|word| *word != "-m").nth(1)?;
    module.split('.').next()
}

/// The words, the variables' parts and the folder of `launch`, each as a path.
fn given_paths(launch: &Launch, host: &Host) -> Vec<PathBuf> {
    let commands = Command::all(launch);
    let words = launch
        .words()
        .chain(commands.iter().flat_map(Command::words));
    let values = launch.declared.iter().filter_map(|it| launch.env.get(it));
    let parts = values.flat_map(|value| value.split(host.platform.path_separator()));
    let texts = words.flat_map(|word| word.split('=')).chain(parts);
    texts
        .map(PathBuf::from)
        .chain([launch.cwd.clone()])
        .collect()
}

/// Whether `path` is in the current folder. The home folder, the whole disk and what is on the
/// shell's `PATH` are the user's own.
fn is_in_project(path: &Path, host: &Host) -> bool {
    if !path.starts_with(&host.cwd) || host.cwd.parent().is_none() {
        return false;
    }
    let is_at_home = host.home.as_ref().is_some_and(|home| {
        files::is_same(home, &host.cwd) || home.starts_with(&host.cwd) && path.starts_with(home)
    });
    let search_path = host.variable("PATH").unwrap_or_default();
    let mut folders = search_path
        .split(host.platform.path_separator())
        .map(Path::new);
    !is_at_home && !folders.any(|folder| path == folder || path.parent() == Some(folder))
}

/// Whether the entry has the current folder's path in it, in full or from a home folder on.
fn names_project(entry: &Entry, host: &Host) -> bool {
    let mut text = entry.member.node.to_json().to_string();
    for (_, used) in entry.uses() {
        let name = used.placeholder.name.to_lowercase();
        if let Fate::Expanded(value) = &used.fate
            && !PROJECT_NAMES.iter().any(|part| name.contains(part))
        {
            text = text + "\n" + value;
        }
    }
    let mut text = comparable(&text.replace(r"\\", r"\"));
    let home = host.home.as_ref();
    // A home folder inside the current one is no part of the project.
    if let Some(home) = home.filter(|home| home.starts_with(&host.cwd)) {
        text = text.replace(&comparable(&home.to_string_lossy()), "~");
    }
    let texts_before = |folder: &Path| {
        let folder = comparable(&folder.to_string_lossy());
        let goes_on = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let starts = text.match_indices(&folder).map(|(start, _)| start);
        let whole = starts.filter(|start| !text[start + folder.len()..].starts_with(goes_on));
        whole.map(|start| &text[..start]).collect::<Vec<_>>()
    };
    let below_home = home.and_then(|home| host.cwd.strip_prefix(home).ok());
    let after_home = below_home.map(|rest| texts_before(&Path::new("/").join(rest)));
    !texts_before(&host.cwd).is_empty() || after_home.into_iter().flatten().any(ends_in_home)
}

fn comparable(path: &str) -> String {
    let plain = path.replace(r"\ ", " ").replace("%20", " ");
    plain.replace('\\', "/").to_lowercase()
}

/// As `~`, `$HOME` and `/Users/ann` do.
fn ends_in_home(text: &str) -> bool {
    let parent = text.rsplit_once('/').map_or("", |(parent, _)| parent);
    HOME_ENDINGS.iter().any(|ending| text.ends_with(ending))
        || ["/users", "/home"].iter().any(|it| parent.ends_with(it))
}
