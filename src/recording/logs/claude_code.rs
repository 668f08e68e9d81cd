//! Claude Code's debug log, and the JSON files under `mcp-logs-NAME`.

use serde::Deserialize;

use super::{About, Attempt, Dialect, Entry, Line, split_tag, split_time, starts_with_any};

const CONNECTED: [&str; 2] = ["Successfully connected", "Connection established"];

pub static DIALECT: Dialect = Dialect { client: "claude-code", split, is_own, starts: &["Starting connection"], apply };

fn split(line: &str) -> Option<Line<'_>> {
    split_debug(line).or_else(|| split_json(line)).or_else(|| split_indented_json(line))
}

/// `TIME [DEBUG] MCP server "NAME": TEXT`. A terminal shows no time, and errors have no colon.
fn split_debug(line: &str) -> Option<Line<'_>> {
    let (time, rest) = split_time(line).map_or((None, line), |(time, rest)| (Some(time.into()), rest));
    let (level, rest) = split_tag(rest).filter(|(level, _)| ["DEBUG", "INFO", "WARN", "ERROR"].contains(level))?;
    let Some((server, text)) = rest.strip_prefix("MCP server \"").and_then(|rest| rest.split_once('"')) else {
        // Without the time, this may as well be a line of a server's stderr.
        return (time.is_some() || level == "DEBUG").then(|| Line { about: About::SomethingElse, ..Line::default() });
    };
    let text = text.trim_start_matches([':', ' ']).into();
    Some(Line { about: About::Server(server), time, is_error: level == "ERROR", text })
}

fn split_json(line: &str) -> Option<Line<'_>> {
    #[derive(Deserialize)]
    struct Logged {
        debug: Option<String>,
        error: Option<String>,
        timestamp: Option<String>,
    }
    let Logged { debug, error, timestamp } = serde_json::from_str(line).ok().filter(|_| line.starts_with('{'))?;
    let (time, is_error) = (timestamp.map(Into::into), error.is_some());
    Some(Line { about: About::SameServer, time, is_error, text: error.or(debug)?.into() })
}

/// Older builds write one indented array, with each member on a line of its own.
fn split_indented_json(line: &str) -> Option<Line<'_>> {
    let member = line.strip_prefix("    \"")?.trim_end_matches(',');
    let (name, value) = member.split_once("\": ")?;
    match name {
        "debug" | "error" => {
            let text = serde_json::from_str::<String>(value).ok()?.into();
            Some(Line { is_error: name == "error", text, ..Line::default() })
        }
        "timestamp" | "sessionId" | "cwd" => Some(Line { about: About::SomethingElse, ..Line::default() }),
        _ => None,
    }
}

fn is_own(text: &str) -> bool {
    const OWN: [&str; 7] = [
        "Starting connection",
        "Server stderr: ",
        "Connection failed",
        "Failed to fetch tools",
        "Calling MCP tool",
        "HTTP transport",
        "SSE transport",
    ];
    starts_with_any(text, &OWN) || starts_with_any(text, &CONNECTED)
}

fn apply(entry: &Entry, attempt: &mut Attempt) {
    let text = entry.text.as_str();
    if let Some(stderr) = text.strip_prefix("Server stderr: ") {
        attempt.stderr(stderr);
        attempt.stderr(&entry.rest);
    } else if starts_with_any(text, &CONNECTED) {
        attempt.connect(text);
    } else if starts_with_any(text, &["Sending SIG", "MCP server process exited cleanly"]) {
        attempt.stop();
    } else if entry.is_error
        || starts_with_any(text, &["Connection failed", "Connection error", "Ignoring non-JSON"])
        || text.contains("onnection failed after ")
    {
        attempt.complain(&format!("{text} {}", entry.rest));
    }
}
