//! Cursor. Its config is documented; how it launches a server is not.

use super::*;

pub static PROFILE: Profile = Profile {
    id: "cursor",
    name: "Cursor",
    source: "https://cursor.com/docs/mcp",
    as_of: "2027-01-02",
    places: &[Place::new(Base::Project, ".cursor/mcp.json"), Place::new(Base::Home, ".cursor/mcp.json")],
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
    manners: Manners { asks: Revision::V2025_06_18, declares_elicitation: true, ..Manners::ASSUMED },
};
