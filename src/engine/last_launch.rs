//! What a client's own log says about its latest launch of a server.

use std::{
    fs::File,
    io::{BufReader, Seek, SeekFrom},
    path::PathBuf,
};

use crate::{
    base::Host,
    config::{FileOrigin, facts::LastLaunch, places},
    recording::logs,
};

/// How much of the end of a log is read.
const TAIL: u64 = 1 << 20;

pub(super) fn last_launch(origin: &FileOrigin, server: &str, host: &Host) -> Option<LastLaunch> {
    let log = newest_log(origin, server, host)?;
    let mut file = File::open(&log).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TAIL);
    file.seek(SeekFrom::Start(start)).ok()?;
    let attempts = logs::read(BufReader::new(file), Some(&log)).ok()?;
    let attempt = attempts
        .iter()
        .find(|attempt| attempt.server == server)
        .or(attempts.first())?;
    let path = attempt
        .path
        .join(&host.platform.path_separator().to_string());
    Some(LastLaunch {
        time: attempt.time.clone(),
        path: if path.is_empty() { None } else { Some(path) },
        failure: attempt.failure(),
        log,
    })
}

fn newest_log(origin: &FileOrigin, server: &str, host: &Host) -> Option<PathBuf> {
    // The name comes from a config, and must not lead out of the folder of logs.
    if server.contains(['/', '\\', '*']) {
        return None;
    }
    let project = origin
        .project
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let paths = origin.client.launcher.logs.iter().flat_map(|place| {
        let path = place
            .path
            .replace("{project}", &project)
            .replace("{server}", server);
        places::resolve(place, &path, host, &[])
    });
    paths.filter(|path| path.is_file()).max_by_key(|path| {
        path.metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
    })
}
