//! A row for each client's totals.

use std::{
    fmt::{self, Write},
    ops::RangeInclusive,
};

use super::{
    DIM, Page, YELLOW, one_line,
    page::{padded, shortened, widest},
};
use crate::report::totals::{self, Client, HEADINGS};

const GAP: usize = 2;
/// The indent that puts the table under the servers' names.
const MARGIN: &str = "  ";
/// How wide a server's name may be. The widest that lets the table fit is taken.
const NAME_WIDTHS: RangeInclusive<usize> = 8..=40;

type Cells = [String; HEADINGS.len()];

pub(super) fn write(page: &mut Page, clients: &[Client]) -> fmt::Result {
    if clients.is_empty() {
        return Ok(());
    }
    let rows = fitted(clients, page.layout.width);
    let widths = widths(&rows);
    writeln!(page)?;
    let heading = format!("{DIM}{MARGIN}");
    line(page, &heading, &HEADINGS.map(str::to_uppercase), &widths)?;
    write!(page, "{DIM:#}")?;
    for (client, cells) in clients.iter().zip(&rows) {
        let mark = if client.is_over_cap() {
            format!("{YELLOW}!{YELLOW:#} ")
        } else {
            MARGIN.to_owned()
        };
        line(page, &mark, cells, &widths)?;
    }
    for footnote in totals::footnotes(clients) {
        let text = format!("{DIM}{}{DIM:#}", one_line(&footnote));
        page.paragraph(MARGIN, MARGIN, &text)?;
    }
    Ok(())
}

fn fitted(clients: &[Client], room: usize) -> Vec<Cells> {
    let mut rows = Vec::new();
    for most in NAME_WIDTHS.rev() {
        let fit = |name: &str| shortened(&one_line(name), most);
        let cells = |client: &Client| client.cells(fit).map(|cell| one_line(&cell));
        rows = clients.iter().map(cells).collect();
        if MARGIN.len() + widths(&rows).iter().sum::<usize>() - GAP <= room {
            break;
        }
    }
    rows
}

/// Each with the gap after it.
fn widths(rows: &[Cells]) -> [usize; HEADINGS.len()] {
    std::array::from_fn(|column| {
        let cells = rows.iter().map(|row| row[column].as_str());
        widest(cells.chain([HEADINGS[column]])) + GAP
    })
}

/// In a narrow terminal, the last cells go on a line of their own.
fn line(page: &mut Page, lead: &str, cells: &Cells, widths: &[usize]) -> fmt::Result {
    let cells = cells.iter().zip(widths);
    let cells: Vec<String> = cells.map(|(cell, width)| padded(cell, *width)).collect();
    page.words(lead, "    ", &cells)
}
