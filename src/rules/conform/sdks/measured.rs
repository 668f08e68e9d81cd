//! What a hello-world on each SDK misses of the specification.
//!
//! `tests/real/conform-sdks.sh` holds this to the real SDKs. A fault that leaves a server open to any
//! web page is not listed, whoever's it is.

use semver::Version;

use super::{Fault, Mark, ServerSdk};
use crate::{
    evidence::{
        Transport::{self, Stdio, StreamableHttp},
        conform::Probe::{
            ForeignHost, InventedCursor, MistypedParameter, Undeclared, UnknownMethod,
            UnknownPrompt, UnknownResource, UnknownTool,
        },
        conform::ProbedList::{Prompts, Resources, Tools},
    },
    rules::{
        Rule,
        conform::{features, headers, http, json_rpc, lists, modern, tools, utilities},
    },
};

pub(crate) const MEASURED_ON: &str = "2027-01-04";

pub(super) static SDKS: [ServerSdk; 7] = [
    ServerSdk {
        name: "the TypeScript SDK 1.x",
        package: "@modelcontextprotocol/sdk",
        oldest: Version::new(1, 17, 5),
        newest: Version::new(1, 32, 3),
        marks: &[&[Mark(
            MistypedParameter,
            r#"error -32603 \[ \{ .*"code": "invalid_type".*"path": \[ "params""#,
        )]],
        faults: &[
            fault(&json_rpc::BATCH, BATCH_DROPPED).over(Stdio),
            fault(&http::ORIGIN, ORIGIN_SERVED)
                .with(Mark(ForeignHost, "HTTP 403, .*Invalid Host: ")),
            fault(&lists::CURSOR_INVALID, CURSOR_IGNORED).with(TYPESCRIPT_1_TOOLS),
            fault(&tools::TOOL_UNKNOWN, TOOL_ERROR).with(TYPESCRIPT_1_TOOLS),
            fault(
                &tools::SCHEMA_DIALECT,
                r"`.*`: `\w+` names http://json-schema.org/draft-07/schema#( \(and \d+ more\))?",
            )
            .with(TYPESCRIPT_1_TOOLS),
            fault(
                &features::RESOURCE_MISSING,
                r".*: error -32602 MCP error -32602: Resource \S+ not found",
            ),
            fault(
                &utilities::LOG_LEVEL,
                r#".*: error -32603 \[ \{ .*"path": \[ "params", "level" \].*"#,
            ),
            fault(&http::SSE_PRIMING, NOT_PRIMED),
        ],
    },
    ServerSdk {
        name: "the TypeScript SDK 2.x",
        package: "@modelcontextprotocol/server",
        oldest: Version::new(2, 0, 0),
        newest: Version::new(2, 6, 0),
        marks: &[&[Mark(
            MistypedParameter,
            r#"error -32602 Invalid (tools/call request|params for \S+): \[ \{ .*"code": "invalid_type""#,
        )]],
        faults: &[
            fault(&json_rpc::BATCH, BATCH_DROPPED).over(Stdio),
            fault(&lists::CURSOR_INVALID, CURSOR_IGNORED)
                .with(Mark(UnknownTool, r"error -32602 Tool \w+ not found ")),
            fault(
                &features::RESOURCE_MISSING,
                r#".*: error -32602 Resource not found: \S+ \{"uri":\S+\}"#,
            ),
            fault(&http::SSE_PRIMING, NOT_PRIMED),
        ],
    },
    ServerSdk {
        name: "FastMCP",
        package: "fastmcp",
        oldest: Version::new(3, 4, 18),
        newest: Version::new(4, 2, 12),
        marks: &[&[
            PYTHON_VALIDATION,
            Mark(UnknownTool, r#""Unknown tool: '\w+'""#),
        ]],
        faults: &[
            fault(&lists::CURSOR_INVALID, CURSOR_IGNORED),
            fault(&tools::TOOL_UNKNOWN, TOOL_ERROR),
            fault(
                &features::PROMPT_ERRORS,
                r".*: error 0 Unknown prompt: '\w+'",
            ),
            fault(
                &features::RESOURCE_MISSING,
                r#".*: error -32602 Resource not found: '\S+' \{"uri":\S+\}"#,
            ),
        ],
    },
    ServerSdk {
        name: "the Python SDK 1.x",
        package: "mcp",
        oldest: Version::new(1, 23, 3),
        newest: Version::new(1, 30, 0),
        marks: &[&[PYTHON_VALIDATION, Mark(UnknownMethod, PYTHON_INVALID)]],
        faults: &[
            fault(&json_rpc::BATCH, BATCH_DROPPED),
            fault(&json_rpc::BATCH, PYDANTIC_BATCH).over(StreamableHttp),
            fault(
                &json_rpc::UNKNOWN_METHOD,
                ".*: error -32602 Invalid request parameters",
            ),
            fault(
                &utilities::LOG_CAPABILITY,
                "a batch of two pings: it sent notifications/message",
            ),
            fault(&lists::CURSOR_INVALID, CURSOR_IGNORED).with(PYTHON_TOOLS),
            fault(&tools::TOOL_UNKNOWN, TOOL_ERROR).with(PYTHON_TOOLS),
            fault(&features::PROMPT_ERRORS, PYTHON_PROMPT),
            fault(
                &features::RESOURCE_MISSING,
                r".*: error 0 Unknown resource: \S+",
            ),
            fault(&http::SSE_PRIMING, NOT_PRIMED),
        ],
    },
    ServerSdk {
        name: "the Python SDK 2.x",
        package: "mcp",
        oldest: Version::new(2, 0, 0),
        newest: Version::new(2, 4, 1),
        marks: &[
            &[PYTHON_VALIDATION, PYTHON_2_METHOD],
            &[
                // Middleware that answers for unknown tools comes before the validation.
                Mark(
                    UnknownResource,
                    r#"error -32602 Unknown resource: \S+ \{"uri":"#,
                ),
                PYTHON_2_METHOD,
            ],
        ],
        faults: &[
            fault(&json_rpc::BATCH, BATCH_DROPPED).over(Stdio),
            fault(&json_rpc::BATCH, PYDANTIC_BATCH).over(StreamableHttp),
            fault(
                &json_rpc::BATCH,
                ".*: HTTP 400, error -32600 Body must be a single JSON-RPC message",
            ),
            fault(&lists::CURSOR_INVALID, CURSOR_IGNORED).with(PYTHON_TOOLS),
            fault(&tools::TOOL_UNKNOWN, TOOL_ERROR).with(PYTHON_TOOLS),
            fault(&features::PROMPT_ERRORS, PYTHON_PROMPT),
            // 2.0.0 hides the words above from a modern client.
            fault(
                &features::PROMPT_ERRORS,
                ".*: error -32603 Internal server error",
            )
            .with(Mark(UnknownPrompt, r"error 0 Unknown prompt: \w+ ")),
            fault(
                &features::RESOURCE_MISSING,
                r#".*: error -32602 Unknown resource: \S+ \{"uri":\S+\}"#,
            ),
            fault(&http::SSE_PRIMING, NOT_PRIMED),
        ],
    },
    ServerSdk {
        name: "the Rust SDK",
        package: "rmcp",
        oldest: Version::new(3, 17, 1),
        newest: Version::new(3, 17, 1),
        marks: &[&[Mark(
            MistypedParameter,
            r#"error -32602 invalid parameters for \S+ \{"detail":"invalid type: "#,
        )]],
        faults: &[
            fault(&json_rpc::BATCH, ".*: error -32600 Invalid request").over(Stdio),
            fault(
                &json_rpc::BATCH,
                ".*: HTTP 400, error -32600 Invalid request: unrecognized JSON-RPC message",
            ),
            fault(&http::ORIGIN, ORIGIN_SERVED)
                .with(Mark(ForeignHost, "HTTP 403, .*Host header is not allowed")),
            fault(
                &modern::SERVER_INFO,
                r"\w+/list: the result's `_meta` has no server name and version( \(and \d+ more\))?",
            ),
        ],
    },
    ServerSdk {
        name: "the Go SDK",
        package: "github.com/modelcontextprotocol/go-sdk",
        oldest: Version::new(1, 7, 0),
        newest: Version::new(1, 8, 0),
        marks: &[&[
            Mark(
                UnknownMethod,
                r#"(method not found|JSON RPC not handled): "mcptriage/"#,
            ),
            Mark(InventedCursor, "error -32602 invalid params "),
        ]],
        faults: &[
            fault(
                &json_rpc::UNKNOWN_METHOD,
                r#".*: HTTP 400, body: JSON RPC not handled: "\S+" unsupported"#,
            ),
            // It serves every list. One with entries in it is the author's to declare.
            fault(&lists::CAPABILITY_DECLARED, "tools/list: a result, .*")
                .with(Mark(Undeclared(Tools), r#""tools":\[\]"#)),
            fault(&lists::CAPABILITY_DECLARED, "resources/list: a result, .*")
                .with(Mark(Undeclared(Resources), r#""resources":\[\]"#)),
            fault(&lists::CAPABILITY_DECLARED, "prompts/list: a result, .*")
                .with(Mark(Undeclared(Prompts), r#""prompts":\[\]"#)),
            fault(&http::ORIGIN, ORIGIN_SERVED)
                .with(Mark(ForeignHost, "HTTP 403, .*invalid Host header")),
            fault(
                &headers::HEADER_DECODING,
                r".*: HTTP 400, error -32020 header mismatch: Mcp-Name header value '=\?base64\?.*",
            ),
            fault(
                &features::RESOURCE_MISSING,
                r#".*: error -32602 Resource not found \{"uri":\S+\}"#,
            ),
            fault(&utilities::LOG_LEVEL, "an invented log level: a result"),
            fault(&http::SSE_PRIMING, NOT_PRIMED),
            fault(
                &http::STREAM_UNBUFFERED,
                r"\S+: the stream lacks the header( \(and \d+ more\))?",
            ),
        ],
    },
];

const BATCH_DROPPED: &str = "a batch of two pings: no reply";
const CURSOR_IGNORED: &str = "an invented cursor: a result";
const NOT_PRIMED: &str = "the stream's first event is not one with an id and empty data";
const ORIGIN_SERVED: &str = "a request with a foreign `Origin`: HTTP 200";
const TOOL_ERROR: &str = "tools/call of an invented name: a result with `isError`";

const PYDANTIC_BATCH: &str =
    r".*: HTTP 400, error -32602 Validation error: \d+ validation errors for \S*JSONRPC.*";
const PYTHON_INVALID: &str = r#"error -32602 Invalid request parameters .*"data":"""#;
const PYTHON_PROMPT: &str = r".*: error 0 Unknown prompt: \w+";
const PYTHON_2_METHOD: Mark = Mark(UnknownMethod, "error -32601 Method not found mcptriage/");
const PYTHON_VALIDATION: Mark = Mark(MistypedParameter, PYTHON_INVALID);

// The SDK lists and finds the tools. On its low-level API, the author's handlers do.
const PYTHON_TOOLS: Mark = Mark(UnknownTool, r#""Unknown tool: mcptriage\w+""#);
const TYPESCRIPT_1_TOOLS: Mark = Mark(UnknownTool, r#""MCP error -32602: Tool \w+ not found""#);

const fn fault(check: &'static Rule, seen: &'static str) -> Fault {
    Fault {
        check,
        transport: None,
        seen,
        only_with: None,
    }
}

impl Fault {
    const fn over(mut self, transport: Transport) -> Self {
        self.transport = Some(transport);
        self
    }

    const fn with(mut self, mark: Mark) -> Self {
        self.only_with = Some(mark);
        self
    }
}
