//! The warnings and notes of several servers. Each kind is said once, however many have it.

use std::{
    collections::BTreeMap,
    fmt::{self, Write},
};

use super::{CYAN, DIM, Page, YELLOW, one_line};
use crate::{
    base::wording,
    report::{Finding, Server, actions::names, handover::as_clause},
    rules::{Severity, client::scope::LOG_SHOWS_LITTLE},
};

/// Up to this many servers are named, and a warning that more have may be of nearly all.
const MOST_NAMED: usize = 5;

pub(super) struct Remarks<'r> {
    /// By severity and code.
    kinds: BTreeMap<(Severity, &'static str), Remark<'r>>,
    working: usize,
}

struct Remark<'r> {
    first: &'r Finding,
    servers: Vec<&'r Server>,
    /// Whether all of its findings say the same.
    is_uniform: bool,
}

impl<'r> Remarks<'r> {
    pub(super) fn of(servers: &'r [Server]) -> Self {
        let mut kinds = BTreeMap::new();
        for server in servers {
            // A skipped entry has its reason in its row.
            let in_row = usize::from(server.is_skipped());
            for finding in server.findings.iter().skip(in_row) {
                if finding.severity <= Severity::Stop {
                    continue;
                }
                let kind = kinds.entry((finding.severity, finding.code));
                kind.or_insert_with(|| Remark::new(finding))
                    .add(server, finding);
            }
        }
        let working = servers.iter().filter(|server| server.verdict.is_working());
        Self {
            kinds,
            working: working.count(),
        }
    }

    /// Whether `server` has a warning that is not true of most servers.
    pub(super) fn singles_out(&self, server: &Server) -> bool {
        let warnings = server
            .findings
            .iter()
            .filter_map(|finding| self.kinds.get(&(Severity::Warning, finding.code)));
        warnings
            .map(|remark| remark.servers.len())
            .any(|count| count <= MOST_NAMED || 2 * count <= self.working)
    }

    pub(super) fn write(&self, page: &mut Page) -> fmt::Result {
        writeln!(page)?;
        let mut notes = Vec::new();
        for (&(severity, code), remark) in &self.kinds {
            if severity == Severity::Warning {
                let label = format!("{YELLOW}warning[{code}]{YELLOW:#}");
                let text = format!("{label} {}: {}", remark.subject(), remark.gist());
                page.paragraph("", "  ", &text)?;
            } else if remark.first.rule == &LOG_SHOWS_LITTLE {
                // It limits what every row means.
                let message = one_line(&remark.first.message);
                let text = format!("{CYAN}note[{code}]{CYAN:#}: {message}");
                page.paragraph("", "  ", &text)?;
            } else {
                notes.push(format!("{code} ({})", remark.servers.len()));
            }
        }
        if notes.is_empty() {
            return Ok(());
        }
        page.paragraph(
            "",
            "  ",
            &format!("{DIM}notes: {}{DIM:#}", notes.join(", ")),
        )
    }
}

impl<'r> Remark<'r> {
    fn new(first: &'r Finding) -> Self {
        Self {
            first,
            servers: Vec::new(),
            is_uniform: true,
        }
    }

    fn add(&mut self, server: &'r Server, finding: &Finding) {
        self.is_uniform &= finding.message == self.first.message;
        let last = self.servers.last();
        if !last.is_some_and(|last| std::ptr::eq(*last, server)) {
            self.servers.push(server);
        }
    }

    fn subject(&self) -> String {
        match names(self.servers.iter().copied()) {
            names if names.len() <= MOST_NAMED => one_line(&wording::list(names)),
            _ => wording::count(self.servers.len(), "server"),
        }
    }

    fn gist(&self) -> String {
        if self.is_uniform {
            one_line(&self.first.message)
        } else {
            as_clause(self.first.rule.title)
        }
    }
}
