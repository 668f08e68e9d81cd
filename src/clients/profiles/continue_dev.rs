//! Continue's editor extensions, from its source of June 2026. Its CLI reads only `config.yaml`, and
//! passes on every variable.

use super::*;

const NAME: &str = "Continue";
const HOME: Base = Base::VariableOr("CONTINUE_GLOBAL_DIR", ".continue");

pub(crate) static PROFILE: Profile = Profile {
    id: "continue",
    name: NAME,
    source: "https://github.com/continuedev/continue/tree/d0a3c0b/core/context/mcp",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Project, ".continue/mcpServers/*.yaml"),
        Place::new(Base::Project, ".continue/mcpServers/*.yml"),
        Place::new(Base::Project, ".continue/mcpServers/*.json").written_in(&BORROWED),
        Place::new(HOME, "config.yaml"),
        Place::new(HOME, "mcpServers/*.yaml"),
        Place::new(HOME, "mcpServers/*.yml"),
        Place::new(HOME, "mcpServers/*.json").written_in(&BORROWED),
        Place::new(HOME, "config.json")
            .written_in(&OLDER)
            .yields_to("config.yaml"),
        // Configs that the user can choose in place of `config.yaml`.
        Place::new(Base::Project, ".continue/agents/*.yaml").edition(Edition::Folder),
        Place::new(Base::Project, ".continue/assistants/*.yaml").edition(Edition::Folder),
        Place::new(Base::Project, ".continue/configs/*.yaml").edition(Edition::Folder),
        Place::new(HOME, "agents/*.yaml").edition(Edition::Folder),
        Place::new(HOME, "assistants/*.yaml").edition(Edition::Folder),
        Place::new(HOME, "configs/*.yaml").edition(Edition::Folder),
        Place::new(Base::Project, ".continue/mcp.json")
            .role(PlaceRole::Mistaken(".continue/mcpServers/mcp.json"))
            .written_in(&BORROWED),
    ],
    recognised_by: &[],
    dialect: OWN,
    launcher: Launcher {
        inherits: Inherits::SDK,
        variable_files: Some(VariableFiles {
            places: &[
                Place::new(Base::Project, ".continue/.env"),
                Place::new(Base::Project, ".env"),
                Place::new(HOME, ".env"),
            ],
            format: VariableFormat::EveryDotenv,
            beats_shell: true,
            reads_project_late: false,
            skips: &[],
        }),
        // It writes the login shell's over the entry's.
        discards: &["PATH"],
        start_limit: Some(Duration::from_secs(20)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        sdk: Some(Sdk::TypeScript1),
        era_is_known: true,
        first_id: Some(0),
        declares: Capabilities::Empty,
        start_limit_setting: Some("connectionTimeout"),
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::BundledNode,
    web: Web {
        library: HttpLibrary::NODE,
        ..Web::UNKNOWN
    },
    tools: Consumer {
        source: "https://github.com/continuedev/continue: MCPConnection.ts",
        pages: Some((1, Reaction::READS_NO_FURTHER)),
        ..Consumer::unlimited(NAME)
    },
    log: None,
    errors: &[],
};

const OWN: Dialect = Dialect {
    syntax: Syntax::Yaml,
    byte_order_mark: Tolerance::Accepts,
    strictness: Strictness {
        fields: &[
            Typed::new("name", ValueType::Text).required(),
            Typed::new("args", ValueType::TEXTS).for_command(),
            Typed::new("env", ValueType::NAMED_TEXTS).for_command(),
            Typed::new("connectionTimeout", ValueType::AboveZero),
        ],
        unknown_fields: Tolerance::Accepts,
        ..Strictness::UNKNOWN
    },
    layout: Layout::List,
    fields: &[
        ("type", Field::Type),
        ("command", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("cwd", Field::Cwd),
        ("url", Field::Url),
        ("requestOptions.headers", Field::Headers),
        ("apiKey", Field::BearerToken),
        ("connectionTimeout", Field::StartLimit(MILLISECONDS)),
    ],
    other_fields: &["serverName", "faviconUrl", "requestOptions"],
    refers_with: Some("uses"),
    types: &[
        ("stdio", EntryKind::Stdio),
        ("streamable-http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
    ],
    variables: Variables {
        forms: &[PlaceholderForm::Secret],
        confirmed: true,
        ..Variables::NONE
    },
    ..Dialect::PLAIN
};

/// Another client's file, copied into `mcpServers/`.
const BORROWED: Dialect = Dialect {
    syntax: Syntax::Jsonc,
    unquoted_values: Tolerance::Refuses,
    strictness: Strictness {
        unknown_fields: Tolerance::Accepts,
        wrong_entry: Cost::File,
        ..Strictness::UNKNOWN
    },
    layout: Layout::ByNameOrAlone,
    fields: &[
        ("type", Field::Type),
        ("command", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("url", Field::Url),
        ("headers", Field::Headers),
    ],
    types: &[
        ("stdio", EntryKind::Stdio),
        ("http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
    ],
    ..Dialect::PLAIN
};

const OLDER: Dialect = Dialect {
    syntax: Syntax::Jsonc,
    key: "experimental.modelContextProtocolServers",
    layout: Layout::List,
    nest: Some("transport"),
    fields: OWN.fields,
    other_fields: OWN.other_fields,
    types: &[
        ("stdio", EntryKind::Stdio),
        ("streamable-http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
        ("websocket", EntryKind::Custom),
    ],
    ..Dialect::PLAIN
};
