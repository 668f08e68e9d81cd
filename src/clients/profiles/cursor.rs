//! Cursor. Its config is documented; how it launches a server is not.

use super::*;

const NAME: &str = "Cursor";

pub(crate) static PROFILE: Profile = Profile {
    id: "cursor",
    name: NAME,
    source: "https://cursor.com/docs/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Project, ".cursor/mcp.json"),
        Place::new(Base::Home, ".cursor/mcp.json"),
        Place::new(Base::Home, ".cursor/plugins/local/*").keeps(&PLUGINS),
        Place::new(Base::Home, ".cursor/plugins/cache/*/*/*").keeps(&PLUGINS),
    ],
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
        variables: Variables {
            forms: &[PlaceholderForm::DollarEnv, PlaceholderForm::Editor],
            unset: Unset::Empty,
            ..Variables::NONE
        },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        splits_shim_arguments: true,
        folder: Folder::ProjectOrHome,
        assumed: Some("which variables and PATH it gives a server"),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        // Assumed from that SDK's wordings in users' logs.
        sdk: Some(Sdk::TypeScript1),
        asks: Revision::V2025_06_18,
        declares: Capabilities::Usual,
        quirks: &[Quirk::ShowsOnly(Half::Content)],
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::BundledNode,
    web: Web {
        oauth: OAuthFields {
            client_id: Some("auth.CLIENT_ID"),
            client_secret: Some("auth.CLIENT_SECRET"),
            scopes: Some("auth.scopes"),
            usual_redirect: Some("http://localhost:8787/callback"),
            ..OAuthFields::NONE
        },
        ..Web::UNKNOWN
    },
    tools: TOOLS,
    log: Some(LOG),
    errors: ERRORS,
};

const PLUGINS: Packages = Packages::Plugins(Plugins {
    formats: &[
        PluginFormat::PORTABLE,
        PluginFormat {
            manifests: &[".cursor-plugin/plugin.json", ".claude-plugin/plugin.json"],
            server_files: &["mcp.json", ".mcp.json"],
            placeholders: &[
                ("CURSOR_PLUGIN_ROOT", PluginValue::Root),
                ("CLAUDE_PLUGIN_ROOT", PluginValue::Root),
            ],
            starts_in_root: true,
            ..PluginFormat::PLAIN
        },
    ],
    ..Plugins::PLAIN
});

const TOOLS: Consumer = Consumer {
    source: "https://forum.cursor.com/t/155408",
    naming: Naming {
        odd: Odd::Unknown,
        ..Naming::prefixed(
            "",
            "",
            Some((
                60,
                Overflow::Refused(Reaction::new(
                    LimitEffect::Dropped,
                    Basis::Observed,
                    "may leave the tool out",
                )),
            )),
        )
    },
    ..Consumer::unlimited(NAME)
};

/// The MCP output panel. Older builds put all servers in one.
const LOG: LogFormat = LogFormat {
    // Newer builds write the first two, and leave the others as they were.
    places: &[
        LogPlace::new(Place::new(Base::AppData, "Cursor/logs/*/mcp-server-user-{server}.log")).only_for(Scope::User),
        LogPlace::new(Place::new(Base::AppData, "Cursor/logs/*/mcp-server-project-0-{folder}-{server}.log")).only_for(Scope::Project),
        LogPlace::new(Place::new(Base::AppData, "Cursor/logs/*/window*/exthost/anysphere.cursor-mcp/MCP user-{server}.log")).only_for(Scope::User),
        LogPlace::new(Place::new(Base::AppData, "Cursor/logs/*/window*/exthost/anysphere.cursor-mcp/MCP project-0-{folder}-{server}.log")).only_for(Scope::Project),
    ],
    own: &[
        TextMatch::Starts("connecting stdio for \""),
        TextMatch::Starts("Starting new stdio process with command: "),
        TextMatch::Starts("Handling CreateClient"),
        TextMatch::Starts("Handling ListOfferings"),
        TextMatch::Starts("Handling ReloadClient"),
        TextMatch::Starts("Handling DeleteClient"),
        TextMatch::Starts("Creating streamableHttp transport"),
        TextMatch::Starts("Creating SSE transport"),
        TextMatch::Starts("Client closed for command"),
        TextMatch::Starts("Client error for command"),
        TextMatch::Starts("Error in MCP: "),
        TextMatch::Starts("Failed to reload client"),
        TextMatch::Starts("No server info found"),
        TextMatch::Starts("Error connecting to "),
        TextMatch::Starts("Error listing tools"),
    ],
    starts: &[
        TextMatch::Starts("connecting stdio for \""),
        TextMatch::Starts("Starting new stdio process with command: "),
        TextMatch::Starts("Creating streamableHttp transport"),
        TextMatch::Starts("Creating SSE transport"),
    ],
    meanings: &[
        (
            TextMatch::Starts("Starting new stdio process with command: "),
            LogMeaning::CommandLine,
        ),
        (
            TextMatch::Starts("Successfully connected"),
            LogMeaning::Connected,
        ),
        (
            TextMatch::StartsAndContains("Found ", " tools"),
            LogMeaning::Connected,
        ),
        (
            TextMatch::Starts("Handling DeleteClient"),
            LogMeaning::Stopped,
        ),
        (
            TextMatch::Starts("Handling ReloadClient"),
            LogMeaning::Stopped,
        ),
        (TextMatch::Starts("Cleaning up"), LogMeaning::Stopped),
        (
            TextMatch::Starts("Client closed for command"),
            LogMeaning::Ended,
        ),
        (
            TextMatch::Starts("Client error for command"),
            LogMeaning::Complaint,
        ),
        (TextMatch::Starts("Error in MCP: "), LogMeaning::Complaint),
        (
            TextMatch::Starts("Failed to reload client"),
            LogMeaning::Complaint,
        ),
        (
            TextMatch::Starts("Error connecting to "),
            LogMeaning::Complaint,
        ),
        (
            TextMatch::Starts("Error listing tools"),
            LogMeaning::Complaint,
        ),
        (
            TextMatch::Starts("Connection failed"),
            LogMeaning::Complaint,
        ),
        (
            TextMatch::Starts("Handling CreateClient"),
            LogMeaning::Nothing,
        ),
        (
            TextMatch::Starts("Handling ListOfferings"),
            LogMeaning::Nothing,
        ),
        (
            TextMatch::Starts("Creating streamableHttp transport"),
            LogMeaning::Nothing,
        ),
        (
            TextMatch::Starts("Creating SSE transport"),
            LogMeaning::Nothing,
        ),
        (
            TextMatch::Starts("No server info found"),
            LogMeaning::Nothing,
        ),
        // It logs the server's stderr as errors of its own.
        (TextMatch::AnyError, LogMeaning::Stderr),
    ],
    closed: &["Client closed"],
    ..LogFormat::new(LogLayout::SharedPanel {
        name_prefixes: &["user-", "project-"],
        padding: ("[V2] ", " undefined"),
    })
};

const ERRORS: &[ErrorWording] = &[
    ErrorWording::new(
        Symptom::ToolNameTooLong,
        &["Combined server and tool name length"],
    ),
    ErrorWording::new(Symptom::ServerEnded, &["Client closed for command"]),
];
