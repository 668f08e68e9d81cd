//! VS Code's own MCP client, from its reference of November 2026 and its source. Its era was seen on 1.132.

use super::*;

pub static PROFILE: Profile = Profile {
    id: "vscode",
    name: "VS Code",
    source: "https://code.visualstudio.com/docs/agents/reference/mcp-configuration",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Project, ".vscode/mcp.json"),
        Place::new(Base::Project, ".mcp.json").written_in(&PORTABLE),
        Place::new(Base::AppData, "Code/User/mcp.json"),
        Place::new(Base::VariableOr("COPILOT_HOME", ".copilot"), "mcp-config.json").written_in(&COPILOT),
        Place::new(Base::Project, ".vscode/settings.json").role(Role::Mistaken(".vscode/mcp.json")),
        Place::new(Base::AppData, "Code/User/settings.json").role(Role::Mistaken("Code/User/mcp.json")),
    ],
    dialect: OWN,
    launcher: Launcher { appends_path: true, ..Launcher::PLAIN },
    manners: Manners { era_is_known: true, first_id: Some(1), declares_elicitation: true, ..Manners::ASSUMED },
};

const FIELDS: &[(&str, Field)] = &[
    ("type", Field::Type),
    ("command", Field::Command),
    ("args", Field::Args),
    ("env", Field::Env),
    ("url", Field::Url),
    ("headers", Field::Headers),
    ("cwd", Field::Cwd),
    ("envFile", Field::EnvFile),
];

const OWN: Dialect = Dialect {
    syntax: Syntax::Jsonc,
    byte_order_mark: Tolerance::Accepts,
    unquoted_values: Tolerance::Accepts,
    key: "servers",
    fields: FIELDS,
    other_fields: &["dev", "sandboxEnabled", "sandbox", "oauth", "gallery", "version"],
    types: &[("stdio", Kind::Stdio), ("http", Kind::Http(None)), ("sse", Kind::Http(None))],
    variables: Variables {
        forms: &[Form::DollarEnv, Form::Editor, Form::Input, Form::Tilde],
        unset: Unset::Empty,
        confirmed: true,
        ..Variables::NONE
    },
    ..Dialect::PLAIN
};

/// The format that it shares with other clients, which has neither `cwd` nor `envFile`.
const PORTABLE: Dialect = Dialect {
    key: "mcpServers",
    fields: FIELDS.split_at(6).0,
    variables: Variables { forms: &[Form::Braced, Form::Tilde], confirmed: true, ..Variables::NONE },
    ..OWN
};

/// The portable format with `cwd`.
const COPILOT: Dialect = Dialect {
    fields: FIELDS.split_at(7).0,
    other_fields: &["tools", "timeout", "oauth"],
    types: &[("stdio", Kind::Stdio), ("local", Kind::Stdio), ("http", Kind::Http(None)), ("sse", Kind::Http(None))],
    ..PORTABLE
};
