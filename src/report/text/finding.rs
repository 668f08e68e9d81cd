//! A finding, in the manner of a compiler's error.

use std::fmt::{self, Write};

use anstyle::Style;

use super::{
    BOLD, CYAN, DIM, GREEN, Page, RED, YELLOW, one_line,
    page::{display_width, shortened},
};
use crate::{
    report::{Finding, Location, handover},
    rules::Severity,
};

/// The width of what stands before a line of evidence.
const GUTTER: usize = 5;

pub(in crate::report) fn write(page: &mut Page, finding: &Finding) -> fmt::Result {
    let (label, style, most_evidence) = match finding.severity {
        Severity::Error => ("error", RED, 12),
        Severity::Stop => ("stop", YELLOW, 12),
        Severity::Warning => ("warning", YELLOW, 5),
        Severity::Note => ("note", CYAN, 5),
    };
    let (code, message) = (finding.code, one_line(&finding.message));
    writeln!(page)?;
    let headline = format!("{style}{label}[{code}]{style:#}{BOLD}: {message}{BOLD:#}");
    page.paragraph("", "  ", &headline)?;
    if let Some(location) = &finding.location {
        place(page, location, style)?;
    }
    evidence(page, finding, most_evidence)?;
    let remark = format!("   {CYAN}={CYAN:#} ");
    if let Some(fix) = &finding.fix {
        let label = if fix.proven { "fix (proven)" } else { "fix" };
        let summary = one_line(&fix.summary);
        page.hanging(&remark, &format!("{GREEN}{label}:{GREEN:#} {summary}"))?;
    }
    if finding.severity == Severity::Error && !finding.source.is_empty() {
        writeln!(page, "{remark}{DIM}source: {}{DIM:#}", finding.source)?;
    }
    Ok(())
}

pub(super) fn place(page: &mut Page, location: &Location, style: Style) -> fmt::Result {
    let place = one_line(&location.to_string());
    writeln!(page, "  {CYAN}-->{CYAN:#} {place}")?;
    snippet(page, location, style)
}

fn evidence(page: &mut Page, finding: &Finding, most: usize) -> fmt::Result {
    let bar = format!("   {CYAN}|{CYAN:#} ");
    let continued = format!("{bar}  ");
    let mut lines = handover::evidence(finding).flat_map(str::lines);
    for line in lines.by_ref().take(most) {
        page.paragraph(&bar, &continued, &line.replace('\t', "    "))?;
    }
    match lines.count() {
        0 => Ok(()),
        more => writeln!(page, "{bar}{DIM}and {more} more, in --format json{DIM:#}"),
    }
}

/// The config's line with the place underlined. It is cut to fit, since a wrapped line would part
/// from its underline.
fn snippet(page: &mut Page, location: &Location, style: Style) -> fmt::Result {
    let [before, inside, after] = location
        .snippet
        .each_ref()
        .map(|part| part.replace('\t', " "));
    let room = page.layout.width.saturating_sub(GUTTER);
    let for_before = room.saturating_sub(display_width(&inside)).max(room / 3);
    let before = reversed(&shortened(&reversed(before.trim_start()), for_before));
    let line = shortened(format!("{before}{inside}{after}").trim_end(), room);
    let indent = display_width(&before);
    let underlined = display_width(&inside).min(room.saturating_sub(indent));
    let carets = "^".repeat(underlined.max(1));
    writeln!(page, "   {CYAN}|{CYAN:#} {line}")?;
    writeln!(
        page,
        "   {CYAN}|{CYAN:#} {:indent$}{style}{carets}{style:#}",
        ""
    )
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}
