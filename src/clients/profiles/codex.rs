//! Codex, from its source and from running 0.177.4. Its documentation gives shorter time limits.

use super::*;
use crate::clients::log::LogDatabase;

const NAME: &str = "Codex";
const HOME: Base = Base::VariableOr("CODEX_HOME", ".codex");

pub(crate) static PROFILE: Profile = Profile {
    id: "codex",
    name: NAME,
    source: "https://developers.openai.com/codex/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Project, ".codex/config.toml"),
        Place::new(HOME, "config.toml"),
        Place::new(
            Base::System {
                linux: "/etc/codex",
                macos: "/etc/codex",
                windows: "",
            },
            "config.toml",
        ),
        Place::new(HOME, "plugins").keeps(&PLUGINS),
        in_json(".codex/mcp.json"),
        in_json(".codex/settings.json"),
    ],
    recognised_by: &[FileName::Extension("toml")],
    dialect: OWN,
    launcher: Launcher {
        inherits: Inherits::Only {
            unix: UNIX,
            windows: WINDOWS,
        },
        variable_files: Some(VariableFiles {
            places: &[Place::new(HOME, ".env")],
            format: VariableFormat::FirstDotenv,
            beats_shell: true,
            reads_project_late: false,
            skips: &[],
        }),
        folder: Folder::Current,
        start_limit: Some(Duration::from_secs(30)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        releases: Some(Releases {
            program: "codex",
            package: "@openai/codex",
            earlier: &[([0, 172], WITHOUT_PROBE)],
        }),
        ..BEHAVIOR
    },
    trust: TrustStore::System,
    web: Web {
        library: HttpLibrary::REQWEST,
        user_agent: Some("codex-mcp-client/0.177.4"),
        oauth: OAuthFields {
            client_id: Some("oauth.client_id"),
            client_secret: Some("oauth.client_secret"),
            scopes: Some("scopes"),
            redirect_uri: Some("oauth.callback_url"),
            callback_port: Some("oauth.callback_port"),
            usual_redirect: Some("http://127.0.0.1:0/callback"),
            has_redirect_per_server: true,
            ..OAuthFields::NONE
        },
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const FILTERS: Filters = Filters {
    tools: &[
        ToolFilter::field("enabled_tools", ToolFilterKind::Include),
        ToolFilter::field("disabled_tools", ToolFilterKind::Exclude),
    ],
    ..Filters::NONE
};

const BEHAVIOR: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("0.177.4"),
    sdk: Some(Sdk::Rust),
    probes: Probes::OverStdio,
    asks: Revision::V2025_06_18,
    era_is_known: true,
    first_id: Some(0),
    declares: Capabilities::Own(
        r#"{
            "experimental": {"codex/auth-change": {}},
            "extensions": {"codex/connection-lease": {}},
            "elicitation": {"form": {}, "url": {}}
        }"#,
    ),
    lists: &["tools/list", "resources/list"],
    list_params: ListParams::ProgressToken,
    puts_up_with: &[
        Lapse::Noise,
        Lapse::NoiseWhileConnecting,
        Lapse::ByteOrderMark,
        Lapse::StreamRefused,
        Lapse::IdAsString,
        Lapse::AnsweredNotification,
        Lapse::StrayResponse,
        Lapse::UnknownVersion,
        Lapse::UndeclaredTools,
        Lapse::InvalidOutputSchema,
        Lapse::NoiseEndsStream,
        Lapse::LongerType,
        Lapse::OtherListFails,
        Lapse::OtherListKills,
    ],
    fails_on: &[
        Lapse::SlowAnswer,
        Lapse::SlowProbe,
        Lapse::NoToolList,
        Lapse::FirstReplySpoilt,
        Lapse::NotUtf8,
        Lapse::Batch,
        Lapse::WrappedBody,
        Lapse::NotificationStatus,
        Lapse::CircularRefusal,
        Lapse::RepeatedCursor,
        Lapse::NoiseInStream,
        Lapse::TypeInCapitals,
        Lapse::EarlyError,
    ],
    start_limit_setting: Some("startup_timeout_sec"),
    quirks: &[
        Quirk::ShowsOnly(Half::StructuredContent),
        Quirk::HidesAppTools,
    ],
    ..ProtocolBehavior::ASSUMED
};

const WITHOUT_PROBE: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("0.172.0"),
    probes: Probes::Never,
    declares: Capabilities::Own(
        r#"{"experimental": {"codex/auth-change": {}}, "elicitation": {"form": {}, "url": {}}}"#,
    ),
    ..BEHAVIOR
};

const TOOLS: Consumer = Consumer {
    source: "https://github.com/openai/codex: codex-mcp/src/tools.rs, pagination.rs, \
             json_schema/compaction.rs",
    apis: &[&apis::OPENAI],
    naming: Naming::prefixed("mcp__", "__", Some((128, Overflow::Hashed(12)))),
    schemas: &[(
        schema::IssueKind::TupleItems,
        Reaction::drops(Basis::Documented),
    )],
    tools: Some((2048, Reaction::refuses_list(Basis::Documented))),
    pages: Some((100, Reaction::refuses_list(Basis::Documented))),
    schema_bytes: Some((
        5000,
        Reaction::new(
            LimitEffect::Degraded,
            Basis::Documented,
            "strips descriptions and then structure until it fits",
        ),
    )),
    call_seconds: Some(300),
    ..Consumer::unlimited(NAME)
};

/// What it prints in the terminal, and its log file.
const LOG: LogFormat = LogFormat {
    // Only the interactive program writes it, and not `codex exec`.
    places: &[
        LogPlace::new(Place::new(HOME, "logs_2.sqlite")).only_for(Scope::User),
        LogPlace::new(Place::new(HOME, "logs_2.sqlite"))
            .only_for(Scope::Project)
            .mixing_projects(),
    ],
    database: Some(LogDatabase {
        table: "logs",
        time: 1,
        source: 4,
        text: 5,
        process: 10,
        sources: &["codex_mcp", "codex_rmcp_client"],
        sessions: &[
            TextMatch::Contains("thread_spawn"),
            TextMatch::Contains("session_loop"),
        ],
    }),
    own: &[
        TextMatch::StartsAndContains("20", " codex_"),
        TextMatch::Starts(BANNER),
    ],
    meanings: &[
        // Any error of the handshake says that it is one.
        (
            TextMatch::Contains(" error=Mcp error: "),
            LogMeaning::NoTools,
        ),
        (TextMatch::Any, LogMeaning::Complaint),
    ],
    closed: &["Broken pipe"],
    omits: Some(
        "Codex logs no success, and marks stderr only with a program's name, so it may be another server's",
    ),
    status_list: Some(StatusList {
        command: "codex mcp list",
        layout: ListLayout::Table,
        statuses: &[
            (TextMatch::Starts("enabled"), LogMeaning::Untried),
            (TextMatch::Starts("disabled"), LogMeaning::SwitchedOff),
        ],
        omits: "the list only repeats the config: Codex starts no server for it",
    }),
    ..LogFormat::new(LogLayout::WrappedTerminal(Markers {
        stderr: ("MCP server stderr (", "):"),
        reports: &[
            ("MCP server startup failed server_name=\"", "\" "),
            ("MCP server unavailable server_name=\"", "\" "),
            ("MCP client for `", "` "),
            ("MCP client for ", " "),
            ("required MCP servers failed to initialize: ", ": "),
        ],
        chatter: &[TextMatch::Starts(BANNER)],
    }))
};

const BANNER: &str = "OpenAI Codex v";

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(
        Symptom::EntryRefused,
        &[
            "is not supported for stdio",
            "is not supported for streamable_http",
            "Invalid MCP server name",
        ],
    ),
    ErrorWording::new(
        Symptom::VariableUnset,
        &[
            "for MCP server '…' is not set",
            "for MCP server '…' is empty",
        ],
    ),
    ErrorWording::new(
        Symptom::CommandNotFound,
        &[
            "failed to start: …(os error 2)",
            "startup failed…(os error 2)",
            "startup failed…program not found",
            "failed to start: …program not found",
        ],
    ),
    ErrorWording::new(
        Symptom::CommandNotExecutable,
        &[
            "failed to start: …(os error 13)",
            "startup failed…(os error 13)",
        ],
    ),
    ErrorWording::new(
        Symptom::LoginNeeded,
        &["sign in to the MCP server", "MCP server is not logged in"],
    )
    .fix("Log in with `codex mcp login NAME`, or give the entry a credential"),
    ErrorWording::new(Symptom::NoConnection, &["reason=\"HTTP request failed\""]),
    ErrorWording::new(
        Symptom::ServerEnded,
        &["handshaking with MCP server…Broken pipe"],
    ),
    ErrorWording::new(
        Symptom::StartTimedOut,
        &[
            "Add or adjust `startup_timeout_sec`",
            "timed out handshaking with MCP server",
        ],
    )
    .fix(
        "Raise `startup_timeout_sec` in the entry, or install the server beforehand so that it \
         starts faster",
    ),
];

const FOLDER_TRUST: FolderTrust = FolderTrust {
    list: &[Place::new(HOME, "config.toml")],
    key: Some("projects"),
    level_key: Some("trust_level"),
    levels: &[
        ("trusted", TrustLevel::Trusted),
        ("untrusted", TrustLevel::Refused),
    ],
    covers_subfolders: false,
    variables: &[],
    setting: &[],
    withholds_all: false,
    advice: "Start Codex in that folder and trust it when it asks, or set `trust_level = \"trusted\"` \
             under `[projects.'{folder}']` in {list}",
};

/// A file that people write for it as they would for another client.
const fn in_json(path: &'static str) -> Place {
    const JSON: Dialect = Dialect {
        key: "mcp_servers",
        ..Dialect::PLAIN
    };
    Place::new(Base::Project, path)
        .role(PlaceRole::Mistaken(".codex/config.toml"))
        .written_in(&JSON)
}

const OWN: Dialect = Dialect {
    syntax: Syntax::Toml,
    byte_order_mark: Tolerance::Accepts,
    strictness: Strictness {
        fields: FIELD_TYPES,
        vital_switch: Some("required"),
        unknown_fields: Tolerance::Accepts,
        wrong_entry: Cost::AllFiles,
        broken_file: Cost::AllFiles,
        ..Strictness::UNKNOWN
    },
    folder_trust: Some(FOLDER_TRUST),
    key: "mcp_servers",
    merges: true,
    fields: &[
        ("command", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("env_vars", Field::ForwardedEnv),
        ("cwd", Field::Cwd),
        ("url", Field::Url),
        ("http_headers", Field::Headers),
        ("env_http_headers", Field::HeaderVariables),
        ("bearer_token_env_var", Field::BearerVariable),
        ("enabled", Field::Enabled),
        ("startup_timeout_sec", Field::StartLimit(SECONDS)),
        ("startup_timeout_ms", Field::StartLimit(MILLISECONDS)),
    ],
    other_fields: OTHER_FIELDS,
    untyped: Untyped::CommandOr(Some(HttpTransport::Streamable)),
    refuses_mixing: true,
    name_punctuation: Some("_:@/.-"),
    variables: Variables {
        confirmed: true,
        ..Variables::NONE
    },
    filters: FILTERS,
    ..Dialect::PLAIN
};

const PLUGINS: Packages = Packages::Plugins(Plugins {
    index: PluginIndex::SettingsTable,
    settings: &[Place::new(HOME, "config.toml")],
    formats: &[
        PluginFormat {
            dialect: Some(&PORTABLE_PLUGIN),
            ..PluginFormat::PORTABLE
        },
        // It fills in no placeholder here, not even for the plugin's folder.
        PluginFormat {
            manifests: &[".codex-plugin/plugin.json", ".claude-plugin/plugin.json"],
            dialect: Some(&OWN_PLUGIN),
            cwd_is_from_root: true,
            ..PluginFormat::PLAIN
        },
    ],
    ..Plugins::PLAIN
});

/// The fields of `config.toml`, in JSON.
const OWN_PLUGIN: Dialect = Dialect {
    syntax: Syntax::Json,
    key: "mcpServers",
    merges: false,
    strictness: Strictness {
        fields: FIELD_TYPES,
        unknown_fields: Tolerance::Accepts,
        ..Strictness::UNKNOWN
    },
    ..OWN
};

const PORTABLE_PLUGIN: Dialect = Dialect {
    fields: &[
        ("command", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("cwd", Field::Cwd),
        ("url", Field::Url),
        ("headers", Field::Headers),
    ],
    other_fields: &["type"],
    ..OWN_PLUGIN
};

const FIELD_TYPES: &[Typed] = &[
    Typed::new("command", ValueType::Text).for_command(),
    Typed::new("args", ValueType::TEXTS).for_command(),
    Typed::new("env", ValueType::NAMED_TEXTS).for_command(),
    Typed::new("env_vars", ValueType::List(&FORWARDED)).for_command(),
    Typed::new("cwd", ValueType::Text)
        .for_command()
        .usable(ValueType::Filled),
    Typed::new("url", ValueType::Text).for_url(),
    Typed::new("http_headers", ValueType::NAMED_TEXTS).for_url(),
    Typed::new("env_http_headers", ValueType::NAMED_TEXTS).for_url(),
    Typed::new("bearer_token_env_var", ValueType::Text).for_url(),
    Typed::new("oauth", OAUTH_TYPE).for_url(),
    Typed::new("oauth_resource", ValueType::Text).for_url(),
    Typed::new("scopes", ValueType::TEXTS),
    Typed::new("name", ValueType::Text),
    Typed::new("enabled", ValueType::Boolean),
    Typed::new("required", ValueType::Boolean),
    Typed::new("supports_parallel_tool_calls", ValueType::Boolean),
    Typed::new("startup_timeout_sec", ValueType::AtLeast(0)).usable(ValueType::AboveZero),
    Typed::new("startup_timeout_ms", ValueType::WholeAtLeast(0)),
    Typed::new("tool_timeout_sec", ValueType::AtLeast(0)),
    Typed::new("enabled_tools", ValueType::TEXTS),
    Typed::new("disabled_tools", ValueType::TEXTS),
    Typed::new("default_tools_approval_mode", APPROVAL_MODE),
    Typed::new("auth", ValueType::OneOf(&["oauth", "chatgpt", "ema_auth"])),
    Typed::new(
        "tools",
        ValueType::Table(&ValueType::Object(&[("approval_mode", APPROVAL_MODE)])),
    ),
];

const APPROVAL_MODE: ValueType = ValueType::OneOf(&["auto", "prompt", "writes", "approve"]);

const OAUTH_TYPE: ValueType = ValueType::Either(&[
    ValueType::Object(&[("client_id", ValueType::Text)]),
    ValueType::TEXTS,
]);

const FORWARDED: ValueType = ValueType::Either(&[
    ValueType::Text,
    ValueType::Object(&[
        ("name", ValueType::Text),
        ("source", ValueType::OneOf(&["local", "remote"])),
    ]),
]);

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "http_headers_helper", "http_headers_helper_env_vars", "tool_input_schema_max_bytes",
    "omit_tools_from", "startup_readiness", "environment_id",
];

#[rustfmt::skip]
const UNIX: &[&str] = &[
    "HOME", "LOGNAME", "PATH", "SHELL", "USER", "__CF_USER_TEXT_ENCODING", "LANG", "LC_ALL", "TERM",
    "TMPDIR", "TZ", "CODEX_CA_CERTIFICATE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "PIP_CERT", "BUNDLE_SSL_CA_CERT",
    "npm_config_cafile", "NPM_CONFIG_CAFILE",
];

#[rustfmt::skip]
const WINDOWS: &[&str] = &[
    "PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "USERNAME", "USERDOMAIN",
    "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432",
    "PROGRAMDATA", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP", "POWERSHELL", "PWSH", "SHELL",
    "TMPDIR", "WINDIR",
];
