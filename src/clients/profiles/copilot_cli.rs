//! GitHub's Copilot CLI, from running 1.0.102. Its MCP client is native code, on `rmcp` 3.5.

use super::*;
use crate::clients::log::FieldNames;

const NAME: &str = "Copilot CLI";
const HOME: Base = Base::VariableOr("COPILOT_HOME", ".copilot");

pub(crate) static PROFILE: Profile = Profile {
    id: "copilot-cli",
    name: NAME,
    source: "https://docs.github.com/copilot/how-tos/copilot-cli",
    as_of: "2027-01-03",
    places: &[
        Place::new(Base::Project, ".mcp.json").written_in(&WORKSPACE),
        Place::new(Base::Project, ".github/mcp.json")
            .written_in(&WORKSPACE)
            .yields_to(".mcp.json"),
        Place::new(HOME, "mcp-config.json"),
        Place::new(HOME, "settings.json").role(PlaceRole::Mistaken("mcp-config.json")),
        Place::new(HOME, "").keeps(&PLUGINS),
    ],
    recognised_by: &[FileName::Exactly("mcp-config.json")],
    dialect: USERS,
    launcher: Launcher {
        hides: HIDDEN,
        adds: &[("PYTHONUNBUFFERED", "1")],
        proxies: Proxies {
            usually: ProxyVariables::EITHER,
            ..Proxies::USUAL
        },
        folder: Folder::Current,
        start_limit: Some(Duration::from_secs(60)),
        start_limit_is_least: true,
        ..Launcher::PLAIN
    },
    behavior: BEHAVIOR,
    trust: TrustStore::System,
    web: Web {
        library: HttpLibrary {
            sends: &[("accept-encoding", "gzip, deflate, br")],
            skips_invalid_headers: false,
            unread_encodings: &["x-gzip"],
            needs_zlib_header: true,
            ..HttpLibrary::REQWEST
        },
        user_agent: Some("copilot-cli/1.0.102"),
        oauth: OAuthFields {
            client_id: Some("oauthClientId"),
            scopes: Some("oauthScopes"),
            callback_port: Some("auth.redirectPort"),
            usual_redirect: Some("http://127.0.0.1:0/"),
            needs_exact_issuer: true,
            ..OAuthFields::NONE
        },
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const BEHAVIOR: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("1.0.102"),
    sdk: Some(Sdk::Rust),
    probes: Probes::Always,
    era_is_known: true,
    first_id: Some(0),
    declares: Capabilities::Own(r#"{"sampling": {}, "elicitation": {"form": {}, "url": {}}}"#),
    lists: &["tools/list"],
    list_params: ListParams::ProgressToken,
    puts_up_with: &[
        Lapse::Noise,
        Lapse::NoiseWhileConnecting,
        Lapse::FirstReplySpoilt,
        Lapse::ByteOrderMark,
        Lapse::MarkedBody,
        Lapse::NoiseEndsStream,
        Lapse::LongerType,
        Lapse::NotificationStatus,
        Lapse::StreamRefused,
        Lapse::IdAsString,
        Lapse::AnsweredNotification,
        Lapse::NullMember,
        Lapse::NoCacheHints,
        Lapse::UnknownVersion,
        Lapse::ProbeMishandled,
        Lapse::UndeclaredTools,
        Lapse::MisshapenTool,
        Lapse::MisshapenIcons,
        Lapse::OtherListFails,
        Lapse::OtherListKills,
        Lapse::MisshapenOutputSchema,
        Lapse::InvalidOutputSchema,
    ],
    fails_on: &[
        Lapse::DiscoverySpoilt,
        Lapse::NotUtf8,
        Lapse::Batch,
        Lapse::WrappedBody,
        Lapse::NoiseInStream,
        Lapse::TypeInCapitals,
        Lapse::ProbeAnsweredTwice,
        Lapse::ProbeKills,
        Lapse::CircularRefusal,
        Lapse::RepeatedCursor,
    ],
    start_limit_setting: Some("timeout"),
    ..ProtocolBehavior::ASSUMED
};

const TOOLS: Consumer = Consumer {
    source: "@github/copilot 1.0.102",
    apis: apis::ALL,
    naming: Naming {
        filler: '-',
        encodes_unicode: true,
        ..Naming::prefixed("", "-", Some((64, Overflow::Numbered)))
    },
    ..Consumer::unlimited(NAME)
};

const PLUGINS: Packages = Packages::Plugins(Plugins {
    index: PluginIndex::InstalledList,
    settings: &[Place::new(HOME, "settings.json")],
    formats: &[
        PluginFormat {
            placeholders: PLUGIN_VALUES,
            ..PluginFormat::PORTABLE
        },
        PluginFormat {
            manifests: &[
                ".plugin/plugin.json",
                "plugin.json",
                ".github/plugin/plugin.json",
                ".claude-plugin/plugin.json",
            ],
            server_files: &[".mcp.json", ".github/mcp.json"],
            placeholders: PLUGIN_VALUES.split_at(3).0,
            exports_placeholders: true,
            starts_in_root: true,
            ..PluginFormat::PLAIN
        },
    ],
    ..Plugins::PLAIN
});

/// Only a plugin in the portable format has a folder for data.
const PLUGIN_VALUES: &[(&str, PluginValue)] = &[
    ("PLUGIN_ROOT", PluginValue::Root),
    ("COPILOT_PLUGIN_ROOT", PluginValue::Root),
    ("CLAUDE_PLUGIN_ROOT", PluginValue::Root),
    ("PLUGIN_DATA", PluginValue::Data),
    ("COPILOT_PLUGIN_DATA", PluginValue::Data),
    ("CLAUDE_PLUGIN_DATA", PluginValue::Data),
];

const USERS: Dialect = Dialect {
    syntax: Syntax::Jsonc,
    byte_order_mark: Tolerance::Accepts,
    strictness: Strictness {
        fields: FIELD_TYPES,
        unknown_fields: Tolerance::Accepts,
        falls_back: true,
        ..Strictness::UNKNOWN
    },
    folder_trust: Some(FOLDER_TRUST),
    filters: Filters {
        tools: &[
            ToolFilter {
                spellings: &["{tool}", "*"],
                ..ToolFilter::field("tools", ToolFilterKind::Include)
            },
            ToolFilter::field("excludeTools", ToolFilterKind::Exclude),
        ],
        ..Filters::NONE
    },
    off_lists: &[&["disabledMcpServers"]],
    fields: &[
        ("type", Field::Type),
        ("command", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("cwd", Field::Cwd),
        ("url", Field::Url),
        ("headers", Field::Headers),
        ("disabled", Field::Disabled),
        ("timeout", Field::StartLimit(MILLISECONDS)),
    ],
    other_fields: OTHER_FIELDS,
    types: &[
        ("stdio", EntryKind::Stdio),
        ("local", EntryKind::Stdio),
        ("http", EntryKind::STREAMABLE),
        ("streamable-http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
    ],
    reserved_names: &[""],
    untyped: Untyped::CommandOr(Some(HttpTransport::Streamable)),
    variables: Variables {
        forms: &[PlaceholderForm::Braced, PlaceholderForm::Bare],
        tilde_in: &[Field::Cwd],
        sources: Sources::EntryAndShell,
        takes_bare_names: true,
        confirmed: true,
        ..Variables::NONE
    },
    ..Dialect::PLAIN
};

/// A project's files are strict JSON.
const WORKSPACE: Dialect = Dialect {
    syntax: Syntax::Json,
    byte_order_mark: Tolerance::Refuses,
    key_is_optional: true,
    ..USERS
};

const FIELD_TYPES: &[Typed] = &[
    Typed::new("type", ValueType::Text),
    Typed::new("command", ValueType::Text).for_command(),
    Typed::new("args", ValueType::TEXTS).for_command(),
    Typed::new("env", ValueType::NAMED_TEXTS).for_command(),
    Typed::new("cwd", ValueType::Text).for_command(),
    Typed::new("url", ValueType::Text)
        .for_url()
        .usable(ValueType::Trimmed),
    Typed::new("headers", ValueType::NAMED_TEXTS).for_url(),
    Typed::new("disabled", ValueType::Boolean),
    // It bounds every request after the handshake, so a number of seconds is too little.
    Typed::new("timeout", ValueType::WholeAtLeast(1)).usable(ValueType::AtLeast(100)),
    Typed::new("tools", ValueType::TEXTS),
];

const FOLDER_TRUST: FolderTrust = FolderTrust {
    list: &[Place::new(HOME, "config.json")],
    key: Some("trustedFolders"),
    level_key: None,
    levels: &[],
    covers_subfolders: true,
    variables: &[
        ("COPILOT_ALLOW_ALL", "true", true),
        ("GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP", "true", true),
    ],
    setting: &[],
    withholds_all: false,
    advice: "Start Copilot CLI in {folder} and have it remember your trust, which writes {list}",
};

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "excludeTools", "deferTools", "disableToolCache", "disableSecretMasking", "displayName",
    "filterMapping", "isDefaultServer", "slowConnectionThresholdMs", "events", "notifications",
    "source", "sourcePath", "oidc", "auth", "oauth", "oauthClientId", "oauthScopes",
    "oauthPublicClient", "oauthGrantType", "headersRefreshTtlMs",
];

/// The credentials that it may use itself.
#[rustfmt::skip]
const HIDDEN: &[&str] = &[
    "GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_MCP_SERVER_TOKEN",
    "GITHUB_COPILOT_API_TOKEN", "COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY",
    "COPILOT_PROVIDER_BEARER_TOKEN", "OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "ANTHROPIC_API_KEY",
];

const LOG: LogFormat = LogFormat {
    places: &[
        LogPlace::new(Place::new(HOME, "logs/process-*")).only_for(Scope::User),
        LogPlace::new(Place::new(HOME, "logs/process-*"))
            .only_for(Scope::Project)
            .mixing_projects(),
    ],
    own: &[
        TextMatch::Starts("MCP server connection failed"),
        TextMatch::Starts("MCP OAuth authorization failed; reporting"),
    ],
    sessions: &[TextMatch::Starts("Starting Copilot CLI: ")],
    meanings: &[(TextMatch::Any, LogMeaning::Complaint)],
    closed: &[EXITED],
    omits: Some(
        "Copilot CLI names a server only if its process fails to start, or it needs a login",
    ),
    ..LogFormat::new(LogLayout::Fields(FieldNames {
        server: &["server_name", "server"],
        error: &["raw_error", "error"],
        stderr: &["stderr_detail"],
    }))
};

const EXITED: &str = "MCP server process exited before completing";

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(
        Symptom::CommandNotFound,
        &["failed to spawn MCP server process: …(os error 2)"],
    ),
    ErrorWording::new(
        Symptom::CommandNotExecutable,
        &["failed to spawn MCP server process: …(os error 13)"],
    ),
    ErrorWording::new(
        Symptom::LoginNeeded,
        &["reporting the server as needing auth"],
    ),
    ErrorWording::new(Symptom::ServerEnded, &[EXITED]),
];
