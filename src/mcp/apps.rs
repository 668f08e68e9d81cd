//! The MCP Apps extension, in which a tool links to a page that the client shows with its result.

use serde_json::Value;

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

pub(crate) fn link(tool: &Value) -> Link<'_> {
    let meta = &tool["_meta"];
    // The flat key is the extension's older spelling.
    match meta["ui"].get("resourceUri").or(meta.get("ui/resourceUri")) {
        None => Link::Absent,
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

/// The tools whose page is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum AppPages {
    #[default]
    None,
    OfTool(String),
    All,
}

impl AppPages {
    pub(crate) fn includes(&self, tool: &str) -> bool {
        match self {
            Self::None => false,
            Self::OfTool(name) => name == tool,
            Self::All => true,
        }
    }
}
