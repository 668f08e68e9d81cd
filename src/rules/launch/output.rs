//! Sorts the lines that a dying process printed: the error itself, stack frames, and routine
//! logging.

use std::collections::HashSet;

use super::line_kind::{LineKind, is_boilerplate, is_place, level, names_exception};

/// A crash is at the end, and this is room for a deep stack trace.
const LINES_READ: usize = 2_000;

#[derive(Debug, Default)]
pub(crate) struct Output {
    lines: Vec<OutputLine>,
    /// A help text has begun. What it says of options and variables is no complaint.
    has_usage: bool,
}

#[derive(Debug)]
pub(crate) struct OutputLine {
    pub text: String,
    stream: &'static str,
    kind: LineKind,
}

impl Output {
    pub(crate) fn read<'a>(stderr: &'a str, stdout: impl IntoIterator<Item = &'a str>) -> Self {
        let stdout = stdout
            .into_iter()
            .flat_map(str::lines)
            .map(|line| ("stdout", line));
        let all: Vec<_> = stdout
            .chain(stderr.lines().map(|line| ("stderr", line)))
            .collect();
        let mut output = Self::default();
        for (stream, line) in &all[all.len().saturating_sub(LINES_READ)..] {
            output.push(stream, &anstream::adapter::strip_str(line).to_string());
        }
        output
    }

    /// Drops the lines that `other` has too.
    pub(crate) fn without(mut self, other: &Self) -> Self {
        let known: HashSet<&str> = other.all().map(|line| line.text.as_str()).collect();
        self.lines
            .retain(|line| !known.contains(line.text.as_str()));
        self
    }

    pub(crate) fn all(&self) -> impl DoubleEndedIterator<Item = &OutputLine> {
        self.lines.iter()
    }

    pub(crate) fn mentions(&self, needle: &str) -> bool {
        self.all().any(|line| line.text.contains(needle))
    }

    pub(crate) fn has_complaint(&self) -> bool {
        self.all().any(OutputLine::complains)
    }

    /// The lines in which to look for the cause: the last exception with its chain, or else the
    /// last that were logged.
    pub(crate) fn cause(&self) -> Vec<&OutputLine> {
        self.last_exception()
            .unwrap_or_else(|| last(self.all().filter(|line| line.is_statement()), 40))
    }

    /// The same, but few enough that a vague phrase in them can be trusted.
    pub(crate) fn last_words(&self) -> Vec<&OutputLine> {
        if let Some(exception) = self.last_exception() {
            return exception;
        }
        let mut lines = self.cause();
        let start = match lines.iter().rposition(|line| line.complains()) {
            // A complaint just before the last one belongs to it.
            Some(last) => (last.saturating_sub(3)..last)
                .find(|at| lines[*at].complains())
                .unwrap_or(last),
            None => lines.len().saturating_sub(2),
        };
        lines.split_off(start)
    }

    /// A few lines of evidence.
    pub(crate) fn telling(&self) -> Vec<String> {
        let numbered = self.lines.iter().enumerate();
        let outside_traces = numbered.clone().filter(|(_, line)| !line.is_trace());
        let mut chosen = last(
            outside_traces.clone().filter(|(_, line)| line.complains()),
            3,
        );
        if let Some((at, exception)) = outside_traces
            .clone()
            .rfind(|(_, line)| line.kind == LineKind::Exception)
        {
            let place = numbered
                .clone()
                .take(at)
                .rfind(|(_, line)| line.is_own_place());
            let details = numbered
                .skip(at + 1)
                .take(2)
                .take_while(|(_, line)| line.is_statement());
            chosen.extend(place);
            chosen.push((at, exception));
            chosen.extend(details);
        } else {
            let count = if chosen.is_empty() { 3 } else { 2 };
            chosen.extend(last(outside_traces, count));
        }
        chosen.sort_by_key(|(at, _)| *at);
        let mut seen = HashSet::new();
        chosen
            .into_iter()
            .filter(|(_, line)| seen.insert(&line.text))
            .map(|(_, line)| line.evidence())
            .collect()
    }

    /// The one line that best says what went wrong.
    pub(crate) fn headline(&self) -> Option<&OutputLine> {
        self.last_of(LineKind::Exception)
            .or_else(|| self.last_of(LineKind::Complaint))
    }

    /// The headline, unless the process went on logging for long after it.
    pub(crate) fn last_error(&self) -> Option<&OutputLine> {
        let mut from_end = self.lines.iter().rev().filter(|line| !line.is_trace());
        let exception = from_end.clone().take(10).find(|line| line.is_exception());
        exception.or_else(|| from_end.next().filter(|line| line.complains()))
    }

    fn last_of(&self, kind: LineKind) -> Option<&OutputLine> {
        self.all().rfind(|line| line.kind == kind)
    }

    fn last_exception(&self) -> Option<Vec<&OutputLine>> {
        let last = self
            .lines
            .iter()
            .rposition(|line| line.kind == LineKind::Exception)?;
        let before_chain = self.lines[..last]
            .iter()
            .rposition(|line| !line.is_trace() && line.kind != LineKind::Exception);
        let chain = &self.lines[before_chain.map_or(0, |at| at + 1)..];
        Some(chain.iter().filter(|line| line.is_statement()).collect())
    }

    pub(crate) fn push(&mut self, stream: &'static str, raw: &str) {
        // Python draws a margin beside the members of an exception group.
        let raw = raw.trim_start().strip_prefix("| ").unwrap_or(raw);
        let text = raw.trim();
        let is_indented = raw.starts_with([' ', '\t']);
        let follows_trace = self.lines.last().is_some_and(OutputLine::is_trace);
        // Node names the file that asked for a missing module two lines further down.
        if let [.., error, heading] = self.lines.as_mut_slice()
            && heading.text == "Require stack:"
            && let Some(file) = text.strip_prefix("- ")
        {
            error.text += &format!(" (required by {file})");
        }
        let kind = match text {
            _ if text.starts_with('^') && text.chars().all(|c| "^~ ".contains(c)) => {
                self.mark_quoted_source();
                LineKind::Frame
            }
            _ if !text.contains(char::is_alphanumeric) => return,
            _ if is_indented && self.has_usage => LineKind::Frame,
            _ if is_indented && text.starts_with("at ") => {
                self.mark_exception();
                LineKind::Frame
            }
            _ if is_place(text) => LineKind::Place,
            _ if follows_trace && text.starts_with("- ") => LineKind::Frame,
            _ if names_exception(text) => LineKind::Exception,
            _ if is_boilerplate(text)
                || (follows_trace && (is_indented || text.starts_with('│'))) =>
            {
                LineKind::Frame
            }
            _ => level(text),
        };
        self.has_usage |= text.starts_with("Usage") || text.starts_with("usage:");
        self.lines.push(OutputLine {
            text: text.to_owned(),
            stream,
            kind,
        });
    }

    /// The line that carets point at is source code, unless it is the exception itself.
    fn mark_quoted_source(&mut self) {
        if let Some(line) = self.lines.last_mut()
            && !line.is_trace()
            && line.kind != LineKind::Exception
        {
            line.kind = LineKind::Frame;
        }
    }

    /// A first stack frame shows that the nearest line above it that names an error is an
    /// exception.
    fn mark_exception(&mut self) {
        let recent = self.lines.iter_mut().rev().take(15);
        for line in recent.take_while(|line| !line.is_trace()) {
            let names_error = line.text.contains("Error") || line.text.contains("Exception");
            if names_error && !matches!(line.kind, LineKind::Warning | LineKind::Aside) {
                line.kind = LineKind::Exception;
                return;
            }
        }
    }
}

impl OutputLine {
    pub(crate) fn evidence(&self) -> String {
        format!("{}: {}", self.stream, self.text)
    }

    fn is_exception(&self) -> bool {
        self.kind == LineKind::Exception
    }

    pub(crate) fn is_warning(&self) -> bool {
        self.kind == LineKind::Warning
    }

    /// Whether it is neither routine logging nor a part of a stack trace.
    pub(crate) fn may_worry(&self) -> bool {
        self.is_statement() || self.is_warning()
    }

    fn complains(&self) -> bool {
        matches!(self.kind, LineKind::Exception | LineKind::Complaint)
    }

    fn is_trace(&self) -> bool {
        matches!(self.kind, LineKind::Place | LineKind::Frame)
    }

    /// Whether it is a place outside Node's own code.
    fn is_own_place(&self) -> bool {
        self.kind == LineKind::Place && !self.text.starts_with("node:")
    }

    fn is_statement(&self) -> bool {
        self.complains() || self.kind == LineKind::Plain
    }
}

fn last<T>(items: impl DoubleEndedIterator<Item = T>, count: usize) -> Vec<T> {
    let mut items: Vec<T> = items.rev().take(count).collect();
    items.reverse();
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    fn telling(stderr: &str) -> Vec<String> {
        Output::read(stderr, [])
            .telling()
            .iter()
            .map(|line| line.replace("stderr: ", ""))
            .collect()
    }

    #[test]
    fn a_python_traceback_gives_its_last_place_and_its_exception() {
        let trace = "INFO starting\nTraceback (most recent call last):\n  File \"a.py\", line 9, \
                     in <module>\n    main()\n  File \"b.py\", line 2, in main\n    raise \
                     Boom('error')\n    ^^^^^\nnotes.BoomError: no luck\n";
        assert_eq!(
            telling(trace),
            ["File \"b.py\", line 2, in main", "notes.BoomError: no luck"]
        );
    }

    #[test]
    fn a_node_error_is_found_above_its_frames() {
        let frames = "    at run (/app/a.js:1:1)\n".repeat(30);
        let trace = format!(
            "/app/a.js:7\n  throw fail();\n  ^\n\nError: no luck\n{frames} {{\n  code: \
             5\n}}\n\nNode.js v20.1.0\n"
        );
        assert_eq!(telling(&trace), ["/app/a.js:7", "Error: no luck"]);
    }

    #[test]
    fn a_rust_panic_keeps_its_message() {
        let trace = "thread 'main' panicked at src/main.rs:2:5:\nno luck\nstack backtrace:\n   0: \
                     a\n      at x.rs:1\n";
        assert_eq!(
            telling(trace),
            ["thread 'main' panicked at src/main.rs:2:5:", "no luck"]
        );
    }

    #[test]
    fn a_complaint_outlasts_the_routine_lines_after_it() {
        let log = format!(
            "\u{1b}[31mERROR\u{1b}[0m no luck\n{}",
            "INFO could not care less\n".repeat(50)
        );
        assert_eq!(telling(&log), ["ERROR no luck", "INFO could not care less"]);
    }
}
