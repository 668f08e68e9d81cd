//! Cline's editor extension, from its source of August 2026. Its CLI passes on every variable, and
//! waits only 3 s.

use super::*;

const NAME: &str = "Cline";
const MISTAKEN: PlaceRole = PlaceRole::Mistaken("~/.cline/data/settings/cline_mcp_settings.json");

pub(crate) static PROFILE: Profile = Profile {
    id: "cline",
    name: NAME,
    source: "https://github.com/cline/cline/blob/21cb8d2/apps/vscode/src/services/mcp/schemas.ts",
    as_of: "2027-01-03",
    places: &[
        Place::new(
            Base::VariableOr(
                "CLINE_MCP_SETTINGS_PATH",
                ".cline/data/settings/cline_mcp_settings.json",
            ),
            "",
        ),
        Place::new(
            Base::AppData,
            "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        ),
        // Its documentation has named these, and its source reads neither.
        Place::new(Base::Project, ".cline/mcp.json").role(MISTAKEN),
        Place::new(Base::Home, ".cline/mcp.json").role(MISTAKEN),
    ],
    recognised_by: &[FileName::Exactly("cline_mcp_settings.json")],
    dialect: Dialect {
        byte_order_mark: Tolerance::Refuses,
        strictness: Strictness {
            fields: FIELD_TYPES,
            unknown_fields: Tolerance::Accepts,
            wrong_entry: Cost::File,
            ..Strictness::UNKNOWN
        },
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("disabled", Field::Disabled),
            ("timeout", Field::StartLimit(SECONDS)),
        ],
        other_fields: &["oauth", "metadata", "transportType"],
        nest: Some("transport"),
        types: &[
            ("stdio", EntryKind::Stdio),
            ("streamableHttp", EntryKind::STREAMABLE),
            ("sse", EntryKind::OLD_SSE),
        ],
        untyped: Untyped::CommandOr(Some(HttpTransport::OldSse)),
        variables: Variables {
            forms: &[PlaceholderForm::DollarEnv],
            confirmed: true,
            ..Variables::NONE
        },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        inherits: Inherits::SDK,
        folder: Folder::Root,
        start_limit: Some(Duration::from_secs(60)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        sdk: Some(Sdk::TypeScript1),
        era_is_known: true,
        first_id: Some(0),
        declares: Capabilities::Empty,
        list_params: ListParams::Omitted,
        // It marks a server as disconnected at a line of noise, and only the handshake undoes that.
        fails_on: &[
            Lapse::NoiseWhileConnecting,
            Lapse::Batch,
            Lapse::UnknownVersion,
            Lapse::UndeclaredTools,
        ],
        start_limit_setting: Some("timeout"),
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::BundledNode,
    web: Web {
        library: HttpLibrary::NODE,
        ..Web::UNKNOWN
    },
    tools: TOOLS,
    log: None,
    errors: &[],
};

const FIELD_TYPES: &[Typed] = &[
    Typed::new("type", ValueType::Text),
    Typed::new("command", ValueType::Text),
    Typed::new("args", ValueType::TEXTS),
    Typed::new("env", ValueType::NAMED_TEXTS),
    Typed::new("cwd", ValueType::Text).for_command(),
    Typed::new("url", ValueType::Text),
    Typed::new("headers", ValueType::NAMED_TEXTS),
    Typed::new("disabled", ValueType::Boolean),
    Typed::new("timeout", ValueType::Any),
    Typed::new("autoApprove", ValueType::TEXTS),
    Typed::new("remoteConfigured", ValueType::Boolean),
];

const TOOLS: Consumer = Consumer {
    source: "https://github.com/cline/cline: name-transform.ts, schemas.ts",
    apis: apis::ALL,
    naming: Naming::prefixed("", "__", Some((64, Overflow::Hashed(8)))),
    pages: Some((
        1,
        Reaction::new(
            LimitEffect::Dropped,
            Basis::Documented,
            "never sees the rest",
        ),
    )),
    // Its extension is built on the TypeScript SDK 1, but its command line is not.
    schemas: &[(
        schema::IssueKind::BooleanProperty,
        Reaction::refuses_list(Basis::Observed),
    )],
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};
