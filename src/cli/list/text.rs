//! The list as text: a heading for each file, and a row for each entry.

use dialoguer::console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::model::{Listing, Server, Source};
use crate::{base::wording, config::Selection};

/// A longer name pushes only its own row to the right.
const WIDEST_NAME: usize = 24;

/// At a terminal, a row is cut to `width`.
pub(super) fn render(listing: &Listing, selection: &Selection, width: Option<usize>) -> String {
    let names = listing
        .servers
        .iter()
        .map(|it| measure_text_width(&it.name));
    let name_width = names.max().unwrap_or_default().min(WIDEST_NAME);
    let last_line = listing.servers.iter().map(|server| server.line).max();
    let line_width = last_line.unwrap_or_default().to_string().len();
    let mut lines = Vec::new();
    for of_one_file in listing
        .servers
        .chunk_by(|one, next| one.source == next.source)
    {
        lines.extend(of_one_file.first().map(|first| heading(&first.source)));
        for server in of_one_file {
            let name = pad_str(&server.name, name_width, Alignment::Left, None);
            let Server { state, line, .. } = server;
            let row = format!(
                "  line {line:<line_width$}  {name}  {state:9}  {}",
                address(server)
            );
            let row = one_line(row.trim_end());
            lines.push(match width {
                Some(width) => truncate_str(&row, width, "…").into_owned(),
                None => row,
            });
            let reasons = server.reason.iter();
            lines.extend(reasons.map(|reason| one_line(&format!("    {state}: {reason}"))));
        }
        lines.push(String::new());
    }
    if !listing.unread.is_empty() {
        lines.push("Not read".to_owned());
        for unread in &listing.unread {
            lines.push(format!("  {}", heading(&unread.source)));
            lines.push(one_line(&format!("    {}", unread.reason)));
        }
        lines.push(String::new());
    }
    if !listing.servers.is_empty() {
        let servers = wording::count(listing.servers.len(), "server");
        lines.push(format!("{servers}. {}", how_to_check(selection)));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn how_to_check(selection: &Selection) -> &'static str {
    let is_plain = selection.files.is_empty()
        && selection.servers.is_empty()
        && selection.client.is_none()
        && !selection.system;
    if is_plain {
        "`mcptriage check` tries them all, `mcptriage check NAME` one."
    } else {
        "For a check, repeat this command with `check` in place of `list`."
    }
}

fn heading(source: &Source) -> String {
    one_line(&format!("{}: {}", source.client_name, source.file))
}

fn address(server: &Server) -> &str {
    let address = server.command.as_deref().or(server.url.as_deref());
    address.unwrap_or_default()
}

fn one_line(text: &str) -> String {
    text.replace('\n', "\\n").replace('\t', "\\t")
}
