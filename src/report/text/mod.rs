//! The report for a terminal: the layers, then each finding in the manner of a compiler's error.
//!
//! The text holds colour codes. Write it through `anstream`, which strips them where they are not
//! wanted.

mod overview;

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};

use super::{Finding, Location, Portability, Report, Server, handover, join_present};
use crate::{
    base::{Layer, wording},
    diagnosis::{Status, Verdict},
    rules::Severity,
};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
pub(super) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default().bold();

const MOST_TABLE_ROWS: usize = 12;

pub(crate) fn render(report: &Report) -> String {
    let mut out = String::new();
    // Writing to a string cannot fail.
    _ = write_report(&mut out, report);
    out
}

/// The findings of one server that explain a failure, for a command whose stdout is taken.
pub(crate) fn render_causes(server: &Server) -> String {
    let mut out = String::new();
    for found in &server.findings {
        if found.severity <= Severity::Stop {
            _ = finding(&mut out, found);
        }
    }
    out.trim_start().to_owned()
}

fn write_report(out: &mut String, report: &Report) -> fmt::Result {
    match report.servers.as_slice() {
        [
            only @ Server {
                conformance: Some(results),
                ..
            },
        ] => super::conformance_text::write(out, only, results)?,
        [only] => {
            details(out, only)?;
            conclusion(out, only)?;
        }
        servers => overview::write(out, servers)?,
    }
    let Some(next) = &report.next else {
        return Ok(());
    };
    if !report.next_variables.is_empty() {
        let names = wording::list(&report.next_variables);
        writeln!(
            out,
            "{DIM}First set {names} in your shell to what you gave in that place, which is not \
             shown here.{DIM:#}"
        )?;
    }
    writeln!(out, "{BOLD}next:{BOLD:#} {}", one_line(next))
}

fn details(out: &mut String, server: &Server) -> fmt::Result {
    let target = &server.target;
    let origin = target.config.as_deref().or(target.address.as_deref());
    let about = join_present([target.client, origin]);
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}\n",
        one_line(&server.name),
        one_line(&about)
    )?;
    for layer in Layer::ALL {
        let status = *server.layers.get(layer);
        let (mark, style) = match status {
            Status::Passed => ('✓', GREEN),
            Status::Warned => ('!', YELLOW),
            Status::Failed => ('✗', RED),
            Status::Stopped => ('■', YELLOW),
            Status::Blocked | Status::Skipped => ('·', DIM),
        };
        let summary = one_line(server.summaries.get(layer));
        writeln!(
            out,
            "  {style}{mark} {:9}  {:7}{style:#}  {summary}",
            layer.name(),
            status.name()
        )?;
    }
    for found in &server.findings {
        finding(out, found)?;
    }
    portability(out, &server.portability)
}

pub(super) fn finding(out: &mut String, finding: &Finding) -> fmt::Result {
    let (label, style, most_evidence) = match finding.severity {
        Severity::Error => ("error", RED, 12),
        Severity::Stop => ("stop", YELLOW, 12),
        Severity::Warning => ("warning", YELLOW, 5),
        Severity::Note => ("note", CYAN, 5),
    };
    writeln!(
        out,
        "\n{style}{label}[{}]{style:#}{BOLD}: {}{BOLD:#}",
        finding.code,
        one_line(&finding.message)
    )?;
    if let Some(location) = &finding.location {
        let place = one_line(&location.to_string());
        writeln!(out, "  {CYAN}-->{CYAN:#} {place}")?;
        snippet(out, location, style)?;
    }
    let mut lines = handover::evidence(finding).flat_map(str::lines);
    for line in lines.by_ref().take(most_evidence) {
        writeln!(out, "   {CYAN}|{CYAN:#} {line}")?;
    }
    if let more @ 1.. = lines.count() {
        writeln!(
            out,
            "   {CYAN}|{CYAN:#} {DIM}and {more} more, in --format json{DIM:#}"
        )?;
    }
    if let Some(fix) = &finding.fix {
        let label = if fix.proven { "fix (proven)" } else { "fix" };
        writeln!(
            out,
            "   {CYAN}={CYAN:#} {GREEN}{label}:{GREEN:#} {}",
            one_line(&fix.summary)
        )?;
    }
    if finding.severity == Severity::Error && !finding.source.is_empty() {
        writeln!(
            out,
            "   {CYAN}={CYAN:#} {DIM}source: {}{DIM:#}",
            finding.source
        )?;
    }
    Ok(())
}

fn snippet(out: &mut String, location: &Location, style: Style) -> fmt::Result {
    let [before, inside, after] = location
        .snippet
        .each_ref()
        .map(|part| part.replace('\t', " "));
    let before = before.trim_start();
    let indent = " ".repeat(before.chars().count());
    let carets = "^".repeat(inside.chars().count().max(1));
    writeln!(
        out,
        "   {CYAN}|{CYAN:#} {}",
        format!("{before}{inside}{after}").trim_end()
    )?;
    writeln!(out, "   {CYAN}|{CYAN:#} {indent}{style}{carets}{style:#}")
}

fn portability(out: &mut String, table: &Portability) -> fmt::Result {
    let rows = &table.tools[..table.tools.len().min(MOST_TABLE_ROWS)];
    if rows.is_empty() {
        return Ok(());
    }
    let mut names = vec!["tool".to_owned()];
    for row in rows {
        names.push(one_line(&row.tool).chars().take(32).collect());
    }
    let mut columns = vec![names];
    for (index, client) in table.clients.iter().enumerate() {
        let mut column = vec![client.to_string()];
        for row in rows {
            let effect = row.effects.get(index).copied().flatten();
            column.push(effect.map_or("·", |effect| effect.word()).to_owned());
        }
        columns.push(column);
    }
    writeln!(out)?;
    for row in 0..=rows.len() {
        let mut line = String::new();
        for column in &columns {
            let width = widest(column.iter().map(String::as_str));
            write!(line, "  {:width$}", column[row])?;
        }
        let style = if row == 0 { DIM } else { Style::new() };
        writeln!(out, "{style}{}{style:#}", line.trim_end())?;
    }
    match table.tools.len() - rows.len() {
        0 => Ok(()),
        more => writeln!(
            out,
            "  {DIM}and {more} more, in --format json or html{DIM:#}"
        ),
    }
}

fn conclusion(out: &mut String, server: &Server) -> fmt::Result {
    let style = verdict_style(server);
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
        _ => "no fault was found; only a call (--echo or --call) can show that a tool works"
            .to_owned(),
    };
    writeln!(out, "\n{style}{}:{style:#} {reason}", server.verdict.name())?;
    if matches!(server.verdict, Verdict::Accepted | Verdict::Called) {
        acceptance(out, server)?;
    }
    if !server.not_covered.is_empty() {
        writeln!(
            out,
            "  {DIM}not covered: {}{DIM:#}",
            one_line(&server.gaps())
        )?;
    }
    Ok(())
}

fn acceptance(out: &mut String, server: &Server) -> fmt::Result {
    for condition in &server.acceptance {
        let (mark, style) = if condition.met {
            ('✓', GREEN)
        } else {
            ('✗', YELLOW)
        };
        writeln!(
            out,
            "  {style}{mark}{style:#} {:7}  {}",
            condition.name,
            one_line(&condition.evidence)
        )?;
    }
    Ok(())
}

/// The width of a column, in characters.
fn widest<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    cells
        .map(|cell| cell.chars().count())
        .max()
        .unwrap_or_default()
}

fn verdict_style(server: &Server) -> Style {
    match server.verdict {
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
