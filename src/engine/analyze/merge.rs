//! Makes one row of what several files hold of one server: its latest start, after the others.

use std::{collections::BTreeMap, path::PathBuf, time::SystemTime};

use jiff::{SignedDuration, civil::DateTime};

use crate::{
    diagnosis::{Diagnosis, Verdict},
    evidence::History,
    recording::logs::paths,
    rules::{Investigation, View},
};

/// Two files of one client that log a start within this time of each other log the same start.
const SAME_START: SignedDuration = SignedDuration::from_secs(5);

/// A server's latest start in one file.
pub(super) struct Reading {
    pub server: Investigation,
    pub file: PathBuf,
    /// When it began, by the clock of whoever wrote the file.
    pub time: Option<DateTime>,
    pub written: Option<SystemTime>,
}

pub(super) fn by_server(readings: Vec<Reading>) -> Vec<Investigation> {
    let mut servers: BTreeMap<_, Vec<Reading>> = BTreeMap::new();
    for reading in readings {
        let target = &reading.server.target;
        let client = target.client.map(|client| client.name);
        let key = (client, target.name.clone(), paths::home_of(&reading.file));
        servers.entry(key).or_default().push(reading);
    }
    servers.into_values().filter_map(latest).collect()
}

fn latest(mut readings: Vec<Reading>) -> Option<Investigation> {
    readings.sort_by_key(|reading| (reading.time, reading.written));
    let mut readings = of_one_series(readings);
    // A start that was under way when its file was rotated is in both.
    readings.reverse();
    readings.dedup_by(|older, newer| older.time.is_some() && older.time == newer.time);
    let mut newest_first = readings.into_iter().map(|reading| reading.server);
    let mut latest = newest_first.next()?;
    let mut history = History::default();
    for earlier in newest_first.rev() {
        add_to(&mut history, earlier);
    }
    latest.evidence.add_earlier_history(history);
    Some(latest)
}

/// A client may log each start twice: in the server's own file, and with less detail in one that
/// all servers share. The shared files count only if they have a later start.
fn of_one_series(in_order: Vec<Reading>) -> Vec<Reading> {
    let (own, shared): (Vec<_>, Vec<_>) = in_order
        .into_iter()
        .partition(|reading| paths::server_in(&reading.file).is_some());
    let time = |series: &[Reading]| series.last()?.time;
    let is_shared_later = time(&own)
        .zip(time(&shared))
        .is_some_and(|(own, shared)| own.duration_until(shared) > SAME_START);
    if own.is_empty() || is_shared_later {
        shared
    } else {
        own
    }
}

fn add_to(history: &mut History, mut start: Investigation) {
    let view = View::new(&start);
    let had_connected = view.revision().is_some() || view.is_logged_as_connected();
    let has_failed = Diagnosis::of(&view).verdict == Verdict::Failed;
    history.append(start.evidence.take_history());
    if has_failed {
        history.add_failure(start.evidence, had_connected);
    } else {
        history.add_start(had_connected);
    }
}
