//! Claude Desktop. It is closed source: the MSIX path, the variables and the time limit come from users' logs.

use super::*;

const NAME: &str = "Claude Desktop";
const LOCAL_APP_DATA: Base = Base::VariableOr("LOCALAPPDATA", "AppData/Local");

pub static PROFILE: Profile = Profile {
    id: "claude-desktop",
    name: NAME,
    source: "https://modelcontextprotocol.io/docs/develop/connect-local-servers",
    as_of: "2027-01-02",
    places: &[
        // The MSIX build reads its own copy, even though "Edit Config" opens the other.
        Place::new(LOCAL_APP_DATA, "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json")
            .on(Platform::Windows)
            .role(Role::Replaces { confirmed: false }),
        Place::new(Base::AppData, "Claude/claude_desktop_config.json"),
    ],
    recognised_by: &[FileName::Exactly("claude_desktop_config.json")],
    dialect: Dialect { other_fields: &["type"], untyped: Untyped::CommandOnly, ..Dialect::PLAIN },
    launcher: Launcher {
        inherits: Inherits::Only {
            unix: &["HOME", "LOGNAME", "PATH", "SHELL", "USER", "__CF_USER_TEXT_ENCODING"],
            windows: Inherits::SDK_ON_WINDOWS,
        },
        splits_shim_arguments: true,
        folder: Folder::Root,
        start_limit: Some(Duration::from_secs(60)),
        logs: &[
            Place::new(Base::Home, "Library/Logs/Claude/mcp-server-{server}.log").on(Platform::MacOs),
            Place::new(LOCAL_APP_DATA, "Packages/Claude_*/LocalCache/Roaming/Claude/logs/mcp-server-{server}.log")
                .on(Platform::Windows),
            Place::new(LOCAL_APP_DATA, "Packages/Claude_*/LocalCache/Local/Claude/logs/mcp-server-{server}.log")
                .on(Platform::Windows),
            Place::new(Base::AppData, "Claude/logs/mcp-server-{server}.log"),
        ],
        assumed: Some("how it builds its PATH"),
        ..Launcher::PLAIN
    },
    manners: Manners { first_id: Some(0), ..Manners::ASSUMED },
    trust: TrustStore::BundledNode,
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const TOOLS: Consumer = Consumer {
    source: "https://claude.com/docs/connectors/building",
    apis: &[&apis::ANTHROPIC],
    naming: Naming::strict(64, Basis::Observed),
    schemas: &[(schema::Kind::OutputDialect, Reaction::OLD_OUTPUT_DIALECT)],
    result_chars: Some((
        150_000,
        Reaction::new(Effect::Degraded, Basis::Documented, "does not pass it all to the model"),
    )),
    // Its chat waits for 240 s, but its Code tab and older builds do not.
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};

/// `mcp.log`, and `mcp-server-NAME.log`.
const LOG: LogFormat = LogFormat {
    own: &[
        Text::Starts("Initializing server..."),
        Text::Starts("Using MCP server command"),
        Text::Starts("Server started and connected"),
        Text::Starts("Message from "),
        Text::Starts("Server transport closed"),
        Text::Starts("Client transport closed"),
        Text::Starts("Server disconnected"),
        Text::Starts("Shutting down server"),
        Text::Starts("spawn "),
        Text::Contains(" { metadata: "),
        Text::Ends(" is not valid JSON {"),
    ],
    starts: &[Text::Starts("Initializing server...")],
    meanings: &[
        (Text::Starts("Using MCP server command: "), Meaning::CommandWithDetails),
        (Text::Starts("Message from client: "), Meaning::SentInPart),
        (Text::Starts("Message from server: "), Meaning::ReceivedInPart),
        (Text::Starts("Client transport closed"), Meaning::Stopped),
        (Text::Starts("Shutting down server"), Meaning::Stopped),
        (Text::Starts("Server transport closed ("), Meaning::Stopped),
        (Text::Starts("Server transport closed"), Meaning::EndedWithAdvice),
        (Text::Starts("Server disconnected"), Meaning::EndedWithAdvice),
        (Text::AnyError, Meaning::Complaint),
    ],
    ..LogFormat::new(Layout::Tagged)
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(Symptom::ConfigSyntax, &["Could not load app settings"]),
    ErrorWording::new(
        Symptom::EntryRefused,
        &["are not valid MCP server configurations", "Skipped invalid MCP server config"],
    )
    .means("Claude Desktop skipped the entry: its file takes only `command`, `args` and `env`")
    .fix("Add a remote server under Connectors, or start it through a stdio bridge such as `mcp-remote`"),
    ErrorWording::new(Symptom::CallTimedOut, &["No result received from the Claude Desktop app"]),
    ErrorWording::new(Symptom::ServerEnded, &["Server transport closed"]),
];
