//! The MCP Apps extension, in which a tool links to a page that the client shows with its result.

use serde_json::Value;

use super::Tool;

pub(crate) const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub(crate) const MIME_TYPE: &str = "text/html;profile=mcp-app";

/// What a tool says of its page.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Link<'a> {
    Absent,
    Page(&'a str),
    /// Something other than a `ui://` URI.
    Invalid(&'a Value),
}

pub(crate) fn link_of(tool: &Tool) -> Link<'_> {
    // Few tools have one, and the rest need not be parsed.
    if !tool.text().contains("resourceUri") {
        return Link::Absent;
    }
    link_in(tool.json())
}

/// The same for a tool's definition.
pub(crate) fn link_in(tool: &Value) -> Link<'_> {
    let meta = &tool["_meta"];
    // The flat key is the extension's older spelling.
    match meta["ui"].get("resourceUri").or(meta.get("ui/resourceUri")) {
        None | Some(Value::Null) => Link::Absent,
        Some(Value::String(uri)) if uri.starts_with("ui://") => Link::Page(uri),
        Some(other) => Link::Invalid(other),
    }
}

impl<'a> Link<'a> {
    pub(crate) fn page(self) -> Option<&'a str> {
        if let Self::Page(uri) = self {
            Some(uri)
        } else {
            None
        }
    }
}

/// Whether a tool's definition keeps it from the model, for its page alone to call.
pub(crate) fn is_app_only(tool: &Value) -> bool {
    let audience = tool["_meta"]["ui"]["visibility"].as_array();
    audience.is_some_and(|audience| audience.iter().all(|who| who != "model"))
}

/// Whether `mime_type` is [`MIME_TYPE`], however it is spaced.
pub(crate) fn is_page_type(mime_type: &str) -> bool {
    let parts: Vec<&str> = mime_type.split(';').map(str::trim).collect();
    MIME_TYPE.split(';').all(|part| parts.contains(&part))
}

/// The item with this URI, or with one that differs only in case or a last slash, or else the only
/// item.
pub(crate) fn content_for<'a>(result: &'a Value, uri: &str) -> Option<&'a Value> {
    let items = result["contents"].as_array()?;
    if let [only] = items.as_slice() {
        return Some(only);
    }
    if let Some(exact) = items.iter().find(|item| item["uri"] == uri) {
        return Some(exact);
    }
    let wanted = Some(normalized(uri));
    items
        .iter()
        .find(|item| item["uri"].as_str().map(normalized) == wanted)
}

fn normalized(uri: &str) -> String {
    uri.strip_suffix('/').unwrap_or(uri).to_lowercase()
}

/// The tools whose page is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum AppPages {
    #[default]
    None,
    OfTool(String),
    All,
    /// Those that a host would fetch as it connects: all, if the server declares resources.
    Served,
}

impl AppPages {
    pub(crate) fn includes(&self, tool: &str) -> bool {
        match self {
            Self::None => false,
            Self::OfTool(name) => name == tool,
            Self::All | Self::Served => true,
        }
    }
}
