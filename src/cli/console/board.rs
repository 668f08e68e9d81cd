//! The results so far, above the spinners. They are wiped before the report is printed.

use std::{cell::RefCell, path::PathBuf};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::{
    redact::Clean,
    report::text::{self, Layout, Row},
    rules::Investigation,
};

/// The lines that are left for the header, the count and the spinners.
const OTHER_LINES: usize = 12;
const FEWEST_ROWS: usize = 3;

pub(super) struct Board {
    bar: ProgressBar,
    servers: usize,
    /// In the order in which their checks ended.
    rows: RefCell<Vec<(EntryId, Row)>>,
}

/// Tells an entry that was checked again from a new one.
#[derive(PartialEq)]
struct EntryId {
    name: String,
    client: Option<&'static str>,
    origin: Option<(PathBuf, usize)>,
}

impl Board {
    pub(super) fn new(spinners: &MultiProgress, servers: usize) -> Self {
        let style =
            ProgressStyle::with_template("{msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Self {
            bar: spinners.add(bar),
            servers,
            rows: RefCell::default(),
        }
    }

    pub(super) fn add(&self, name: &Clean, investigation: &Investigation) {
        let id = EntryId::of(investigation);
        let mut rows = self.rows.borrow_mut();
        rows.retain(|(other, _)| *other != id);
        rows.push((id, Row::early(name, investigation)));

        let (width, height) = terminal_size::terminal_size_of(std::io::stderr())
            .map_or((80, 24), |(width, height)| (width.0, height.0));
        let layout = Layout {
            width: width.into(),
            ..Layout::default()
        };
        // What has scrolled off the screen could not be wiped.
        let most = usize::from(height).saturating_sub(OTHER_LINES);
        let rows: Vec<&Row> = rows.iter().map(|(_, row)| row).collect();
        let mut text = text::render_progress(&rows, most.max(FEWEST_ROWS), self.servers, layout);
        if anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never {
            text = text::plain(&text);
        }
        self.bar.set_message(text);
    }
}

impl EntryId {
    fn of(investigation: &Investigation) -> Self {
        let target = &investigation.target;
        let origin = target.origin.as_ref();
        Self {
            name: target.name.clone(),
            client: target.client.map(|client| client.name),
            origin: origin.map(|origin| (origin.file.clone(), origin.span.start)),
        }
    }
}
