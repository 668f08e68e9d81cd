//! Finds what a path meant, where it was written for another machine or another folder.

use std::path::{Component, Path, PathBuf};

use super::{
    Search, entry,
    search::{names_in, tidy},
};
use crate::{
    base::Platform,
    config::facts::ConfigFacts,
    evidence::launch::LostPath,
    target::{Command, Container},
};

/// The paths after these programs are another machine's.
const REMOTE_SHELLS: [&str; 3] = ["ssh", "wsl", "kubectl"];
const WINDOWS_HOME: &str = "%USERPROFILE%/";
const HOME_PARENTS: [&str; 2] = ["/Users/", "/home/"];

/// The paths among the arguments of `command` and the entry's variables that exist elsewhere.
pub(super) fn paths(
    search: &Search,
    command: &Command,
    config: Option<&ConfigFacts>,
) -> Vec<LostPath> {
    let launch = search.launch;
    if Container::of(launch).is_some() || REMOTE_SHELLS.contains(&launch.program_name().as_str()) {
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
    let mut text = written.replace('\\', "/");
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

/// `path` with the capitals that it has on the disk, if only one file fits.
fn as_on_disk(path: &Path) -> Option<PathBuf> {
    if !path.is_absolute() {
        return None;
    }
    path.components().try_fold(PathBuf::new(), |folder, step| {
        let exact = folder.join(step);
        if exact.exists() {
            return Some(exact);
        }
        let mut names = names_in(&folder);
        names.retain(|name| step.as_os_str().eq_ignore_ascii_case(name));
        let [name] = &names[..] else { return None };
        Some(folder.join(name))
    })
}
