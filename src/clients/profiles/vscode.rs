//! VS Code's own MCP client, from its reference of November 2026 and its source. Its era was seen on 1.132.

use super::*;

const NAME: &str = "VS Code";

pub static PROFILE: Profile = Profile {
    id: "vscode",
    name: NAME,
    source: "https://code.visualstudio.com/docs/agents/reference/mcp-configuration",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Project, ".vscode/mcp.json"),
        Place::new(Base::Project, ".mcp.json").written_in(&PORTABLE),
        Place::new(Base::AppData, "Code/User/mcp.json"),
        Place::new(Base::VariableOr("COPILOT_HOME", ".copilot"), "mcp-config.json").written_in(&COPILOT),
        Place::new(Base::Project, ".vscode/settings.json").role(Role::Mistaken(".vscode/mcp.json")),
        Place::new(Base::AppData, "Code/User/settings.json").role(Role::Mistaken("Code/User/mcp.json")),
    ],
    recognised_by: &[],
    dialect: OWN,
    launcher: Launcher { appends_path: true, ..Launcher::PLAIN },
    manners: Manners { era_is_known: true, first_id: Some(1), declares_elicitation: true, ..Manners::ASSUMED },
    trust: TrustStore::BundledNode,
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const TOOLS: Consumer = Consumer {
    source: "https://github.com/microsoft/vscode: mcpServer.ts, toolSchemaNormalizer.ts",
    apis: apis::ALL,
    naming: Naming { server_chars: Some(13), ..Naming::prefixed("mcp_", "_", Some((64, Overflow::Cut))) },
    schemas: &[
        (schema::Kind::ArrayWithoutItems, Reaction::new(Effect::Fails, Basis::Documented, "fails every chat request")),
        (schema::Kind::BooleanBound, Reaction::drops(Basis::Documented)),
        (schema::Kind::RootCombinator, Reaction::new(Effect::Degraded, Basis::Documented, "removes that keyword")),
    ],
    // Grouping tools, or searching for them, gets round the cap.
    tools: Some((128, Reaction::new(Effect::Fails, Basis::Observed, "can refuse chat requests"))),
    ..Consumer::unlimited(NAME)
};

/// A server's output panel.
const LOG: LogFormat = LogFormat {
    own: &[
        Text::Starts("Starting server from "),
        Text::Starts("Connection state: "),
        Text::Starts("[server stderr]"),
        Text::Starts("[editor -> server]"),
        Text::Starts("Failed to parse message"),
        Text::Starts("Waiting for server to respond"),
        Text::Starts("Server exited before responding"),
    ],
    starts: &[Text::Starts("Starting server from ")],
    meanings: &[
        (Text::Starts("[server stderr] "), Meaning::Stderr),
        (Text::Starts("[server stderr]"), Meaning::Stderr),
        (Text::Starts("Server command line: "), Meaning::CommandLine),
        (Text::Starts("[editor -> server] "), Meaning::Sent),
        (Text::Starts("[server -> editor] "), Meaning::Received),
        (Text::Starts("Connection state: Error Process exited with code "), Meaning::ExitStatus),
        // It says this of a URL too.
        (Text::Starts("Server exited before responding"), Meaning::EndedUnlessFailed),
        (Text::Starts("Stopping server"), Meaning::Stopped),
        (Text::Starts("Discovered "), Meaning::Connected),
        (Text::Starts("Waiting for server to respond"), Meaning::Waiting),
        (Text::Starts("Failed to "), Meaning::Complaint),
        (Text::Starts("Tool "), Meaning::Complaint),
        (Text::Contains(": Error "), Meaning::Complaint),
        (Text::Contains(" invalid JSON schemas"), Meaning::Complaint),
        (Text::AnyError, Meaning::Complaint),
    ],
    ..LogFormat::new(Layout::Panel { names_server: "Starting server " })
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(Symptom::WrongFile, &["MCP servers should not be configured in user settings"])
        .means("the entry is in `settings.json`, where VS Code no longer wants it")
        .fix("Move it to `mcp.json`, under `servers`"),
    ErrorWording::new(Symptom::EnvFileUnreadable, &["Failed to read envFile"]),
    ErrorWording::new(Symptom::LengthHeader, &["Failed to parse message: \"Content-Length"]),
    ErrorWording::new(Symptom::StdoutNoise, &["Failed to parse message:"]),
    ErrorWording::new(Symptom::ArrayWithoutItems, &["array type must have items"]),
    ErrorWording::new(Symptom::InvalidSchema, &["tools have invalid JSON schemas"]),
    ErrorWording::new(Symptom::TooManyTools, &["Cannot have more than 128 tools"]),
    ErrorWording::new(Symptom::StartTimedOut, &["Waiting for server to respond to"]),
    ErrorWording::new(Symptom::ServerEnded, &["Server exited before responding"]),
];

const FIELDS: &[(&str, Field)] = &[
    ("type", Field::Type),
    ("command", Field::Command),
    ("args", Field::Args),
    ("env", Field::Env),
    ("url", Field::Url),
    ("headers", Field::Headers),
    ("cwd", Field::Cwd),
    ("envFile", Field::EnvFile),
];

const OWN: Dialect = Dialect {
    syntax: Syntax::Jsonc,
    byte_order_mark: Tolerance::Accepts,
    unquoted_values: Tolerance::Accepts,
    key: "servers",
    fields: FIELDS,
    other_fields: &["dev", "sandboxEnabled", "sandbox", "oauth", "gallery", "version"],
    types: &[("stdio", Kind::Stdio), ("http", Kind::Http(None)), ("sse", Kind::Http(None))],
    variables: Variables {
        forms: &[Form::DollarEnv, Form::Editor, Form::Input, Form::Tilde],
        unset: Unset::Empty,
        confirmed: true,
        ..Variables::NONE
    },
    ..Dialect::PLAIN
};

/// The format that it shares with other clients, which has neither `cwd` nor `envFile`.
const PORTABLE: Dialect = Dialect {
    key: "mcpServers",
    fields: FIELDS.split_at(6).0,
    variables: Variables { forms: &[Form::Braced, Form::Tilde], confirmed: true, ..Variables::NONE },
    ..OWN
};

/// The portable format with `cwd`.
const COPILOT: Dialect = Dialect {
    fields: FIELDS.split_at(7).0,
    other_fields: &["tools", "timeout", "oauth"],
    types: &[("stdio", Kind::Stdio), ("local", Kind::Stdio), ("http", Kind::Http(None)), ("sse", Kind::Http(None))],
    ..PORTABLE
};
