//! Which tool or request a finding is about, so that a fault of one hides no fault of another.

use crate::{evidence::Exchange, mcp};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum About {
    /// A tool's definition, or a call of it.
    Tool(String),
    /// A method other than `tools/call`.
    Request(String),
}

impl About {
    pub(crate) fn tool(name: &str) -> Self {
        Self::Tool(name.to_owned())
    }

    pub(crate) fn exchange(exchange: &Exchange) -> Self {
        match exchange.method() {
            mcp::TOOLS_CALL => {
                let name = exchange.request.params()["name"].as_str();
                Self::tool(name.unwrap_or_default())
            }
            method => Self::Request(method.to_owned()),
        }
    }

    /// Whether a fault of this one can be the reason for a fault of `other`.
    pub(super) fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Request(method), _) if [mcp::INITIALIZE, mcp::DISCOVER].contains(&&**method) => {
                true
            }
            (Self::Request(method), Self::Tool(_)) => method == mcp::TOOLS_LIST,
            _ => self == other,
        }
    }
}
