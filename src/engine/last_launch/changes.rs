//! What has changed since a client's failure, so that it may not fail again.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::{files::written, lacking};
use crate::{
    base::{Host, files, limits},
    clients::{Base, Place},
    config::{facts::ConfigFacts, places},
    engine::inputs,
    evidence::Evidence,
    rules::client::logged::Failure,
};

/// The endings of code and of settings. A server's data changes whenever it runs.
const RUN_ENDINGS: [&str; 19] = [
    "js", "mjs", "cjs", "ts", "mts", "py", "rb", "php", "jar", "dll", "exe", "sh", "cmd", "bat",
    "ps1", "env", "toml", "yaml", "yml",
];
/// What installing, building or setting up changes in a project's folder.
const PROJECT_FILES: [&str; 7] = [
    ".env",
    "package.json",
    "package-lock.json",
    "node_modules",
    "pyproject.toml",
    "uv.lock",
    ".venv",
];
/// How far above its script a project's folder may be.
const PROJECT_DEPTH: usize = 3;
/// Where Python's packages are, below the folder that has its `bin`.
const PACKAGE_FOLDERS: [&str; 4] = [
    "lib/python*/site-packages",
    "lib/python*/dist-packages",
    "local/lib/python*/dist-packages",
    "Lib/site-packages",
];
/// A client that copies its config before it writes to it does so at most this often.
const COPY_INTERVAL: Duration = Duration::from_secs(60);
/// How many of the files in a stack trace are looked at.
const TRACED_FILES: usize = 64;

/// The config, or a file that the server runs, if it was written after `time`. `today` is the
/// entry as it stands, and `logged` the client's start.
pub(super) fn since(
    time: SystemTime,
    today: &Evidence,
    logged: &Evidence,
    failure: &Failure,
) -> Option<PathBuf> {
    let facts = today.config.as_ref()?;
    let host = &today.target.host;
    if has_entry_changed(time, facts, host) && !is_logged_whole(today, logged) {
        return Some(facts.file.origin.path.clone());
    }
    let mut paths = facts.entry.as_ref()?.files(&facts.file, host);
    if let Some(launch) = today.target.launch() {
        // That a program is new does not put it on the client's `PATH`.
        if failure
            .missing_program(&launch.program)
            .is_some_and(|program| !program.contains('/'))
        {
            return lacking::installed_since(time, &today.target, failure);
        }
        let programs = inputs::programs(launch);
        if failure.is_about_packages() {
            paths.extend(package_folders(&programs, host));
        }
        paths.extend(programs);
        paths.extend(code(today, logged));
    }
    paths.into_iter().find(|path| is_newer(path, time))
}

/// Whether the log has all that the entry now says, so that an edit was to another entry. No log has
/// the variables.
fn is_logged_whole(today: &Evidence, logged: &Evidence) -> bool {
    let Some((now, then)) = today.target.launch().zip(logged.target.launch()) else {
        return false;
    };
    // A client may log the path at which it found the program.
    let is_same_program = Path::new(&then.program).ends_with(&now.program);
    is_same_program && now.args.join(" ") == then.args.join(" ") && now.declared.is_empty()
}

/// A client may rewrite its config all the time, and then only its copies can tell.
fn has_entry_changed(time: SystemTime, facts: &ConfigFacts, host: &Host) -> bool {
    is_newer(&facts.file.origin.path, time) && is_same_in_copies(time, facts, host) != Some(true)
}

/// Whether the entry reads as it does now in the last copy before `time`, and in all after it.
fn is_same_in_copies(time: SystemTime, facts: &ConfigFacts, host: &Host) -> Option<bool> {
    let origin = &facts.file.origin;
    let name = origin.path.file_name()?.to_str()?;
    let mut copies = places::paths(
        origin.client.log.as_ref()?.config_copies.as_ref()?,
        host,
        &[],
    );
    copies.retain(|copy| {
        copy.file_name()
            .is_some_and(|it| it.to_string_lossy().starts_with(name))
    });
    let first = copies
        .iter()
        .rposition(|copy| !is_newer(copy, time))
        .unwrap_or(0);

    let member = &facts.entry.as_ref()?.member;
    let key = facts.file.text.get(member.key_span.clone())?;
    let entry = facts
        .file
        .text
        .get(member.key_span.start..member.node.span.end)?;
    let texts = copies.iter().skip(first).filter_map(|copy| {
        String::from_utf8(files::read_regular(copy, limits::CONFIG_BYTES as u64).ok()?).ok()
    });
    let with_entry = texts.filter(|text| text.contains(key));
    with_entry
        .map(|text| text.contains(entry))
        .reduce(|all, one| all && one)
        .or_else(|| {
            // The entry is newer than any copy, and the last write was too soon for another.
            let copied = written(copies.last()?)?;
            Some(!is_newer(&origin.path, copied.checked_add(COPY_INTERVAL)?))
        })
}

/// The scripts that the entry or the logged stack trace names, and their projects' files.
fn code(today: &Evidence, logged: &Evidence) -> Vec<PathBuf> {
    let (mut folders, mut paths): (Vec<_>, Vec<_>) = inputs::certain(today)
        .into_iter()
        .partition(|path| path.is_dir());
    paths.retain(|path| is_run(path));
    for script in &paths {
        folders.extend(
            script
                .ancestors()
                .skip(1)
                .take(PROJECT_DEPTH)
                .map(Path::to_owned),
        );
    }
    paths.extend(
        folders
            .iter()
            .flat_map(|folder| PROJECT_FILES.map(|name| folder.join(name))),
    );
    for run in &logged.runs {
        paths.extend(traced_files(&run.stderr.text()));
    }
    paths
}

fn traced_files(stderr: &str) -> Vec<PathBuf> {
    let words = stderr.rsplit(|c: char| c.is_whitespace() || "\"'(),".contains(c));
    let paths = words.map(|word| {
        let word = word.trim_start_matches("file://");
        Path::new(word.trim_end_matches(|c: char| c == ':' || c.is_ascii_digit()))
    });
    // A path that a server printed must not make this look at a network share.
    let is_shared = |path: &Path| {
        ["//", r"\\", r"/\", r"\/"]
            .iter()
            .any(|start| path.to_string_lossy().starts_with(start))
    };
    let is_local = |path: &&Path| path.is_absolute() && !is_shared(path);
    let code = paths.filter(is_local).filter(|path| is_run(path));
    code.take(TRACED_FILES).map(Path::to_owned).collect()
}

fn package_folders(programs: &[PathBuf], host: &Host) -> Vec<PathBuf> {
    let prefixes = programs
        .iter()
        .filter_map(|program| program.ancestors().nth(2));
    let mut prefixes: Vec<PathBuf> = prefixes.map(Path::to_owned).collect();
    prefixes.extend(host.home.as_ref().map(|home| home.join(".local")));
    let below = |path| places::paths(&Place::new(Base::Project, path), host, &prefixes);
    PACKAGE_FOLDERS.into_iter().flat_map(below).collect()
}

fn is_run(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ending = name.rsplit_once('.').map(|(_, ending)| ending);
    ending.is_some_and(|ending| RUN_ENDINGS.contains(&ending))
}

fn is_newer(path: &Path, time: SystemTime) -> bool {
    written(path).is_some_and(|written| written > time)
}
