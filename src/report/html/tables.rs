//! The tables: each client's totals, tools by client, the runs of a test file, and the checks of
//! `conform` by revision.

use std::fmt::{Result, Write};

use super::escape::{Prose, Text};
use crate::report::{
    Portability,
    conformance::{CheckOutcome, Conformance},
    suite::Tests,
    totals::{Client, HEADINGS, footnotes},
};

const EMPTY_CELL: &str = "<td>·";

pub(crate) fn totals(out: &mut String, clients: &[Client]) -> Result {
    let [corner, columns @ ..] = HEADINGS;
    open(out, "Totals for each client", corner, &columns)?;
    for client in clients {
        let [name, cells @ ..] = client.cells(str::to_owned);
        write!(out, "<tr><th scope=row>{}", Text(&name))?;
        for text in cells {
            write!(out, "<td>{}", Text(&text))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "</table></div>")?;
    for footnote in footnotes(clients) {
        writeln!(out, "<p><small>{}</small></p>", Prose(&footnote))?;
    }
    Ok(())
}

pub(crate) fn portability(out: &mut String, table: &Portability, server: usize) -> Result {
    open(
        out,
        &format!("Tools by client, server {server}"),
        "Tool",
        &table.clients,
    )?;
    for row in &table.tools {
        write!(out, "<tr><th scope=row class=method>{}", Text(&row.tool))?;
        for effect in &row.effects {
            match effect {
                Some(effect) => cell(out, effect.word(), effect.word())?,
                None => out.push_str(EMPTY_CELL),
            }
        }
        writeln!(out)?;
    }
    writeln!(out, "</table></div>")
}

pub(crate) fn conformance(out: &mut String, table: &Conformance, server: usize) -> Result {
    open(
        out,
        &format!("Conformance, server {server}"),
        "Requirement",
        &table.revisions,
    )?;
    let mut rows: Vec<_> = table
        .rows()
        .filter(|row| row.outcome() != CheckOutcome::Inapplicable)
        .collect();
    rows.sort_by_key(|row| row.outcome());
    for row in rows {
        let check = row.newest;
        write!(
            out,
            "<tr><th scope=row class=requirement>{} <small>{} · {}</small>",
            Prose(check.requirement),
            check.level,
            check.code
        )?;
        for result in &row.cells {
            match result.map(|result| result.outcome) {
                None | Some(CheckOutcome::Inapplicable) => out.push_str(EMPTY_CELL),
                Some(outcome @ CheckOutcome::Untested) => cell(out, outcome.name(), "blocked")?,
                Some(outcome) => cell(out, outcome.name(), outcome.name())?,
            }
        }
        writeln!(out)?;
    }
    writeln!(out, "</table></div>")
}

pub(crate) fn tests(out: &mut String, tests: &Tests) -> Result {
    open(out, "Tests", "Test", &["Revision", "Status"])?;
    for run in &tests.runs {
        write!(
            out,
            "<tr><th scope=row class=requirement>{} <small>{}</small><td>{}",
            Text(&run.name),
            Text(run.remark()),
            run.revision.unwrap_or("·")
        )?;
        cell(out, run.status.name(), run.status.name())?;
        writeln!(out)?;
    }
    writeln!(out, "</table></div>")
}

/// The frame scrolls, so it needs a name and a place in the tab order.
fn open(out: &mut String, name: &str, corner: &str, columns: &[&str]) -> Result {
    write!(
        out,
        "<div class=\"scroll card\" tabindex=0 role=region \
         aria-label=\"{name}\"><table>\n<thead><tr><th scope=col>{corner}"
    )?;
    for column in columns {
        write!(out, "<th scope=col>{}", Text(column))?;
    }
    writeln!(out, "\n<tbody>")
}

fn cell(out: &mut String, word: &str, class: &str) -> Result {
    write!(out, "<td><span class=\"pill {class}\">{word}</span>")
}
