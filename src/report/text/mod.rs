//! The report for a terminal.
//!
//! The text holds colour codes. Write it through `anstream`, which strips them where they are not
//! wanted.

mod action_list;
mod finding;
mod overview;
mod page;
mod portability;
mod remarks;
mod server;
mod suite;
mod table;
mod totals;

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};

pub(super) use self::finding::write as finding;
pub(crate) use self::{
    page::{Layout, Page, display_width, shortened},
    table::Row,
};
use super::{Report, Server};
use crate::{
    diagnosis::Verdict,
    redact::{Redactor, Runnable},
    rules::Severity,
};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
pub(super) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default().bold();

pub(crate) fn render(report: &Report, layout: Layout) -> String {
    rendered(layout, |page| write_report(page, report))
}

/// The findings of one server that explain a failure, for a command whose stdout is taken.
pub(crate) fn render_causes(server: &Server, layout: Layout) -> String {
    let mut causes = server
        .findings
        .iter()
        .filter(|found| found.severity <= Severity::Stop);
    let text = rendered(layout, |page| {
        causes.try_for_each(|cause| finding(page, cause))
    });
    text.trim_start().to_owned()
}

/// The last `most` of the `rows` so far, and their count, while `total` servers are being checked.
pub(crate) fn render_progress(rows: &[&Row], most: usize, total: usize, layout: Layout) -> String {
    let tally = overview::tally(rows.iter().map(|row| row.verdict));
    let text = rendered(layout, |page| {
        table::write(page, &rows[rows.len().saturating_sub(most)..])?;
        page.hanging(
            &format!("{BOLD}{} of {total}:{BOLD:#} ", rows.len()),
            &tally,
        )
    });
    text.trim_end().to_owned()
}

/// A place in a file with its line, for an error that is no finding.
pub(crate) fn render_place(place: &crate::base::Location, redactor: &Redactor) -> String {
    let location = super::build::location(place, redactor);
    plain(&rendered(Layout::default(), |page| {
        finding::place(page, &location, RED)
    }))
}

/// `text` without its colours.
pub(crate) fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn rendered(layout: Layout, write: impl FnOnce(&mut Page) -> fmt::Result) -> String {
    let mut page = Page::new(layout);
    // Writing to a string cannot fail.
    _ = write(&mut page);
    page.into_text()
}

fn write_report(page: &mut Page, report: &Report) -> fmt::Result {
    match report.servers.as_slice() {
        [
            only @ Server {
                conformance: Some(results),
                ..
            },
        ] => super::conformance_text::write(page, only, results)?,
        [
            only @ Server {
                tests: Some(tests), ..
            },
        ] => suite::write(page, only, tests)?,
        [only] => server::write(page, only)?,
        servers => overview::write(page, servers, &report.clients)?,
    }
    next(page, report)
}

fn next(page: &mut Page, report: &Report) -> fmt::Result {
    let Some(command) = &report.next else {
        return Ok(());
    };
    if let Some(note) = &report.next_note {
        page.paragraph("", "", &one_line(note))?;
    }
    if !report.next_variables.is_empty() {
        let first_set = Runnable::first_set(&report.next_variables);
        page.paragraph("", "", &format!("{DIM}{first_set}.{DIM:#}"))?;
    }
    // Never wrapped, so that any shell takes it.
    writeln!(page, "{BOLD}next:{BOLD:#} {}", one_line(command))
}

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Skipped => DIM,
        Verdict::Failed => RED,
        Verdict::Stopped => YELLOW,
        _ => GREEN,
    }
}

/// A server's text must not be able to start a line of the report.
pub(super) fn one_line(text: &str) -> String {
    text.replace('\n', "\\n")
}
