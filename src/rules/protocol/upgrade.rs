//! What to change, in the SDK that the server is built on, to serve another era.

use crate::{evidence::launch::Installed, mcp::Era, rules::View};

pub(crate) fn to_serve(era: Era, sdk: Option<&Installed>) -> String {
    let major = sdk
        .and_then(|sdk| sdk.version.split('.').next()?.parse::<u32>().ok())
        .unwrap_or_default();
    let change = match (era, sdk.map(|sdk| sdk.name.as_str()), major) {
        (Era::Modern, Some("@modelcontextprotocol/sdk"), _) => {
            "Move to `@modelcontextprotocol/server` 2, and start with `serveStdio(factory)` or \
             `createMcpHandler(factory)`"
        }
        (Era::Modern, Some("@modelcontextprotocol/server"), _) => {
            "Start with `serveStdio(factory)` or `createMcpHandler(factory)`: \
             `server.connect(transport)` serves only the legacy era"
        }
        (Era::Modern, Some("mcp"), ..2) => {
            "Upgrade to `mcp>=2`, where `FastMCP` is `MCPServer` from `mcp.server.mcpserver`"
        }
        (Era::Modern, Some("fastmcp"), ..4) => "Upgrade to `fastmcp>=4`",
        (Era::Modern, Some("rmcp"), ..3) => "Upgrade to `rmcp` 3",
        (Era::Modern, ..) => {
            "Upgrade the server's SDK to one that speaks 2026-07-28, or use a client that falls \
             back to `initialize`"
        }
        (Era::Legacy, Some("@modelcontextprotocol/server"), _) => {
            "Remove `legacy: \"reject\"` from the server's options, so that it serves both eras"
        }
        (Era::Legacy, ..) => {
            "Make the server answer `initialize` too; the official SDKs do unless that is switched \
             off"
        }
    };
    change.to_owned()
}

/// The end of a fix that a newer SDK would also bring.
pub(crate) fn or_upgrade(view: &View) -> String {
    match view.launch.sdk() {
        Some(sdk) => format!(", or upgrade {} from {}", sdk.name, sdk.version),
        None => ", or upgrade the server's SDK".to_owned(),
    }
}
