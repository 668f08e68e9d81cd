//! What a client's own log says about its latest launch of a server.
//!
//! That launch is read into evidence of its own, and judged by the same rules as any other.

mod changes;
mod files;
mod lacking;
mod namesakes;

use std::{collections::HashMap, path::PathBuf};

use files::LogFiles;
use namesakes::Namesakes;

use crate::{
    base::Host,
    config::facts::{ConfigFacts, LastLaunch},
    diagnosis::Diagnosis,
    evidence::Evidence,
    policy::{Mode, Options},
    recording::logs::{LoggedStart, LoggingClient},
    rules::{
        Investigation, View,
        client::logged::{ClientLog, EndContext, Failure},
    },
};

/// One answer may have been written before the stderr that the log puts in front of it.
const ANSWERS_TO_OUTLIVE: usize = 2;

/// The logs that have been read. One that holds all of a client's servers is read once for each
/// project.
#[derive(Default)]
pub(super) struct Logs {
    starts: HashMap<(Vec<PathBuf>, PathBuf), Vec<LoggedStart>>,
    namesakes: Namesakes,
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
        // The log is of the client's usual build, and of the packages that it has installed.
        if origin.edition.is_some() || origin.package.as_ref().is_some_and(|it| !it.is_installed) {
            return None;
        }
        let client = LoggingClient::of(origin.client)?;
        let mut files = LogFiles::find(client, origin, server, host)?;
        let start = self.take(&mut files, client, facts, server)?;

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
        let session = start.project.clone();
        let (latest, mut failure) = judge(start, host);
        let mut namesake = None;
        if let Some(failure) = &mut failure {
            namesake = self
                .namesakes
                .find(facts, files.place, session.as_deref(), host);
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
            namesake,
        };
        Some((last, log))
    }

    fn take(
        &mut self,
        files: &mut LogFiles,
        client: LoggingClient,
        facts: &ConfigFacts,
        server: &str,
    ) -> Option<LoggedStart> {
        let project = &facts.file.origin.project;
        if files.is_of_one_server() {
            return files.latest_start(client, server, project);
        }
        let starts = self
            .starts
            .entry((files.paths.clone(), project.clone()))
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
    let end = EndContext {
        lacks_beginning: start.facts.lacks_beginning,
        outlived_stderr: start.facts.answers_since_stderr >= ANSWERS_TO_OUTLIVE,
    };
    let logged = Investigation::new(start.into_evidence(host), options);
    let failure = {
        let view = View::new(&logged);
        let diagnosis = Diagnosis::of(&view);
        diagnosis
            .root_cause()
            .and_then(|cause| Failure::of(&view, cause, end))
    };
    (logged.evidence, failure)
}
