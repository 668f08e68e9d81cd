//! The files that a run reads, so that nothing is written over one of them.
//!
//! Some are certain: an option or an argument names them. Others are only likely, such as a word in
//! a wrapper script or a variable that the shell happens to have. Those count unless they are empty
//! or hold an earlier report.

use std::{
    collections::BTreeSet,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use crate::{
    base::files::FileId,
    clients::Field,
    evidence::Evidence,
    recording::format::FIRST_BYTES,
    target::{Command, Launch},
};

/// How much of the start of a script or an earlier report is looked at.
const HEAD_BYTES: u64 = 64 << 10;
const MOST_FOLDERS: usize = 16;
/// What runtimes and package runners read in a folder without being told to.
const IMPLIED: [&str; 5] = [
    "package.json",
    "index.js",
    "pyproject.toml",
    "__main__.py",
    ".env",
];
/// This names a file for the run to write, which earlier commands may have written to.
const JOB_SUMMARY: &str = "GITHUB_STEP_SUMMARY";

#[derive(Debug, Default)]
pub(crate) struct Inputs<'a> {
    /// The files that options name, and the configs.
    pub files: Vec<PathBuf>,
    pub servers: Vec<&'a Evidence>,
}

impl Inputs<'_> {
    /// The input that writing to `output` would destroy, by the name under which the run knows it.
    /// `is_report` recognises an earlier report by its start.
    pub(crate) fn at(&self, output: &Path, is_report: fn(&str) -> bool) -> Option<PathBuf> {
        let id = FileId::of(output)?;
        let mut paths: BTreeSet<PathBuf> = self.files.iter().cloned().collect();
        let is_worth_keeping = output.exists() && !is_expendable(output, is_report);
        for server in &self.servers {
            let certain = certain(server);
            if is_worth_keeping {
                let likely = likely(server, &certain);
                paths.extend(likely.into_iter().filter(|path| path.is_file()));
            }
            paths.extend(certain);
        }
        if !output.exists() {
            // The server may be about to create it, but a word such as `serve` is no file's name.
            paths.retain(|path| path.extension().is_some());
        }
        paths
            .into_iter()
            .find(|path| FileId::of(path).as_ref() == Some(&id))
    }
}

/// The files that the entry names, and the log of its client.
pub(super) fn certain(server: &Evidence) -> Vec<PathBuf> {
    let folder = working_directory(server);
    let mut paths = Vec::new();
    for word in given_words(server) {
        paths.extend(word.split_once('=').map(|(_, value)| folder.join(value)));
        paths.push(folder.join(word));
    }
    if let Some(launch) = server.target.launch() {
        paths.extend(programs(launch));
    }
    if let Some(facts) = &server.config {
        if let Some(entry) = &facts.entry {
            paths.extend(entry.files(&facts.file, &server.target.host));
        }
        paths.extend(facts.last_launch.as_ref().map(|last| last.log.clone()));
    }
    paths
}

fn likely(server: &Evidence, certain: &[PathBuf]) -> Vec<PathBuf> {
    let host = &server.target.host;
    let home = format!("{}/", host.home.clone().unwrap_or_default().display());
    let mut texts = given_words(server);
    let mut folders = vec![working_directory(server), host.cwd.clone()];
    // A fix is tried with a relative path taken from the config's folder.
    if let Some(origin) = &server.target.origin {
        folders.extend(origin.file.ancestors().skip(1).take(2).map(Path::to_owned));
    }
    for path in certain {
        if let Some(script) = shell_script(path) {
            texts.push(script);
            folders.extend(path.parent().map(Path::to_owned));
        } else if path.is_dir() && folders.len() < MOST_FOLDERS {
            // As after `cd` or `uv --directory`.
            folders.push(path.clone());
        }
    }
    for (name, value) in &host.env {
        if name != JOB_SUMMARY {
            texts.push(value.clone());
        }
    }

    let mut names: BTreeSet<String> = IMPLIED.map(String::from).into();
    for text in texts {
        let text = text.replace("$HOME/", &home).replace("~/", &home);
        names.extend(file_names_in(&text));
    }
    folders
        .iter()
        .flat_map(|folder| names.iter().map(|name| folder.join(name)))
        .collect()
}

/// The command's words, and the values of the variables that were set for this server.
fn given_words(server: &Evidence) -> Vec<String> {
    let mut words = Vec::new();
    if let Some(launch) = server.target.launch() {
        words.extend(launch.words().map(str::to_owned));
        for command in Command::all(launch) {
            words.extend(command.words().map(str::to_owned));
        }
        for name in &launch.declared {
            words.extend(launch.env.get(name).cloned());
        }
    }
    // An entry that is not started as it stands may be once it is fixed.
    if let Some(facts) = &server.config
        && let Some(entry) = &facts.entry
    {
        for setting in entry.settings.iter().chain(&entry.tap) {
            if matches!(setting.field, Field::Command | Field::Args | Field::Env) {
                words.push(setting.value.clone());
            }
        }
        if let Some(line) = &entry.command_line {
            words.extend(line.words.clone());
        }
    }
    words
}

fn working_directory(server: &Evidence) -> PathBuf {
    if let Some(launch) = server.target.launch() {
        return launch.cwd.clone();
    }
    let host = &server.target.host;
    if let Some(facts) = &server.config
        && let Some(entry) = &facts.entry
    {
        return entry.cwd(&facts.file, host);
    }
    host.cwd.clone()
}

/// What the launch's programs stand for on its `PATH`.
pub(super) fn programs(launch: &Launch) -> Vec<PathBuf> {
    let path = launch
        .env
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("PATH"))
        .map(|(_, value)| value);
    let commands = Command::all(launch);
    let names = commands
        .iter()
        .filter_map(|command| command.get(0))
        .chain([launch.program.as_str()]);
    names
        .filter_map(|name| which::which_in(name, path, &launch.cwd).ok())
        .collect()
}

/// Each part of `text` that could name a file, as in `sqlite:///notes.db`, `@arguments`,
/// `a.jar:b.jar` and `-cFILE`.
fn file_names_in(text: &str) -> Vec<String> {
    let parts = text.split(|c: char| "=:;,@?!<>|&()\"'\n".contains(c));
    let words = parts.clone().flat_map(str::split_whitespace);
    let mut names = vec![text.to_owned()];
    for word in parts.chain(words).filter(|word| !word.is_empty()) {
        names.extend([word, word.trim_start_matches('/')].map(String::from));
        if let Some(option) = word.strip_prefix('-') {
            names.extend(option.get(1..).map(String::from));
        }
        // Node adds the ending itself, and `python -m` takes a module's name.
        names.extend([
            format!("{word}.js"),
            format!("{}.py", word.replace('.', "/")),
        ]);
    }
    names
}

fn shell_script(path: &Path) -> Option<String> {
    let text = head(path)?;
    let starts_a_shell =
        text.starts_with("#!") && text.lines().next().is_some_and(|line| line.contains("sh"));
    let is_named_so = path.extension().is_some_and(|ending| {
        ["sh", "cmd", "bat", "ps1"]
            .iter()
            .any(|known| ending == *known)
    });
    if !starts_a_shell && !is_named_so {
        return None;
    }
    Some(text)
}

/// Whether the file is empty, or holds a report or a recording.
fn is_expendable(path: &Path, is_report: fn(&str) -> bool) -> bool {
    let Some(text) = head(path) else { return false };
    text.is_empty() || text.starts_with(FIRST_BYTES) || is_report(&text)
}

fn head(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
