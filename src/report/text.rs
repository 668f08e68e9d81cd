//! The report for a terminal: the layers, then each finding in the manner of a compiler's error.
//!
//! The text holds colour codes. Write it through `anstream`, which strips them where they are not
//! wanted.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};

use super::{Finding, Location, Portability, Report, Server};
use crate::{
    base::{Layer, wording},
    diagnosis::{Status, Verdict},
    rules::{Severity, launch::UNPINNED_INSTALL},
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
    _ = server
        .findings
        .iter()
        .filter(|it| it.severity <= Severity::Stop)
        .try_for_each(|it| finding(&mut out, it));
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
        servers => several(out, servers)?,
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

fn several(out: &mut String, servers: &[Server]) -> fmt::Result {
    let rows: Vec<[String; 4]> = servers.iter().map(row).collect();
    let header = ["SERVER", "CLIENT", "VERDICT", ""].map(String::from);
    let width = |column: usize| {
        rows.iter()
            .chain([&header])
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or_default()
    };
    let (names, clients, verdicts) = (width(0), width(1), width(2));
    writeln!(
        out,
        "{DIM}{:names$}  {:clients$}  {}{DIM:#}",
        header[0], header[1], header[2]
    )?;
    for (server, [name, client, verdict, detail]) in servers.iter().zip(&rows) {
        let style = verdict_style(server);
        writeln!(
            out,
            "{name:names$}  {client:clients$}  {style}{verdict:verdicts$}{style:#}  {detail}"
        )?;
    }
    // A gate that stops many servers for one reason is explained once.
    let mut explained: Vec<(&str, &str)> = Vec::new();
    for server in servers.iter().filter(|server| server.root_cause.is_some()) {
        let gate = server
            .findings
            .first()
            .filter(|cause| cause.severity == Severity::Stop && server.findings.len() == 1);
        if let Some(gate) =
            gate.map(|gate| (gate.code, gate.fix.as_ref().map_or("", |fix| &fix.summary)))
        {
            if explained.contains(&gate) {
                continue;
            }
            explained.push(gate);
        }
        writeln!(out)?;
        details(out, server)?;
    }
    unpinned(out, servers)?;
    let count = |is_it: fn(&Server) -> bool| servers.iter().filter(|server| is_it(server)).count();
    let counts = [
        (
            count(|server| server.checked && server.root_cause.is_none()),
            "working",
        ),
        (count(|server| server.verdict == Verdict::Failed), "failed"),
        (
            count(|server| server.verdict == Verdict::Stopped),
            "stopped",
        ),
        (count(|server| !server.checked), "not started"),
    ];
    let counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    let has_hidden = servers
        .iter()
        .any(|server| server.root_cause.is_none() && warnings(server).next().is_some());
    let hint = if has_hidden {
        "; --server NAME shows a working server's warnings"
    } else {
        ""
    };
    writeln!(
        out,
        "\n{BOLD}{}:{BOLD:#} {}{hint}",
        wording::count(servers.len(), "server"),
        counts.join(", ")
    )
}

/// One note for all the working servers whose version may change, since their details are not
/// shown.
fn unpinned(out: &mut String, servers: &[Server]) -> fmt::Result {
    let code = UNPINNED_INSTALL.code;
    let line = |server: &Server| {
        let finding = server
            .findings
            .iter()
            .find(|finding| finding.rule == &UNPINNED_INSTALL)?;
        let checked: Vec<&str> = finding.evidence.iter().map(|line| &**line).collect();
        Some(format!(
            "{}: {}. {}",
            server.name,
            checked.join("; "),
            finding.fix.as_ref()?.summary
        ))
    };
    let lines: Vec<String> = servers
        .iter()
        .filter(|server| server.root_cause.is_none())
        .filter_map(line)
        .collect();
    if !lines.is_empty() {
        let message = "these versions work, but are not pinned, so a client may run others";
        writeln!(out, "\n{CYAN}note[{code}]{CYAN:#}{BOLD}: {message}{BOLD:#}")?;
    }
    lines
        .iter()
        .try_for_each(|line| writeln!(out, "   {CYAN}|{CYAN:#} {}", one_line(line)))
}

fn row(server: &Server) -> [String; 4] {
    let first = server.findings.first();
    let detail = match server.root_cause {
        Some(code) => code.to_owned(),
        None if !server.checked => first
            .map(|note| one_line(&note.message))
            .unwrap_or_default(),
        None => {
            let warned = warnings(server)
                .next()
                .map(|_| format!("warnings: {}", wording::list(warnings(server))));
            let parts = [
                server
                    .layers
                    .tools
                    .is_passed()
                    .then(|| wording::count(server.tools.len(), "tool")),
                server.protocol.version.map(String::from),
                warned,
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        }
    };
    [
        one_line(&server.name),
        server.target.client.unwrap_or("-").to_owned(),
        verdict_name(server).to_owned(),
        detail,
    ]
}

fn warnings(server: &Server) -> impl Iterator<Item = &'static str> {
    server
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Warning)
        .map(|finding| finding.code)
}

fn details(out: &mut String, server: &Server) -> fmt::Result {
    let target = &server.target;
    let about = [
        target.client,
        target.config.as_deref().or(target.address.as_deref()),
    ]
    .into_iter()
    .flatten();
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}\n",
        one_line(&server.name),
        one_line(&about.collect::<Vec<_>>().join(", "))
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
    server.findings.iter().try_for_each(|it| finding(out, it))?;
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
    let place = finding
        .location
        .as_ref()
        .map(|at| format!("{}:{}:{}", at.file, at.line, at.column));
    if let Some((location, place)) = finding.location.as_ref().zip(place.as_ref()) {
        writeln!(out, "  {CYAN}-->{CYAN:#} {}", one_line(place))?;
        snippet(out, location, style)?;
    }
    let is_snippet = |evidence: &&crate::redact::Clean| {
        place
            .as_ref()
            .is_some_and(|place| evidence.starts_with(place))
    };
    let mut lines = finding
        .evidence
        .iter()
        .filter(|evidence| !is_snippet(evidence))
        .flat_map(|evidence| evidence.lines());
    lines
        .by_ref()
        .take(most_evidence)
        .try_for_each(|line| writeln!(out, "   {CYAN}|{CYAN:#} {line}"))?;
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
    let (indent, carets) = (
        " ".repeat(before.chars().count()),
        "^".repeat(inside.chars().count().max(1)),
    );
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
    let names = rows
        .iter()
        .map(|row| one_line(&row.tool).chars().take(32).collect());
    let mut columns: Vec<Vec<String>> =
        vec![["tool".to_owned()].into_iter().chain(names).collect()];
    for (index, client) in table.clients.iter().enumerate() {
        let cells = rows.iter().map(|row| {
            row.effects
                .get(index)
                .copied()
                .flatten()
                .map_or("·", |effect| effect.word())
        });
        columns.push(
            [*client]
                .into_iter()
                .chain(cells)
                .map(String::from)
                .collect(),
        );
    }
    writeln!(out)?;
    for row in 0..=rows.len() {
        let cell = |column: &Vec<String>| {
            let width = column
                .iter()
                .map(|cell| cell.chars().count())
                .max()
                .unwrap_or_default();
            format!("  {:width$}", column[row])
        };
        let style = if row == 0 { DIM } else { Style::new() };
        writeln!(
            out,
            "{style}{}{style:#}",
            columns.iter().map(cell).collect::<String>().trim_end()
        )?;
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
        _ if !server.checked => "the entry is only listed".to_owned(),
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
    writeln!(out, "\n{style}{}:{style:#} {reason}", verdict_name(server))?;
    for condition in server
        .acceptance
        .iter()
        .filter(|_| matches!(server.verdict, Verdict::Accepted | Verdict::Called))
    {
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

fn verdict_name(server: &Server) -> &'static str {
    if server.checked {
        server.verdict.name()
    } else {
        "not started"
    }
}

fn verdict_style(server: &Server) -> Style {
    match server.verdict {
        _ if !server.checked => DIM,
        Verdict::Failed => RED,
        Verdict::Stopped => YELLOW,
        _ => GREEN,
    }
}

/// A server's text must not be able to start a line of the report.
pub(super) fn one_line(text: &str) -> String {
    text.replace('\n', "\\n")
}
