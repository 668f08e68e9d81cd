//! Several servers at a terminal: a row each, what is worth a remark, what to do, and the count.

use std::fmt::{self, Write};

use super::{
    BOLD, DIM, Page, action_list,
    remarks::{Detail, Remarks},
    server,
    table::{self, Row},
    totals,
};
use crate::{
    base::wording,
    diagnosis::Verdict,
    report::{Server, actions, totals::Client},
};

/// The most lines between the rows and the count. With thirty rows, a report then has a hundred.
const BELOW_THE_ROWS: usize = 64;

pub(super) fn write(page: &mut Page, servers: &[Server], clients: &[Client]) -> fmt::Result {
    let remarks = Remarks::of(servers);
    let rows: Vec<Row> = servers
        .iter()
        .map(|server| Row::of(server, remarks.singles_out(server)))
        .collect();
    table::write(page, &Vec::from_iter(&rows))?;
    let actions = actions::of(servers);
    let below_the_rows = |page: &mut Page, detail: Detail| {
        totals::write(page, clients)?;
        if page.layout.is_verbose {
            in_full(page, servers)?;
        } else {
            remarks.write(page, detail)?;
            gaps(page, servers)?;
        }
        action_list::write(page, &actions)
    };
    let fits = page.layout.is_verbose
        || page.height_of(|draft| below_the_rows(draft, Detail::Messages)) <= BELOW_THE_ROWS;
    let detail = if fits {
        Detail::Messages
    } else {
        Detail::Codes
    };
    below_the_rows(page, detail)?;
    let total = wording::count(servers.len(), "server");
    let tally = tally(servers.iter().map(|server| server.verdict));
    writeln!(page)?;
    page.hanging(&format!("{BOLD}{total}:{BOLD:#} "), &tally)
}

fn in_full(page: &mut Page, servers: &[Server]) -> fmt::Result {
    for server in servers {
        writeln!(page)?;
        server::write(page, server)?;
    }
    Ok(())
}

/// What the verdicts of the working servers leave out, and where the rest of the report is.
fn gaps(page: &mut Page, servers: &[Server]) -> fmt::Result {
    let is_uncalled = |server: &Server| {
        server.verdict.is_working() && server.reproduce.is_some() && server.call.is_none()
    };
    let has_more = servers.iter().any(|server| !server.not_covered.is_empty());
    let gaps = match (servers.iter().any(is_uncalled), has_more) {
        (true, true) => Some("tool calls (--echo or --call), and what --verbose lists"),
        (true, false) => Some("tool calls (--echo or --call)"),
        (false, true) => Some("what --verbose lists under each verdict"),
        (false, false) => None,
    };
    if let Some(gaps) = gaps {
        page.paragraph("", "  ", &format!("{DIM}not covered: {gaps}{DIM:#}"))?;
    }
    let hint = if actions::names(servers.iter()).len() > 1 {
        "--verbose shows layers and evidence, and --server NAME picks a server"
    } else {
        "--verbose shows layers and evidence"
    };
    page.paragraph("", "  ", &format!("{DIM}{hint}{DIM:#}"))
}

/// Such as "3 working, 1 failed".
pub(crate) fn tally(verdicts: impl Iterator<Item = Verdict>) -> String {
    let states: Vec<&str> = verdicts.map(state).collect();
    let mut counts = Vec::new();
    for state in ["working", "failed", "stopped", "skipped"] {
        let count = states.iter().filter(|other| **other == state).count();
        if count > 0 {
            counts.push(format!("{count} {state}"));
        }
    }
    counts.join(", ")
}

fn state(verdict: Verdict) -> &'static str {
    if verdict.is_working() {
        "working"
    } else {
        verdict.name()
    }
}
