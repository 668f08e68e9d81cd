//! Reads several files, each as it would be read alone.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::{
    HistoryInput, files,
    merge::{self, Reading},
};
use crate::{
    base::Host,
    diagnosis::{Diagnosis, Verdict},
    evidence::Source,
    policy::Options,
    recording::{ReadError, Starts, logs::paths},
    rules::{Investigation, View},
};

/// The files to read.
#[derive(Default)]
pub(crate) struct Inputs {
    /// Each counts, whatever it holds.
    named: Vec<PathBuf>,
    /// Each counts if it is about an MCP server.
    found: Vec<PathBuf>,
    faults: Vec<String>,
}

pub(crate) struct Analysis {
    pub servers: Vec<Investigation>,
    /// Why each file that could not be read could not.
    pub faults: Vec<String>,
    /// The files that were found, and show no MCP server.
    pub unrelated: Vec<PathBuf>,
}

impl Inputs {
    /// `paths` are files and folders.
    pub(crate) fn named(paths: &[PathBuf]) -> Self {
        let mut inputs = Self::default();
        for path in paths {
            if !path.is_dir() {
                inputs.named.push(path.clone());
                continue;
            }
            match files::in_folder(path) {
                Ok(contents) => {
                    inputs.found.extend(contents.logs);
                    inputs.faults.extend(contents.faults);
                }
                Err(why) => inputs.faults.push(super::refusal(path.display(), why)),
            }
        }
        inputs
    }

    pub(crate) fn on_this_machine(host: &Host) -> Self {
        Self {
            found: files::on_this_machine(host),
            ..Self::default()
        }
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.named.iter().chain(&self.found).map(Path::new)
    }

    pub(crate) fn read(self, starts: Starts, options: &Options) -> Analysis {
        let mut reader = Reader {
            starts,
            options,
            seen: HashSet::new(),
            faults: self.faults,
        };
        let mut readings = reader.read_all(&self.named);
        let found = reader.read_all(&self.found);
        let has_known_log = readings.iter().chain(&found).any(is_of_known_kind);
        let (related, unrelated): (Vec<_>, Vec<_>) = found
            .into_iter()
            .partition(|reading| is_about_a_server(reading, has_known_log));
        readings.extend(related);

        // Each of a recording's starts was asked for as a row of its own.
        let (apart, merged): (Vec<_>, Vec<_>) = readings
            .into_iter()
            .partition(|reading| starts == Starts::Recent && is_recorded(reading));
        let mut servers = merge::by_server(merged);
        servers.extend(apart.into_iter().map(|reading| reading.server));
        Analysis {
            servers,
            faults: reader.faults,
            unrelated: unrelated.into_iter().map(|reading| reading.file).collect(),
        }
    }
}

struct Reader<'a> {
    starts: Starts,
    options: &'a Options,
    /// A file may be named twice, or beside its folder.
    seen: HashSet<PathBuf>,
    faults: Vec<String>,
}

impl Reader<'_> {
    fn read_all(&mut self, files: &[PathBuf]) -> Vec<Reading> {
        files.iter().flat_map(|file| self.read(file)).collect()
    }

    fn read(&mut self, file: &Path) -> Vec<Reading> {
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        if !self.seen.insert(real.clone()) {
            return Vec::new();
        }
        let starts = match HistoryInput::File(file).read(self.starts) {
            Ok(starts) => starts,
            // A client creates a server's log before it has anything to write there.
            Err(ReadError::Empty) => Vec::new(),
            Err(error) => {
                self.faults.push(super::refusal(file.display(), error));
                Vec::new()
            }
        };
        let readings = starts.into_iter().map(|start| {
            let mut server = super::investigation(start.evidence, self.options);
            server.read_from = Some(file.to_owned());
            Reading {
                server,
                file: real.clone(),
                time: start.time,
                written: files::written(file),
            }
        });
        readings.collect()
    }
}

fn is_recorded(reading: &Reading) -> bool {
    let mut runs = reading.server.runs.iter();
    runs.any(|run| run.source == Source::Recording)
}

/// Whether `tap` or a client wrote the file.
fn is_of_known_kind(reading: &Reading) -> bool {
    reading.server.target.client.is_some()
        || is_recorded(reading)
        || paths::server_in(&reading.file).is_some()
}

/// Any text can be read as a server's stderr. Beside a client's MCP logs, it is more likely to be
/// the log of something else, whose errors must not fail the run.
fn is_about_a_server(reading: &Reading, has_known_log: bool) -> bool {
    let Reading { server, file, .. } = reading;
    let names_its_server = server.target.name != paths::server_named_by(file);
    if is_recorded(reading) || names_its_server || paths::server_in(file).is_some() {
        return true;
    }
    let verdict = Diagnosis::of(&View::new(server)).verdict;
    if server.target.client.is_some() {
        return verdict != Verdict::Stopped;
    }
    let is_called_stderr = paths::unrotated(file).contains("stderr");
    verdict == Verdict::Failed && (is_called_stderr || !has_known_log)
}
