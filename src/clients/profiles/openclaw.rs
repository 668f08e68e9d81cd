//! OpenClaw, from its published package and from running `openclaw mcp probe` of 2026.9.6.

use super::*;

const NAME: &str = "OpenClaw";
const STATE: Base = Base::VariableOr("OPENCLAW_STATE_DIR", ".openclaw");

pub(crate) static PROFILE: Profile = Profile {
    id: "openclaw",
    name: NAME,
    source: "https://docs.openclaw.ai/cli/mcp",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Variable("OPENCLAW_CONFIG_PATH"), "")
            .role(PlaceRole::Replaces { confirmed: true }),
        Place::new(STATE, "openclaw.json"),
    ],
    recognised_by: &[FileName::Exactly("openclaw.json")],
    dialect: Dialect {
        syntax: Syntax::Json5,
        byte_order_mark: Tolerance::Accepts,
        strictness: Strictness {
            fields: FIELD_TYPES,
            retired_fields: RETIRED_FIELDS,
            unknown_fields: Tolerance::Accepts,
            wrong_entry: Cost::File,
            endpoint_is_optional: true,
            ..Strictness::UNKNOWN
        },
        key: "mcp.servers",
        special_scopes: SPECIAL_SCOPES,
        fields: &[
            ("transport", Field::Type),
            ("type", Field::Type),
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
            ("connectionTimeoutMs", Field::StartLimit(MILLISECONDS)),
        ],
        other_fields: OTHER_FIELDS,
        types: &[
            ("stdio", EntryKind::Stdio),
            ("streamable-http", EntryKind::STREAMABLE),
            ("sse", EntryKind::OLD_SSE),
            ("http", EntryKind::STREAMABLE),
        ],
        untyped: Untyped::CommandOr(Some(HttpTransport::OldSse)),
        variables: Variables {
            forms: &[PlaceholderForm::Braced],
            has_defaults: false,
            confirmed: true,
            ..Variables::NONE
        },
        filters: FILTERS,
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        inherits: Inherits::SDK,
        variable_files: Some(VariableFiles {
            places: &[
                Place::new(STATE, ".env"),
                Place::new(STATE, "openclaw.json"),
            ],
            format: VariableFormat::Settings("env.vars"),
            beats_shell: false,
            reads_project_late: false,
            skips: &[],
        }),
        discards: DISCARDS,
        folder: Folder::Current,
        start_limit: Some(Duration::from_secs(30)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        sdk: Some(Sdk::TypeScript1),
        era_is_known: true,
        first_id: Some(0),
        start_limit_setting: Some("connectionTimeoutMs"),
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::Node,
    web: Web {
        library: HttpLibrary::NODE,
        oauth: OAuthFields {
            scopes: Some("oauth.scope"),
            redirect_uri: Some("oauth.redirectUrl"),
            ..OAuthFields::NONE
        },
        ..Web::UNKNOWN
    },
    tools: Consumer {
        source: "openclaw 2026.9.6",
        naming: Naming {
            filler: '-',
            ..Naming::prefixed("", "__", Some((64, Overflow::Numbered)))
        },
        call_seconds: Some(60),
        ..Consumer::unlimited(NAME)
    },
    log: None,
    errors: &[],
};

const FILTERS: Filters = Filters {
    tools: &[
        ToolFilter {
            matching: Matching::Wildcards,
            ..ToolFilter::field("toolFilter.include", ToolFilterKind::Include)
        },
        ToolFilter {
            matching: Matching::Wildcards,
            ..ToolFilter::field("toolFilter.exclude", ToolFilterKind::Exclude)
        },
    ],
    ..Filters::NONE
};

const NAMED_VALUES: ValueType = ValueType::Table(&ValueType::Scalar);

const FIELD_TYPES: &[Typed] = &[
    Typed::new(
        "transport",
        ValueType::OneOf(&["stdio", "streamable-http", "sse"]),
    ),
    Typed::new("type", ValueType::Any),
    Typed::new("enabled", ValueType::Boolean),
    Typed::new("command", ValueType::Text),
    Typed::new("args", ValueType::TEXTS),
    Typed::new("env", NAMED_VALUES),
    Typed::new("cwd", ValueType::Text),
    Typed::new("url", ValueType::Text),
    Typed::new("headers", NAMED_VALUES),
    Typed::new("connectionTimeoutMs", ValueType::AboveZero),
    Typed::new("requestTimeoutMs", ValueType::AboveZero),
    Typed::new("auth", ValueType::OneOf(&["oauth"])),
];

#[rustfmt::skip]
const RETIRED_FIELDS: &[&str] = &[
    "disabled", "timeout", "connectTimeout", "connect_timeout", "workingDirectory",
    "supports_parallel_tool_calls", "ssl_verify", "client_cert", "client_key",
];

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "supportsParallelToolCalls", "oauth", "sslVerify", "clientCert", "clientKey", "toolFilter",
    "codex",
];

/// Its other settings are full of commands and URLs, and some hold servers for another program.
#[rustfmt::skip]
const SPECIAL_SCOPES: &[&str] = &[
    "acp", "agents", "channels", "hooks", "models", "nodeHost", "plugins", "secrets", "skills",
];

/// Of the 200 or so that it drops, those that a server's entry is likely to have.
#[rustfmt::skip]
const DISCARDS: &[&str] = &[
    "NODE_OPTIONS", "NODE_PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONSTARTUP", "PERL5LIB", "PERL5OPT",
    "RUBYLIB", "RUBYOPT", "BASH_ENV", "ENV", "BROWSER", "SHELL", "JAVA_OPTS", "JAVA_TOOL_OPTIONS",
    "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "CLASSPATH", "DOTNET_STARTUP_HOOKS", "GIT_DIR",
    "LD_PRELOAD", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES", "DYLD_LIBRARY_PATH", "VIRTUAL_ENV",
    "CONDA_PREFIX", "PIP_INDEX_URL", "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_PYTHON",
    "GOPATH", "GEM_HOME", "BUNDLE_GEMFILE",
];
