//! What the path of a log says: which server it is of, and which other files it goes with.

use std::path::{Path, PathBuf};

use super::clients;

/// The server in a path such as a client gives its logs, or else the file's own name.
pub(crate) fn server_named_by(file: &Path) -> String {
    server_in(file).unwrap_or_else(|| stem(file))
}

/// The server in a path such as a client gives its logs.
pub(crate) fn server_in(file: &Path) -> Option<String> {
    let folder = file.parent().and_then(Path::file_name).unwrap_or_default();
    server_in_name(&stem(file), 0).or_else(|| server_in_name(&folder.to_string_lossy(), 1))
}

/// The server in one `name` of a path, which has `depth` more names below it.
fn server_in_name(name: &str, depth: usize) -> Option<String> {
    let mut places = clients().into_iter().flat_map(|it| it.format.places);
    places.find_map(|log| {
        let pattern = log.place.path.rsplit('/').nth(depth)?;
        let (prefix, _) = pattern.split_once("{server")?;
        name.strip_prefix(prefix).map(str::to_owned)
    })
}

fn stem(file: &Path) -> String {
    let name = unrotated(file);
    let stem = Path::new(&name).file_stem().unwrap_or("server".as_ref());
    stem.to_string_lossy().into_owned()
}

/// The name that a file had before it was rotated: `a.log` for `a.log.1`, `a.2.log` and
/// `a.old.log`.
pub(crate) fn unrotated(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut parts: Vec<&str> = name.split('.').collect();
    if let [_, .., _, mark] = parts[..]
        && is_rotation_mark(mark)
    {
        parts.pop();
    } else if let [_, .., mark, "log"] = parts[..]
        && is_rotation_mark(mark)
    {
        parts.remove(parts.len() - 2);
    }
    parts.join(".")
}

fn is_rotation_mark(part: &str) -> bool {
    let is_number = part.starts_with(|c: char| c.is_ascii_digit())
        && part.chars().all(|c| c.is_ascii_digit() || c == '-');
    is_number || part == "old"
}

/// The folder of `file`, less the folders that a client begins for each session and window. Logs
/// with different homes are of different projects or machines.
pub(crate) fn home_of(file: &Path) -> PathBuf {
    let folders = file.parent().into_iter().flat_map(Path::iter);
    folders
        .filter(|name| !is_of_one_session(&name.to_string_lossy()))
        .collect()
}

/// `20270104T091500`, or `window2`.
fn is_of_one_session(folder: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    let is_time = folder
        .split_once('T')
        .is_some_and(|(date, time)| is_number(date) && is_number(time));
    let window = folder.strip_prefix("window");
    is_time || window.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotated_file_is_of_the_same_server() {
        for (file, server) in [
            ("mcp-server-notes.log", "notes"),
            ("mcp-server-notes.log.1", "notes"),
            ("mcp-server-notes.old.log", "notes"),
            ("mcp-server-notes.log.2027-01-02", "notes"),
            ("mcpServer.mcp.config.usrlocal.s3.2.log", "s3"),
            ("mcp-logs-notes/2027-01-02T09-00-00-100Z.jsonl", "notes"),
            ("7.log", "7"),
            ("notes", "notes"),
        ] {
            assert_eq!(server_named_by(Path::new(file)), server, "{file}");
        }
    }
}
