//! The request of `inspect`.

use serde_json::{Map, Value};

use crate::mcp::{Era, Revision, requests::Capabilities};

/// The one request of `inspect`. For `tools/call`, `Options::call` says what to send.
#[derive(Clone, Debug)]
pub struct Inspection {
    pub method: String,
    pub params: Value,
    /// Added to the `_meta` of each request after the opening.
    pub meta: Map<String, Value>,
    /// Added to the `_meta` of the call alone, over `meta`.
    pub call_meta: Map<String, Value>,
    /// The revision to try first.
    pub opening: Revision,
    /// The era that the server must speak, if the user insists on one.
    pub required_era: Option<Era>,
    pub capabilities: Capabilities,
    pub app_pages: AppPages,
}

/// The tools whose MCP App page is read as well.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AppPages {
    None,
    OfTool(String),
    All,
}

impl AppPages {
    pub fn includes(&self, tool: &str) -> bool {
        match self {
            Self::None => false,
            Self::OfTool(name) => name == tool,
            Self::All => true,
        }
    }
}
