//! The protocol's own vocabulary: revisions, messages as they were on the wire, and the requests we
//! send.

pub(crate) mod apps;
pub(crate) mod echo;
mod expectation;
pub(crate) mod json;
mod list;
mod message;
mod operation;
mod prompt;
pub(crate) mod requests;
pub(crate) mod result;
mod revision;
mod sdk;
pub(crate) mod shape;
pub(crate) mod spec;
pub(crate) mod step;
mod surrogates;
mod tool;
mod tool_call;
mod transport;
pub(crate) mod uri_template;

pub(crate) use expectation::Expectation;
pub(crate) use list::List;
pub(crate) use message::{Message, ParseError, parse_value};
pub(crate) use operation::{Due, Operation, OperationKind, RawOperation, RequestBody, TaskUse};
pub(crate) use prompt::Prompt;
pub(crate) use revision::{Era, Revision};
pub(crate) use sdk::{Sdk, Sdks};
pub(crate) use tool::Tool;
pub(crate) use tool_call::{ToolArguments, ToolCall};
pub(crate) use transport::HttpTransport;

/// The text that `--echo` sends and expects back.
pub(crate) const ECHO_MARKER: &str = "MCP_OK_2026";

pub(crate) const INITIALIZE: &str = "initialize";
pub(crate) const INITIALIZED: &str = "notifications/initialized";
pub(crate) const DISCOVER: &str = "server/discover";
/// A request that is rightly never answered.
pub(crate) const LISTEN: &str = "subscriptions/listen";
pub(crate) const CANCELLED: &str = "notifications/cancelled";
pub(crate) const PROGRESS: &str = "notifications/progress";
pub(crate) const TOOLS_LIST: &str = "tools/list";
pub(crate) const TOOLS_CALL: &str = "tools/call";
pub(crate) const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
pub(crate) const RESOURCES_READ: &str = "resources/read";
pub(crate) const PROMPTS_GET: &str = "prompts/get";
pub(crate) const TASKS_GET: &str = "tasks/get";
pub(crate) const TASKS_UPDATE: &str = "tasks/update";
pub(crate) const TASKS_RESULT: &str = "tasks/result";
pub(crate) const TASKS_CANCEL: &str = "tasks/cancel";
pub(crate) const SET_LOG_LEVEL: &str = "logging/setLevel";
/// The requests that the modern era has dropped, besides the handshake.
pub(crate) const LEGACY_ONLY: [&str; 4] = [
    "ping",
    SET_LOG_LEVEL,
    "resources/subscribe",
    "resources/unsubscribe",
];

pub(crate) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

pub(crate) const META_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const META_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const META_CLIENT: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const META_SERVER: &str = "io.modelcontextprotocol/serverInfo";

pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
/// The legacy era's code for it. The modern one is [`INVALID_PARAMS`].
pub(crate) const RESOURCE_NOT_FOUND: i64 = -32002;
pub(crate) const HEADER_MISMATCH: i64 = -32020;
pub(crate) const MISSING_CAPABILITY: i64 = -32021;
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;
