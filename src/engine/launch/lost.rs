//! Finds what a path meant, where it was written for another machine or another folder.

use std::{
    cmp::Reverse,
    ops::Range,
    path::{Component, Path, PathBuf},
};

use super::{
    Search, entry,
    search::{names_in, tidy},
};
use crate::{
    base::Platform,
    config::facts::ConfigFacts,
    evidence::launch::{LostPath, version_numbers},
    target::{Command, Container, Launch},
};

/// The paths after these programs are another machine's.
const REMOTE_SHELLS: [&str; 3] = ["ssh", "wsl", "kubectl"];
const WINDOWS_HOME: &str = "%USERPROFILE%/";
const HOME_PARENTS: [&str; 2] = ["/Users/", "/home/"];
const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];
/// A folder above one of these holds software. Any other may hold data, which has no stand-in.
const SOFTWARE_FOLDERS: [&str; 4] = ["bin", "Scripts", "node_modules", "site-packages"];
/// How many arguments one path may have been cut into.
const MOST_PIECES: usize = 8;

/// The paths among the arguments of `command` and the entry's variables that exist elsewhere.
pub(super) fn paths(
    search: &Search,
    command: &Command,
    config: Option<&ConfigFacts>,
) -> Vec<LostPath> {
    let launch = search.launch;
    if runs_elsewhere(launch) {
        return Vec::new();
    }
    let script = command.entry().and_then(|position| command.get(position));
    let arguments = command.words().skip(1).map(LostPath::in_argument);
    let variables = launch.declared.iter().filter_map(|it| launch.env.get(it));
    let folder = entry::working_directory(search, command);
    let written_folder = config.and_then(|facts| written_folder(search, facts));
    let home = search.target.host.home.as_deref();
    let find = |written: &str| {
        let is_script = script == Some(written);
        let has_folder = written.contains(['/', '\\']);
        if !(is_script || has_folder || written.contains('.')) || folder.join(written).exists() {
            return None;
        }
        let bases = [
            written_folder.as_deref(),
            home.filter(|_| is_script && has_folder),
        ];
        let mut relative = bases.into_iter().flatten().map(|it| it.join(written));
        let meant = meant(search, written).or_else(|| relative.find(|path| path.exists()))?;
        Some(LostPath {
            written: written.to_owned(),
            meant: tidy(&meant),
        })
    };
    let texts = arguments.chain(variables.map(String::as_str));
    texts.filter_map(find).collect()
}

/// The positions of the arguments that are one path, which a shell has cut at its spaces.
pub(super) fn pieces(launch: &Launch, command: &Command) -> Option<Range<usize>> {
    if runs_elsewhere(launch) {
        return None;
    }
    let words: Vec<&str> = command.words().collect();
    let path = |text: &str| PathBuf::from(LostPath::in_argument(text));
    let mut starts = command.from(1).filter(|(_, word)| {
        let first = path(word);
        first.is_absolute() && !first.exists()
    });
    starts.find_map(|(start, _)| {
        let ends = start + 2..=words.len().min(start + MOST_PIECES);
        let mut stretches = ends.map(|end| start..end);
        stretches.rfind(|stretch| path(&words[stretch.clone()].join(" ")).exists())
    })
}

fn runs_elsewhere(launch: &Launch) -> bool {
    Container::of(launch).is_some() || REMOTE_SHELLS.contains(&launch.program_name().as_str())
}

/// The `cwd` of the entry, which many clients ignore.
fn written_folder(search: &Search, facts: &ConfigFacts) -> Option<PathBuf> {
    let written = facts.entry.as_ref()?.member.node.get("cwd")?.text()?;
    match written.strip_prefix("~/") {
        Some(rest) => Some(search.target.host.home.as_ref()?.join(rest)),
        None => meant(search, written),
    }
}

/// What exists on this machine for the absolute path `written`: with this user's home folder, this
/// system's separators and virtual environments, and the disk's own capitals.
pub(super) fn meant(search: &Search, written: &str) -> Option<PathBuf> {
    if written.starts_with("file://") {
        return as_on_disk(&url::Url::parse(written).ok()?.to_file_path().ok()?);
    }
    // A terminal escapes the spaces of a file that is dropped on it.
    let mut text = written.replace("\\ ", " ").replace('\\', "/");
    if search.platform() != Platform::Windows
        && let Some((environment, program)) = text.split_once("/Scripts/")
        && let Some(program) = program.strip_suffix(".exe")
    {
        text = format!("{environment}/bin/{program}");
    }
    let in_own_home = below_home(&text)
        .zip(search.target.host.home.as_ref())
        .map(|(rest, home)| home.join(rest));
    let mut paths = [PathBuf::from(&text)].into_iter().chain(in_own_home);
    paths.find_map(|path| as_on_disk(&path))
}

/// The part of `path` below the home folder of a user whom this machine does not have. The folder
/// itself is never stood in for: that would hand a server all that the user has.
fn below_home(path: &str) -> Option<&str> {
    let rest = path.strip_prefix(WINDOWS_HOME).or_else(|| {
        let without_drive = path.split_once(':').filter(|(drive, _)| drive.len() == 1);
        let rooted = without_drive.map_or(path, |(_, rest)| rest);
        let mut parents = HOME_PARENTS.iter();
        let (_, rest) = parents.find_map(|it| rooted.strip_prefix(it)?.split_once('/'))?;
        let home = Path::new(path.strip_suffix(rest)?);
        (!home.exists()).then_some(rest)
    })?;
    let mut steps = Path::new(rest).components().peekable();
    let is_below = steps.peek().is_some() && steps.all(|it| matches!(it, Component::Normal(_)));
    is_below.then_some(rest)
}

/// What the disk has for `path`, if only its capitals or the folder of an installation differ.
fn as_on_disk(path: &Path) -> Option<PathBuf> {
    // A stray backslash is not the whole disk.
    if !path.is_absolute() || path.file_name().is_none() {
        return None;
    }
    let steps: Vec<_> = path.components().collect();
    below(PathBuf::new(), &steps, true)
}

/// One of `steps` at most is replaced by another installation, which keeps the search short.
fn below(mut folder: PathBuf, steps: &[Component], may_replace: bool) -> Option<PathBuf> {
    let mut places = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let rest = &steps[index + 1..];
        if may_replace {
            places.push((folder.clone(), step, rest));
        }
        match with_own_capitals(&folder, step) {
            Some(next) if rest.is_empty() => return Some(next),
            Some(next) => folder = next,
            None => break,
        }
    }
    places.into_iter().rev().find_map(|(folder, step, rest)| {
        let mut others = other_installations(&folder, step, rest).into_iter();
        others.find_map(|name| below(folder.join(name), rest, false))
    })
}

fn with_own_capitals(folder: &Path, step: &Component) -> Option<PathBuf> {
    let exact = folder.join(step);
    if exact.exists() {
        return Some(exact);
    }
    let mut names = names_in(folder);
    names.retain(|name| step.as_os_str().eq_ignore_ascii_case(name));
    let [name] = &names[..] else { return None };
    Some(folder.join(name))
}

/// The names in `folder` that an upgrade or a new virtual environment may have given `step`, the
/// newest first.
fn other_installations(folder: &Path, step: &Component, rest: &[Component]) -> Vec<String> {
    let is_version = |name: &str| {
        let number = name.strip_prefix('v').unwrap_or(name);
        number.starts_with(|c: char| c.is_ascii_digit()) && number.contains('.')
    };
    let is_environment = |name: &str| ENVIRONMENTS.contains(&name);
    let is_software = |step: &Component| SOFTWARE_FOLDERS.iter().any(|it| step.as_os_str() == *it);
    let own = step.as_os_str().to_string_lossy();
    if !(is_version(&own) || is_environment(&own)) || !rest.iter().any(is_software) {
        return Vec::new();
    }
    let mut names = names_in(folder);
    names.retain(|name| {
        is_version(&own) && is_version(name) || is_environment(&own) && is_environment(name)
    });
    names.sort_by_key(|name| Reverse(version_numbers(name)));
    names
}
