//! Gemini CLI, from its published package and from running 0.72.0.

use super::*;

const NAME: &str = "Gemini CLI";
const SYSTEM: Base = Base::System {
    linux: "/etc/gemini-cli",
    macos: "/Library/Application Support/GeminiCli",
    windows: r"C:\ProgramData\gemini-cli",
};
const HOME: Base = Base::VariableOr("GEMINI_CLI_HOME", "");

pub(crate) static PROFILE: Profile = Profile {
    id: "gemini-cli",
    name: NAME,
    source: "https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), ""),
        Place::new(SYSTEM, "settings.json"),
        Place::new(Base::Project, ".gemini/settings.json").reach(Reach::Here),
        Place::new(HOME, ".gemini/settings.json"),
        Place::new(SYSTEM, "system-defaults.json"),
        Place::new(HOME, ".gemini/mcp-server-enablement.json").role(PlaceRole::Switches),
        Place::new(HOME, ".gemini/extensions").keeps(&EXTENSIONS),
        Place::new(Base::Project, ".gemini/mcp.json")
            .role(PlaceRole::Mistaken(".gemini/settings.json")),
    ],
    recognised_by: &[],
    dialect: Dialect {
        syntax: Syntax::JsonWithComments,
        byte_order_mark: Tolerance::Refuses,
        strictness: Strictness {
            fields: FIELD_TYPES,
            needs_url: &[(
                "authProviderType",
                ValueType::OneOf(&["google_credentials", "service_account_impersonation"]),
            )],
            unknown_fields: Tolerance::Accepts,
            broken_file: Cost::AllFiles,
            spoils_file: Some(ValueType::Null),
            ..Strictness::UNKNOWN
        },
        folder_trust: Some(FOLDER_TRUST),
        type_is_a_hint: true,
        off_lists: &[&["mcp", "excluded"]],
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("httpUrl", Field::StreamableUrl),
            ("headers", Field::Headers),
            ("timeout", Field::StartLimit(MILLISECONDS)),
        ],
        other_fields: OTHER_FIELDS,
        types: &[
            ("stdio", EntryKind::Stdio),
            ("http", EntryKind::STREAMABLE),
            ("sse", EntryKind::OLD_SSE),
        ],
        variables: Variables {
            forms: &[
                PlaceholderForm::Braced,
                PlaceholderForm::Bare,
                PlaceholderForm::Percent,
            ],
            unset: Unset::EmptyInEnvAndHeaders,
            default_covers_empty: true,
            confirmed: true,
            ..Variables::NONE
        },
        special_scopes: &["admin", "agents"],
        filters: FILTERS,
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        inherits: Inherits::AllButSecrets {
            spared: &["GIT_CONFIG_", "GEMINI_CLI_"],
            words: SECRET_WORDS,
            names: SECRET_NAMES,
        },
        variable_files: Some(VariableFiles {
            places: &[
                Place::new(Base::Project, ".gemini/.env").reach(Reach::Everywhere),
                Place::new(Base::Project, ".env").reach(Reach::Everywhere),
                Place::new(HOME, ".gemini/.env"),
                Place::new(HOME, ".env"),
            ],
            format: VariableFormat::FirstDotenv,
            beats_shell: false,
            reads_project_late: false,
            skips: &["DEBUG", "DEBUG_MODE"],
        }),
        proxies: Proxies {
            usually: ProxyVariables::for_both(&[
                "HTTPS_PROXY",
                "https_proxy",
                "HTTP_PROXY",
                "http_proxy",
                "ALL_PROXY",
                "all_proxy",
            ]),
            with_exemptions: Some(ProxyVariables {
                http: &["http_proxy", "HTTP_PROXY"],
                https: &["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"],
            }),
            ..Proxies::USUAL
        },
        adds: &[("GEMINI_CLI", "1")],
        discards: DISCARDS,
        start_limit: Some(Duration::from_secs(600)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        releases: Some(Releases {
            program: "gemini",
            package: "@google/gemini-cli",
            earlier: &[([0, 61], ON_AN_OLDER_SDK)],
        }),
        ..BEHAVIOR
    },
    trust: TrustStore::Node,
    web: Web {
        library: HttpLibrary::NODE,
        user_agent: Some("node"),
        oauth: OAuthFields {
            client_id: Some("oauth.clientId"),
            client_secret: Some("oauth.clientSecret"),
            scopes: Some("oauth.scopes"),
            redirect_uri: Some("oauth.redirectUri"),
            usual_redirect: Some("http://localhost:0/oauth/callback"),
            endpoints: &[
                ("authorization_endpoint", "oauth.authorizationUrl"),
                ("token_endpoint", "oauth.tokenUrl"),
                ("registration_endpoint", "oauth.registrationUrl"),
            ],
            issuer: Some("oauth.issuer"),
            has_own_login: true,
            ..OAuthFields::NONE
        },
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const FILTERS: Filters = Filters {
    servers: &[ServerFilter {
        path: &["mcp", "allowed"],
        kind: ServerFilterKind::AllowNames,
    }],
    tools: &[
        ToolFilter {
            matching: Matching::UpToParenthesis,
            ..ToolFilter::field("includeTools", ToolFilterKind::Include)
        },
        ToolFilter::field("excludeTools", ToolFilterKind::Exclude),
        ToolFilter {
            place: FilterPlace::Settings(&["tools", "exclude"]),
            kind: ToolFilterKind::Exclude,
            spellings: &["mcp_{server}_{tool}", "mcp_{server}_*", "mcp_*", "{tool}"],
            matching: Matching::Exact,
        },
        ToolFilter {
            place: FilterPlace::Settings(&["tools", "allowed"]),
            kind: ToolFilterKind::Exempt,
            spellings: &["mcp_{server}_{tool}", "mcp_{server}_*", "mcp_*", "*"],
            matching: Matching::UpToParenthesis,
        },
        // It reads as a list of built-in tools, and denies all others.
        ToolFilter {
            place: FilterPlace::Settings(&["tools", "core"]),
            kind: ToolFilterKind::Include,
            spellings: &["mcp_{server}_{tool}", "mcp_{server}_*", "mcp_*", "*"],
            matching: Matching::UpToParenthesis,
        },
    ],
    ..Filters::NONE
};

/// Once connected, it takes anything that its SDK cannot read or pair for a lost connection, and
/// then registers no tools.
const BEHAVIOR: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("0.72.0"),
    sdk: Some(Sdk::TypeScript1),
    era_is_known: true,
    first_id: Some(0),
    lists: &["prompts/list", "tools/list", "resources/list"],
    shares_project: true,
    puts_up_with: &[
        Lapse::Noise,
        Lapse::NotUtf8,
        Lapse::WrappedBody,
        Lapse::NotificationStatus,
        Lapse::IdAsString,
        Lapse::RepeatedCursor,
        Lapse::InvalidOutputSchema,
        Lapse::EarlyError,
    ],
    fails_on: &[
        Lapse::SlowAnswer,
        Lapse::NoiseWhileConnecting,
        Lapse::FirstReplySpoilt,
        Lapse::Batch,
        Lapse::NoiseInStream,
        Lapse::StreamRefused,
        Lapse::AnsweredNotification,
        Lapse::StrayResponse,
        Lapse::UnknownVersion,
        Lapse::UndeclaredTools,
        Lapse::NoiseEndsStream,
        Lapse::OtherListFails,
    ],
    start_limit_setting: Some("timeout"),
    ..ProtocolBehavior::ASSUMED
};

const ON_AN_OLDER_SDK: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("0.61.0"),
    asks: Revision::V2025_06_18,
    accepts_up_to: Revision::V2025_06_18,
    ..BEHAVIOR
};

const TOOLS: Consumer = Consumer {
    source: "https://github.com/google-gemini/gemini-cli: mcp-client.ts, mcp-tool.ts (0.61.0)",
    apis: &[&apis::GEMINI],
    naming: Naming {
        punctuation: "_-.:",
        ..Naming::prefixed("mcp_", "_", Some((63, Overflow::Elided)))
    },
    schemas: &[(
        schema::IssueKind::BooleanProperty,
        Reaction::refuses_list(Basis::Documented),
    )],
    pages: Some((1, Reaction::READS_NO_FURTHER)),
    result_chars: Some((
        40_000,
        Reaction::new(LimitEffect::Degraded, Basis::Documented, "cuts it short"),
    )),
    call_seconds: Some(600),
    ..Consumer::unlimited(NAME)
};

/// What it prints in the terminal, its debug console included.
const LOG: LogFormat = LogFormat {
    places: &[LogPlace::new(Place::new(
        Base::Variable("GEMINI_DEBUG_LOG_FILE"),
        "",
    ))],
    sessions: &[TextMatch::Contains("[AgentRegistry] Loaded with")],
    meanings: &[
        (
            TextMatch::Starts("Registering notification handlers"),
            LogMeaning::Connected,
        ),
        (
            TextMatch::Starts("Error discovering tools"),
            LogMeaning::NoTools,
        ),
        (
            TextMatch::Starts("Error during discovery"),
            LogMeaning::GaveUp,
        ),
        (TextMatch::Starts("Error connecting"), LogMeaning::GaveUp),
        (
            TextMatch::Contains(" requires authentication"),
            LogMeaning::Complaint,
        ),
    ],
    omits: Some("Gemini CLI does not log the end of a server that had connected"),
    status_list: Some(StatusList {
        command: "gemini mcp list",
        layout: ListLayout::MarkedName,
        statuses: &[
            (TextMatch::Starts("Connected"), LogMeaning::Connected),
            (TextMatch::Starts("Disconnected"), LogMeaning::Complaint),
            (TextMatch::Starts("Blocked"), LogMeaning::Complaint),
            (TextMatch::Starts("Disabled"), LogMeaning::SwitchedOff),
            (TextMatch::Starts("Connecting"), LogMeaning::Untried),
        ],
        omits: "the list gives no reason for a failure, and does not ask a server for its tools",
    }),
    ..LogFormat::new(LogLayout::BoxedTerminal(Markers {
        stderr: ("[MCP STDERR (", ")]:"),
        reports: &[
            ("Registering notification handlers for server '", "'."),
            ("Error during discovery for MCP server '", "':"),
            ("Error during discovery for server '", "':"),
            ("Error connecting to MCP server '", "':"),
            ("Error discovering tools from '", "':"),
            ("Error discovering tools from ", ": "),
            ("MCP server '", "' requires authentication"),
        ],
        chatter: &[
            TextMatch::Starts("[MCP "),
            TextMatch::Starts("[STARTUP] "),
            TextMatch::Starts("MCP issues detected"),
            TextMatch::Starts("MCP server '"),
            TextMatch::Starts("Scheduling MCP context refresh"),
            TextMatch::StartsAndContains("Server '", "Listening"),
        ],
    }))
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(
        Symptom::VariableDiscarded,
        &["Blocked dangerous environment variable override"],
    )
    .means("Gemini CLI dropped a variable from the entry's `env`"),
    ErrorWording::new(
        Symptom::UntrustedDirectory,
        &["but current folder is not trusted"],
    )
    .means("Gemini CLI starts no stdio server in a folder that it does not trust")
    .fix("Trust the folder with `/permissions`"),
    ErrorWording::new(
        Symptom::HandshakeUnknown,
        &["Error during discovery…-32601: Method not found"],
    ),
    ErrorWording::new(
        Symptom::LoginNeeded,
        &["requires authentication using: /mcp auth"],
    )
    .fix("Log in with `/mcp auth NAME` in Gemini CLI"),
];

const FOLDER_TRUST: FolderTrust = FolderTrust {
    list: &[
        Place::new(Base::Variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), ""),
        Place::new(HOME, ".gemini/trustedFolders.json"),
    ],
    key: None,
    level_key: None,
    levels: &[
        ("TRUST_FOLDER", TrustLevel::Trusted),
        ("TRUST_PARENT", TrustLevel::ParentTrusted),
        ("DO_NOT_TRUST", TrustLevel::Refused),
    ],
    covers_subfolders: true,
    variables: &[
        ("GEMINI_RESTRICTED_MODE", "true", false),
        ("GEMINI_CLI_TRUST_WORKSPACE", "false", false),
        ("GEMINI_CLI_TRUST_WORKSPACE", "true", true),
    ],
    setting: &["security", "folderTrust", "enabled"],
    withholds_all: true,
    advice: "Start Gemini CLI in {folder} and trust it with `/permissions`, which writes {list}",
};

/// It only warns of a value that breaks its schema. These are the values that it can then use.
const EXTENSIONS: Packages = Packages::Plugins(Plugins {
    noun: "extension",
    index: PluginIndex::Folders,
    formats: &[PluginFormat {
        manifests: &["gemini-extension.json"],
        server_files: &[],
        placeholders: &[
            ("extensionPath", PluginValue::Root),
            ("workspacePath", PluginValue::Project),
            ("/", PluginValue::PathSeparator),
            ("pathSeparator", PluginValue::PathSeparator),
        ],
        options: PluginOptions::Variables,
        ..PluginFormat::PLAIN
    }],
    ..Plugins::PLAIN
});

const FIELD_TYPES: &[Typed] = &[
    Typed::new("type", ValueType::Any),
    Typed::new("command", ValueType::Text).for_command(),
    Typed::new("args", ARGUMENTS).for_command(),
    Typed::new("env", NAMED_VALUES).for_command(),
    Typed::new(
        "cwd",
        ValueType::Either(&[ValueType::Text, ValueType::Null]),
    )
    .for_command(),
    Typed::new("url", ValueType::TEXT_OR_NOTHING),
    Typed::new("httpUrl", ValueType::TEXT_OR_NOTHING),
    Typed::new("headers", NAMED_VALUES).for_url(),
    Typed::new("timeout", TIMEOUT).usable(ValueType::TIMER),
    Typed::new("includeTools", INCLUDED),
    Typed::new("excludeTools", EXCLUDED),
];

const ARGUMENT: ValueType = ValueType::Either(&[ValueType::Scalar, ValueType::Null]);
const ARGUMENTS: ValueType = ValueType::Either(&[ValueType::List(&ARGUMENT), ValueType::NOTHING]);
const NAMED_VALUES: ValueType = ValueType::Either(&[
    ValueType::Table(&ValueType::TEXT_OR_NOTHING),
    ValueType::TEXTS,
    ValueType::Scalar,
    ValueType::Null,
]);
const TIMEOUT: ValueType =
    ValueType::Either(&[ValueType::AtLeast(1), ValueType::Digits, ValueType::Null]);
const INCLUDED: ValueType = ValueType::Either(&[ValueType::TEXTS, ValueType::NOTHING]);
const EXCLUDED: ValueType =
    ValueType::Either(&[ValueType::List(&ValueType::Any), ValueType::TEXT_OR_NOTHING]);

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "trust", "description", "oauth", "authProviderType", "targetAudience", "targetServiceAccount",
    "tcp", "extension",
];

const SECRET_WORDS: &[&str] = &[
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "KEY",
    "AUTH",
    "CREDENTIAL",
    "CREDS",
    "PRIVATE",
    "CERT",
];

#[rustfmt::skip]
const SECRET_NAMES: &[&str] = &[
    "CLIENT_ID", "DB_URI", "CONNECTION_STRING", "DATABASE_URL", "AWS_DEFAULT_REGION",
    "AZURE_CLIENT_ID", "AZURE_TENANT_ID", "SLACK_WEBHOOK_URL", "TWILIO_ACCOUNT_SID",
    "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_ACCOUNT", "FIREBASE_PROJECT_ID",
];

#[rustfmt::skip]
const DISCARDS: &[&str] = &[
    "NODE_OPTIONS", "NODE_CLI_FLAGS", "_FORCE_NODE_OPTIONS", "NODE_PATH", "ELECTRON_RUN_AS_NODE",
    "PYTHONPATH", "PYTHONSTARTUP", "RUBYOPT", "RUBYLIB", "PERL5OPT", "PERL5LIB", "PERL5DB",
    "LD_PRELOAD", "LD_AUDIT", "LD_DEBUG", "LD_PROFILE", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES",
    "DYLD_FORCE_FLAT_NAMESPACE", "DYLD_LIBRARY_PATH", "DYLD_FRAMEWORK_PATH",
    "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FALLBACK_FRAMEWORK_PATH", "BASH_ENV", "ENV",
    "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH", "DOTNET_STARTUP_HOOKS",
    "CORECLR_PROFILER_PATH", "CORECLR_ENABLE_PROFILING",
];
