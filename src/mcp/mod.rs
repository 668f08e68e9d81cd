//! The protocol's own vocabulary: revisions, messages as they were on the wire, and the requests we send.

pub mod apps;
mod expectation;
mod list;
mod message;
mod operation;
pub mod requests;
pub mod result;
mod revision;
mod tool;
mod tool_call;
mod transport;

pub use expectation::Expectation;
pub use list::List;
pub use message::{Message, ParseError};
pub use operation::{Due, Operation, OperationKind, RawOperation, RequestBody};
pub use revision::{Era, Revision};
pub use tool::Tool;
pub use tool_call::{ToolArguments, ToolCall};
pub use transport::HttpTransport;

/// The text that `--echo` sends and expects back.
pub const ECHO_MARKER: &str = "MCP_OK_2026";

pub const INITIALIZE: &str = "initialize";
pub const INITIALIZED: &str = "notifications/initialized";
pub const DISCOVER: &str = "server/discover";
pub const TOOLS_LIST: &str = "tools/list";
pub const TOOLS_CALL: &str = "tools/call";
pub const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
pub const RESOURCES_READ: &str = "resources/read";
pub const PROMPTS_GET: &str = "prompts/get";
pub const SET_LOG_LEVEL: &str = "logging/setLevel";

pub const META_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const META_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub const META_CLIENT: &str = "io.modelcontextprotocol/clientInfo";
pub const META_SERVER: &str = "io.modelcontextprotocol/serverInfo";

pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
pub const HEADER_MISMATCH: i64 = -32020;
pub const MISSING_CAPABILITY: i64 = -32021;
pub const UNSUPPORTED_VERSION: i64 = -32022;
