//! Evidence that was not gathered by a check: what `tap` recorded, and what a client logged.
//!
//! `tap` stores messages that were reduced and masked, in the [`mod@format`] here. [`read`] turns a
//! recording or a log of any size into [`Evidence`], and keeps a bounded sample of each run.

mod digest;
mod file;
pub(crate) mod format;
pub(crate) mod http;
mod kind;
pub(crate) mod lines;
pub(crate) mod logs;
mod obstacle;
mod reader;
mod recorded_run;
pub(crate) mod reduce;
mod sample;
mod shape;
mod sqlite;

use std::{
    io::{self, BufRead},
    path::Path,
};

use jiff::{Timestamp, civil::DateTime, tz::Offset};

pub(crate) use file::RecordFile;
pub(crate) use format::Side;
pub(crate) use kind::kind_of;
pub(crate) use sample::Sample;

pub(crate) use crate::mcp::CANCELLED;
use crate::{base::Host, evidence::Evidence, mcp::LISTEN};

/// How many of one run's requests may wait for their replies at once. Further ones are not
/// followed.
const IN_FLIGHT: usize = 1024;
/// How many servers of one file are followed.
const SERVERS: usize = 256;

/// Which of a server's starts to read from a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Starts {
    Latest,
    /// Each of the most recent ones, as evidence of its own.
    Recent,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error(
        "it is a recording of format version {0}, and this release reads version 1; upgrade \
         mcptriage"
    )]
    NewerVersion(u32),
    #[error(
        "it is a recording, but no run's first record can be read; it may have been cut or \
         reformatted"
    )]
    NoStart,
    #[error("it is empty")]
    Empty,
}

/// A server's start, as a file has it.
pub(crate) struct DatedStart {
    pub evidence: Evidence,
    /// When it began, by the clock of whoever wrote the file. Many logs name no zone.
    pub time: Option<DateTime>,
}

/// Each server in the end of a client's database. `None` if `file` is none.
pub(crate) fn read_database(file: &Path, host: &Host) -> Option<Vec<DatedStart>> {
    const TAIL: u64 = 64 << 20;
    let mut log = logs::LogReader::new(&logs::paths::server_named_by(file));
    let mut clients = logs::clients().into_iter();
    clients.find_map(|client| logs::database::read(file, client, TAIL, &mut log))?;
    Some(logged(log, host))
}

/// Each server in a recording, a client's log or pasted stderr.
pub(crate) fn read(
    input: impl BufRead,
    file: Option<&Path>,
    host: &Host,
    starts: Starts,
) -> Result<Vec<DatedStart>, ReadError> {
    let mut recording = reader::RecordingReader::default();
    let server = file.map(logs::paths::server_named_by);
    let mut log = logs::LogReader::new(server.as_deref().unwrap_or("server"));
    lines::for_each(input, |line| {
        if reader::version_of(line).is_some() {
            return recording.push(line);
        } else if recording.is_empty() {
            log.push(line);
        }
        Ok(())
    })?;
    if !recording.is_empty() {
        let evidence = recording.finish(host, starts)?;
        return Ok(evidence.into_iter().map(recorded).collect());
    }
    let starts = logged(log, host);
    if starts.is_empty() {
        Err(ReadError::Empty)
    } else {
        Ok(starts)
    }
}

fn logged(log: logs::LogReader, host: &Host) -> Vec<DatedStart> {
    let starts = log.finish().into_iter().map(|start| DatedStart {
        time: start.began,
        evidence: start.into_evidence(host),
    });
    starts.collect()
}

fn recorded(evidence: Evidence) -> DatedStart {
    let started = evidence.runs.first().and_then(|run| run.started);
    let time = started.and_then(|time| Timestamp::try_from(time).ok());
    DatedStart {
        evidence,
        time: time.map(|time| Offset::UTC.to_datetime(time)),
    }
}
