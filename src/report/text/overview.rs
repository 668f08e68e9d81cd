//! Several servers at a terminal: a table, the details of those that do not work, and the count.

use std::fmt::{self, Write};

use super::{BOLD, CYAN, DIM, details, one_line, verdict_style, widest};
use crate::{
    base::wording,
    diagnosis::Verdict,
    report::{Server, join_present},
    rules::{Severity, client::scope::LOG_SHOWS_LITTLE, launch::UNPINNED_INSTALL},
};

pub(super) fn write(out: &mut String, servers: &[Server]) -> fmt::Result {
    table(out, servers)?;
    causes(out, servers)?;
    unpinned(out, servers)?;
    omission(out, servers)?;
    totals(out, servers)?;
    gaps(out, servers)
}

fn table(out: &mut String, servers: &[Server]) -> fmt::Result {
    let header = ["SERVER", "CLIENT", "VERDICT"].map(String::from);
    let rows: Vec<[String; 3]> = servers.iter().map(cells).collect();
    let [names, clients, verdicts] = [0, 1, 2]
        .map(|column| widest(rows.iter().chain([&header]).map(|row| row[column].as_str())));
    writeln!(
        out,
        "{DIM}{:names$}  {:clients$}  {}{DIM:#}",
        header[0], header[1], header[2]
    )?;
    for (server, [name, client, verdict]) in servers.iter().zip(&rows) {
        let style = verdict_style(server);
        let detail = detail(server);
        writeln!(
            out,
            "{name:names$}  {client:clients$}  {style}{verdict:verdicts$}{style:#}  {detail}"
        )?;
    }
    Ok(())
}

/// A server's cells in the columns that have a header.
fn cells(server: &Server) -> [String; 3] {
    [
        one_line(&server.name),
        server.target.client.unwrap_or("-").to_owned(),
        server.verdict.name().to_owned(),
    ]
}

/// What ends a server's row.
fn detail(server: &Server) -> String {
    if let Some(code) = server.root_cause {
        return code.to_owned();
    }
    if server.is_skipped() {
        let note = server.findings.first();
        return note.map(|note| one_line(&note.message)).unwrap_or_default();
    }
    let mut parts = Vec::new();
    if server.layers.tools.is_passed() {
        parts.push(wording::count(server.tools.len(), "tool"));
    }
    if let Some(version) = server.protocol.version {
        parts.push(version.to_owned());
    }
    if warnings(server).next().is_some() {
        parts.push(format!("warnings: {}", wording::list(warnings(server))));
    }
    parts.join(", ")
}

/// The details of each server that failed or was stopped.
fn causes(out: &mut String, servers: &[Server]) -> fmt::Result {
    // A gate that stops many servers for one reason is explained once.
    let mut explained: Vec<(&str, &str)> = Vec::new();
    for server in servers.iter().filter(|server| server.root_cause.is_some()) {
        if let [gate] = server.findings.as_slice()
            && gate.severity == Severity::Stop
        {
            let reason = (gate.code, gate.fix.as_ref().map_or("", |fix| &fix.summary));
            if explained.contains(&reason) {
                continue;
            }
            explained.push(reason);
        }
        writeln!(out)?;
        details(out, server)?;
    }
    Ok(())
}

/// One note for all the working servers whose version may change, since their details are not
/// shown.
fn unpinned(out: &mut String, servers: &[Server]) -> fmt::Result {
    let lines: Vec<String> = servers
        .iter()
        .filter(|server| server.root_cause.is_none())
        .filter_map(unpinned_line)
        .collect();
    if lines.is_empty() {
        return Ok(());
    }
    let code = UNPINNED_INSTALL.code;
    let message = "these versions work, but are not pinned, so a client may run others";
    writeln!(out, "\n{CYAN}note[{code}]{CYAN:#}{BOLD}: {message}{BOLD:#}")?;
    for line in &lines {
        writeln!(out, "   {CYAN}|{CYAN:#} {}", one_line(line))?;
    }
    Ok(())
}

fn unpinned_line(server: &Server) -> Option<String> {
    let finding = server
        .findings
        .iter()
        .find(|finding| finding.rule == &UNPINNED_INSTALL)?;
    let checked: Vec<&str> = finding.evidence.iter().map(|line| &**line).collect();
    let fix = &finding.fix.as_ref()?.summary;
    Some(format!("{}: {}. {fix}", server.name, checked.join("; ")))
}

/// What the log or the list that all the rows come from does not show.
fn omission(out: &mut String, servers: &[Server]) -> fmt::Result {
    let mut findings = servers.iter().flat_map(|server| &server.findings);
    let Some(note) = findings.find(|finding| finding.rule == &LOG_SHOWS_LITTLE) else {
        return Ok(());
    };
    let (code, message) = (note.code, one_line(&note.message));
    writeln!(out, "\n{CYAN}note[{code}]{CYAN:#}{BOLD}: {message}{BOLD:#}")
}

fn totals(out: &mut String, servers: &[Server]) -> fmt::Result {
    let counts = [
        count(servers, "working", |server| server.verdict.is_working()),
        count(servers, "failed", |server| {
            server.verdict == Verdict::Failed
        }),
        count(servers, "stopped", |server| {
            server.verdict == Verdict::Stopped
        }),
        count(servers, "skipped", Server::is_skipped),
    ];
    let counts = join_present(counts.iter().map(Option::as_deref));
    let has_hidden_warnings = servers
        .iter()
        .any(|server| server.verdict.is_working() && warnings(server).next().is_some());
    let hint = if has_hidden_warnings {
        "; --server NAME shows a working server's warnings"
    } else {
        ""
    };
    let total = wording::count(servers.len(), "server");
    writeln!(out, "\n{BOLD}{total}:{BOLD:#} {counts}{hint}")
}

/// One line for what the verdicts of the working servers leave out.
fn gaps(out: &mut String, servers: &[Server]) -> fmt::Result {
    let is_uncalled = |server: &Server| {
        server.verdict.is_working() && server.reproduce.is_some() && server.call.is_none()
    };
    let has_more = servers.iter().any(|server| !server.not_covered.is_empty());
    let gaps = match (servers.iter().any(is_uncalled), has_more) {
        (true, true) => "tool calls (--echo or --call), and what --server NAME lists",
        (true, false) => "tool calls (--echo or --call)",
        (false, true) => "what --server NAME lists under each verdict",
        (false, false) => return Ok(()),
    };
    writeln!(out, "  {DIM}not covered: {gaps}{DIM:#}")
}

/// Such as "3 working", unless no server is in that state.
fn count(servers: &[Server], state: &str, is_in_state: fn(&Server) -> bool) -> Option<String> {
    match servers.iter().filter(|server| is_in_state(server)).count() {
        0 => None,
        count => Some(format!("{count} {state}")),
    }
}

fn warnings(server: &Server) -> impl Iterator<Item = &'static str> {
    server
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Warning)
        .map(|finding| finding.code)
}
