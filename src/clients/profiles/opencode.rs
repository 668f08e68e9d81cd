//! OpenCode, from its published package and from running 1.19.5.

use super::*;

const NAME: &str = "OpenCode";
const MANAGED: Base = Base::System {
    linux: "/etc/opencode",
    macos: "/Library/Application Support/opencode",
    windows: r"C:\ProgramData\opencode",
};

pub(crate) static PROFILE: Profile = Profile {
    id: "opencode",
    name: NAME,
    source: "https://opencode.ai/docs/mcp-servers/",
    as_of: "2027-01-02",
    places: &[
        Place::new(MANAGED, "opencode.jsonc"),
        Place::new(MANAGED, "opencode.json"),
        Place::new(Base::Variable("OPENCODE_CONFIG_DIR"), "opencode.jsonc"),
        Place::new(Base::Variable("OPENCODE_CONFIG_DIR"), "opencode.json"),
        Place::new(Base::Home, ".opencode/opencode.jsonc"),
        Place::new(Base::Home, ".opencode/opencode.json"),
        in_project(".opencode/opencode.jsonc"),
        in_project(".opencode/opencode.json"),
        in_project("opencode.jsonc"),
        in_project("opencode.json"),
        Place::new(Base::Variable("OPENCODE_CONFIG"), ""),
        Place::new(Base::Xdg, "opencode/opencode.jsonc"),
        Place::new(Base::Xdg, "opencode/opencode.json"),
        Place::new(Base::Xdg, "opencode/config.json"),
        Place::new(Base::Project, ".opencode/mcp.json").role(PlaceRole::Mistaken("opencode.json")),
    ],
    recognised_by: &[],
    dialect: Dialect {
        syntax: Syntax::Jsonc,
        byte_order_mark: Tolerance::Accepts,
        strictness: Strictness {
            fields: FIELD_TYPES,
            inner_fields: &[("timeout", ValueType::Object(&[]))],
            unknown_fields: Tolerance::Accepts,
            wrong_entry: Cost::AllFiles,
            broken_file: Cost::AllFiles,
            judges_each_file: true,
            ..Strictness::UNKNOWN
        },
        key: "mcp",
        inner_key: Some("servers"),
        common_settings: &["timeout"],
        merges: true,
        fields: &[
            ("type", Field::Type),
            ("command", Field::CommandLine),
            ("environment", Field::Env),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
            ("disabled", Field::Disabled),
            ("timeout", Field::StartLimit(MILLISECONDS)),
        ],
        other_fields: &["codemode"],
        types: &[
            ("local", EntryKind::Stdio),
            ("remote", EntryKind::Http(None)),
        ],
        untyped: Untyped::Refused,
        variables: Variables {
            forms: &[PlaceholderForm::Env, PlaceholderForm::File],
            unset: Unset::Empty,
            needs_files: true,
            confirmed: true,
            ..Variables::NONE
        },
        filters: FILTERS,
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        start_limit: Some(Duration::from_secs(30)),
        adds: &[("OPENCODE", "1"), ("AGENT", "1")],
        folder: Folder::Current,
        ..Launcher::PLAIN
    },
    behavior: BEHAVIOR,
    trust: TrustStore::BundledNode,
    web: Web {
        library: HttpLibrary::BUN,
        user_agent: Some("opencode/1.19.5"),
        oauth: OAuthFields {
            client_id: Some("oauth.clientId"),
            client_secret: Some("oauth.clientSecret"),
            scopes: Some("oauth.scope"),
            redirect_uri: Some("oauth.redirectUri"),
            callback_port: Some("oauth.callbackPort"),
            usual_redirect: Some("http://127.0.0.1:19876/mcp/oauth/callback"),
            ..OAuthFields::NONE
        },
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const fn in_project(path: &'static str) -> Place {
    Place::new(Base::Project, path)
        .reach(Reach::RepositoryOrEverywhere)
        .unless("OPENCODE_DISABLE_PROJECT_CONFIG")
}

/// `disabled`, and an object for `timeout`, belong to a newer schema that it also reads.
const FIELD_TYPES: &[Typed] = &[
    Typed::new("type", ValueType::Text).required(),
    Typed::new("command", ValueType::TEXTS).for_command(),
    Typed::new("environment", ValueType::NAMED_TEXTS).for_command(),
    Typed::new("cwd", ValueType::Text).for_command(),
    Typed::new("url", ValueType::Text).for_url(),
    Typed::new("headers", ValueType::NAMED_TEXTS).for_url(),
    Typed::new("oauth", OAUTH_TYPE).for_url(),
    Typed::new("enabled", ValueType::Boolean),
    Typed::new("disabled", ValueType::Any).void_beside(&["enabled", "timeout"]),
    Typed::new(
        "timeout",
        ValueType::Either(&[ValueType::WholeAtLeast(1), ValueType::Object(&[])]),
    )
    .usable(ValueType::TIMER),
];

const OAUTH_TYPE: ValueType = ValueType::Either(&[
    ValueType::Object(&[
        ("clientId", ValueType::Text),
        ("clientSecret", ValueType::Text),
        ("scope", ValueType::Text),
        ("callbackPort", ValueType::WholeAtLeast(1)),
        ("redirectUri", ValueType::Text),
    ]),
    ValueType::False,
]);

const FILTERS: Filters = Filters {
    tools: &[
        switches(&["tools"], ToolFilterKind::Switches),
        switches(&["permission"], ToolFilterKind::Switches),
        switches(&["agent", "build", "tools"], ToolFilterKind::Switches),
        switches(&["agent", "build", "permission"], ToolFilterKind::Switches),
        switches(&["agent", "*", "tools"], ToolFilterKind::AgentSwitches),
        switches(&["agent", "*", "permission"], ToolFilterKind::AgentSwitches),
        in_agent_files("tools"),
        in_agent_files("permission"),
    ],
    ..Filters::NONE
};

const fn switches(path: &'static [&'static str], kind: ToolFilterKind) -> ToolFilter {
    ToolFilter {
        place: FilterPlace::Settings(path),
        kind,
        spellings: &["{server}_{tool}"],
        matching: Matching::Wildcards,
    }
}

const fn in_agent_files(key: &'static str) -> ToolFilter {
    ToolFilter {
        place: FilterPlace::Agents {
            folders: &["agent", "agents", ".opencode/agent", ".opencode/agents"],
            key,
        },
        ..switches(&[], ToolFilterKind::AgentSwitches)
    }
}

const BEHAVIOR: ProtocolBehavior = ProtocolBehavior {
    confirmed: Some("1.19.5"),
    sdk: Some(Sdk::TypeScript1),
    era_is_known: true,
    first_id: Some(0),
    declares: Capabilities::Own(r#"{"roots": {}}"#),
    lists: &["tools/list", "resources/list"],
    list_params: ListParams::Omitted,
    shares_project: true,
    quirks: &[Quirk::SignalsFirst],
    puts_up_with: &[
        Lapse::Noise,
        Lapse::NoiseWhileConnecting,
        Lapse::NotUtf8,
        Lapse::WrappedBody,
        Lapse::NoiseInStream,
        Lapse::NotificationStatus,
        Lapse::StreamRefused,
        Lapse::IdAsString,
        Lapse::AnsweredNotification,
        Lapse::StrayResponse,
        Lapse::NoiseEndsStream,
        Lapse::LongerType,
        Lapse::EarlyError,
        Lapse::OtherListFails,
        Lapse::OtherListKills,
        Lapse::MisshapenOutputSchema,
        Lapse::DanglingOutputRef,
    ],
    fails_on: &[
        Lapse::SlowAnswer,
        Lapse::FirstReplySpoilt,
        Lapse::Batch,
        Lapse::UnknownVersion,
        Lapse::UndeclaredTools,
        Lapse::RepeatedCursor,
        Lapse::TypeInCapitals,
    ],
    start_limit_setting: Some("timeout"),
    ..ProtocolBehavior::ASSUMED
};

const TOOLS: Consumer = Consumer {
    source: "https://github.com/anomalyco/opencode: packages/opencode/src/mcp/catalog.ts",
    apis: apis::ALL,
    naming: Naming::prefixed("", "_", None),
    schemas: &[
        (
            schema::IssueKind::OutputKeywordUnsupported,
            Reaction::refuses_list(Basis::Documented),
        ),
        (
            schema::IssueKind::BooleanProperty,
            Reaction::refuses_list(Basis::Documented),
        ),
        (
            schema::IssueKind::OutputPatternInvalid,
            Reaction::refuses_list(Basis::Documented),
        ),
        (
            schema::IssueKind::OutputDialect,
            Reaction::OLD_OUTPUT_DIALECT,
        ),
    ],
    pages: Some((1000, Reaction::refuses_list(Basis::Documented))),
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};

const UNAVAILABLE: TextMatch = TextMatch::Starts("message=\"server unavailable\"");
const CLOSED: TextMatch = TextMatch::Starts("message=\"MCP connection closed\"");
const IGNORED: TextMatch = TextMatch::Starts("message=\"Ignoring MCP config entry");

const LOG: LogFormat = LogFormat {
    places: &[LogPlace::new(Place::new(
        Base::VariableOr("XDG_DATA_HOME", ".local/share"),
        "opencode/log/opencode.log",
    ))],
    own: &[UNAVAILABLE, CLOSED, IGNORED],
    sessions: &[TextMatch::Starts("message=\"creating instance\"")],
    meanings: &[
        (UNAVAILABLE, LogMeaning::Complaint),
        (CLOSED, LogMeaning::Lost),
        (IGNORED, LogMeaning::Complaint),
    ],
    omits: Some(
        "OpenCode logs no success, no stderr and no reason; `opencode mcp list` gives the reason",
    ),
    status_list: Some(StatusList {
        command: "opencode mcp list",
        layout: ListLayout::Tree,
        statuses: &[
            (TextMatch::Starts("connected"), LogMeaning::Connected),
            (
                TextMatch::Starts("failed: Failed to get tools"),
                LogMeaning::NoTools,
            ),
            (
                TextMatch::Starts("failed: Connection closed"),
                LogMeaning::Lost,
            ),
            (TextMatch::Starts("failed"), LogMeaning::Complaint),
            (
                TextMatch::Starts("needs authentication"),
                LogMeaning::Complaint,
            ),
            (
                TextMatch::Starts("needs client registration"),
                LogMeaning::Complaint,
            ),
            (TextMatch::Starts("disabled"), LogMeaning::SwitchedOff),
            (TextMatch::Starts("not initialized"), LogMeaning::Untried),
        ],
        omits: "the list shows none of a server's stderr, and none of its tools",
    }),
    ..LogFormat::new(LogLayout::Pairs {
        server: &["key", "server"],
        project: "directory",
    })
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(
        Symptom::EntryRefused,
        &["Ignoring MCP config entry without type"],
    )
    .means("the entry has no `type`, so OpenCode skips it")
    .fix("Add `\"type\": \"local\"` or `\"type\": \"remote\"` to the entry"),
    ErrorWording::new(
        Symptom::HandshakeUnknown,
        &["failed: MCP error -32601: Method not found"],
    ),
    ErrorWording::new(
        Symptom::LoginNeeded,
        &[
            "status=needs_auth",
            "status=needs_client_registration",
            "needs authentication",
        ],
    )
    .fix("Log in with `opencode mcp auth NAME`, or give the entry a credential"),
    ErrorWording::new(
        Symptom::StartTimedOut,
        &["failed: Operation timed out after"],
    )
    .fix("Raise `timeout` in the entry, or install the server beforehand so that it starts faster"),
];
