//! One server at a terminal: the layers, the findings and the verdict.

use std::fmt::{self, Write};

use super::{BOLD, DIM, GREEN, Page, RED, YELLOW, finding, one_line, portability, verdict_style};
use crate::{
    base::Layer,
    diagnosis::{Status, Verdict},
    report::{Server, join_present},
};

pub(super) fn write(page: &mut Page, server: &Server) -> fmt::Result {
    let target = &server.target;
    let origin = target.config.as_deref().or(target.address.as_deref());
    let about = one_line(&join_present([target.client, origin]));
    let name = one_line(&server.name);
    page.paragraph(
        "",
        "  ",
        &format!("{BOLD}{name}{BOLD:#}  {DIM}{about}{DIM:#}"),
    )?;
    writeln!(page)?;
    layers(page, server)?;
    load(page, server)?;
    for found in &server.findings {
        finding(page, found)?;
    }
    portability::write(page, &server.portability)?;
    conclusion(page, server)
}

fn layers(page: &mut Page, server: &Server) -> fmt::Result {
    for layer in Layer::ALL {
        let status = *server.layers.get(layer);
        let (mark, style) = mark(status);
        let (name, state) = (layer.name(), status.name());
        let lead = format!("  {style}{mark} {name:9}  {state:7}{style:#}  ");
        page.hanging(&lead, &one_line(server.summaries.get(layer)))?;
    }
    Ok(())
}

pub(super) fn load(page: &mut Page, server: &Server) -> fmt::Result {
    let Some(load) = &server.load else {
        return Ok(());
    };
    writeln!(page)?;
    page.hanging(&format!("  {BOLD}load:{BOLD:#} "), &load.to_string())
}

pub(super) fn mark(status: Status) -> (char, anstyle::Style) {
    match status {
        Status::Passed => ('✓', GREEN),
        Status::Warned => ('!', YELLOW),
        Status::Failed => ('✗', RED),
        Status::Stopped => ('■', YELLOW),
        Status::Blocked | Status::Skipped => ('·', DIM),
    }
}

fn conclusion(page: &mut Page, server: &Server) -> fmt::Result {
    let style = verdict_style(server.verdict);
    // A recording or a log has no command that repeats it.
    let is_live = server.reproduce.is_some();
    let reason = match (server.verdict, server.findings.first()) {
        (Verdict::Skipped, _) => "the entry was not started".to_owned(),
        (Verdict::Failed, Some(cause)) => {
            format!(
                "the root cause is {}, in the {} layer",
                cause.code,
                cause.layer.name()
            )
        }
        (Verdict::Stopped, Some(gate)) if !is_live => format!("{} applies", gate.code),
        (Verdict::Stopped, Some(gate)) => {
            format!("{} applies, so the check went no further", gate.code)
        }
        (Verdict::Accepted, _) => "all five conditions are met".to_owned(),
        (Verdict::Called, _) => "the call succeeded, but not every condition is met".to_owned(),
        _ if !is_live => "no fault was found, but nothing here shows that a tool works".to_owned(),
        _ => server
            .short_of_a_call()
            .unwrap_or(
                "no fault was found; only a call (--echo or --call) can show that a tool works",
            )
            .to_owned(),
    };
    writeln!(page)?;
    let verdict = server.verdict.name();
    page.paragraph(&format!("{style}{verdict}:{style:#} "), "  ", &reason)?;
    if matches!(server.verdict, Verdict::Accepted | Verdict::Called) {
        acceptance(page, server)?;
    }
    gaps(page, server)
}

pub(super) fn gaps(page: &mut Page, server: &Server) -> fmt::Result {
    if !server.not_covered.is_empty() {
        let gaps = one_line(&server.gaps());
        page.paragraph("  ", "    ", &format!("{DIM}not covered: {gaps}{DIM:#}"))?;
    }
    Ok(())
}

fn acceptance(page: &mut Page, server: &Server) -> fmt::Result {
    for condition in &server.acceptance {
        let (mark, style) = if condition.met {
            ('✓', GREEN)
        } else {
            ('✗', YELLOW)
        };
        let lead = format!("  {style}{mark}{style:#} {:7}  ", condition.name);
        page.hanging(&lead, &one_line(&condition.evidence))?;
    }
    Ok(())
}
