//! What a report keeps of a server's lists, for a later check to compare with.

use serde_json::json;

use crate::{
    base::limits,
    mcp::List,
    redact::{CleanJson, Redactor},
    rules::View,
};

/// `None` unless the whole list is known.
pub(crate) fn of_tools(view: &View, redactor: &Redactor) -> Option<Vec<CleanJson>> {
    if !super::has_whole_list(view) {
        return None;
    }
    let tools = view.tools().iter();
    Some(Vec::from_iter(
        tools.map(|tool| redactor.clean_json(&tool.parsed())),
    ))
}

/// The same for any other list. `None` too for one so long that it is data, and no interface.
pub(crate) fn of_list(view: &View, list: List, redactor: &Redactor) -> Option<Vec<CleanJson>> {
    let entries = view.whole_list(list)?;
    if entries.len() > limits::SAVED_ENTRIES {
        return None;
    }
    let saved = entries.into_iter().map(|entry| {
        if list.method != List::RESOURCES.method {
            return redactor.clean_json(entry);
        }
        // The rest, such as a title or a size, tells of the user's own documents.
        redactor.clean_json(&json!({"uri": entry["uri"], "mimeType": entry["mimeType"]}))
    });
    Some(saved.collect())
}
