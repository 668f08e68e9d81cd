//! Reads a recording into evidence.

use std::collections::BTreeMap;

use super::{
    ReadError, SERVERS, Starts,
    format::{self, Record, RecordBody, Start},
    recorded_run::RecordedRun,
};
use crate::{
    base::Host,
    evidence::{Event, Evidence, History},
};

/// How many runs of each server are kept.
const RUNS: usize = 16;

#[derive(Default)]
pub(crate) struct RecordingReader {
    /// Each server's runs, in the order of their starts.
    servers: BTreeMap<String, Vec<RecordedRun>>,
    /// Each server's runs that are not kept.
    histories: BTreeMap<String, History>,
    records: u64,
}

impl RecordingReader {
    pub(crate) fn is_empty(&self) -> bool {
        self.records == 0
    }

    pub(crate) fn push(&mut self, line: &str) -> Result<(), ReadError> {
        self.records += 1;
        if let Some(newer) = version_of(line).filter(|version| *version > format::VERSION) {
            return Err(ReadError::NewerVersion(newer));
        }
        match serde_json::from_str::<Record<RecordBody>>(line) {
            Ok(record) => self.read(record),
            // An entry of a later release is passed over. A torn or damaged one is a gap in its
            // run.
            Err(error) if error.to_string().starts_with("unknown variant") => {}
            Err(_) => {
                let id = line
                    .split_once(r#""run":""#)
                    .and_then(|(_, rest)| rest.split('"').next());
                if let Some(run) = id.and_then(|id| self.run(id)) {
                    run.digest.gap();
                }
            }
        }
        Ok(())
    }

    pub(crate) fn finish(
        mut self,
        host: &Host,
        starts: Starts,
    ) -> Result<Vec<Evidence>, ReadError> {
        let mut all = Vec::new();
        for (name, runs) in self.servers {
            let total = runs.last().map_or(0, |run| run.number);
            let mut attempts = attempts(runs);
            let skipped = if starts == Starts::Latest {
                attempts.len().saturating_sub(1)
            } else {
                0
            };
            let mut history = self.histories.remove(&name).unwrap_or_default();
            for run in attempts.drain(..skipped).flatten() {
                run.retire(&mut history);
            }
            // What came before belongs to the first attempt that is reported.
            for runs in attempts {
                all.extend(evidence(runs, std::mem::take(&mut history), total, host));
            }
        }
        if all.is_empty() {
            Err(ReadError::NoStart)
        } else {
            Ok(all)
        }
    }

    fn read(&mut self, record: Record<RecordBody>) {
        if let RecordBody::Start(start) = record.event {
            return self.begin(record.run, start);
        }
        let place = self.records;
        if let Some(run) = self.run(&record.run) {
            run.read(place, record.us, record.exchange, record.event);
        }
    }

    fn begin(&mut self, id: String, start: Start) {
        if self.servers.len() >= SERVERS && !self.servers.contains_key(&start.name) {
            return;
        }
        let runs = self.servers.entry(start.name.clone()).or_default();
        // A run begins again in the file that follows a full one.
        runs.retain(|run| run.id != id);
        let number = runs.last().map_or(1, |run| run.number + 1);
        if runs.len() >= RUNS
            && let Some(idlest) = (0..runs.len()).min_by_key(|index| runs[*index].last_place)
        {
            let history = self.histories.entry(start.name.clone()).or_default();
            runs.remove(idlest).retire(history);
        }
        runs.push(RecordedRun::new(id, number, start, self.records));
    }

    fn run(&mut self, id: &str) -> Option<&mut RecordedRun> {
        self.servers
            .values_mut()
            .flatten()
            .rfind(|run| run.id == id)
    }
}

/// The format version, if the line is a record or part of one.
pub(crate) fn version_of(line: &str) -> Option<u32> {
    let (_, rest) = line.split_once(format::FIRST_BYTES.trim_start_matches('{'))?;
    rest.split([',', '}']).next()?.trim().parse().ok()
}

/// Runs that make one attempt to connect: two live copies, or a throwaway probe and the process
/// after it.
fn attempts(runs: Vec<RecordedRun>) -> Vec<Vec<RecordedRun>> {
    let mut attempts: Vec<Vec<RecordedRun>> = Vec::new();
    for run in runs {
        if let Some(attempt) = attempts.last_mut()
            && attempt.last().is_some_and(|earlier| run.joins(earlier))
        {
            attempt.push(run);
        } else {
            attempts.push(vec![run]);
        }
    }
    attempts
}

fn evidence(
    mut runs: Vec<RecordedRun>,
    history: History,
    total: usize,
    host: &Host,
) -> Option<Evidence> {
    let first = runs.first()?.number;
    let left_out = runs.iter().map(|run| run.digest.left_out()).sum();
    let last = runs.last_mut()?;
    let scope = last.scope(first, total, left_out);
    last.digest.event(None, Event::Noted(scope));
    let mut evidence = Evidence::new(last.target(host), None);
    evidence.record_history(history);
    if let Some(obstacle) = last.obstacle.take() {
        evidence.record_program(Err(obstacle), Vec::new(), Vec::new());
    }
    for run in runs {
        evidence.add_run(run.digest.finish());
    }
    Some(evidence)
}
