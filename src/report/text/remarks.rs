//! The warnings and notes of several servers. Each kind is said once, however many have it.

use std::{
    collections::BTreeMap,
    fmt::{self, Write},
};

use super::{CYAN, DIM, Page, YELLOW, one_line};
use crate::{
    base::wording,
    report::{Finding, Server, actions::names, handover::as_clause},
    rules::{
        Severity,
        client::scope::LOG_SHOWS_LITTLE,
        config::{keys::OTHER_PROJECT, status::UNCHECKED},
    },
};

/// Up to this many servers are named, and a warning that more have may be of nearly all.
const MOST_NAMED: usize = 5;

pub(super) struct Remarks<'r> {
    /// By severity and code.
    kinds: BTreeMap<(Severity, &'static str), Remark<'r>>,
    /// The servers that were not checked, by the step that would check them.
    unchecked: BTreeMap<&'r str, Vec<&'r Server>>,
    working: usize,
}

/// How much is said of the warnings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Messages,
    /// For a report that is long without them.
    Codes,
}

struct Remark<'r> {
    first: &'r Finding,
    servers: Vec<&'r Server>,
    /// Whether all of its findings say the same.
    is_uniform: bool,
    /// Whether `--fix` repairs all of them.
    is_automatic: bool,
}

impl<'r> Remarks<'r> {
    pub(super) fn of(servers: &'r [Server]) -> Self {
        let mut kinds = BTreeMap::new();
        for server in servers {
            // A skipped entry has its reason in its row.
            let in_row = usize::from(server.is_skipped());
            for finding in server.findings.iter().skip(in_row) {
                if finding.is_to_do() {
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
            unchecked: unchecked(servers),
            working: working.count(),
        }
    }

    /// Whether `server` has a warning that is not true of most servers.
    pub(super) fn singles_out(&self, server: &Server) -> bool {
        let warnings = server
            .findings
            .iter()
            .filter_map(|finding| self.kinds.get(&(Severity::Warning, finding.code)));
        let mut counts = warnings.map(|remark| remark.servers.len());
        server.findings.iter().any(Finding::is_to_do)
            || counts.any(|count| count <= MOST_NAMED || 2 * count <= self.working)
    }

    pub(super) fn write(&self, page: &mut Page, detail: Detail) -> fmt::Result {
        writeln!(page)?;
        let mut warnings = Vec::new();
        let mut notes = Vec::new();
        for (&(severity, code), remark) in &self.kinds {
            if severity == Severity::Warning && detail == Detail::Codes {
                warnings.push(format!("{code} ({})", subject(&remark.servers)));
            } else if severity == Severity::Warning {
                let label = format!("{YELLOW}warning[{code}]{YELLOW:#}");
                let text = format!("{label} {}: {}", subject(&remark.servers), remark.gist());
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
        if !warnings.is_empty() {
            let text = format!("{YELLOW}warnings:{YELLOW:#} {}", warnings.join(", "));
            page.paragraph("", "  ", &text)?;
        }
        self.write_unchecked(page)?;
        if notes.is_empty() {
            return Ok(());
        }
        page.paragraph(
            "",
            "  ",
            &format!("{DIM}notes: {}{DIM:#}", notes.join(", ")),
        )
    }

    fn write_unchecked(&self, page: &mut Page) -> fmt::Result {
        for (step, servers) in self.unchecked.iter().take(MOST_NAMED) {
            let text = format!(
                "{CYAN}not checked:{CYAN:#} {}. {}",
                subject(servers),
                one_line(step)
            );
            page.paragraph("", "  ", &text)?;
        }
        let others = self.unchecked.values().skip(MOST_NAMED).map(Vec::len).sum();
        if others == 0 {
            return Ok(());
        }
        let others = wording::count(others, "more server");
        let text = format!("{CYAN}not checked:{CYAN:#} {others}; --verbose says how to check each");
        page.paragraph("", "  ", &text)
    }
}

fn unchecked(servers: &[Server]) -> BTreeMap<&str, Vec<&Server>> {
    let mut by_step: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for server in servers.iter().filter(|server| server.is_skipped()) {
        if let Some(finding) = server.findings.first()
            && [&OTHER_PROJECT, &UNCHECKED].contains(&finding.rule)
            && let Some(fix) = &finding.fix
        {
            by_step.entry(&fix.summary).or_default().push(server);
        }
    }
    by_step
}

fn subject(servers: &[&Server]) -> String {
    match names(servers.iter().copied()) {
        names if names.len() <= MOST_NAMED => one_line(&wording::list(names)),
        _ => wording::count(servers.len(), "server"),
    }
}

impl<'r> Remark<'r> {
    fn new(first: &'r Finding) -> Self {
        Self {
            first,
            servers: Vec::new(),
            is_uniform: true,
            is_automatic: true,
        }
    }

    fn add(&mut self, server: &'r Server, finding: &Finding) {
        self.is_uniform &= finding.message == self.first.message;
        self.is_automatic &= finding.fix.as_ref().is_some_and(|fix| fix.automatic);
        let last = self.servers.last();
        if !last.is_some_and(|last| std::ptr::eq(*last, server)) {
            self.servers.push(server);
        }
    }

    fn gist(&self) -> String {
        let gist = if self.is_uniform {
            one_line(&self.first.message)
        } else {
            as_clause(self.first.rule.title)
        };
        if self.is_automatic {
            return format!("{gist}. `--fix` repairs this");
        }
        gist
    }
}
