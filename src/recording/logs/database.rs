//! A log that its client keeps in a database.

use std::{collections::HashSet, path::Path};

use jiff::Timestamp;

use super::{LogReader, LoggingClient, fits_any};
use crate::recording::sqlite;

/// Gives `reader` about the last `bytes` of the log. `None` if `file` is no database of `client`.
pub(crate) fn read(
    file: &Path,
    client: LoggingClient,
    bytes: u64,
    reader: &mut LogReader,
) -> Option<()> {
    let database = client.format.database.as_ref()?;
    let rows = sqlite::last_rows(file, database.table, bytes)?;
    reader.attribute_to(client);
    let mut processes = HashSet::new();
    for row in &rows {
        let seconds = row
            .integer(database.time)
            .and_then(|seconds| seconds.try_into().ok());
        let time = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
        let Some((time, text)) = time.zip(row.text(database.text)) else {
            continue;
        };
        let process = row.text(database.process);
        if !processes.contains(&process) && fits_any(text, database.sessions) {
            processes.insert(process);
            reader.begin_session(Some(&time.to_string()), None);
        }
        let source = row.text(database.source).unwrap_or_default();
        if database
            .sources
            .iter()
            .any(|start| source.starts_with(start))
        {
            reader.push(&format!("{time} {}", text.replace('\n', " ")));
        }
    }
    Some(())
}
