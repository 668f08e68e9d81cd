//! A last page that a client takes for one of many.

use serde_json::Value;

use crate::{
    clients::Lapse,
    mcp,
    rules::{Findings, View},
};

rules! {
    /// The last page of `tools/list` has `"nextCursor": null`. VS Code stops only when that member
    /// is absent, so it asks for the first page again and again, and never offers a tool.
    ///
    /// Leave `nextCursor` out of the last page.
    NULL_CURSOR = "null-cursor", Tools, "The client takes a null cursor for another page",
        spec!("server/utilities/pagination"),
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(client) = view.target.client else {
        return;
    };
    if !view.target.fails_on(Lapse::NullCursor) {
        return;
    }
    let mut pages = view
        .exchanges()
        .filter(|exchange| exchange.method() == mcp::TOOLS_LIST)
        .filter_map(|exchange| exchange.result());
    if !pages.any(|page| page.get("nextCursor") == Some(&Value::Null)) {
        return;
    }
    let finding = NULL_CURSOR
        .error(format!(
            "{} never comes to the end of the tool list",
            client.name
        ))
        .evidence("the last page has `\"nextCursor\": null`, which it takes for a cursor")
        .fix("Leave `nextCursor` out of the last page");
    found.push(finding);
}
