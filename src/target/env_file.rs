//! Variables from a `.env` file.

use std::{io::Read, path::Path};

use crate::base::limits::{CONFIG_BYTES, Limit};

/// The error never quotes the file, since any line may hold a secret.
pub fn read_env_file(path: &Path) -> Result<Vec<(String, String)>, String> {
    let failure = |why: &dyn std::fmt::Display| format!("cannot read {}: {why}", path.display());
    let mut text = String::new();
    let file = std::fs::File::open(path).map_err(|error| failure(&error))?;
    let mut decoded = encoding_rs_io::DecodeReaderBytes::new(file).take(CONFIG_BYTES as u64 + 1);
    if decoded.read_to_string(&mut text).map_err(|error| failure(&error))? > CONFIG_BYTES {
        return Err(failure(&Limit::ConfigSize));
    }
    let mut pairs = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if !rest.starts_with('#') {
            let line = || 1 + text[..text.len() - rest.len()].matches('\n').count();
            let (pair, after) = setting(rest).ok_or_else(|| failure(&format!("line {} is not NAME=VALUE", line())))?;
            pairs.push(pair);
            rest = after;
        }
        rest = split_line(rest).1.trim_start();
    }
    Ok(pairs)
}

/// The setting that `text` starts with, and what follows it. As in Node's and Docker's `--env-file`, nothing is
/// expanded, so that a `$` in a password and a `\` in a path arrive as they were written.
fn setting(text: &str) -> Option<((String, String), &str)> {
    let (name, rest) = text.strip_prefix("export ").unwrap_or(text).split_once('=')?;
    let name = Some(name.trim_matches([' ', '\t']))
        .filter(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)))?;
    let start = rest.trim_start_matches([' ', '\t']);
    let (value, after) = if let Some(quoted) = start.strip_prefix('\'') {
        quoted.split_once('\'').map(|(value, after)| (value.replace("\r\n", "\n"), after))?
    } else if let Some(quoted) = start.strip_prefix('"') {
        // A quote after a backslash is a part of the value, unless it ends the line, as after a folder's path.
        let is_end = |at: &usize| {
            !quoted[..*at].ends_with('\\') || matches!(quoted.as_bytes().get(at + 1), None | Some(b'\r' | b'\n'))
        };
        let end = quoted.match_indices('"').map(|(at, _)| at).find(is_end)?;
        (quoted[..end].replace("\r\n", "\n").replace("\\n", "\n").replace("\\\"", "\""), &quoted[end + 1..])
    } else {
        let (line, after) = split_line(rest);
        let comment = line.find(" #").or_else(|| line.find("\t#"));
        (line[..comment.unwrap_or(line.len())].trim().to_owned(), after)
    };
    let trailing = split_line(after).0.trim_start();
    (trailing.is_empty() || trailing.starts_with('#')).then(|| ((name.to_owned(), value), after))
}

/// The first line, and the rest from its line break on.
fn split_line(text: &str) -> (&str, &str) {
    text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()))
}
