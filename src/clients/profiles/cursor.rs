//! Cursor. Its config is documented; how it launches a server is not.

use super::*;

const NAME: &str = "Cursor";

pub static PROFILE: Profile = Profile {
    id: "cursor",
    name: NAME,
    source: "https://cursor.com/docs/mcp",
    as_of: "2027-01-02",
    places: &[Place::new(Base::Project, ".cursor/mcp.json"), Place::new(Base::Home, ".cursor/mcp.json")],
    recognised_by: &[],
    dialect: Dialect {
        fields: &[
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("envFile", Field::EnvFile),
            ("url", Field::Url),
            ("headers", Field::Headers),
        ],
        other_fields: &["type", "auth"],
        variables: Variables { forms: &[Form::DollarEnv, Form::Editor], unset: Unset::Empty, ..Variables::NONE },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        splits_shim_arguments: true,
        folder: Folder::ProjectOrHome,
        assumed: Some("which variables and PATH it gives a server"),
        ..Launcher::PLAIN
    },
    manners: Manners {
        asks: Revision::V2025_06_18,
        declares_elicitation: true,
        quirks: &[Quirk::ShowsOnly(Half::Content)],
        ..Manners::ASSUMED
    },
    trust: TrustStore::BundledNode,
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const TOOLS: Consumer = Consumer {
    source: "https://forum.cursor.com/t/155408",
    naming: Naming {
        odd: Odd::Unknown,
        ..Naming::prefixed(
            "",
            "",
            Some((60, Overflow::Refused(Reaction::new(Effect::Dropped, Basis::Observed, "may leave the tool out")))),
        )
    },
    ..Consumer::unlimited(NAME)
};

/// The MCP output panel. Older builds put all servers in one.
const LOG: LogFormat = LogFormat {
    own: &[
        Text::Starts("Starting new stdio process with command: "),
        Text::Starts("Handling CreateClient"),
        Text::Starts("Handling ListOfferings"),
        Text::Starts("Handling ReloadClient"),
        Text::Starts("Handling DeleteClient"),
        Text::Starts("Creating streamableHttp transport"),
        Text::Starts("Creating SSE transport"),
        Text::Starts("Client closed for command"),
        Text::Starts("Client error for command"),
        Text::Starts("Error in MCP: "),
        Text::Starts("Failed to reload client"),
        Text::Starts("No server info found"),
        Text::Starts("Error connecting to "),
        Text::Starts("Error listing tools"),
    ],
    starts: &[
        Text::Starts("Starting new stdio process with command: "),
        Text::Starts("Creating streamableHttp transport"),
        Text::Starts("Creating SSE transport"),
    ],
    meanings: &[
        (Text::Starts("Starting new stdio process with command: "), Meaning::CommandLine),
        (Text::Starts("Successfully connected"), Meaning::Connected),
        (Text::StartsAndContains("Found ", " tools"), Meaning::Connected),
        (Text::Starts("Handling DeleteClient"), Meaning::Stopped),
        (Text::Starts("Handling ReloadClient"), Meaning::Stopped),
        (Text::Starts("Cleaning up"), Meaning::Stopped),
        (Text::Starts("Client closed for command"), Meaning::Ended),
        (Text::Starts("Client error for command"), Meaning::Complaint),
        (Text::Starts("Error in MCP: "), Meaning::Complaint),
        (Text::Starts("Failed to reload client"), Meaning::Complaint),
        (Text::Starts("Error connecting to "), Meaning::Complaint),
        (Text::Starts("Error listing tools"), Meaning::Complaint),
        (Text::Starts("Connection failed"), Meaning::Complaint),
        (Text::Starts("Handling CreateClient"), Meaning::Nothing),
        (Text::Starts("Handling ListOfferings"), Meaning::Nothing),
        (Text::Starts("Creating streamableHttp transport"), Meaning::Nothing),
        (Text::Starts("Creating SSE transport"), Meaning::Nothing),
        (Text::Starts("No server info found"), Meaning::Nothing),
        // It logs the server's stderr as errors of its own.
        (Text::AnyError, Meaning::Stderr),
    ],
    closed: &["Client closed"],
    ..LogFormat::new(Layout::SharedPanel { name_prefixes: &["user-", "project-"], padding: ("[V2] ", " undefined") })
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(Symptom::ToolNameTooLong, &["Combined server and tool name length"]),
    ErrorWording::new(Symptom::ServerEnded, &["Client closed for command"]),
];
