//! What one line of a process's output is, going by its own words.

const COMPLAINTS: &str = "error err fatal failed failure cannot can't couldn't unable invalid \
    missing required denied refused unknown unrecognized exception critical panic not must";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LineKind {
    /// The line that names an uncaught exception or a panic.
    Exception,
    /// It has a word such as "failed" in it.
    Complaint,
    Plain,
    Warning,
    /// Logged as less than a warning.
    Aside,
    /// A file and a line number.
    Place,
    /// Any other part of a stack trace, quoted source code included, or the body of a help text.
    Frame,
}

pub(super) fn is_place(text: &str) -> bool {
    let is_node_header = text.rsplit_once(':').is_some_and(|(file, line)| {
        line.parse::<u32>().is_ok()
            && (file.starts_with("node:") || file.ends_with("js") || file.ends_with(".ts"))
    });
    text.starts_with("File \"") || (is_node_header && !text.contains(": "))
}

pub(super) fn names_exception(text: &str) -> bool {
    const PREFIXES: [&str; 5] = [
        "panic: ",
        "Exception in thread",
        "Unhandled exception",
        "Caused by: ",
        "[cause]: ",
    ];
    let name = text.split([':', ' ']).next().unwrap_or_default();
    let is_class = ["Error", "Exception"].iter().any(|ending| {
        name.strip_suffix(ending)
            .is_some_and(|stem| !stem.is_empty())
    });
    is_class
        || PREFIXES.iter().any(|prefix| text.starts_with(prefix))
        || text.contains(" panicked at ")
}

pub(super) fn is_boilerplate(text: &str) -> bool {
    const PREFIXES: [&str; 13] = [
        "Node.js v",
        "During handling of",
        "The above exception",
        "Require stack:",
        "goroutine ",
        "main.main()",
        "exit status ",
        "stack backtrace:",
        "Stack backtrace:",
        "note: run with",
        "note: Some details",
        "+-",
        "Run 'docker run --help'",
    ];
    const PHRASES: [&str; 2] = [
        "Traceback (most recent call last)",
        "A complete log of this run",
    ];
    PREFIXES.iter().any(|prefix| text.starts_with(prefix))
        || PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// A log level comes early in its line, before any word of the message.
pub(super) fn level(text: &str) -> LineKind {
    let lower = text.to_lowercase();
    let mut words = lower
        .split(|c: char| !c.is_alphabetic() && c != '\'')
        .filter(|word| !word.is_empty());
    let level = words
        .clone()
        .take(6)
        .find(|word| is_complaint(word) || is_warning(word) || is_aside(word));
    if level.is_some_and(is_warning) {
        LineKind::Warning
    } else if level.is_some_and(is_aside) {
        LineKind::Aside
    } else if words.any(is_complaint) {
        LineKind::Complaint
    } else {
        LineKind::Plain
    }
}

fn is_complaint(word: &str) -> bool {
    COMPLAINTS.split(' ').any(|known| known == word)
}

fn is_aside(word: &str) -> bool {
    ["info", "debug", "trace", "notice"].contains(&word)
}

fn is_warning(word: &str) -> bool {
    word == "warn" || word.ends_with("warning")
}
