//! Each client's totals, in a line or two.

use std::fmt::{self, Write};

use super::{BOLD, Page, one_line};
use crate::report::totals::Client;

pub(super) fn write(page: &mut Page, clients: &[Client]) -> fmt::Result {
    if !clients.is_empty() {
        writeln!(page)?;
    }
    for client in clients {
        let name = one_line(&client.name);
        let summary = one_line(&client.summary());
        page.paragraph("", "  ", &format!("{BOLD}{name}:{BOLD:#} {summary}"))?;
    }
    Ok(())
}
