//! The MCP output panels of VS Code and Cursor, whose lines have one form: `TIME [LEVEL] TEXT`.

use super::{About, Attempt, Dialect, Entry, Line, split_tag, split_time, starts_with_any};
use crate::{evidence::Exit, mcp::Message, recording::Side};

pub static VS_CODE: Dialect = Dialect {
    client: "vscode",
    split: split_vs_code,
    is_own: |text| starts_with_any(text, &VS_CODE_OWN),
    starts: &[VS_CODE_START],
    apply: apply_vs_code,
};

pub static CURSOR: Dialect = Dialect {
    client: "cursor",
    split: split_cursor,
    is_own: |text| starts_with_any(text, &CURSOR_OWN),
    starts: &[CURSOR_START, "Creating streamableHttp transport", "Creating SSE transport"],
    apply: apply_cursor,
};

const VS_CODE_START: &str = "Starting server from ";
const VS_CODE_OWN: [&str; 8] = [
    VS_CODE_START,
    VS_CODE_NAMES,
    "Connection state: ",
    "[server stderr]",
    "[editor -> server]",
    "Failed to parse message",
    "Waiting for server to respond",
    "Server exited before responding",
];
/// Stands for the line that names the server, whose own text any program might log.
const VS_CODE_NAMES: &str = "Starting the named server";

const CURSOR_START: &str = "Starting new stdio process with command: ";
/// The lines that Cursor writes itself. It logs the server's stderr in the same form, as errors.
const CURSOR_OWN: [&str; 14] = [
    CURSOR_START,
    "Handling CreateClient",
    "Handling ListOfferings",
    "Handling ReloadClient",
    "Handling DeleteClient",
    "Creating streamableHttp transport",
    "Creating SSE transport",
    "Client closed for command",
    "Client error for command",
    "Error in MCP: ",
    "Failed to reload client",
    "No server info found",
    "Error connecting to ",
    "Error listing tools",
];

fn split(line: &str) -> Option<(Line<'_>, &str)> {
    let (time, rest) = split_time(line)?;
    let (level, text) = split_tag(rest)?;
    let is_level = ["trace", "debug", "info", "warning", "error"].contains(&level);
    is_level.then(|| (Line { time: Some(time.into()), is_error: level == "error", ..Line::default() }, text))
}

fn split_vs_code(line: &str) -> Option<Line<'_>> {
    let (line, text) = split(line)?;
    // A name has no port or address in it, as the `Starting server on :8080` of a server's own log does.
    let is_name = |name: &&str| !starts_with_any(name, &["from ", "on ", "at ", "with ", "in "]);
    Some(match text.strip_prefix("Starting server ").filter(is_name) {
        Some(name) => Line { about: About::Server(name), text: VS_CODE_NAMES.into(), ..line },
        None => Line { text: text.into(), ..line },
    })
}

fn apply_vs_code(entry: &Entry, attempt: &mut Attempt) {
    let text = entry.text.as_str();
    let message = |prefix| Message::parse(text.strip_prefix(prefix)?).ok();
    if let Some(stderr) = text.strip_prefix("[server stderr]") {
        attempt.stderr(stderr.strip_prefix(' ').unwrap_or(stderr));
        attempt.stderr(&entry.rest);
    } else if let Some(command) = text.strip_prefix("Server command line: ") {
        attempt.command = words(command);
    } else if let Some(sent) = message("[editor -> server] ") {
        attempt.message(Side::Client, &sent);
    } else if let Some(received) = message("[server -> editor] ") {
        attempt.message(Side::Server, &received);
    } else if let Some(status) = text.strip_prefix("Connection state: Error Process exited with code ") {
        // Windows reports a crash as an unsigned number.
        let code = status.trim().parse::<i64>().map(|code| Exit::Code(code as i32));
        attempt.end(code.unwrap_or(Exit::Unknown), text);
    } else if text.starts_with("Server exited before responding") {
        // It says this of a URL too, after the error that matters.
        if attempt.failure().is_none() {
            attempt.end(Exit::Unknown, text);
        }
    } else if text.starts_with("Stopping server") {
        attempt.stop();
    } else if text.starts_with("Discovered ") {
        attempt.connect(text);
    } else if text.starts_with("Waiting for server to respond") {
        attempt.wait(text);
    } else if entry.is_error || text.contains(": Error ") || is_vs_code_warning(text) {
        attempt.complain(&format!("{text} {}", entry.rest));
    }
}

fn is_vs_code_warning(text: &str) -> bool {
    starts_with_any(text, &["Failed to ", "Tool "]) || text.contains(" invalid JSON schemas")
}

/// Older builds put all servers in one panel, and the server's name or its last letters before each line.
fn split_cursor(line: &str) -> Option<Line<'_>> {
    let (line, text) = split(line)?;
    let text = text.trim_end_matches(" undefined").trim_start_matches("[V2] ");
    let is_key = |name: &str| starts_with_any(name, &["user-", "project-"]);
    let named = text.split_once(": ").filter(|(name, rest)| {
        !starts_with_any(text, &CURSOR_OWN) && (is_key(name) || name.len() == 4 || starts_with_any(rest, &CURSOR_OWN))
    });
    Some(match named {
        Some((name, text)) => Line { about: About::Server(name.trim()), text: text.into(), ..line },
        None => Line { text: text.into(), ..line },
    })
}

fn apply_cursor(entry: &Entry, attempt: &mut Attempt) {
    let text = entry.text.as_str();
    let is_listing = text.starts_with("Found ") && text.contains(" tools");
    if let Some(command) = text.strip_prefix(CURSOR_START) {
        attempt.command = words(command);
    } else if text.starts_with("Successfully connected") || is_listing {
        attempt.connect(text);
    } else if starts_with_any(text, &["Handling DeleteClient", "Handling ReloadClient", "Cleaning up"]) {
        attempt.stop();
    } else if text.starts_with("Client closed for command") {
        attempt.end(Exit::Unknown, text);
    } else if starts_with_any(text, &CURSOR_OWN) || text.starts_with("Connection failed") {
        if !starts_with_any(text, &["Handling", "Creating", "No server info"]) {
            attempt.complain(&format!("{text} {}", entry.rest));
        }
    } else if entry.is_error {
        attempt.stderr(text);
        attempt.stderr(entry.rest.trim_end().trim_end_matches(" undefined"));
    }
}

/// Neither editor quotes the arguments that it logs.
fn words(command: &str) -> Vec<String> {
    command.split_whitespace().map(str::to_owned).collect()
}
