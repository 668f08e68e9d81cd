//! Claude Desktop's `mcp.log` and `mcp-server-NAME.log`.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::{About, Attempt, Dialect, Entry, Line, split_tag, split_time, starts_with_any};
use crate::{evidence::Exit, mcp::Message, recording::Side};

pub static DIALECT: Dialect =
    Dialect { client: "claude-desktop", split, is_own, starts: &["Initializing server..."], apply };

/// `TIME [NAME] [LEVEL] TEXT` in a server's own file, and `TIME [LEVEL] [NAME] TEXT` in `mcp.log`.
fn split(line: &str) -> Option<Line<'_>> {
    let is_level = |tag: &str| ["info", "warn", "error", "debug"].contains(&tag);
    let (time, rest) = split_time(line)?;
    let (first, rest) = split_tag(rest)?;
    let (second, text) = split_tag(rest)?;
    let (server, level) = if is_level(second) { (first, second) } else { (second, first) };
    let (about, time, is_error) = (About::Server(server), Some(time.into()), level == "error");
    is_level(level).then(|| Line { about, time, is_error, text: text.into() })
}

fn is_own(text: &str) -> bool {
    const OWN: [&str; 9] = [
        "Initializing server...",
        "Using MCP server command",
        "Server started and connected",
        "Message from ",
        "Server transport closed",
        "Client transport closed",
        "Server disconnected",
        "Shutting down server",
        "spawn ",
    ];
    starts_with_any(text, &OWN) || text.contains(" { metadata: ") || text.ends_with(" is not valid JSON {")
}

fn apply(entry: &Entry, attempt: &mut Attempt) {
    // The client prints details as a JavaScript object. Whatever comes after them is the server's stderr.
    let (details, stderr) = match entry.rest.split_once("\n}") {
        Some((details, after)) if entry.text.ends_with('{') => (details, after.split_once('\n').unwrap_or_default().1),
        _ => ("", entry.rest.as_str()),
    };
    let text = entry.text.rsplit_once(" { metadata: ").map_or(entry.text.trim_end_matches(" {"), |(text, _)| text);
    if let Some(command) = text.strip_prefix("Using MCP server command: ") {
        let program = command.split(" with ").next().unwrap_or(command);
        let details = [&entry.text, details].concat();
        attempt.command = [vec![program.to_owned()], strings_of("args", &details)].concat();
        attempt.path = strings_of("paths", &details);
    } else if let Some(message) = text.strip_prefix("Message from client: ") {
        tell(attempt, Side::Client, message);
    } else if let Some(message) = text.strip_prefix("Message from server: ") {
        tell(attempt, Side::Server, message);
    } else if starts_with_any(text, &["Client transport closed", "Shutting down server", "Server transport closed ("]) {
        attempt.stop();
    } else if starts_with_any(text, &["Server transport closed", "Server disconnected"]) {
        attempt.end(Exit::Unknown, text.split([',', '.']).next().unwrap_or(text));
    } else if entry.is_error {
        // A refused message is logged as a list of validation issues, over many lines.
        let issues = if text == "[" { stderr.split("\n]").next().unwrap_or_default() } else { "" };
        attempt.complain(&[text, issues].concat());
        if !issues.is_empty() {
            return;
        }
    }
    attempt.stderr(stderr);
}

/// Older builds log each message, cut short if it is long. Newer ones log only its method and id.
fn tell(attempt: &mut Attempt, from: Side, text: &str) {
    static MEMBER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"\b(method|id|code)"?[=:]("[^"]*"|-?\d+)"#).ok());
    if let Ok(message) = Message::parse(text) {
        return attempt.message(from, &message);
    }
    let head = text.get(..text.floor_char_boundary(200)).unwrap_or_default();
    let member = |name: &str| -> Option<Value> {
        let found = MEMBER.as_ref()?.captures_iter(head).find(|found| &found[1] == name)?;
        serde_json::from_str(&found[2]).ok()
    };
    let mut outline = json!({"jsonrpc": "2.0"});
    for (name, value) in ["id", "method"].into_iter().filter_map(|name| Some((name, member(name)?))) {
        outline[name] = value;
    }
    if let Some(code) = member("code").filter(|_| head.contains(" error")) {
        outline["error"] = json!({"code": code, "message": "(the log gives no text)"});
    }
    attempt.outline(from, &Message::from_json(outline));
}

/// The strings of the array `name` in an object as Node prints it.
fn strings_of(name: &str, details: &str) -> Vec<String> {
    let Some((_, array)) = details.split_once(&format!("{name}: [")) else { return Vec::new() };
    let (mut strings, mut chars) = (Vec::new(), array.chars());
    while let Some(quote) = chars.find(|c| "'\"`]".contains(*c)).filter(|c| *c != ']') {
        let mut string = String::new();
        while let Some(c) = chars.next().filter(|c| *c != quote) {
            string.extend(if c == '\\' { chars.next() } else { Some(c) });
        }
        strings.push(string);
    }
    strings
}
