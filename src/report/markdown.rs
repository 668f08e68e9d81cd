//! The hand-over: a report to paste into an issue for whoever owns the broken layer.

use std::fmt::{Result, Write};

use super::{
    Finding, Portability, Report, Server,
    conformance::{CheckOutcome, Conformance},
    handover,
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
        writeln!(
            out,
            "| Server | Client | Verdict | Root cause |\n|---|---|---|---|"
        )?;
        for server in &report.servers {
            let (client, cause) = (
                server.target.client.unwrap_or_default(),
                server.root_cause.unwrap_or_default(),
            );
            writeln!(
                out,
                "| {} | {client} | {} | {} |",
                cell(&server.name),
                server.verdict_name(),
                code(cause)
            )?;
        }
        writeln!(out)?;
    }
    let is_worth_telling = |server: &&Server| {
        report.servers.len() == 1
            || server
                .findings
                .iter()
                .any(|it| it.severity != Severity::Note)
    };
    report
        .servers
        .iter()
        .filter(is_worth_telling)
        .try_for_each(|it| server(out, it))?;
    writeln!(
        out,
        "Written by {}. Values that may be secret, e-mail addresses and private folders are \
         masked.",
        handover::maker()
    )
}

fn server(out: &mut String, server: &Server) -> Result {
    writeln!(
        out,
        "## MCP server {}: {}\n",
        code(&server.name),
        server.verdict_name()
    )?;
    writeln!(
        out,
        "- **{}:** {}",
        if server.cause().is_some() {
            "Symptom"
        } else {
            "Outcome"
        },
        prose(handover::symptom(server))
    )?;
    handover::facts(server)
        .iter()
        .try_for_each(|(label, value)| writeln!(out, "- **{label}:** {}", prose(value)))?;
    writeln!(out, "\n| Layer | Status | What was seen |\n|---|---|---|")?;
    for layer in Layer::ALL {
        let (status, seen) = (
            server.layers.get(layer).name(),
            cell(server.summaries.get(layer)),
        );
        let bold = if server.cause().is_some_and(|cause| cause.layer == layer) {
            "**"
        } else {
            ""
        };
        writeln!(out, "| {} | {bold}{status}{bold} | {seen} |", layer.name())?;
    }
    writeln!(out)?;
    server.findings.iter().try_for_each(|it| finding(out, it))?;
    if matches!(server.verdict, Verdict::Accepted | Verdict::Called) {
        writeln!(out, "### Acceptance\n")?;
        for condition in &server.acceptance {
            writeln!(
                out,
                "- [{}] {}: {}",
                if condition.met { 'x' } else { ' ' },
                condition.name,
                prose(&condition.evidence)
            )?;
        }
        writeln!(out)?;
    }
    portability(out, &server.portability)?;
    server
        .conformance
        .iter()
        .try_for_each(|table| conformance(out, table))?;
    exchange(out, server)?;
    if let Some(command) = &server.reproduce {
        writeln!(out, "### To reproduce\n")?;
        block(out, "sh", [&**command])?;
    }
    Ok(())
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
    let place = finding.location.as_ref().map(|at| {
        format!(
            "{at}: {}",
            at.snippet
                .iter()
                .map(|part| &**part)
                .collect::<String>()
                .trim()
        )
    });
    let mut lines = place
        .as_deref()
        .into_iter()
        .chain(handover::evidence(finding));
    let shown: Vec<_> = lines.by_ref().take(MOST_LINES).collect();
    let more = Some(lines.count())
        .filter(|&more| more > 0)
        .map(|more| format!("and {more} more"));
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
    match table.tools.len().saturating_sub(MOST_LINES) {
        0 => writeln!(out),
        more => writeln!(
            out,
            "\nThe table leaves out {}.\n",
            count(more, "more tool")
        ),
    }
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
    let fence = "`".repeat(longest_backticks(text) + 1);
    let space = if text.contains('`') { " " } else { "" };
    if text.is_empty() {
        String::new()
    } else {
        format!("{fence}{space}{}{space}{fence}", text.replace('\n', " "))
    }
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
            // Trackers make links, mentions and references of these, and a backslash does not stop
            // them.
            let is_live = word.contains(['@', '#'])
                || word.contains("://")
                || word.to_ascii_lowercase().contains("www.");
            let bare = if is_code { word } else { word.trim_end() };
            if is_code || is_live {
                // Two code spans that touch would be read as one broken one.
                out.extend(out.ends_with('`').then_some(' '));
                out += &code(bare);
            } else {
                escape(&mut out, bare);
            }
            out.extend((bare.len() < word.len()).then_some(' '));
        }
    }
    out
}

fn escape(out: &mut String, word: &str) {
    for (at, character) in word.char_indices() {
        // An underscore inside a name means nothing, and people read this text unrendered too.
        let is_in_name = character == '_'
            && out.ends_with(char::is_alphanumeric)
            && word[at + 1..].starts_with(char::is_alphanumeric);
        out.extend(("\\`*_[]<>&~$".contains(character) && !is_in_name).then_some('\\'));
        out.push(character);
    }
}

/// Renderers disagree about an escaped bar in a table, so a look-alike stands in for it.
fn cell(text: &str) -> String {
    prose(&text.replace('|', "│"))
}
