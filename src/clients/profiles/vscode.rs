//! VS Code's own MCP client, from running 1.114. The files that it shares with other clients, and
//! what its chat does to tools, come from its reference and source of November 2026.

use super::*;

const NAME: &str = "VS Code";

pub(crate) static PROFILE: Profile = Profile {
    id: "vscode",
    name: NAME,
    source: "https://code.visualstudio.com/docs/agents/reference/mcp-configuration",
    as_of: "2027-01-03",
    places: &[
        Place::new(Base::Project, ".vscode/mcp.json"),
        Place::new(Base::Project, ".mcp.json").written_in(&PORTABLE),
        Place::new(Base::AppData, "Code/User/mcp.json").written_in(&USERS),
        Place::new(
            Base::VariableOr("COPILOT_HOME", ".copilot"),
            "mcp-config.json",
        )
        .written_in(&COPILOT),
        Place::new(Base::Project, ".vscode/settings.json")
            .role(PlaceRole::Mistaken(".vscode/mcp.json")),
        Place::new(Base::AppData, "Code/User/settings.json")
            .role(PlaceRole::Mistaken("Code/User/mcp.json")),
        profiles("Code/User/profiles/*/mcp.json", None),
        build(Base::AppData, "Code - Insiders/User/mcp.json", "Insiders"),
        profiles("Code - Insiders/User/profiles/*/mcp.json", Some("Insiders")),
        build(Base::AppData, "VSCodium/User/mcp.json", "VSCodium"),
        profiles("VSCodium/User/profiles/*/mcp.json", Some("VSCodium")),
        build(Base::AppData, "Code - OSS/User/mcp.json", "OSS"),
        profiles("Code - OSS/User/profiles/*/mcp.json", Some("OSS")),
        build(Base::Home, ".vscode-server/data/User/mcp.json", "remote"),
        build(
            Base::Home,
            ".vscode-server-insiders/data/User/mcp.json",
            "Insiders, remote",
        ),
        build(
            Base::Home,
            ".vscodium-server/data/User/mcp.json",
            "VSCodium, remote",
        ),
        build(XDG_DATA, "code-server/User/mcp.json", "code-server"),
        // Under the host, the owner and the repository that each came from.
        Place::new(Base::AppData, "Code/agentPlugins/*/*/*").keeps(&PLUGINS),
        Place::new(Base::Home, ".vscode/agent-plugins/*/*/*").keeps(&PLUGINS),
    ],
    recognised_by: &[],
    dialect: OWN,
    launcher: Launcher {
        appends_path: true,
        proxies: Proxies {
            usually: ProxyVariables::EITHER,
            exempts_loopback: true,
            ..Proxies::USUAL
        },
        ..Launcher::PLAIN
    },
    behavior: BEHAVIOR,
    trust: TrustStore::BundledNode,
    web: Web {
        library: HttpLibrary::NODE,
        oauth: OAuthFields {
            client_id: Some("oauth.clientId"),
            usual_redirect: Some("http://127.0.0.1:33418/"),
            has_own_login: true,
            ..OAuthFields::NONE
        },
        user_agent: Some("node"),
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const XDG_DATA: Base = Base::VariableOr("XDG_DATA_HOME", ".local/share");

/// The user's file in another build.
const fn build(base: Base, path: &'static str, name: &'static str) -> Place {
    let place = Place::new(base, path).written_in(&USERS);
    place.edition(Edition::Build(name))
}

/// The user's file in each profile of a build, besides its default one.
const fn profiles(path: &'static str, build: Option<&'static str>) -> Place {
    let place = Place::new(Base::AppData, path).written_in(&USERS);
    place.edition(Edition::Profile(build))
}

const PLUGINS: Packages = Packages::Plugins(Plugins {
    formats: &[
        PluginFormat {
            dialect: Some(&COPILOT),
            ..PluginFormat::PORTABLE
        },
        PluginFormat {
            manifests: &[
                ".plugin/plugin.json",
                "plugin.json",
                ".claude-plugin/plugin.json",
            ],
            dialect: Some(&COPILOT),
            placeholders: &[
                ("PLUGIN_ROOT", PluginValue::Root),
                ("CLAUDE_PLUGIN_ROOT", PluginValue::Root),
            ],
            exports_placeholders: true,
            ..PluginFormat::PLAIN
        },
    ],
    ..Plugins::PLAIN
});

/// It has a client of its own, which checks the shape of no message.
const BEHAVIOR: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("1.114"),
    era_is_known: true,
    first_id: Some(1),
    declares: Capabilities::Own(CAPABILITIES),
    lists: &["prompts/list", "tools/list"],
    shares_project: true,
    puts_up_with: &[
        Lapse::Noise,
        Lapse::NoiseWhileConnecting,
        Lapse::NotUtf8,
        Lapse::Batch,
        Lapse::WrappedBody,
        Lapse::NoiseInStream,
        Lapse::NoiseEndsStream,
        Lapse::LongerType,
        Lapse::AnyType,
        Lapse::NotificationStatus,
        Lapse::StreamRefused,
        Lapse::LooseEnvelope,
        Lapse::AnsweredNotification,
        Lapse::StrayResponse,
        Lapse::EarlyError,
        Lapse::NullMember,
        Lapse::UnknownVersion,
        Lapse::AnyVersion,
        Lapse::MisshapenIdentity,
        Lapse::MisshapenTool,
        Lapse::OtherListFails,
        Lapse::MisshapenOutputSchema,
        Lapse::InvalidOutputSchema,
    ],
    fails_on: &[
        Lapse::FirstReplySpoilt,
        Lapse::ByteOrderMark,
        Lapse::StreamNeedsLogin,
        Lapse::LogLevelRefused,
        Lapse::IdAsString,
        Lapse::UndeclaredTools,
        Lapse::RepeatedCursor,
        Lapse::NullCursor,
    ],
    ..ProtocolBehavior::ASSUMED
};

const CAPABILITIES: &str = r#"{
    "roots": {"listChanged": true},
    "sampling": {},
    "elicitation": {"form": {}, "url": {}},
    "tasks": {
        "list": {},
        "cancel": {},
        "requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}}
    },
    "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}
}"#;

const TOOLS: Consumer = Consumer {
    source: "https://github.com/microsoft/vscode: mcpServer.ts, toolSchemaNormalizer.ts",
    apis: apis::ALL,
    naming: Naming {
        server_chars: Some(13),
        ..Naming::prefixed("mcp_", "_", Some((64, Overflow::Cut)))
    },
    schemas: &[
        (
            schema::IssueKind::ArrayWithoutItems,
            Reaction::new(
                LimitEffect::Fails,
                Basis::Documented,
                "fails every chat request",
            ),
        ),
        (
            schema::IssueKind::BooleanBound,
            Reaction::drops(Basis::Documented),
        ),
        (
            schema::IssueKind::UnknownDialect,
            Reaction::drops(Basis::Documented),
        ),
        (
            schema::IssueKind::RootCombinator,
            Reaction::new(
                LimitEffect::Degraded,
                Basis::Documented,
                "removes that keyword",
            ),
        ),
    ],
    // Grouping tools, or searching for them, gets round the cap.
    tools: Some((
        128,
        Reaction::new(
            LimitEffect::Fails,
            Basis::Observed,
            "can refuse chat requests",
        ),
    )),
    ..Consumer::unlimited(NAME)
};

/// A server's output panel.
const LOG: LogFormat = LogFormat {
    places: &[
        LogPlace::new(Place::new(
            Base::AppData,
            "Code/logs/*/window*/mcpServer.mcp.config.usrlocal.{server}.log",
        ))
        .only_for(Scope::User),
        LogPlace::new(Place::new(
            Base::AppData,
            "Code/logs/*/window*/mcpServer.mcp.config.ws0.{server}.log",
        ))
        .only_for(Scope::Project)
        .mixing_projects(),
    ],
    own: &[
        TextMatch::Starts("Starting server from "),
        TextMatch::Starts("Connection state: "),
        TextMatch::Starts("[server stderr]"),
        TextMatch::Starts("[editor -> server]"),
        TextMatch::Starts("Failed to parse message"),
        TextMatch::Starts("Waiting for server to respond"),
        TextMatch::Starts("Server exited before responding"),
    ],
    starts: &[TextMatch::Starts("Starting server from ")],
    meanings: &[
        (TextMatch::Starts("[server stderr] "), LogMeaning::Stderr),
        (TextMatch::Starts("[server stderr]"), LogMeaning::Stderr),
        (
            TextMatch::Starts("Server command line: "),
            LogMeaning::CommandLine,
        ),
        (TextMatch::Starts("[editor -> server] "), LogMeaning::Sent),
        (
            TextMatch::Starts("[server -> editor] "),
            LogMeaning::Received,
        ),
        (
            TextMatch::Starts("Connection state: Error Process exited with code "),
            LogMeaning::ExitStatus,
        ),
        // It says this of a URL too.
        (
            TextMatch::Starts("Server exited before responding"),
            LogMeaning::EndedUnlessFailed,
        ),
        (TextMatch::Starts("Stopping server"), LogMeaning::Stopped),
        (TextMatch::Starts("Discovered "), LogMeaning::Connected),
        (
            TextMatch::Starts("Waiting for server to respond"),
            LogMeaning::Waiting,
        ),
        (TextMatch::Starts("Failed to "), LogMeaning::Complaint),
        (TextMatch::Starts("Tool "), LogMeaning::Complaint),
        (TextMatch::Contains(": Error "), LogMeaning::Complaint),
        (
            TextMatch::Contains(" invalid JSON schemas"),
            LogMeaning::Complaint,
        ),
        (TextMatch::AnyError, LogMeaning::Complaint),
    ],
    ..LogFormat::new(LogLayout::Panel {
        names_server: "Starting server ",
    })
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(
        Symptom::WrongFile,
        &["MCP servers should not be configured in user settings"],
    )
    .means("the entry is in `settings.json`, where VS Code no longer wants it")
    .fix("Move it to `mcp.json`, under `servers`"),
    ErrorWording::new(Symptom::EnvFileUnreadable, &["Failed to read envFile"]),
    ErrorWording::new(
        Symptom::LengthHeader,
        &["Failed to parse message: \"Content-Length"],
    ),
    ErrorWording::new(Symptom::StdoutNoise, &["Failed to parse message:"]),
    ErrorWording::new(Symptom::ArrayWithoutItems, &["array type must have items"]),
    ErrorWording::new(Symptom::InvalidSchema, &["tools have invalid JSON schemas"]),
    ErrorWording::new(Symptom::TooManyTools, &["Cannot have more than 128 tools"]),
    ErrorWording::new(
        Symptom::StartTimedOut,
        &["Waiting for server to respond to"],
    ),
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
    strictness: Strictness {
        fields: FIELD_TYPES,
        unknown_fields: Tolerance::Accepts,
        spoils_file: Some(ValueType::Either(&[ValueType::Scalar, ValueType::Null])),
        ..Strictness::UNKNOWN
    },
    key: "servers",
    fields: FIELDS,
    other_fields: &[
        "dev",
        "sandboxEnabled",
        "sandbox",
        "oauth",
        "gallery",
        "version",
    ],
    // With any other type, `sse` too, the entry's fields decide.
    types: &[("stdio", EntryKind::Stdio), ("http", EntryKind::Http(None))],
    env_file: EnvFileStyle::LineByLine,
    variables: Variables {
        forms: &[
            PlaceholderForm::DollarEnv,
            PlaceholderForm::Editor,
            PlaceholderForm::Input,
        ],
        tilde_in: TILDE_IN,
        unset: Unset::Empty,
        confirmed: true,
        ..Variables::NONE
    },
    filters: Filters {
        in_files: "settings",
        servers: &[ServerFilter {
            path: &["chat.mcp.access"],
            kind: ServerFilterKind::Off("none"),
        }],
        tools: &[],
    },
    ..Dialect::PLAIN
};

const USERS: Dialect = Dialect {
    has_no_project: true,
    ..OWN
};

/// It holds an entry to no schema. These are the values that it can then use.
const FIELD_TYPES: &[Typed] = &[
    Typed::new("type", ValueType::Any),
    Typed::new("command", ValueType::Text).for_command(),
    Typed::new(
        "args",
        ValueType::Either(&[ValueType::TEXTS, ValueType::NOTHING]),
    )
    .for_command(),
    Typed::new("env", ValueType::Any),
    Typed::new("cwd", ValueType::TEXT_OR_NOTHING).for_command(),
    Typed::new("envFile", ValueType::TEXT_OR_NOTHING).for_command(),
    Typed::new("url", ValueType::Text)
        .for_url()
        .usable(ValueType::Trimmed),
    Typed::new("headers", ValueType::Any),
];

const TILDE_IN: &[Field] = &[Field::Command, Field::Args, Field::Cwd];

/// The format that it shares with other clients, which has neither `cwd` nor `envFile`.
const PORTABLE: Dialect = Dialect {
    strictness: Strictness::UNKNOWN,
    key: "mcpServers",
    types: &[
        ("stdio", EntryKind::Stdio),
        ("http", EntryKind::Http(None)),
        ("sse", EntryKind::Http(None)),
    ],
    fields: FIELDS.split_at(6).0,
    variables: Variables {
        forms: &[PlaceholderForm::Braced],
        tilde_in: TILDE_IN,
        confirmed: true,
        ..Variables::NONE
    },
    ..OWN
};

/// The portable format with `cwd`.
const COPILOT: Dialect = Dialect {
    fields: FIELDS.split_at(7).0,
    other_fields: &["tools", "timeout", "oauth"],
    types: &[
        ("stdio", EntryKind::Stdio),
        ("local", EntryKind::Stdio),
        ("http", EntryKind::Http(None)),
        ("sse", EntryKind::Http(None)),
    ],
    ..PORTABLE
};
