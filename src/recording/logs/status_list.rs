//! The output of a client's own `mcp list`, as people paste it.

use super::{LoggedStart, clients, fits, meanings};
use crate::{
    clients::log::{ListLayout, Meanings},
    recording::SERVERS,
};

/// How many lines a wrapped reason may go on for. What follows a list is no part of its last row.
const REASON_LINES: usize = 4;

/// One server of a list.
struct Row {
    name: String,
    /// Its command line or its URL.
    target: String,
    /// The status, and any reason.
    status: String,
}

/// Empty if `text` holds no client's list.
pub(super) fn read(text: &str) -> Vec<LoggedStart> {
    // A chat or a word processor lengthens a dash that stands alone.
    let text = text.replace(" – ", " - ");
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    for client in clients() {
        let Some(list) = &client.format.status_list else {
            continue;
        };
        let rows = match list.layout {
            ListLayout::MarkedStatus => marked_status(&lines, list.statuses),
            ListLayout::MarkedName => marked_name(&lines, list.statuses),
            ListLayout::Tree => tree(&lines, list.statuses),
            ListLayout::Table => table(&lines, list.statuses),
        };
        let starts = rows.into_iter().take(SERVERS).map(|row| {
            let mut start = LoggedStart::listed(&row.name, client.profile, list, &row.target);
            meanings::apply_status(&row.status, list.statuses, &mut start);
            start
        });
        let starts: Vec<_> = starts.collect();
        if !starts.is_empty() {
            return starts;
        }
    }
    Vec::new()
}

/// A terminal may break a row at any space, so each paragraph is read as one line.
fn marked_status(lines: &[&str], statuses: Meanings) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for paragraph in lines.split(|line| line.is_empty()) {
        let text = paragraph.join("\n");
        let flat = paragraph.join(" ");
        let mut read_to = 0;
        for (dash, _) in flat.match_indices(" - ") {
            let Some(status) = flat.get(dash + 3..).and_then(after_mark) else {
                continue;
            };
            let before = text
                .get(read_to..dash)
                .filter(|_| is_status(status, statuses));
            let Some((reason, head)) = before.and_then(|text| split_at_name(text, read_to > 0))
            else {
                continue;
            };
            if let Some(previous) = rows.last_mut().filter(|_| read_to > 0) {
                previous.status = unwrapped(reason);
            }
            read_to = flat.len() - status.len();
            let status = unwrapped(text.get(read_to..).unwrap_or_default());
            rows.extend(Row::from_head(&head.replace('\n', " "), status));
        }
    }
    rows
}

/// Splits `text` before the line on which a row begins. A wrapped reason may have a colon too, but
/// after several words or after an error's code.
fn split_at_name(text: &str, follows_a_row: bool) -> Option<(&str, &str)> {
    let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts = std::iter::once(0).filter(|_| !follows_a_row).chain(breaks);
    let named: Vec<(usize, &str)> = starts
        .filter_map(|at| Some((at, name_at_start(text.get(at..)?)?)))
        .collect();
    let is_plain = |name: &str| {
        !name.contains(' ') && name.contains(char::is_lowercase) && !name.ends_with("Error")
    };
    let likeliest = named.iter().find(|(_, name)| is_plain(name));
    text.split_at_checked(likeliest.or(named.last())?.0)
}

fn name_at_start(text: &str) -> Option<&str> {
    let line = text.lines().next()?;
    let name = line.split_once(": ").map(|(name, _)| name);
    name.or_else(|| line.strip_suffix(':'))
}

fn unwrapped(text: &str) -> String {
    let lines: Vec<&str> = text.lines().take(REASON_LINES).collect();
    lines.join(" ")
}

fn marked_name(lines: &[&str], statuses: Meanings) -> Vec<Row> {
    let row = |line: &&str| {
        let (head, status) = after_mark(line)?.rsplit_once(") - ")?;
        let (head, _transport) = head
            .rsplit_once(" (")
            .filter(|_| is_status(status, statuses))?;
        let mut row = Row::from_head(head, status.to_owned())?;
        // An extension's server has ` (from EXTENSION)` after its name.
        row.name
            .truncate(row.name.find(" (").unwrap_or(row.name.len()));
        Some(row)
    };
    lines.iter().filter_map(row).collect()
}

fn tree(lines: &[&str], statuses: Meanings) -> Vec<Row> {
    const BULLETS: [char; 2] = ['●', '•'];
    let row = |block: &[&str]| {
        let (first, below) = block.split_first()?;
        let head = after_mark(first.strip_prefix(BULLETS)?.trim_start())?;
        let below = below.iter().map_while(|line| line.strip_prefix(['│', '|']));
        let mut below: Vec<&str> = below
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let target = below.pop().unwrap_or_default().to_owned();
        let mut splits = head
            .match_indices(' ')
            .filter_map(|(at, _)| head.split_at_checked(at));
        splits.find_map(|(name, status)| {
            let status = match below.as_slice() {
                [] => status.trim().to_owned(),
                reason => format!("{}: {}", status.trim(), reason.join(" ")),
            };
            is_status(&status, statuses).then(|| Row {
                name: name.to_owned(),
                target: target.clone(),
                status,
            })
        })
    };
    let blocks = lines.chunk_by(|_, next| !next.starts_with(BULLETS));
    blocks.filter_map(row).collect()
}

fn table(lines: &[&str], statuses: Meanings) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut heading = Vec::new();
    for line in lines {
        let cells = line
            .split("  ")
            .flat_map(|cell| cell.split('\t'))
            .map(str::trim);
        let cells: Vec<&str> = cells.filter(|cell| !cell.is_empty()).collect();
        if cells.first() == Some(&"Name") && cells.contains(&"Status") {
            heading = cells;
            continue;
        }
        let target_cells = match heading.as_slice() {
            [_, "Command", "Args", ..] => 2,
            [_, "Url", ..] => 1,
            _ => continue,
        };
        let Some((name, rest)) = cells.split_first() else {
            continue;
        };
        if let Some(status) = rest.iter().rfind(|cell| is_status(cell, statuses)) {
            let target = rest.iter().take(target_cells).filter(|cell| **cell != "-");
            rows.push(Row {
                name: (*name).to_owned(),
                target: target.copied().collect::<Vec<_>>().join(" "),
                status: (*status).to_owned(),
            });
        }
    }
    rows
}

impl Row {
    /// `head` is `NAME: TARGET`.
    fn from_head(head: &str, status: String) -> Option<Self> {
        let (name, target) = head.split_once(": ")?;
        Some(Self {
            name: name.to_owned(),
            target: target.trim().to_owned(),
            status,
        })
    }
}

/// What follows a leading sign such as `✓`.
fn after_mark(text: &str) -> Option<&str> {
    let (mark, rest) = text.split_once(' ')?;
    let is_mark = !mark.is_empty() && !mark.contains(|c: char| c.is_ascii_alphanumeric());
    is_mark.then(|| rest.trim_start())
}

fn is_status(text: &str, statuses: Meanings) -> bool {
    statuses.iter().any(|(pattern, _)| fits(text, *pattern))
}
