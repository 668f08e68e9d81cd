//! The hand-over: a report to paste into an issue for whoever owns the broken layer.

use std::fmt::{Result, Write};

use super::{
    Finding, Location, Portability, Report, Server,
    actions::{self, Action},
    conformance::{CheckOutcome, Conformance},
    handover,
    suite::Tests,
    totals::{Client, HEADINGS, footnotes},
};
use crate::{
    base::{
        Layer,
        wording::{count, list},
    },
    diagnosis::Verdict,
    rules::Severity,
};

/// Issue trackers limit the length of a post, and the JSON report has the rest.
const MOST_LINES: usize = 20;

pub(crate) fn write(out: &mut String, report: &Report) -> Result {
    if report.servers.len() > 1 {
        action_list(out, &actions::of(&report.servers))?;
        overview(out, &report.servers)?;
        totals(out, &report.clients)?;
    }
    for one in &report.servers {
        if report.servers.len() == 1 || has_more_than_notes(one) {
            server(out, one)?;
        }
    }
    writeln!(
        out,
        "Written by {}. Values that may be secret, e-mail addresses and private folders are \
         masked.",
        handover::maker()
    )
}

fn action_list(out: &mut String, actions: &[Action]) -> Result {
    if actions.is_empty() {
        return writeln!(out, "## MCP servers\n");
    }
    writeln!(out, "## MCP servers: what to do\n")?;
    for (number, action) in (1..).zip(actions) {
        let lead = format!("{number}. ");
        let bullet = format!("{:width$}-", "", width = lead.len());
        let rule = code(action.finding.code);
        writeln!(out, "{lead}{rule}: {}", prose(&action.problem))?;
        for place in &action.places {
            let names: Vec<String> = place.names.iter().map(|name| code(name)).collect();
            let whereabouts = code(&place.whereabouts(usize::MAX).concat());
            writeln!(
                out,
                "{bullet} **Where:** {} {whereabouts}",
                names.join(", ")
            )?;
        }
        for (label, text) in action.facts() {
            writeln!(out, "{bullet} **{}:** {}", prose(&label), prose(&text))?;
        }
    }
    writeln!(out)
}

fn overview(out: &mut String, servers: &[Server]) -> Result {
    writeln!(
        out,
        "| Server | Client | Verdict | Root cause |\n|---|---|---|---|"
    )?;
    for server in servers {
        let client = cell(&server.target.client_label().unwrap_or_default());
        let cause = server.root_cause.unwrap_or_default();
        writeln!(
            out,
            "| {} | {client} | {} | {} |",
            cell(&server.name),
            server.verdict.name(),
            code(cause)
        )?;
    }
    writeln!(out)
}

fn totals(out: &mut String, clients: &[Client]) -> Result {
    if clients.is_empty() {
        return Ok(());
    }
    let rule = "---|".repeat(HEADINGS.len());
    writeln!(out, "| {} |\n|{rule}", HEADINGS.join(" | "))?;
    for client in clients {
        let cells = client.cells(str::to_owned).map(|text| cell(&text));
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    for footnote in footnotes(clients) {
        // A line that began with a plus would be a list.
        writeln!(out, "\nNote: {}", prose(&footnote))?;
    }
    writeln!(out)
}

fn has_more_than_notes(server: &Server) -> bool {
    server
        .findings
        .iter()
        .any(|finding| finding.severity != Severity::Note)
}

fn server(out: &mut String, server: &Server) -> Result {
    writeln!(
        out,
        "## MCP server {}: {}\n",
        code(&server.name),
        server.verdict.name()
    )?;
    let label = if server.cause().is_some() {
        "Symptom"
    } else {
        "Outcome"
    };
    writeln!(out, "- **{label}:** {}", prose(handover::symptom(server)))?;
    for (label, value) in handover::facts(server) {
        writeln!(out, "- **{label}:** {}", prose(&value))?;
    }
    if let Some(load) = &server.load {
        writeln!(out, "- **Load:** {load}")?;
    }
    layers(out, server)?;
    if let Some(all) = &server.tests {
        tests(out, all)?;
    }
    for found in &server.findings {
        finding(out, found)?;
    }
    if matches!(server.verdict, Verdict::Accepted | Verdict::Called) {
        acceptance(out, server)?;
    }
    portability(out, &server.portability)?;
    if let Some(table) = &server.conformance {
        conformance(out, table)?;
    }
    exchange(out, server)?;
    if let Some(command) = &server.reproduce {
        writeln!(out, "### To reproduce\n")?;
        block(out, "sh", [&**command])?;
    }
    Ok(())
}

fn layers(out: &mut String, server: &Server) -> Result {
    writeln!(out, "\n| Layer | Status | What was seen |\n|---|---|---|")?;
    for layer in Layer::ALL {
        let status = server.layers.get(layer).name();
        let seen = cell(server.summaries.get(layer));
        let has_cause = server.cause().is_some_and(|cause| cause.layer == layer);
        let bold = if has_cause { "**" } else { "" };
        writeln!(out, "| {} | {bold}{status}{bold} | {seen} |", layer.name())?;
    }
    writeln!(out)
}

/// Those that did not pass come first, since a long table is cut.
fn tests(out: &mut String, tests: &Tests) -> Result {
    writeln!(out, "### Tests\n\n{}.\n", tests.tally())?;
    writeln!(out, "| Test | Revision | Status | Why |\n|---|---|---|---|")?;
    let (passed, others): (Vec<_>, Vec<_>) =
        tests.runs.iter().partition(|run| run.status.is_passed());
    for run in others.iter().chain(&passed).take(MOST_LINES) {
        writeln!(
            out,
            "| {} | {} | {} | {} |",
            cell(&run.name),
            run.revision.unwrap_or_default(),
            run.status.name(),
            cell(run.remark())
        )?;
    }
    end_table(out, tests.runs.len(), "more run")
}

/// Says how many of its `rows` a table leaves out.
fn end_table(out: &mut String, rows: usize, noun: &str) -> Result {
    match rows.saturating_sub(MOST_LINES) {
        0 => writeln!(out),
        more => writeln!(out, "\nThe table leaves out {}.\n", count(more, noun)),
    }
}

fn acceptance(out: &mut String, server: &Server) -> Result {
    writeln!(out, "### Acceptance\n")?;
    for condition in &server.acceptance {
        let tick = if condition.met { 'x' } else { ' ' };
        let evidence = prose(&condition.evidence);
        writeln!(out, "- [{tick}] {}: {evidence}", condition.name)?;
    }
    writeln!(out)
}

fn finding(out: &mut String, finding: &Finding) -> Result {
    writeln!(
        out,
        "### `{}` ({})\n",
        finding.code,
        finding.severity_name()
    )?;
    writeln!(
        out,
        "In the {} layer: {}\n",
        finding.layer.name(),
        prose(&finding.message)
    )?;
    let place = finding.location.as_ref().map(Location::with_snippet);
    let mut lines = place
        .as_deref()
        .into_iter()
        .chain(handover::evidence(finding));
    let shown: Vec<_> = lines.by_ref().take(MOST_LINES).collect();
    let more = match lines.count() {
        0 => None,
        more => Some(format!("and {more} more")),
    };
    if !shown.is_empty() {
        block(out, "text", shown.into_iter().chain(more.as_deref()))?;
    }
    if let Some(fix) = &finding.fix {
        writeln!(
            out,
            "**Fix{}:** {}\n",
            if fix.proven { " (proven)" } else { "" },
            prose(&fix.summary)
        )?;
    }
    if finding.severity == Severity::Error && !finding.source.is_empty() {
        writeln!(out, "Source: <{}>\n", finding.source)?;
    }
    Ok(())
}

fn portability(out: &mut String, table: &Portability) -> Result {
    if table.tools.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "### Tools by client\n\n| Tool | {} |\n|---|{}",
        table.clients.join(" | "),
        "---|".repeat(table.clients.len())
    )?;
    for row in table.tools.iter().take(MOST_LINES) {
        let effects: Vec<_> = row
            .effects
            .iter()
            .map(|effect| effect.map_or("", |effect| effect.word()))
            .collect();
        writeln!(out, "| {} | {} |", cell(&row.tool), effects.join(" | "))?;
    }
    end_table(out, table.tools.len(), "more tool")
}

fn conformance(out: &mut String, table: &Conformance) -> Result {
    let (passed, open): (Vec<_>, Vec<_>) = table
        .rows()
        .filter(|row| row.outcome() != CheckOutcome::Inapplicable)
        .partition(|row| row.outcome() == CheckOutcome::Passed);
    writeln!(
        out,
        "### Conformance\n\n{} passed in {}.\n",
        count(passed.len(), "check"),
        list(&table.revisions)
    )?;
    if open.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "| Requirement | Level | {} |\n|---|---|{}",
        table.revisions.join(" | "),
        "---|".repeat(table.revisions.len())
    )?;
    for row in open {
        let outcomes: Vec<_> = row
            .cells
            .iter()
            .map(|result| result.map_or("", |result| result.outcome.name()))
            .collect();
        writeln!(
            out,
            "| {} | {} | {} |",
            cell(row.newest.requirement),
            row.newest.level,
            outcomes.join(" | ")
        )?;
    }
    writeln!(out)
}

fn exchange(out: &mut String, server: &Server) -> Result {
    let runs = (1..)
        .zip(&server.runs)
        .filter(|(_, run)| run.experiment.is_none());
    let steps: Vec<_> = runs
        .flat_map(|(number, run)| run.steps.iter().map(move |step| (number, step)))
        .collect();
    if steps.is_empty() {
        return Ok(());
    }
    let title = if steps.len() > MOST_LINES {
        "End of the exchange"
    } else {
        "Exchange"
    };
    writeln!(
        out,
        "### {title}\n\n| Run | Method | JSON-RPC id | Time | Outcome |\n|---|---|---|---|---|"
    )?;
    for (run, step) in &steps[steps.len().saturating_sub(MOST_LINES)..] {
        let id = step
            .id
            .as_ref()
            .map(|id| cell(&id.to_string()))
            .unwrap_or_default();
        let time = step.milliseconds.map(handover::latency).unwrap_or_default();
        writeln!(
            out,
            "| {run} | {} | {id} | {time} | {} |",
            cell(&step.method),
            cell(&handover::outcome(step))
        )?;
    }
    writeln!(out)
}

/// A fenced block that nothing inside it can close.
fn block<'a>(out: &mut String, language: &str, lines: impl IntoIterator<Item = &'a str>) -> Result {
    let text = lines.into_iter().collect::<Vec<_>>().join("\n");
    let fence = "`".repeat(longest_backticks(&text).max(2) + 1);
    writeln!(out, "{fence}{language}\n{text}\n{fence}\n")
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let fence = "`".repeat(longest_backticks(text) + 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{fence}{space}{}{space}{fence}", text.replace('\n', " "))
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`')
        .map(str::len)
        .max()
        .unwrap_or_default()
}

/// Text in which nothing is markup but its own code spans.
fn prose(text: &str) -> String {
    let mut out = String::new();
    for (piece, is_code) in handover::pieces(text) {
        for word in piece.split_inclusive(|c: char| !is_code && c.is_whitespace()) {
            let bare = if is_code { word } else { word.trim_end() };
            if is_code || becomes_link(word) {
                // Two code spans that touch would be read as one broken one.
                if out.ends_with('`') {
                    out.push(' ');
                }
                out += &code(bare);
            } else {
                escape(&mut out, bare);
            }
            if bare.len() < word.len() {
                out.push(' ');
            }
        }
    }
    out
}

/// Trackers make links, mentions and references of these, and a backslash does not stop them.
fn becomes_link(word: &str) -> bool {
    word.contains(['@', '#']) || word.contains("://") || word.to_ascii_lowercase().contains("www.")
}

fn escape(out: &mut String, word: &str) {
    for (at, character) in word.char_indices() {
        // An underscore inside a name means nothing, and people read this text unrendered too.
        let is_in_name = character == '_'
            && out.ends_with(char::is_alphanumeric)
            && word[at + 1..].starts_with(char::is_alphanumeric);
        if "\\`*_[]<>&~$".contains(character) && !is_in_name {
            out.push('\\');
        }
        out.push(character);
    }
}

/// Renderers disagree about an escaped bar in a table, so a look-alike stands in for it.
fn cell(text: &str) -> String {
    prose(&text.replace('|', "│"))
}
