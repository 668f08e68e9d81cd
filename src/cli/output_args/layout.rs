//! How wide the text report may be.

#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;

use crate::report::text::Layout;

/// In less than this, little but single words would fit on a line.
const NARROWEST: usize = 30;

/// The width of the terminal, or for a pipe that in `COLUMNS`, or else the default.
pub(crate) fn of(stream: impl Stream) -> Layout {
    let width = match terminal_size::terminal_size_of(stream) {
        Some((width, _)) => Some(usize::from(width.0)),
        None => std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok()),
    };
    let default = Layout::default();
    Layout {
        width: width.map_or(default.width, |width| width.max(NARROWEST)),
        ..default
    }
}
