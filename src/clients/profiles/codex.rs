//! Codex 0.177, from its source. Its documentation gives older, shorter time limits.

use super::*;

const NAME: &str = "Codex";

pub(crate) static PROFILE: Profile = Profile {
    id: "codex",
    name: NAME,
    source: "https://developers.openai.com/codex/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Project, ".codex/config.toml"),
        Place::new(Base::VariableOr("CODEX_HOME", ".codex"), "config.toml"),
        Place::new(
            Base::System {
                linux: "/etc/codex",
                macos: "/etc/codex",
                windows: "",
            },
            "config.toml",
        ),
    ],
    recognised_by: &[FileName::Extension("toml")],
    dialect: Dialect {
        syntax: Syntax::Toml,
        byte_order_mark: Tolerance::Accepts,
        unquoted_values: Tolerance::Refuses,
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
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        inherits: Inherits::Only {
            unix: UNIX,
            windows: WINDOWS,
        },
        start_limit: Some(Duration::from_secs(30)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        asks: Revision::V2025_06_18,
        era_is_known: true,
        start_limit_setting: Some("startup_timeout_sec"),
        quirks: &[
            Quirk::NeedsStatus202,
            Quirk::ShowsOnly(Half::StructuredContent),
        ],
        ..ProtocolBehavior::ASSUMED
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
            ..OAuthFields::NONE
        },
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const TOOLS: Consumer = Consumer {
    source: "https://github.com/openai/codex: codex-mcp/src/tools.rs, pagination.rs, \
             json_schema/compaction.rs",
    apis: &[&apis::OPENAI],
    // Newer builds are reported to allow 128 characters and 2,048 tools.
    naming: Naming::prefixed("mcp__", "__", Some((64, Overflow::Hashed(12)))),
    tools: Some((1024, Reaction::refuses_list(Basis::Observed))),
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
    meanings: &[(TextMatch::Any, LogMeaning::Complaint)],
    ..LogFormat::new(LogLayout::WrappedTerminal(Markers {
        stderr: ("MCP server stderr (", "): "),
        failures: &[
            ("MCP client for `", "` "),
            ("MCP client for ", " "),
            ("required MCP servers failed to initialize: ", ": "),
        ],
    }))
};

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
            "failed to start: …program not found",
        ],
    ),
    ErrorWording::new(
        Symptom::CommandNotExecutable,
        &["failed to start: …(os error 13)"],
    ),
    ErrorWording::new(
        Symptom::StartTimedOut,
        &["Add or adjust `startup_timeout_sec`"],
    )
    .fix(
        "Raise `startup_timeout_sec` in the entry, or install the server beforehand so that it \
         starts faster",
    ),
];

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "http_headers_helper", "http_headers_helper_env_vars", "auth", "oauth", "oauth_resource",
    "scopes", "required", "tool_timeout_sec", "enabled_tools", "disabled_tools", "tools",
    "default_tools_approval_mode", "supports_parallel_tool_calls", "tool_input_schema_max_bytes",
    "omit_tools_from", "startup_readiness", "environment_id", "name",
];

const UNIX: &[&str] = &[
    "HOME",
    "LOGNAME",
    "PATH",
    "SHELL",
    "USER",
    "__CF_USER_TEXT_ENCODING",
    "LANG",
    "LC_ALL",
    "TERM",
    "TMPDIR",
    "TZ",
];

#[rustfmt::skip]
const WINDOWS: &[&str] = &[
    "PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "USERNAME", "USERDOMAIN",
    "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432",
    "PROGRAMDATA", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP", "POWERSHELL", "PWSH", "SHELL",
    "TMPDIR", "WINDIR",
];
