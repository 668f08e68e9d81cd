//! Which client refuses, drops or alters which tool, as a table.

use std::fmt::{self, Write};

use anstyle::Style;

use super::{
    DIM, Page, one_line,
    page::{padded, shortened, widest},
};
use crate::report::Portability;

const MOST_ROWS: usize = 12;
const NAME_WIDTH: usize = 32;
const GAP: &str = "  ";

/// A header and a cell for each tool, all of one width.
struct Column {
    cells: Vec<String>,
    width: usize,
}

pub(super) fn write(page: &mut Page, table: &Portability) -> fmt::Result {
    let rows = &table.tools[..table.tools.len().min(MOST_ROWS)];
    if rows.is_empty() {
        return Ok(());
    }
    let names = rows.iter().map(|row| one_line(&row.tool));
    let names = Column::new("tool", names.map(|name| shortened(&name, NAME_WIDTH)));
    // The clients that do not fit go in a further table.
    let mut columns = Vec::new();
    let mut width = names.width;
    for (index, client) in table.clients.iter().enumerate() {
        let effects = rows.iter().map(|row| {
            let effect = row.effects.get(index).copied().flatten();
            effect.map_or("·", |effect| effect.word()).to_owned()
        });
        let column = Column::new(client, effects);
        if width + column.width > page.layout.width && !columns.is_empty() {
            write_columns(page, &names, &std::mem::take(&mut columns))?;
            width = names.width;
        }
        width += column.width;
        columns.push(column);
    }
    write_columns(page, &names, &columns)?;
    match table.tools.len() - rows.len() {
        0 => Ok(()),
        more => writeln!(
            page,
            "  {DIM}and {more} more, in --format json or html{DIM:#}"
        ),
    }
}

fn write_columns(page: &mut Page, names: &Column, columns: &[Column]) -> fmt::Result {
    writeln!(page)?;
    for (row, name) in names.cells.iter().enumerate() {
        let mut line = name.clone();
        line.extend(columns.iter().map(|column| column.cells[row].as_str()));
        let style = if row == 0 { DIM } else { Style::new() };
        writeln!(page, "{style}{}{style:#}", line.trim_end())?;
    }
    Ok(())
}

impl Column {
    fn new(header: &str, cells: impl Iterator<Item = String>) -> Self {
        let cells = [header.to_owned()].into_iter().chain(cells);
        let cells: Vec<String> = cells.map(|cell| format!("{GAP}{cell}")).collect();
        let width = widest(&cells);
        Self {
            cells: cells.iter().map(|cell| padded(cell, width)).collect(),
            width,
        }
    }
}
