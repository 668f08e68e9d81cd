//! Claude Desktop. It is closed source: the MSIX path, the variables and the time limit come from users' logs.

use super::*;

const LOCAL_APP_DATA: Base = Base::VariableOr("LOCALAPPDATA", "AppData/Local");

pub static PROFILE: Profile = Profile {
    id: "claude-desktop",
    name: "Claude Desktop",
    source: "https://modelcontextprotocol.io/docs/develop/connect-local-servers",
    as_of: "2027-01-02",
    places: &[
        // The MSIX build reads its own copy, even though "Edit Config" opens the other.
        Place::new(LOCAL_APP_DATA, "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json")
            .on(Platform::Windows)
            .role(Role::Replaces { confirmed: false }),
        Place::new(Base::AppData, "Claude/claude_desktop_config.json"),
    ],
    dialect: Dialect { other_fields: &["type"], untyped: Untyped::CommandOnly, ..Dialect::PLAIN },
    launcher: Launcher {
        inherits: Inherits::Only {
            unix: &["HOME", "LOGNAME", "PATH", "SHELL", "USER", "__CF_USER_TEXT_ENCODING"],
            windows: Inherits::SDK_ON_WINDOWS,
        },
        splits_shim_arguments: true,
        folder: Folder::Root,
        start_limit: Some(Duration::from_secs(60)),
        logs: &[
            Place::new(Base::Home, "Library/Logs/Claude/mcp-server-{server}.log").on(Platform::MacOs),
            Place::new(LOCAL_APP_DATA, "Packages/Claude_*/LocalCache/Roaming/Claude/logs/mcp-server-{server}.log")
                .on(Platform::Windows),
            Place::new(LOCAL_APP_DATA, "Packages/Claude_*/LocalCache/Local/Claude/logs/mcp-server-{server}.log")
                .on(Platform::Windows),
            Place::new(Base::AppData, "Claude/logs/mcp-server-{server}.log"),
        ],
        assumed: Some("how it builds its PATH"),
        ..Launcher::PLAIN
    },
    manners: Manners { first_id: Some(0), ..Manners::ASSUMED },
};
