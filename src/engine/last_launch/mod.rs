//! What a client's own log says about its latest launch of a server.
//!
//! That launch is read into evidence of its own, and judged by the same rules as any other.

mod changes;
mod files;
mod lacking;

use std::{collections::HashMap, path::PathBuf};

use files::LogFiles;

use crate::{
    base::Host,
    config::facts::{ConfigFacts, LastLaunch},
    diagnosis::Diagnosis,
    evidence::Evidence,
    policy::{Mode, Options},
    recording::logs::{LoggedStart, LoggingClient},
    rules::{
        Investigation, View,
        client::logged::{ClientLog, Failure},
    },
};

/// The logs that have been read. One that holds all of a client's servers is read once.
#[derive(Default)]
pub(super) struct Logs {
    starts: HashMap<Vec<PathBuf>, Vec<LoggedStart>>,
}

impl Logs {
    /// How to launch the entry as its client last did, and what came of that launch.
    pub(super) fn look_up(
        &mut self,
        facts: &ConfigFacts,
        host: &Host,
    ) -> Option<(LastLaunch, ClientLog)> {
        let server = facts.live_entry()?.name();
        let origin = &facts.file.origin;
        let client = LoggingClient::of(origin.client)?;
        let files = LogFiles::find(client, origin, server, host)?;
        let start = self.take(&files, client, facts, server)?;

        // A time with no zone is counted back from when the file was last written.
        let began = start
            .started()
            .or_else(|| files.written.checked_sub(start.duration()))?;
        let time = start.facts.time.clone();
        let mut last = LastLaunch {
            log: files.paths.last()?.clone(),
            path: start.facts.path_variable(host.platform),
            lacks: None,
        };
        let (latest, mut failure) = judge(start, host);
        if let Some(failure) = &mut failure {
            let today = Evidence::new(facts.target(host), Some(facts.clone()));
            if last.path.is_none() {
                (last.lacks, last.path) = lacking::path(&today.target, failure, began).unzip();
            }
            failure.changed = changes::since(began, &today, &latest, failure);
        }
        let log = ClientLog {
            file: last.log.clone(),
            latest,
            time,
            failure,
            mixes_projects: files.place.mixes_projects,
        };
        Some((last, log))
    }

    fn take(
        &mut self,
        files: &LogFiles,
        client: LoggingClient,
        facts: &ConfigFacts,
        server: &str,
    ) -> Option<LoggedStart> {
        let project = &facts.file.origin.project;
        if files.is_of_one_server() {
            // The client may have a name of its own for the server, beside the file's.
            let starts = files.read(client, server, project).into_iter();
            return starts.max_by(|one, other| one.facts.time.cmp(&other.facts.time));
        }
        let starts = self
            .starts
            .entry(files.paths.clone())
            .or_insert_with(|| files.read(client, "", project));
        let index = starts
            .iter()
            .position(|start| start.facts.server == server)?;
        Some(starts.swap_remove(index))
    }
}

fn judge(start: LoggedStart, host: &Host) -> (Evidence, Option<Failure>) {
    if !start.may_have_failed() {
        return (start.into_evidence(host), None);
    }
    let options = Options {
        mode: Mode::Analyze,
        ..Options::default()
    };
    let logged = Investigation::new(start.into_evidence(host), options);
    let failure = {
        let view = View::new(&logged);
        let diagnosis = Diagnosis::of(&view);
        diagnosis
            .root_cause()
            .and_then(|cause| Failure::of(&view, cause))
    };
    (logged.evidence, failure)
}
