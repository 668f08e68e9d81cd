//! Cline's editor extension, from its source of August 2026. Its CLI passes on every variable, and
//! waits only 3 s.

use super::*;

const NAME: &str = "Cline";

pub(crate) static PROFILE: Profile = Profile {
    id: "cline",
    name: NAME,
    source: "https://github.com/cline/cline/blob/21cb8d2/apps/vscode/src/services/mcp/schemas.ts",
    as_of: "2027-01-02",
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
    ],
    recognised_by: &[FileName::Exactly("cline_mcp_settings.json")],
    dialect: Dialect {
        unquoted_values: Tolerance::Refuses,
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("disabled", Field::Disabled),
        ],
        other_fields: &[
            "autoApprove",
            "timeout",
            "oauth",
            "metadata",
            "transportType",
        ],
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
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        era_is_known: true,
        first_id: Some(0),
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

const TOOLS: Consumer = Consumer {
    source: "https://github.com/cline/cline: name-transform.ts, schemas.ts",
    apis: apis::ALL,
    naming: Naming::prefixed("", "__", Some((64, Overflow::Hashed(8)))),
    // Its extension is built on the TypeScript SDK 1, but its command line is not.
    schemas: &[(
        schema::IssueKind::BooleanProperty,
        Reaction::refuses_list(Basis::Observed),
    )],
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};
