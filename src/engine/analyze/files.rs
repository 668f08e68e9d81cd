//! The files to analyze: those in a folder, and those that clients and `tap` have written lately.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use walkdir::{DirEntry, WalkDir};

use crate::{
    base::{Host, files},
    config::{self, Selection, places},
    recording::{
        format::FIRST_BYTES,
        logs::{self, paths},
    },
    target::{Command, Launch, shell::ShellDialect},
};

/// How far below a folder its logs are looked for. Cursor's are five levels down.
const DEPTH: usize = 8;
const MOST_ENTRIES: usize = 100_000;
/// An older log is likely to be of a server that has since been removed.
pub(crate) const RECENT_DAYS: u64 = 14;
/// How many sessions are read of a client that begins a file for each.
const MOST_SESSIONS: usize = 10;
const LOG_ENDINGS: [&str; 7] = ["log", "txt", "jsonl", "ndjson", "err", "stderr", "sqlite"];

/// What a folder holds.
#[derive(Default)]
pub(super) struct Contents {
    /// The files that may be logs or recordings.
    pub logs: Vec<PathBuf>,
    /// Why each part of it that cannot be read cannot.
    pub faults: Vec<String>,
}

pub(super) fn in_folder(folder: &Path) -> Result<Contents, String> {
    let walk = WalkDir::new(folder).max_depth(DEPTH).sort_by_file_name();
    let mut contents = Contents::default();
    for (index, entry) in walk.into_iter().filter_entry(may_hold_logs).enumerate() {
        if index == MOST_ENTRIES {
            return Err(format!(
                "it holds more than {MOST_ENTRIES} files; name the folder that has the logs"
            ));
        }
        match entry {
            Ok(entry) if has_content(entry.path()) && may_be_log(entry.path()) => {
                contents.logs.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => contents.faults.push(error.to_string()),
        }
    }
    Ok(contents)
}

fn may_hold_logs(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    entry.depth() == 0 || (name != ".git" && name != "node_modules")
}

/// False for a pipe, which would keep its reader waiting for ever.
fn has_content(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
}

fn may_be_log(path: &Path) -> bool {
    let name = paths::unrotated(path).to_lowercase();
    let ending = name.rsplit('.').next().unwrap_or_default();
    LOG_ENDINGS.contains(&ending) || is_recording(path)
}

/// A recording may have any name.
fn is_recording(path: &Path) -> bool {
    let mut start = [0; FIRST_BYTES.len()];
    let read = files::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == FIRST_BYTES.as_bytes()
}

/// The recent logs of every client, and the recent recordings of the entries that run `tap`.
pub(super) fn on_this_machine(host: &Host) -> Vec<PathBuf> {
    let oldest = SystemTime::now() - Duration::from_secs(RECENT_DAYS * 24 * 60 * 60);
    let found: BTreeSet<PathBuf> = client_logs(host).chain(recordings(host)).collect();
    let mut series: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in found.into_iter().filter(|path| has_content(path)) {
        let Some(time) = written(&path).filter(|time| *time >= oldest) else {
            continue;
        };
        let key = (paths::home_of(&path), paths::server_in(&path));
        series.entry(key).or_default().push((time, path));
    }
    let mut newest = Vec::new();
    for ((_, server), mut files) in series {
        files.sort();
        // Files that are named after no server may each be of another one.
        let is_of_sessions = server.is_some() || !files.iter().any(|(_, path)| is_recording(path));
        let kept = if is_of_sessions {
            MOST_SESSIONS
        } else {
            files.len()
        };
        newest.extend(files.into_iter().rev().take(kept).map(|(_, path)| path));
    }
    newest
}

pub(super) fn written(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn client_logs(host: &Host) -> impl Iterator<Item = PathBuf> {
    let clients = logs::clients().into_iter();
    clients
        .flat_map(|client| client.format.places)
        .flat_map(|log| places::resolve(&log.place, &for_any_server(log.place.path), host, &[]))
}

/// `pattern` with a `*` in place of the blanks for a server and a project.
fn for_any_server(pattern: &str) -> String {
    let names = pattern.split('/').map(|name| match name.split_once('{') {
        Some((start, _)) => format!("{start}*"),
        None => name.to_owned(),
    });
    names.collect::<Vec<_>>().join("/")
}

fn recordings(host: &Host) -> Vec<PathBuf> {
    // It fails where there is no config, and then no entry runs the tap.
    let entries = config::load(&Selection::default(), host).unwrap_or_default();
    let mut recordings = Vec::new();
    for facts in entries {
        let target = facts.target(host);
        let Some(launch) = target.launch() else {
            continue;
        };
        for command in with_wrappers(&launch.clone().through_tap()) {
            for (_, file) in command.values(&["--record"], 0..usize::MAX) {
                let file = launch.cwd.join(file);
                recordings.extend([file.with_added_extension("1"), file]);
            }
        }
    }
    recordings.retain(|file| has_content(file) && is_recording(file));
    recordings
}

/// The command of `launch`, and those of the scripts in it. The tap counts as a wrapper, so
/// [`Command::all`] leaves it out.
fn with_wrappers(launch: &Launch) -> Vec<Command> {
    let whole = Command::whole(launch);
    let dialect = if cfg!(windows) {
        ShellDialect::Windows
    } else {
        ShellDialect::Posix
    };
    let scripts = (1..=launch.args.len()).flat_map(|word| whole.script_at(word, dialect));
    let mut commands: Vec<Command> = scripts.collect();
    commands.push(whole);
    commands
}
