//! What was learnt about a command and its runtime without talking to the server.

#[derive(Debug, Default)]
pub struct LaunchFacts {}

/// A piece of software that the server runs on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    /// As its own ecosystem calls it: `node`, `python`, `@modelcontextprotocol/sdk`, `mcp`, `fastmcp`, `rmcp`.
    pub name: String,
    pub version: String,
}

impl LaunchFacts {
    pub fn runtime(&self) -> Option<&Installed> {
        None
    }

    /// The MCP SDK that the server is built on.
    pub fn sdk(&self) -> Option<&Installed> {
        None
    }

    /// Whether the text of the server's entry script contains `needle`.
    pub fn script_mentions(&self, _needle: &str) -> bool {
        false
    }
}
