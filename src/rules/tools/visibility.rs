//! Tools that their server keeps from the model.

use super::listed;
use crate::{
    base::wording::{count, list},
    clients::{Profile, Quirk},
    mcp::Tool,
    rules::{Findings, View},
};

rules! {
    /// A tool's `_meta.ui.visibility` leaves out `model`, so it is only for the server's own app.
    /// Claude Code and Codex do not offer it to the model. It is an error if that leaves no tool,
    /// or takes one that you named with `--expect-tool`, and otherwise a note.
    ///
    /// If the model is meant to call the tool, add `"model"` to the list.
    APP_ONLY = "tool-app-only", Tools, "The server hides a tool from the model",
        "https://github.com/modelcontextprotocol/ext-apps",
        owner: Server;
}

const FIX: &str = "Add `\"model\"` to the tool's `_meta.ui.visibility`, or remove that list";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(client) = view.target.client else {
        return;
    };
    if !view.options.is_about_the_client() {
        return;
    }
    let tools = listed(view);
    let app_only = tools.iter().filter(|tool| is_hidden(tool, client));
    let hidden: Vec<_> = app_only.map(|tool| tool.name()).collect();
    if hidden.is_empty() {
        return;
    }
    let client = client.name;
    let mut expected = view.options.expect_tools.iter();
    let finding = match expected.find(|name| hidden.contains(&name.as_str())) {
        Some(tool) => APP_ONLY
            .error(format!(
                "the server has `{tool}`, but its `_meta.ui.visibility` keeps {client} from \
                 offering it"
            ))
            .fix(FIX),
        None if hidden.len() == tools.len() => APP_ONLY
            .error(format!(
                "`_meta.ui.visibility` leaves {client} none of the server's tools"
            ))
            .fix(FIX),
        None => APP_ONLY.note(format!(
            "`_meta.ui.visibility` hides {} of {} from the model",
            hidden.len(),
            count(tools.len(), "tool")
        )),
    };
    let names = list(hidden.iter().map(|name| format!("`{name}`")));
    found.push(finding.evidence(format!("the model does not get {names}")));
}

/// Whether `client` keeps `tool` from the model at its server's wish.
pub(super) fn is_hidden(tool: &Tool, client: &Profile) -> bool {
    client.behavior.quirks.contains(&Quirk::HidesAppTools) && is_app_only(tool)
}

fn is_app_only(tool: &Tool) -> bool {
    let audience = tool.json()["_meta"]["ui"]["visibility"].as_array();
    audience.is_some_and(|audience| audience.iter().all(|who| who != "model"))
}
