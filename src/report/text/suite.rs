//! A test file at a terminal: a line for each test, the findings and the count.

use std::{
    fmt::{self, Write},
    time::Duration,
};

use super::{BOLD, DIM, Page, finding, one_line, server, verdict_style};
use crate::{
    base::wording::duration,
    diagnosis::{Status, Verdict},
    report::{
        Server,
        suite::{TestRun, Tests},
    },
    rules::Severity,
};

pub(super) fn write(page: &mut Page, server: &Server, tests: &Tests) -> fmt::Result {
    if !tests.has_begun() {
        server::write(page, server)?;
        return writeln!(page, "  {DIM}no test was run{DIM:#}");
    }
    let file = one_line(&tests.file);
    let address = one_line(server.target.address.as_deref().unwrap_or(&server.name));
    page.paragraph(
        "",
        "  ",
        &format!("{BOLD}{file}{BOLD:#}  {DIM}{address}{DIM:#}"),
    )?;
    writeln!(page)?;
    let is_alike = |a: &TestRun, b: &TestRun| {
        (&a.name, a.status, a.remark()) == (&b.name, b.status, b.remark())
    };
    for runs in tests.runs.chunk_by(is_alike) {
        row(page, runs)?;
    }
    server::load(page, server)?;
    for found in &server.findings {
        if found.severity != Severity::Note || page.layout.is_verbose {
            finding(page, found)?;
        }
    }
    conclusion(page, server, tests)
}

/// Runs of one test that came to the same.
fn row(page: &mut Page, runs: &[TestRun]) -> fmt::Result {
    let [first, ..] = runs else { return Ok(()) };
    let (mark, style) = server::mark(first.status);
    let mut details: Vec<String> = runs
        .iter()
        .filter_map(|run| run.revision.map(String::from))
        .collect();
    let remark = one_line(first.remark());
    details.push(match first.status {
        Status::Passed if remark.is_empty() => {
            let seconds = runs.iter().map(|run| run.seconds).sum();
            duration(Duration::try_from_secs_f64(seconds).unwrap_or_default())
        }
        Status::Skipped | Status::Blocked => format!("{}: {remark}", first.status.name()),
        _ => remark,
    });
    let text = format!(
        "{}  {DIM}{}{DIM:#}",
        one_line(&first.name),
        details.join(", ")
    );
    page.hanging(&format!("  {style}{mark}{style:#} "), &text)
}

fn conclusion(page: &mut Page, server: &Server, tests: &Tests) -> fmt::Result {
    let mut runs = tests.runs.iter();
    let (outcome, verdict) = match server.verdict {
        _ if runs.all(|run| run.status == Status::Skipped) => ("not tested", Verdict::Skipped),
        working if working.is_working() => ("ok", working),
        other => (other.name(), other),
    };
    let style = verdict_style(verdict);
    writeln!(page)?;
    page.paragraph(
        &format!("{style}{outcome}:{style:#} "),
        "  ",
        &tests.tally(),
    )?;
    server::gaps(page, server)
}
