//! What would change in a file, as the user sees it.

use std::{ops::Range, path::Path, sync::Arc, time::Duration};

use crate::{base::Location, config::syntax, redact::Redactor};
use similar::{ChangeTag, TextDiff};

/// How many unchanged lines are shown on either side of a change.
const CONTEXT: usize = 2;

/// The lines are compared as they are and masked afterwards, so that a change inside a hidden value
/// shows as a change.
pub(crate) fn unified(
    path: &Path,
    old: &Arc<str>,
    new: &Arc<str>,
    redactor: &Redactor,
) -> Vec<String> {
    let old = Lines::of(path, old);
    let new = Lines::of(path, new);
    let old_lines = old.all();
    let new_lines = new.all();
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_slices(&old_lines, &new_lines);
    let path = path.display();
    let mut lines = vec![format!("--- {path}"), format!("+++ {path}")];
    for hunk in diff.grouped_ops(CONTEXT) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else {
            continue;
        };
        lines.push(format!(
            "@@ -{} +{} @@",
            old.numbers(first.old_range().start..last.old_range().end),
            new.numbers(first.new_range().start..last.new_range().end)
        ));
        for change in hunk.iter().flat_map(|step| diff.iter_changes(step)) {
            let line = match change.tag() {
                ChangeTag::Insert => new.masked(change.new_index(), redactor),
                ChangeTag::Delete | ChangeTag::Equal => old.masked(change.old_index(), redactor),
            };
            lines.push(format!("{}{line}", change.tag()));
        }
    }
    lines
}

/// One version of the file. The inner lines of a large config's bulk count as one, since there may
/// be millions, and no edit comes near them.
struct Lines {
    file: Location,
    starts: Vec<LineStart>,
}

struct LineStart {
    offset: usize,
    number: usize,
}

impl Lines {
    fn of(path: &Path, text: &Arc<str>) -> Self {
        let bulk = syntax::bulk_of(text);
        let inner = bulk.into_iter().filter_map(|span| inner_lines(text, span));
        let mut inner = inner.peekable();
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let mut starts = Vec::new();
        for (offset, number) in [0].into_iter().chain(breaks).zip(1..) {
            while inner.next_if(|span| span.end <= offset).is_some() {}
            let is_joined = inner.peek().is_some_and(|span| span.start < offset);
            if !is_joined && offset < text.len() {
                starts.push(LineStart { offset, number });
            }
        }
        let file = Location {
            file: path.to_owned(),
            text: text.clone(),
            span: 0..0,
        };
        Self { file, starts }
    }

    fn all(&self) -> Vec<&str> {
        let text = &*self.file.text;
        let starts = self.starts.iter().map(|start| start.offset);
        let ends = starts.clone().skip(1).chain([text.len()]);
        starts
            .zip(ends)
            .map(|(start, end)| &text[start..end])
            .collect()
    }

    /// The first line and the count, as a hunk's header has them.
    fn numbers(&self, lines: Range<usize>) -> String {
        let first = self.starts.get(lines.start).map_or(0, |start| start.number);
        match lines.len() {
            1 => first.to_string(),
            count => format!("{first},{count}"),
        }
    }

    fn masked(&self, index: Option<usize>, redactor: &Redactor) -> String {
        let Some(start) = index.and_then(|index| self.starts.get(index)) else {
            return String::new();
        };
        let line = Location {
            span: start.offset..start.offset,
            ..self.file.clone()
        };
        redactor
            .config_line(&line)
            .iter()
            .map(|part| &**part)
            .collect()
    }
}

/// The whole lines in `span` that are too far from its ends to be shown as context.
fn inner_lines(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let mut breaks = memchr::memchr_iter(b'\n', &text.as_bytes()[span.clone()]);
    let first = breaks.nth(CONTEXT)?;
    let last = breaks.nth_back(CONTEXT)?;
    Some(span.start + first + 1..span.start + last + 1)
}
