//! Roo Code's editor extension, from the source of 3.52.1. It is built on the TypeScript SDK 1.12.

use super::*;

const NAME: &str = "Roo Code";

/// Its file, in the folder of an editor that hosts it.
macro_rules! settings {
    ($editor:literal) => {
        concat!(
            $editor,
            "/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"
        )
    };
}

pub(crate) static PROFILE: Profile = Profile {
    id: "roo-code",
    name: NAME,
    source: "https://github.com/RooCodeInc/Roo-Code/blob/cb83656/src/services/mcp/McpHub.ts",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Project, ".roo/mcp.json").written_in(&PROJECTS),
        Place::new(Base::AppData, settings!("Code")),
        Place::new(Base::AppData, settings!("Code - Insiders"))
            .edition(Edition::Build("in Insiders")),
        Place::new(Base::AppData, settings!("VSCodium")).edition(Edition::Build("in VSCodium")),
        Place::new(Base::AppData, settings!("Cursor")).edition(Edition::Build("in Cursor")),
        Place::new(Base::AppData, settings!("Windsurf")).edition(Edition::Build("in Windsurf")),
        Place::new(Base::Home, settings!(".vscode-server/data")).edition(Edition::Build("remote")),
    ],
    recognised_by: &[],
    dialect: USERS,
    launcher: Launcher {
        inherits: Inherits::SDK,
        start_limit: Some(Duration::from_secs(60)),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        asks: Revision::V2025_03_26,
        accepts_up_to: Revision::V2025_03_26,
        era_is_known: true,
        first_id: Some(0),
        declares: Capabilities::Empty,
        list_params: ListParams::Omitted,
        fails_on: &[Lapse::UnknownVersion],
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::BundledNode,
    web: Web {
        library: HttpLibrary::NODE,
        ..Web::UNKNOWN
    },
    tools: Consumer {
        source: "https://github.com/RooCodeInc/Roo-Code: McpHub.ts, mcp-name.ts",
        apis: apis::ALL,
        naming: Naming::prefixed("mcp--", "--", Some((64, Overflow::Cut))),
        pages: Some((1, Reaction::READS_NO_FURTHER)),
        call_seconds: Some(60),
        ..Consumer::unlimited(NAME)
    },
    log: None,
    errors: &[],
};

const USERS: Dialect = Dialect {
    byte_order_mark: Tolerance::Refuses,
    strictness: STRICTNESS,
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
    types: &[
        ("stdio", EntryKind::Stdio),
        ("streamable-http", EntryKind::STREAMABLE),
        ("sse", EntryKind::OLD_SSE),
    ],
    untyped: Untyped::CommandOr(Some(HttpTransport::OldSse)),
    refuses_mixing: true,
    variables: Variables {
        forms: &[PlaceholderForm::DollarEnv, PlaceholderForm::Editor],
        editor_names: &["workspaceFolder"],
        confirmed: true,
        ..Variables::NONE
    },
    filters: Filters::DISABLED_TOOLS,
    ..Dialect::PLAIN
};

/// Only in the user's own file does it go on to the sound entries.
const PROJECTS: Dialect = Dialect {
    strictness: Strictness {
        wrong_entry: Cost::File,
        ..STRICTNESS
    },
    ..USERS
};

const STRICTNESS: Strictness = Strictness {
    fields: &[
        Typed::new("type", ValueType::Text),
        Typed::new("command", ValueType::Filled).for_command(),
        Typed::new("args", ValueType::TEXTS).for_command(),
        Typed::new("env", ValueType::NAMED_TEXTS).for_command(),
        Typed::new("cwd", ValueType::Text),
        Typed::new("url", ValueType::Text).for_url(),
        Typed::new("headers", ValueType::NAMED_TEXTS).for_url(),
        Typed::new("disabled", ValueType::Boolean),
        Typed::new("timeout", ValueType::Between(1, 3600)),
        Typed::new("alwaysAllow", ValueType::TEXTS),
        Typed::new("watchPaths", ValueType::TEXTS),
        Typed::new("disabledTools", ValueType::TEXTS),
    ],
    unknown_fields: Tolerance::Accepts,
    ..Strictness::UNKNOWN
};
