//! Claude Code, from its documentation and from running 2.1.358.

use super::*;

const NAME: &str = "Claude Code";
const MANAGED: Base = Base::System {
    linux: "/etc/claude-code",
    macos: "/Library/Application Support/ClaudeCode",
    windows: r"C:\Program Files\ClaudeCode",
};
const OWN_FOLDER: Base = Base::VariableOr("CLAUDE_CONFIG_DIR", ".claude");
const NOT_IN_PROJECT: PlaceRole = PlaceRole::Mistaken(".mcp.json");
const NOT_IN_HOME: PlaceRole = PlaceRole::Mistaken("~/.claude.json");

pub(crate) static PROFILE: Profile = Profile {
    id: "claude-code",
    name: NAME,
    source: "https://code.claude.com/docs/en/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(MANAGED, "managed-mcp.json").role(PlaceRole::Replaces { confirmed: true }),
        Place::new(Base::Project, ".mcp.json").reach(Reach::Everywhere),
        Place::new(Base::VariableOr("CLAUDE_CONFIG_DIR", ""), ".claude.json").vital(),
        Place::new(Base::Project, ".claude/settings.json").role(NOT_IN_PROJECT),
        Place::new(Base::Project, ".claude/settings.local.json").role(NOT_IN_PROJECT),
        Place::new(Base::Project, ".claude/.mcp.json").role(NOT_IN_PROJECT),
        Place::new(Base::Project, ".claude/mcp.json").role(NOT_IN_PROJECT),
        Place::new(Base::Home, ".claude/settings.json").role(NOT_IN_HOME),
        Place::new(Base::Home, ".claude/.mcp.json").role(NOT_IN_HOME),
        Place::new(Base::Home, ".claude/mcp.json").role(NOT_IN_HOME),
        Place::new(Base::Variable("CLAUDE_CODE_PLUGIN_CACHE_DIR"), "").keeps(&PLUGINS),
        Place::new(OWN_FOLDER, "plugins").keeps(&PLUGINS),
    ],
    recognised_by: &[
        FileName::Exactly(".claude.json"),
        FileName::Exactly("managed-mcp.json"),
    ],
    dialect: OWN,
    launcher: Launcher {
        inherits: Inherits::AllButPrefix("OTEL_"),
        variable_files: Some(VariableFiles {
            places: &[
                Place::new(Base::Project, ".claude/settings.local.json").reach(Reach::Here),
                Place::new(Base::Project, ".claude/settings.json").reach(Reach::Here),
                Place::new(
                    Base::VariableOr("CLAUDE_CONFIG_DIR", ".claude"),
                    "settings.json",
                ),
            ],
            format: VariableFormat::Settings("env"),
            beats_shell: true,
            reads_project_late: true,
            skips: &[],
        }),
        proxies: Proxies {
            usually: ProxyVariables::for_both(&[
                "https_proxy",
                "HTTPS_PROXY",
                "http_proxy",
                "HTTP_PROXY",
                "all_proxy",
                "ALL_PROXY",
            ]),
            ..Proxies::USUAL
        },
        folder: Folder::Current,
        adds: &[("CLAUDECODE", "1"), ("CLAUDE_PROJECT_DIR", "{project}")],
        start_limit: Some(Duration::from_secs(30)),
        start_limit_variable: Some("MCP_TIMEOUT"),
        ..Launcher::PLAIN
    },
    behavior: BEHAVIOR,
    trust: TrustStore::BundledNode,
    web: Web {
        library: HttpLibrary {
            sends: &[("accept-encoding", "identity")],
            needs_gzip_trailer: false,
            header_count: None,
            ..HttpLibrary::BUN
        },
        user_agent: Some("claude-code/2.1.358 (sdk-cli)"),
        oauth: OAuthFields {
            client_id: Some("oauth.clientId"),
            scopes: Some("oauth.scopes"),
            callback_port: Some("oauth.callbackPort"),
            usual_redirect: Some("http://localhost:0/callback"),
            metadata_url: Some("oauth.authServerMetadataUrl"),
            ..OAuthFields::NONE
        },
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const OWN: Dialect = Dialect {
    byte_order_mark: Tolerance::Accepts,
    strictness: Strictness {
        fields: FIELD_TYPES,
        unknown_fields: Tolerance::Accepts,
        falls_back: true,
        ..Strictness::UNKNOWN
    },
    approval: Some(Approval {
        list: "enabledMcpjsonServers",
        all: "enableAllProjectMcpServers",
    }),
    projects_key: Some("projects"),
    off_lists: &[&["disabledMcpServers"]],
    project_off_lists: &[&["disabledMcpjsonServers"]],
    fields: &[
        ("type", Field::Type),
        ("command", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("url", Field::Url),
        ("headers", Field::Headers),
    ],
    other_fields: &["headersHelper"],
    types: &[
        ("stdio", EntryKind::Stdio),
        ("http", EntryKind::STREAMABLE),
        ("streamable-http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
        ("ws", EntryKind::Custom),
    ],
    untyped: Untyped::CommandOnly,
    reserved_names: &[
        "workspace",
        "claude-in-chrome",
        "computer-use",
        "Claude Preview",
        "Claude Browser",
    ],
    variables: Variables {
        forms: &[PlaceholderForm::Braced],
        kept_local: &[
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "AWS_BEARER_TOKEN_BEDROCK",
            "HTTPS_PROXY",
            "NPM_TOKEN",
        ],
        confirmed: true,
        ..Variables::NONE
    },
    filters: FILTERS,
    ..Dialect::PLAIN
};

const PLUGINS: Packages = Packages::Plugins(Plugins {
    index: PluginIndex::InstalledFile,
    settings: &[
        Place::new(MANAGED, "managed-settings.json"),
        Place::new(Base::Project, ".claude/settings.local.json").reach(Reach::Here),
        Place::new(Base::Project, ".claude/settings.json").reach(Reach::Here),
        Place::new(OWN_FOLDER, "settings.json"),
    ],
    formats: &[PluginFormat {
        manifests: &[".claude-plugin/plugin.json"],
        is_strict: true,
        placeholders: &[
            ("CLAUDE_PLUGIN_ROOT", PluginValue::Root),
            ("CLAUDE_PLUGIN_DATA", PluginValue::Data),
            ("CLAUDE_PROJECT_DIR", PluginValue::Project),
        ],
        exports_placeholders: true,
        options: PluginOptions::UserConfig,
        dialect: Some(&Dialect {
            byte_order_mark: Tolerance::Refuses,
            ..OWN
        }),
        ..PluginFormat::PLAIN
    }],
    server_name: "plugin:{plugin}:{server}",
    drops_duplicates: true,
    ..Plugins::PLAIN
});

const FIELD_TYPES: &[Typed] = &[
    Typed::new("type", ValueType::Text),
    Typed::new("command", ValueType::Text).for_command(),
    Typed::new("args", ValueType::TEXTS).for_command(),
    Typed::new("env", ValueType::NAMED_TEXTS).for_command(),
    Typed::new("url", ValueType::Text).for_url(),
    Typed::new("headers", ValueType::NAMED_TEXTS).for_url(),
    Typed::new("headersHelper", ValueType::Text).for_url(),
    Typed::new("oauth", OAUTH_TYPE).for_url(),
    Typed::new("timeout", ValueType::WholeAtLeast(1)),
    Typed::new("alwaysLoad", ValueType::Boolean),
];

const OAUTH_TYPE: ValueType = ValueType::Object(&[
    ("clientId", ValueType::Text),
    ("callbackPort", ValueType::WholeAtLeast(1)),
    ("scopes", ValueType::Text),
]);

const FILTERS: Filters = Filters {
    in_files: "settings",
    servers: &[
        ServerFilter {
            path: &["deniedMcpServers"],
            kind: ServerFilterKind::Deny(MATCHERS),
        },
        ServerFilter {
            path: &["allowedMcpServers"],
            kind: ServerFilterKind::Allow(MATCHERS),
        },
    ],
    tools: &[ToolFilter {
        place: FilterPlace::Settings(&["permissions", "deny"]),
        kind: ToolFilterKind::Exclude,
        spellings: &["mcp__{server}__{tool}", "mcp__{server}"],
        matching: Matching::Wildcards,
    }],
};
const MATCHERS: Matchers = Matchers {
    name: "serverName",
    command: "serverCommand",
    url: "serverUrl",
};

const BEHAVIOR: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("2.1.358"),
    sdk: Some(Sdk::TypeScript2),
    probes: Probes::Always,
    era_is_known: true,
    first_id: Some(0),
    declares: Capabilities::Own(
        r#"{"roots": {"listChanged": true}, "elicitation": {"form": {}, "url": {}}}"#,
    ),
    lists: &["tools/list", "prompts/list", "resources/list"],
    list_params: ListParams::Omitted,
    subscribes: true,
    shares_project: true,
    puts_up_with: &[
        Lapse::Noise,
        Lapse::NoiseWhileConnecting,
        Lapse::FirstReplySpoilt,
        Lapse::NotUtf8,
        Lapse::WrappedBody,
        Lapse::NotificationStatus,
        Lapse::StreamRefused,
        Lapse::IdAsString,
        Lapse::AnsweredNotification,
        Lapse::StrayResponse,
        Lapse::NullInToolList,
        Lapse::NoCacheHints,
        Lapse::RepeatedCursor,
        Lapse::InvalidOutputSchema,
        Lapse::EarlyError,
        Lapse::OtherListFails,
        Lapse::MisshapenOutputSchema,
    ],
    fails_on: &[
        Lapse::SlowAnswer,
        Lapse::Batch,
        Lapse::UnknownVersion,
        Lapse::CircularRefusal,
        Lapse::UndeclaredTools,
        Lapse::NoiseInStream,
        Lapse::NoiseEndsStream,
    ],
    start_limit_setting: Some("MCP_TIMEOUT"),
    one_era_setting: Some("MCP_PROTOCOL_NEGOTIATION=legacy"),
    quirks: &[
        Quirk::ShowsOnly(Half::StructuredContent),
        Quirk::HidesAppTools,
    ],
    ..ProtocolBehavior::ASSUMED
};

const TOOLS: Consumer = Consumer {
    source: "https://code.claude.com/docs/en/mcp",
    apis: &[&apis::ANTHROPIC],
    naming: Naming::prefixed(
        "mcp__",
        "__",
        Some((128, Overflow::Refused(Reaction::drops(Basis::Documented)))),
    ),
    schemas: &[
        (
            schema::IssueKind::RootCombinator,
            Reaction::new(
                LimitEffect::Degraded,
                Basis::Documented,
                "flattens the schema, and leaves the tool out if it cannot",
            ),
        ),
        (
            schema::IssueKind::PropertyName,
            Reaction::drops(Basis::Documented),
        ),
        (
            schema::IssueKind::TupleItems,
            Reaction::drops(Basis::Documented),
        ),
        (
            schema::IssueKind::BooleanBound,
            Reaction::drops(Basis::Documented),
        ),
        (
            schema::IssueKind::OutputDialect,
            Reaction::OLD_OUTPUT_DIALECT,
        ),
        (
            schema::IssueKind::UntypedParameter,
            Reaction::new(
                LimitEffect::Uncallable,
                Basis::Occasional,
                "can send such a value as a string",
            ),
        ),
    ],
    pages: Some((20, Reaction::READS_NO_FURTHER)),
    description_chars: Some((
        4096,
        Reaction::new(LimitEffect::Degraded, Basis::Documented, "cuts it short"),
    )),
    result_chars: Some((
        50_000,
        Reaction::new(
            LimitEffect::Degraded,
            Basis::Documented,
            "hands the model a file in its place",
        ),
    )),
    ..Consumer::unlimited(NAME)
};

/// The debug log, and the JSON files under `mcp-logs-NAME`.
const LOG: LogFormat = LogFormat {
    places: &[
        LogPlace::new(
            Place::new(
                Base::VariableOr("XDG_CACHE_HOME", ".cache"),
                "claude-cli-nodejs/{project-slug}/mcp-logs-{server-slug}/*",
            )
            .on(Platform::Linux),
        ),
        LogPlace::new(
            Place::new(
                Base::Home,
                "Library/Caches/claude-cli-nodejs/{project-slug}/mcp-logs-{server-slug}/*",
            )
            .on(Platform::MacOs),
        ),
        LogPlace::new(
            Place::new(
                Base::VariableOr("LOCALAPPDATA", "AppData/Local"),
                "claude-cli-nodejs/Cache/{project-slug}/mcp-logs-{server-slug}/*",
            )
            .on(Platform::Windows),
        ),
    ],
    config_copies: Some(Place::new(
        Base::VariableOr("CLAUDE_CONFIG_DIR", ".claude"),
        "backups/*",
    )),
    own: &[
        TextMatch::Starts("Starting connection"),
        TextMatch::Starts("Server stderr: "),
        TextMatch::Starts("Connection failed"),
        TextMatch::Starts("Failed to fetch tools"),
        TextMatch::Starts("Calling MCP tool"),
        TextMatch::Starts("HTTP transport"),
        TextMatch::Starts("SSE transport"),
        TextMatch::Starts("Successfully connected"),
        TextMatch::Starts("Connection established"),
    ],
    starts: &[TextMatch::Starts("Starting connection")],
    meanings: &[
        (TextMatch::Starts("Server stderr: "), LogMeaning::Stderr),
        (
            TextMatch::Starts("Successfully connected"),
            LogMeaning::Connected,
        ),
        (
            TextMatch::Starts("Connection established"),
            LogMeaning::Connected,
        ),
        (
            TextMatch::Starts("stderr of the stdio server before restarting it: "),
            LogMeaning::Stderr,
        ),
        (TextMatch::Starts("Sending SIG"), LogMeaning::Stopped),
        // It calls the stdio transport unknown, and any end clean.
        (
            TextMatch::Starts("UNKNOWN connection closed"),
            LogMeaning::Ended,
        ),
        (
            TextMatch::Starts("STDIO connection closed"),
            LogMeaning::Ended,
        ),
        (
            TextMatch::Starts("Failed to fetch tools"),
            LogMeaning::NoTools,
        ),
        (
            TextMatch::Starts("MCP server process exited cleanly"),
            LogMeaning::Stopped,
        ),
        (
            TextMatch::Starts("Connection failed"),
            LogMeaning::Complaint,
        ),
        (TextMatch::Starts("Connection error"), LogMeaning::Complaint),
        (
            TextMatch::Starts("Ignoring non-JSON"),
            LogMeaning::Complaint,
        ),
        (
            TextMatch::Contains("onnection failed after "),
            LogMeaning::Complaint,
        ),
        (TextMatch::AnyError, LogMeaning::Complaint),
    ],
    closed: &["CONNECTION_CLOSED"],
    not_started: &["Missing environment variables", "'cmd /c' wrapper"],
    status_list: Some(StatusList {
        command: "claude mcp list",
        layout: ListLayout::MarkedStatus,
        statuses: &[
            (
                TextMatch::StartsAndContains("Connected", "tools fetch failed"),
                LogMeaning::NoTools,
            ),
            (TextMatch::Starts("Connected"), LogMeaning::Connected),
            (
                TextMatch::Starts("Failed to connect"),
                LogMeaning::Complaint,
            ),
            (TextMatch::Starts("Connection error"), LogMeaning::Complaint),
            (
                TextMatch::Starts("Needs authentication"),
                LogMeaning::Complaint,
            ),
            (TextMatch::Starts("Pending approval"), LogMeaning::Complaint),
            (TextMatch::Starts("Disabled"), LogMeaning::SwitchedOff),
            (TextMatch::Starts("Not checked"), LogMeaning::Untried),
            (TextMatch::Starts("Not configured"), LogMeaning::Untried),
        ],
        omits: "the list shows none of a server's stderr, nor whether Claude Code left out a tool",
    }),
    ..LogFormat::new(LogLayout::Debug {
        marker: "MCP server ",
    })
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(Symptom::ConfigSyntax, &["MCP config is not a valid JSON"]),
    ErrorWording::new(Symptom::EntryRefused, &["has a \"url\" but no \"type\""])
        .means("the entry has a `url` and no `type`, so the client skips it")
        .fix("Add `\"type\": \"http\"` to the entry"),
    ErrorWording::new(
        Symptom::EntryRefused,
        &["adhere to MCP server configuration schema"],
    ),
    ErrorWording::new(Symptom::StdoutNoise, &["Ignoring non-JSON line"]),
    ErrorWording::new(Symptom::ResultTooLarge, &["exceeds maximum allowed tokens"])
        .fix("Return less, or raise MAX_MCP_OUTPUT_TOKENS"),
    ErrorWording::new(Symptom::StartTimedOut, &["onnection…timed out after …ms"])
        .fix("Raise MCP_TIMEOUT, or install the server beforehand so that it starts faster"),
    ErrorWording::new(
        Symptom::UntrustedDirectory,
        &["Pending approval (run `claude`"],
    )
    .means("Claude Code does not start the project's server until it is approved")
    .fix("Run `claude` in the project, and approve the server"),
    ErrorWording::new(Symptom::LoginNeeded, &["Needs authentication"])
        .fix("Log in with `/mcp` in Claude Code"),
    ErrorWording::new(Symptom::EndpointNotFound, &["MCP endpoint not found at"]),
    ErrorWording::new(Symptom::ServerEnded, &["CONNECTION_CLOSED"]),
];
