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

/// The evidence for each server in the end of a client's database. `None` if `file` is none.
pub(crate) fn read_database(file: &Path, host: &Host) -> Option<Vec<Evidence>> {
    const TAIL: u64 = 64 << 20;
    let mut log = logs::LogReader::new(logs::server_named_by(file).unwrap_or("server"));
    let mut clients = logs::clients().into_iter();
    clients.find_map(|client| logs::database::read(file, client, TAIL, &mut log))?;
    let starts = log.finish().into_iter();
    Some(starts.map(|start| start.into_evidence(host)).collect())
}

/// The evidence for each server in a recording, a client's log or pasted stderr.
pub(crate) fn read(
    input: impl BufRead,
    file: Option<&Path>,
    host: &Host,
    starts: Starts,
) -> Result<Vec<Evidence>, ReadError> {
    let mut recording = reader::RecordingReader::default();
    let mut log = logs::LogReader::new(file.and_then(logs::server_named_by).unwrap_or("server"));
    lines::for_each(input, |line| {
        if reader::version_of(line).is_some() {
            return recording.push(line);
        } else if recording.is_empty() {
            log.push(line);
        }
        Ok(())
    })?;
    if !recording.is_empty() {
        return recording.finish(host, starts);
    }
    let evidence: Vec<_> = log
        .finish()
        .into_iter()
        .map(|attempt| attempt.into_evidence(host))
        .collect();
    if evidence.is_empty() {
        Err(ReadError::Empty)
    } else {
        Ok(evidence)
    }
}
