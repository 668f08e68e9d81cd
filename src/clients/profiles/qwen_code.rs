//! Qwen Code, from its published package and from running `qwen mcp list` of 0.35.1. It began as a
//! fork of Gemini CLI, and now differs in its transports, variables and limits.

use super::*;

const NAME: &str = "Qwen Code";
const SYSTEM: Base = Base::System {
    linux: "/etc/qwen-code",
    macos: "/Library/Application Support/QwenCode",
    windows: r"C:\ProgramData\qwen-code",
};
const HOME: Base = Base::VariableOr("QWEN_HOME", ".qwen");

pub(crate) static PROFILE: Profile = Profile {
    id: "qwen-code",
    name: NAME,
    source: "https://github.com/QwenLM/qwen-code",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Variable("QWEN_CODE_SYSTEM_SETTINGS_PATH"), ""),
        Place::new(SYSTEM, "settings.json"),
        Place::new(Base::Project, ".qwen/settings.json").reach(Reach::Here),
        Place::new(Base::Project, ".mcp.json")
            .reach(Reach::Here)
            .written_in(&SHARED),
        Place::new(HOME, "settings.json").vital(),
        Place::new(SYSTEM, "system-defaults.json"),
        Place::new(Base::Project, ".qwen/mcp.json")
            .role(PlaceRole::Mistaken(".qwen/settings.json")),
    ],
    recognised_by: &[],
    dialect: SETTINGS,
    launcher: Launcher {
        variable_files: Some(VariableFiles {
            places: &[
                Place::new(Base::Project, ".qwen/.env").reach(Reach::Everywhere),
                Place::new(Base::Project, ".env").reach(Reach::Everywhere),
                Place::new(HOME, ".env"),
                Place::new(Base::Home, ".env"),
            ],
            format: VariableFormat::EveryDotenv,
            beats_shell: false,
            reads_project_late: false,
            skips: &[],
        }),
        folder: Folder::Current,
        start_limit: Some(Duration::from_secs(30)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        opt_in: Some(OptIn {
            field: "versionNegotiation",
            value: "auto",
            behavior: &ProtocolBehavior {
                probes: Probes::Always,
                ..BEHAVIOR
            },
        }),
        ..BEHAVIOR
    },
    trust: TrustStore::Node,
    web: Web {
        library: HttpLibrary::NODE,
        oauth: OAuthFields {
            client_id: Some("oauth.clientId"),
            client_secret: Some("oauth.clientSecret"),
            scopes: Some("oauth.scopes"),
            redirect_uri: Some("oauth.redirectUri"),
            usual_redirect: Some("http://localhost:7777/oauth/callback"),
            ..OAuthFields::NONE
        },
        ..Web::UNKNOWN
    },
    tools: Consumer {
        source: "@qwen-code/qwen-code 0.35.1",
        naming: Naming::prefixed("mcp__", "__", Some((63, Overflow::Hashed(7)))),
        call_seconds: Some(600),
        ..Consumer::unlimited(NAME)
    },
    log: None,
    errors: &[],
};

const BEHAVIOR: ProtocolBehavior = ProtocolBehavior {
    sdk: Some(Sdk::TypeScript2),
    era_is_known: true,
    first_id: Some(0),
    start_limit_setting: Some("discoveryTimeoutMs"),
    ..ProtocolBehavior::ASSUMED
};

/// The field that holds the address decides the transport, whatever `type` says.
const SETTINGS: Dialect = Dialect {
    syntax: Syntax::JsonWithComments,
    byte_order_mark: Tolerance::Accepts,
    unquoted_values: Tolerance::Accepts,
    strictness: Strictness {
        unknown_fields: Tolerance::Accepts,
        ..Strictness::UNKNOWN
    },
    off_lists: &[&["mcp", "excluded"]],
    fields: FIELDS.split_at(1).1,
    other_fields: OTHER_FIELDS,
    untyped: Untyped::CommandOr(Some(HttpTransport::OldSse)),
    type_is_a_hint: true,
    variables: Variables {
        forms: &[PlaceholderForm::Braced, PlaceholderForm::Bare],
        has_defaults: false,
        confirmed: true,
        ..Variables::NONE
    },
    special_scopes: &["agents"],
    filters: Filters {
        servers: &[
            ServerFilter {
                path: &["mcp", "excluded"],
                kind: ServerFilterKind::DenyPatterns,
            },
            ServerFilter {
                path: &["mcp", "allowed"],
                kind: ServerFilterKind::AllowPatterns,
            },
        ],
        tools: &[
            ToolFilter {
                matching: Matching::UpToParenthesis,
                ..ToolFilter::field("includeTools", ToolFilterKind::Include)
            },
            ToolFilter::field("excludeTools", ToolFilterKind::Exclude),
        ],
        ..Filters::NONE
    },
    ..Dialect::PLAIN
};

/// In the file that it shares with Claude Code, it heeds `type`.
const SHARED: Dialect = Dialect {
    strictness: Strictness {
        fields: &[Typed::new("type", ValueType::Any)],
        ..SETTINGS.strictness
    },
    fields: FIELDS,
    types: &[
        ("stdio", EntryKind::Stdio),
        ("http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
    ],
    ..SETTINGS
};

/// `type` comes first, so that the settings can do without it.
const FIELDS: &[(&str, Field)] = &[
    ("type", Field::Type),
    ("command", Field::Command),
    ("args", Field::Args),
    ("env", Field::Env),
    ("cwd", Field::Cwd),
    ("url", Field::Url),
    ("httpUrl", Field::StreamableUrl),
    ("headers", Field::Headers),
    ("discoveryTimeoutMs", Field::StartLimit(MILLISECONDS)),
];

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "type", "timeout", "trust", "description", "includeTools", "excludeTools", "versionNegotiation",
    "oauth", "authProviderType", "targetAudience", "targetServiceAccount", "tcp",
];
