//! Codex and Gemini CLI: what they print in the terminal, and their log files. Neither announces a start.

use super::{About, Attempt, Dialect, Entry, Line, split_time};

pub static CODEX: Dialect =
    Dialect { client: "codex", split: split_codex, is_own: |text| !text.is_empty(), starts: &[], apply: apply_codex };

pub static GEMINI: Dialect =
    Dialect { client: "gemini-cli", split: split_gemini, is_own: |_| true, starts: &[], apply: apply_gemini };

fn split_codex(line: &str) -> Option<Line<'_>> {
    let time = split_time(line).map(|(time, _)| time.into());
    // Codex marks stderr with the program's name, which several servers may share.
    if let Some((_, text)) = between(line, "MCP server stderr (", "): ") {
        return Some(Line { about: About::UnnamedServer, text: text.into(), ..Line::default() });
    }
    let failed = between(line, "MCP client for `", "` ")
        .or_else(|| between(line, "MCP client for ", " "))
        .or_else(|| between(line, "required MCP servers failed to initialize: ", ": "));
    match failed {
        Some((server, text)) => Some(Line { about: About::Server(server), time, is_error: true, text: text.into() }),
        None => time.map(|_| Line { about: About::SomethingElse, ..Line::default() }),
    }
}

/// The terminal wraps a long message, and indents what it carries over.
fn apply_codex(entry: &Entry, attempt: &mut Attempt) {
    let carried: String = entry.rest.lines().take_while(|line| line.starts_with("  ")).collect();
    attempt.complain(&format!("{}{carried}", entry.text));
}

fn split_gemini(line: &str) -> Option<Line<'_>> {
    const FAILURES: [&str; 4] = [
        "Error during discovery for MCP server '",
        "Error during discovery for server '",
        "Error connecting to MCP server '",
        "Error discovering tools from '",
    ];
    let stderr = between(line, "[MCP STDERR (", ")]:").map(|found| (found, false));
    let failure = || FAILURES.iter().find_map(|opening| between(line, opening, "':")).map(|found| (found, true));
    let ((server, text), is_error) = stderr.or_else(failure)?;
    // The terminal draws a box around its debug console.
    let text = text.trim_end_matches('│').trim().into();
    Some(Line { about: About::Server(server), time: None, is_error, text })
}

fn apply_gemini(entry: &Entry, attempt: &mut Attempt) {
    if entry.is_error {
        attempt.complain(&entry.text);
    } else {
        attempt.stderr(&entry.text);
        attempt.stderr(&entry.rest);
    }
}

/// What stands between `opening` and `closing`, and what follows.
fn between<'a>(line: &'a str, opening: &str, closing: &str) -> Option<(&'a str, &'a str)> {
    line.split_once(opening)?.1.split_once(closing)
}
