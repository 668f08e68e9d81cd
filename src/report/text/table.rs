//! A row for each of several servers.

use std::fmt::{self, Write};

use anstyle::Style;

use super::{
    DIM, YELLOW, one_line,
    page::{Page, display_width, padded, shortened, widest},
    verdict_style,
};
use crate::{
    base::wording,
    diagnosis::{Diagnosis, Verdict},
    redact::Clean,
    report::{Server, summary},
    rules::{Investigation, View},
};

const GAP: &str = "  ";
/// The mark, and the space after it.
const MARK_WIDTH: usize = 2;
const VERDICT_WIDTH: usize = "connected".len();
const START_WIDTH: usize = "999 ms".len();
/// In less than this, the mark alone gives the verdict.
const WIDTH_FOR_VERDICTS: usize = 72;

pub(crate) struct Row {
    name: String,
    client: String,
    pub verdict: Verdict,
    start: String,
    /// Why it does not work or was skipped, or else how many tools it has.
    detail: String,
    is_warned: bool,
}

impl Row {
    pub(super) fn of(server: &Server, is_warned: bool) -> Self {
        let code = server.findings.first().map(|finding| finding.code);
        let tools = server
            .layers
            .tools
            .is_passed()
            .then_some(server.tools.len());
        let start = server
            .startup_seconds
            .and_then(|seconds| std::time::Duration::try_from_secs_f64(seconds).ok());
        Self {
            name: one_line(&server.name),
            client: one_line(server.target.client_label().as_deref().unwrap_or("-")),
            verdict: server.verdict,
            start: start.map(wording::duration).unwrap_or_default(),
            detail: detail(server.verdict, code, tools),
            is_warned,
        }
    }

    /// The row of a check that has just ended, which is cheaper to make than its whole report.
    pub(crate) fn early(name: &Clean, investigation: &Investigation) -> Self {
        let view = View::new(investigation);
        let diagnosis = Diagnosis::of(&view);
        let code = diagnosis.findings.first().map(|finding| finding.rule.code);
        let tools = view.listing().map(|listing| listing.tools.len());
        let start = summary::startup(&view);
        Self {
            name: one_line(name),
            client: view
                .target
                .client
                .map_or("-", |client| client.name)
                .to_owned(),
            verdict: diagnosis.verdict,
            start: start.map(wording::duration).unwrap_or_default(),
            detail: detail(diagnosis.verdict, code, tools),
            is_warned: false,
        }
    }

    fn mark(&self) -> (char, Style) {
        let mark = match self.verdict {
            Verdict::Failed => '✗',
            Verdict::Stopped => '■',
            Verdict::Skipped => '·',
            _ if self.is_warned => return ('!', YELLOW),
            _ => '✓',
        };
        (mark, verdict_style(self.verdict))
    }
}

fn detail(verdict: Verdict, first_code: Option<&str>, tools: Option<usize>) -> String {
    match tools {
        _ if !verdict.is_working() => first_code.unwrap_or_default().to_owned(),
        Some(tools) => wording::count(tools, "tool"),
        None => String::new(),
    }
}

pub(crate) fn write(page: &mut Page, rows: &[&Row]) -> fmt::Result {
    let columns = Columns::new(rows, page.layout.width);
    let header = columns.line("SERVER", "CLIENT", "START", "VERDICT");
    writeln!(page, "{DIM}  {}{DIM:#}", header.trim_end())?;
    for row in rows {
        let (mark, style) = row.mark();
        let word = verdict_style(row.verdict);
        let verdict = format!("{word}{}{word:#}", row.verdict.name());
        let cells = columns.line(&row.name, &row.client, &row.start, &verdict);
        let cells = format!("{style}{mark}{style:#} {cells}{GAP}");
        page.words("", "    ", &[&cells, &row.detail])?;
    }
    Ok(())
}

struct Columns {
    name: usize,
    client: usize,
    has_verdict: bool,
}

impl Columns {
    fn new(rows: &[&Row], width: usize) -> Self {
        let client =
            widest(rows.iter().map(|row| row.client.as_str()).chain(["CLIENT"])).min(width / 3);
        let has_verdict = width >= WIDTH_FOR_VERDICTS;
        let mut others = vec![
            client,
            START_WIDTH,
            widest(rows.iter().map(|row| &row.detail)),
        ];
        others.extend(has_verdict.then_some(VERDICT_WIDTH));
        let taken = MARK_WIDTH + others.iter().map(|other| other + GAP.len()).sum::<usize>();
        // The names give way, down to a part of the line. After that a long detail wraps.
        let room = width.saturating_sub(taken).max(width / 5);
        let names = rows.iter().map(|row| row.name.as_str());
        Self {
            name: widest(names).min(room).max(display_width("SERVER")),
            client,
            has_verdict,
        }
    }

    fn line(&self, name: &str, client: &str, start: &str, verdict: &str) -> String {
        let mut cells = vec![
            padded(&shortened(name, self.name), self.name),
            padded(&shortened(client, self.client), self.client),
            format!("{start:>START_WIDTH$}"),
        ];
        cells.extend(self.has_verdict.then(|| padded(verdict, VERDICT_WIDTH)));
        cells.join(GAP)
    }
}
