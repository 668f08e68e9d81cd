//! What the user asked a check to do, and what they permitted.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::mcp::{self, Era, Revision, requests::Capabilities};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub call: Option<Call>,
    pub inspection: Option<Inspection>,
    pub expect_tools: Vec<String>,
    /// Revisions that the server must speak.
    pub protocols: Vec<Revision>,
    /// The longest wait for one answer, when the user chose it.
    pub timeout: Option<Duration>,
    /// The longest wait for the handshake, when the user gave it a limit of its own.
    pub connect_timeout: Option<Duration>,
    /// One opening only: no second era, no restart.
    pub quick: bool,
    /// Learn the versions of the runtime and the SDK even when no rule needs them, for a hand-over report.
    pub learn_versions: bool,
    /// Codes to leave out of the diagnosis. A stop is never left out.
    pub ignore: Vec<String>,
    /// An earlier report to compare the tools with.
    pub baseline: Option<std::sync::Arc<crate::rules::baseline::Baseline>>,
    pub allow: Permissions,
}

/// The one tool call that a person named.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub tool: String,
    pub arguments: Arguments,
    pub expect_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arguments {
    /// The echo marker, as the tool's one required string.
    Echo,
    /// `--args` as it was given, and `--arg` pairs that the tool's schema will type.
    Given { json: Map<String, Value>, pairs: Vec<(String, String)> },
    /// `--tool-arg` pairs. As in the Inspector, a value is read as JSON unless the schema refuses it that way.
    JsonFirst(Vec<(String, String)>),
}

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

impl Inspection {
    /// The user's own members of `_meta` for a request.
    pub fn meta_for(&self, method: &str) -> Map<String, Value> {
        match method {
            mcp::INITIALIZE | mcp::DISCOVER => Map::new(),
            mcp::TOOLS_CALL => self.meta.clone().into_iter().chain(self.call_meta.clone()).collect(),
            _ => self.meta.clone(),
        }
    }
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

/// Each field lifts one gate. The default permits nothing.
#[derive(Clone, Debug, Default)]
pub struct Permissions {
    /// Hosts other than loopback that may be contacted.
    pub hosts: Vec<String>,
    /// A package runner may download an unpinned version.
    pub install: bool,
    /// The named tool may be called although it writes.
    pub write: bool,
    /// Go on past an unstable tool list or a secret in the logs.
    pub keep_going: bool,
    /// Experiments may pass on secrets from the shell that the client withholds.
    pub share_env: bool,
    /// Discovered entries may be started.
    pub discovered: bool,
    /// Configs found in the current project may run commands.
    pub project: bool,
}
