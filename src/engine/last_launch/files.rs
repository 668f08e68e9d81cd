//! Finds a client's logs of one server, and reads their end.

use std::{
    fs::File,
    io::{self, BufRead, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    base::Host,
    clients::log::LogPlace,
    config::{FileOrigin, places},
    recording::{
        lines,
        logs::{LogReader, LoggedStart, LoggingClient, database},
    },
};

/// How much of the end of a log is read, over all of its files.
const TAIL: u64 = 1 << 20;
/// The same for a database, of whose rows few are about servers.
const DATABASE_TAIL: u64 = 4 << 20;
/// How many sessions are read of a client that begins a file for each.
const MOST_FILES: usize = 10;

pub(super) struct LogFiles {
    pub place: &'static LogPlace,
    /// From old to new. None is empty.
    pub paths: Vec<PathBuf>,
    /// When the newest was last written.
    pub written: SystemTime,
}

impl LogFiles {
    /// The files in whichever of the client's places was written last.
    pub(super) fn find(
        client: LoggingClient,
        origin: &FileOrigin,
        server: &str,
        host: &Host,
    ) -> Option<Self> {
        let mut projects = vec![&origin.project];
        // A terminal client may have been started further down.
        if host.cwd != origin.project && host.cwd.starts_with(&origin.project) {
            projects.push(&host.cwd);
        }
        let places = client.format.places.iter();
        let places = places.filter(|log| log.holds(origin.scope));
        places
            .flat_map(|place| projects.iter().map(move |project| (place, project)))
            .filter_map(|(place, project)| Self::at(place, server, project, host))
            .max_by_key(|files| files.written)
    }

    pub(super) fn is_of_one_server(&self) -> bool {
        self.place.place.path.contains("{server")
    }

    /// For the files of one server. Where sessions ran side by side, an older one may have started
    /// it again after the newest failed, and then becomes the last.
    pub(super) fn latest_start(
        &mut self,
        client: LoggingClient,
        server: &str,
        project: &Path,
    ) -> Option<LoggedStart> {
        // The client may have a name of its own for the server, beside the file's.
        let latest = |files: &Self| {
            let starts = files.read(client, server, project).into_iter();
            starts.max_by(|one, other| one.facts.time.cmp(&other.facts.time))
        };
        let start = latest(self)?;
        if !start.may_have_failed() {
            return Some(start);
        }
        let alone = self.paths.iter().enumerate().filter_map(|(index, path)| {
            let file = Self {
                place: self.place,
                paths: vec![path.clone()],
                written: written(path).filter(|written| *written > self.written)?,
            };
            Some((latest(&file)?.facts.time, index, file.written))
        });
        let Some((_, index, written)) = alone.filter(|(time, ..)| *time > start.facts.time).max()
        else {
            return Some(start);
        };
        self.paths.get_mut(index..)?.rotate_left(1);
        self.written = written;
        latest(self)
    }

    /// Each server's latest start. A file that cannot be read shows none.
    pub(super) fn read(
        &self,
        client: LoggingClient,
        server: &str,
        project: &Path,
    ) -> Vec<LoggedStart> {
        let mut reader = LogReader::in_project(client, server, project);
        if client.format.database.is_some() {
            for path in &self.paths {
                database::read(path, client, DATABASE_TAIL, &mut reader);
            }
        } else {
            self.read_text(&mut reader);
        }
        reader.finish()
    }

    fn read_text(&self, reader: &mut LogReader) {
        let mut room = TAIL;
        let mut parts = Vec::new();
        for path in self.paths.iter().rev() {
            let length = length_of(path);
            let skipped = length.saturating_sub(room);
            parts.push((path, skipped));
            room = room.saturating_sub(length);
            if room == 0 {
                break;
            }
        }
        for (path, skipped) in parts.into_iter().rev() {
            _ = read_from(path, skipped, reader);
        }
    }

    fn at(place: &'static LogPlace, server: &str, project: &Path, host: &Host) -> Option<Self> {
        let pattern = place.place.path;
        // The name comes from a config, and must not lead out of the folder of logs.
        if pattern.contains("{server}") && server.contains(['/', '\\', '*']) {
            return None;
        }
        let folder = project.file_name().unwrap_or_default().to_string_lossy();
        let pattern = pattern
            .replace("{project-slug}", &slug(&project.to_string_lossy()))
            .replace("{server-slug}", &slug(server))
            .replace("{folder}", &folder)
            .replace("{server}", server);
        let newest_first = places::resolve(&place.place, &pattern, host, &[])
            .into_iter()
            .rev();
        let mut paths: Vec<_> = newest_first
            .filter(|path| length_of(path) > 0)
            .take(MOST_FILES)
            .collect();
        paths.reverse();
        let written = written(paths.last()?)?;
        Some(Self {
            place,
            paths,
            written,
        })
    }
}

fn read_from(path: &Path, skipped: u64, reader: &mut LogReader) -> io::Result<()> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(skipped))?;
    // The client may still be writing.
    let mut text = lines::decoded(file.take(2 * TAIL));
    if skipped > 0 {
        text.skip_until(b'\n')?;
        reader.begin_in_the_middle();
    }
    lines::for_each(text, |line| {
        reader.push(line);
        Ok(())
    })
}

/// 0 for anything but a regular file, since opening a pipe would wait for ever.
fn length_of(path: &Path) -> u64 {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file());
    metadata.map_or(0, |metadata| metadata.len())
}

pub(super) fn written(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn slug(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}
