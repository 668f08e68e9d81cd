//! Claude Desktop. It is closed source: the MSIX path, the variables and the time limit come from
//! users' logs.

use super::*;

const NAME: &str = "Claude Desktop";
const LOCAL_APP_DATA: Base = Base::VariableOr("LOCALAPPDATA", "AppData/Local");

pub(crate) static PROFILE: Profile = Profile {
    id: "claude-desktop",
    name: NAME,
    source: "https://modelcontextprotocol.io/docs/develop/connect-local-servers",
    as_of: "2027-01-02",
    places: &[
        // The MSIX build reads its own copy, even though "Edit Config" opens the other.
        Place::new(
            LOCAL_APP_DATA,
            "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
        )
        .on(Platform::Windows)
        .role(PlaceRole::Replaces { confirmed: false }),
        Place::new(Base::AppData, "Claude/claude_desktop_config.json"),
        Place::new(
            LOCAL_APP_DATA,
            "Packages/Claude_*/LocalCache/Roaming/Claude/Claude Extensions",
        )
        .on(Platform::Windows)
        .keeps(&EXTENSIONS),
        Place::new(Base::AppData, "Claude/Claude Extensions").keeps(&EXTENSIONS),
    ],
    recognised_by: &[FileName::Exactly("claude_desktop_config.json")],
    dialect: Dialect {
        other_fields: &["type"],
        untyped: Untyped::CommandOnly,
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        inherits: Inherits::Only {
            unix: &[
                "HOME",
                "LOGNAME",
                "PATH",
                "SHELL",
                "USER",
                "__CF_USER_TEXT_ENCODING",
            ],
            windows: Inherits::SDK_ON_WINDOWS,
        },
        splits_shim_arguments: true,
        folder: Folder::Root,
        start_limit: Some(Duration::from_secs(60)),
        assumed: Some("how it builds its PATH"),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        // Assumed from that SDK's wordings in users' logs.
        sdk: Some(Sdk::TypeScript1),
        first_id: Some(0),
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::BundledNode,
    web: Web::UNKNOWN,
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const EXTENSIONS: Packages = Packages::Bundles {
    settings: "Claude Extensions Settings",
};

const TOOLS: Consumer = Consumer {
    source: "https://claude.com/docs/connectors/building",
    apis: &[&apis::ANTHROPIC],
    naming: Naming::strict(64, Basis::Observed),
    schemas: &[(
        schema::IssueKind::OutputDialect,
        Reaction::OLD_OUTPUT_DIALECT,
    )],
    pages: Some((
        1,
        Reaction::new(
            LimitEffect::Dropped,
            Basis::Observed,
            "is reported never to see the rest",
        ),
    )),
    result_chars: Some((
        150_000,
        Reaction::new(
            LimitEffect::Degraded,
            Basis::Documented,
            "does not pass it all to the model",
        ),
    )),
    // Its chat waits for 240 s, but its Code tab and older builds do not.
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};

/// `mcp.log`, and `mcp-server-NAME.log`.
const LOG: LogFormat = LogFormat {
    places: &[
        LogPlace::new(
            Place::new(Base::Home, "Library/Logs/Claude/mcp-server-{server}.log")
                .on(Platform::MacOs),
        ),
        LogPlace::new(
            Place::new(
                LOCAL_APP_DATA,
                "Packages/Claude_*/LocalCache/Roaming/Claude/logs/mcp-server-{server}.log",
            )
            .on(Platform::Windows),
        ),
        LogPlace::new(
            Place::new(
                LOCAL_APP_DATA,
                "Packages/Claude_*/LocalCache/Local/Claude/logs/mcp-server-{server}.log",
            )
            .on(Platform::Windows),
        ),
        LogPlace::new(Place::new(
            Base::AppData,
            "Claude/logs/mcp-server-{server}.log",
        )),
    ],
    own: &[
        TextMatch::Starts("Initializing server..."),
        TextMatch::Starts("Using MCP server command"),
        TextMatch::Starts("Server started and connected"),
        TextMatch::Starts("Message from "),
        TextMatch::Starts("Server transport closed"),
        TextMatch::Starts("Client transport closed"),
        TextMatch::Starts("Server disconnected"),
        TextMatch::Starts("Shutting down server"),
        TextMatch::Starts("spawn "),
        TextMatch::Contains(" { metadata: "),
        TextMatch::Ends(" is not valid JSON {"),
    ],
    starts: &[TextMatch::Starts("Initializing server...")],
    meanings: &[
        (
            TextMatch::Starts("Using MCP server command: "),
            LogMeaning::CommandWithDetails,
        ),
        (
            TextMatch::Starts("Message from client: "),
            LogMeaning::SentInPart,
        ),
        (
            TextMatch::Starts("Message from server: "),
            LogMeaning::ReceivedInPart,
        ),
        (
            TextMatch::Starts("Client transport closed"),
            LogMeaning::Stopped,
        ),
        (
            TextMatch::Starts("Shutting down server"),
            LogMeaning::Stopped,
        ),
        (
            TextMatch::Starts("Server transport closed ("),
            LogMeaning::Stopped,
        ),
        (
            TextMatch::Starts("Server transport closed"),
            LogMeaning::EndedWithAdvice,
        ),
        (
            TextMatch::Starts("Server disconnected"),
            LogMeaning::EndedWithAdvice,
        ),
        (TextMatch::AnyError, LogMeaning::Complaint),
    ],
    ..LogFormat::new(LogLayout::Tagged)
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(Symptom::ConfigSyntax, &["Could not load app settings"]),
    ErrorWording::new(
        Symptom::EntryRefused,
        &[
            "are not valid MCP server configurations",
            "Skipped invalid MCP server config",
        ],
    )
    .means("Claude Desktop skipped the entry: its file takes only `command`, `args` and `env`")
    .fix(
        "Add a remote server under Connectors, or start it through a stdio bridge such as \
         `mcp-remote`",
    ),
    ErrorWording::new(
        Symptom::CallTimedOut,
        &["No result received from the Claude Desktop app"],
    ),
    ErrorWording::new(Symptom::ServerEnded, &["Server transport closed"]),
];
