//! The report of `conform` for a terminal: a table of checks by revision, the findings, and the
//! count.

use std::fmt::{self, Write};

use anstyle::Style;

use super::{
    Server,
    conformance::{CheckOutcome, Conformance, ConformanceSdk, Row},
    join_present,
    text::{BOLD, DIM, GREEN, Page, RED, YELLOW, display_width, finding, one_line},
};
use crate::{
    base::wording,
    diagnosis::Verdict,
    rules::{Owner, Severity},
};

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
        if found.owner == Owner::Sdk && found.severity == Severity::Warning {
            continue;
        }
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
    for sdk in &conformance.sdks {
        own_faults(out, sdk, conformance)?;
    }
    gaps(out, server)?;
    conclusion(out, server, conformance)
}

/// The author can do little about these, so each gets one line and not a whole finding.
fn own_faults(out: &mut Page, sdk: &ConformanceSdk, conformance: &Conformance) -> fmt::Result {
    let ConformanceSdk { name, package, .. } = sdk;
    let [oldest, newest] = &sdk.measured;
    let releases = if oldest == newest {
        format!("`{package}` {newest}")
    } else {
        format!("`{package}` {oldest} to {newest}")
    };
    let installed = sdk.installed.as_deref().map(one_line);
    let installed = installed.map_or_else(String::new, |it| format!("; this server has {it}"));
    let basis = format!("measured for {releases} on {}{installed}", sdk.measured_on);
    if !sdk.covered {
        writeln!(out)?;
        let note = format!("No result is laid to {name}: its own faults were {basis}.");
        return out.paragraph("", "", &note);
    }
    let rows: Vec<Row> = conformance
        .rows()
        .filter(|row| row.is_the_sdks() && row.outcome() == CheckOutcome::Warned)
        .filter(|row| !row.is_ignored() && row.unmet().any(|cell| cell.sdk == Some(package)))
        .collect();
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    let heading = format!("{YELLOW}warning{YELLOW:#}: a hello-world on {name} misses these too");
    out.paragraph("", "  ", &heading)?;
    for cell in rows.iter().filter_map(|row| row.unmet().last()) {
        let seen = one_line(&cell.evidence);
        let line = format!("{} ({}): {seen}", cell.code, cell.level);
        out.paragraph("   | ", "   |   ", &line)?;
    }
    out.paragraph("   = ", "     ", &basis)?;
    let choice =
        "`--sdk-faults fail` fails on a MUST here, and `--sdk-faults ignore` leaves them out";
    out.paragraph("   = ", "     ", choice)
}

fn gaps(out: &mut Page, server: &Server) -> fmt::Result {
    if !server.not_covered.is_empty() {
        writeln!(out, "\n{BOLD}not covered:{BOLD:#}")?;
    }
    let mut gaps = server.not_covered.iter();
    gaps.try_for_each(|gap| out.paragraph("  - ", "    ", gap))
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
        let remark = match (row.is_the_sdks(), row.is_ignored()) {
            (true, true) => " (the SDK's, ignored)",
            (true, false) => " (the SDK's)",
            (false, true) => " (ignored)",
            (false, false) => "",
        };
        write!(
            lead,
            " {:width$}  {DIM}{:6}{DIM:#}  ",
            check.code, check.level
        )?;
        let indent = " ".repeat(display_width(&lead));
        out.paragraph(&lead, &indent, &format!("{}{remark}", check.requirement))?;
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
        _ => (
            GREEN,
            "done",
            "no check failed; no tool, resource or prompt was run".to_owned(),
        ),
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
