//! The report of `conform` for a terminal: a table of checks by revision, the findings, and the
//! count.

use std::fmt::{self, Write};

use anstyle::Style;

use super::{
    Server,
    conformance::{CheckOutcome, Conformance, Row},
    join_present,
    text::{BOLD, DIM, GREEN, Page, RED, YELLOW, display_width, finding, one_line},
};
use crate::{base::wording, diagnosis::Verdict, rules::Severity};

pub(super) fn write(out: &mut Page, server: &Server, conformance: &Conformance) -> fmt::Result {
    let about = one_line(&join_present([
        server.target.transport,
        server.target.address.as_deref(),
    ]));
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}  {DIM}{about}{DIM:#}\n",
        one_line(&server.name)
    )?;
    table(out, conformance)?;
    for found in &server.findings {
        finding(out, found)?;
        // An error's source is always given, and here a warning's is part of the result.
        if found.severity == Severity::Warning
            && conformance
                .results
                .iter()
                .any(|result| result.code == found.code)
        {
            writeln!(out, "   {DIM}= source: {}{DIM:#}", found.source)?;
        }
    }
    conclusion(out, server, conformance)
}

fn table(out: &mut Page, conformance: &Conformance) -> fmt::Result {
    let rows: Vec<Row> = conformance
        .rows()
        .filter(|row| is_shown(row, conformance))
        .collect();
    let width = rows
        .iter()
        .map(|row| row.newest.code.len())
        .max()
        .unwrap_or_default();
    // Each date stands above its own column, which keeps the columns narrow.
    for (column, revision) in conformance.revisions.iter().enumerate() {
        writeln!(out, "  {DIM}{}┌ {revision}{DIM:#}", "│ ".repeat(column))?;
    }
    for row in rows {
        let mut lead = "  ".to_owned();
        for cell in &row.cells {
            let (style, mark) = match cell {
                Some(cell) => (style(cell.outcome), cell.outcome.mark()),
                None => (DIM, ' '),
            };
            write!(lead, "{style}{mark}{style:#} ")?;
        }
        let check = row.newest;
        let ignored = if check.ignored { " (ignored)" } else { "" };
        write!(
            lead,
            " {:width$}  {DIM}{:6}{DIM:#}  ",
            check.code, check.level
        )?;
        let indent = " ".repeat(display_width(&lead));
        out.paragraph(&lead, &indent, &format!("{}{ignored}", check.requirement))?;
    }
    Ok(())
}

fn is_shown(row: &Row, conformance: &Conformance) -> bool {
    match row.outcome() {
        CheckOutcome::Inapplicable => false,
        // Of a run that ended early, only what was learnt is worth a line each.
        CheckOutcome::Untested => !conformance.assumed,
        _ => true,
    }
}

fn conclusion(out: &mut Page, server: &Server, conformance: &Conformance) -> fmt::Result {
    let outcomes: Vec<CheckOutcome> = conformance.rows().map(|row| row.outcome()).collect();
    let counts = CheckOutcome::ALL.map(|outcome| tally(outcome, &outcomes));
    let revisions = wording::list(&conformance.revisions);
    let has_failure = outcomes.contains(&CheckOutcome::Failed);
    let (style, label, reason) = match (server.verdict, server.root_cause) {
        (Verdict::Stopped, Some(gate)) => (
            YELLOW,
            "stopped",
            format!("{gate} applies, so the checks went no further"),
        ),
        (Verdict::Failed, _) if has_failure => (
            RED,
            "failed",
            "a MUST of the specification is not met".to_owned(),
        ),
        (_, Some(cause)) => (RED, "failed", format!("the ordinary check found {cause}")),
        _ if has_failure => (YELLOW, "done", "only ignored checks failed".to_owned()),
        _ if outcomes.contains(&CheckOutcome::Untested) => (
            YELLOW,
            "done",
            "nothing that could be tested failed".to_owned(),
        ),
        _ => (GREEN, "done", "no check failed".to_owned()),
    };
    let basis = if conformance.assumed {
        "assuming"
    } else {
        "in"
    };
    writeln!(
        out,
        "\n{} {basis} {revisions}\n  {}",
        wording::count(outcomes.len(), "check"),
        counts.join("   ")
    )?;
    writeln!(out, "{style}{label}:{style:#} {reason}")
}

/// How many of `outcomes` are `outcome`, with its mark and its name.
fn tally(outcome: CheckOutcome, outcomes: &[CheckOutcome]) -> String {
    let style = style(outcome);
    let count = outcomes.iter().filter(|other| **other == outcome).count();
    let name = if outcome == CheckOutcome::Inapplicable && count != 1 {
        "do not apply"
    } else {
        outcome.name()
    };
    format!("{style}{}{style:#} {count} {name}", outcome.mark())
}

fn style(outcome: CheckOutcome) -> Style {
    match outcome {
        CheckOutcome::Passed => GREEN,
        CheckOutcome::Failed => RED,
        CheckOutcome::Warned | CheckOutcome::Untested => YELLOW,
        CheckOutcome::Inapplicable => DIM,
    }
}
