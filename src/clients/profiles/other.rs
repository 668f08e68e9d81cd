//! A client that has no profile of its own. It is taken to understand whatever any client does.

use super::*;

const NAME: &str = "an unknown client";

pub(crate) static PROFILE: Profile = Profile {
    id: "other",
    name: NAME,
    source: "",
    as_of: "2027-01-04",
    places: &[
        place(Base::Project, ".*/mcp.json"),
        place(Base::Project, ".*/.mcp.json"),
        place(Base::Project, ".*/mcp_config.json"),
        place(Base::Project, ".*/mcp-config.json"),
        place(Base::Project, ".*/mcp_servers.json"),
        place(Base::Project, ".*/settings.json"),
        place(Base::Project, ".*/config.json"),
        place(Base::Project, ".*/config.toml").written_in(&TOML),
        place(Base::Project, ".*/config.yaml").written_in(&YAML),
        place(Base::Project, ".ai/mcp/mcp.json"),
        named("Crush", Base::Project, ".crush.json"),
        named("Crush", Base::Project, "crush.json"),
        named("mcporter", Base::Project, "config/mcporter.json"),
        named("mcp-agent", Base::Project, "mcp_agent.config.yaml").written_in(&YAML),
        place(Base::Home, ".*/mcp.json"),
        place(Base::Home, ".*/.mcp.json"),
        place(Base::Home, ".*/mcp_config.json"),
        place(Base::Home, ".*/mcp-config.json"),
        place(Base::Home, ".*/mcp_servers.json"),
        place(Base::Home, ".*/settings.json"),
        place(Base::Home, ".*/config.json"),
        place(Base::Home, ".*/config.toml").written_in(&TOML),
        place(Base::Home, ".*/config.yaml").written_in(&YAML),
        named("Pi", Base::Home, ".pi/agent/mcp.json"),
        place(Base::Xdg, "mcp/mcp.json"),
        named("Amp", Base::Xdg, "amp/settings.json"),
        named("Crush", Base::Xdg, "crush/crush.json"),
    ],
    recognised_by: &[],
    dialect: JSON,
    launcher: Launcher::PLAIN,
    behavior: ProtocolBehavior::ASSUMED,
    trust: TrustStore::System,
    web: Web::UNKNOWN,
    tools: Consumer::unlimited(NAME),
    log: None,
    errors: &[],
};

/// Each such file is another program's, and has nothing to do with the others.
const fn place(base: Base, path: &'static str) -> Place {
    Place::new(base, path).edition(Edition::Folder)
}

const fn named(program: &'static str, base: Base, path: &'static str) -> Place {
    Place::new(base, path).edition(Edition::Build(program))
}

/// One for each syntax, in the order in which to try them.
pub(crate) static DIALECTS: [&Dialect; 3] = [&JSON, &TOML, &YAML];

const TOML: Dialect = Dialect {
    syntax: Syntax::Toml,
    ..JSON
};

const YAML: Dialect = Dialect {
    syntax: Syntax::Yaml,
    ..JSON
};

const JSON: Dialect = Dialect {
    syntax: Syntax::Json5,
    strict_reader: Some("many clients"),
    unquoted_values: Tolerance::Accepts,
    strictness: Strictness {
        fields: &[
            Typed::new("type", ValueType::Any),
            Typed::new("transport", ValueType::Any),
            Typed::new("transportType", ValueType::Any),
        ],
        ..Strictness::UNKNOWN
    },
    layout: Layout::Any,
    nest: Some("transport"),
    fields: &[
        ("type", Field::Type),
        ("transport", Field::Type),
        ("transportType", Field::Type),
        ("command", Field::Command),
        ("command", Field::CommandLine),
        ("cmd", Field::Command),
        ("args", Field::Args),
        ("env", Field::Env),
        ("envs", Field::Env),
        ("environment", Field::Env),
        ("envFile", Field::EnvFile),
        ("cwd", Field::Cwd),
        ("workingDirectory", Field::Cwd),
        ("working_directory", Field::Cwd),
        ("url", Field::Url),
        ("serverUrl", Field::Url),
        ("baseUrl", Field::Url),
        ("uri", Field::Url),
        ("endpoint", Field::Url),
        ("httpUrl", Field::StreamableUrl),
        ("headers", Field::Headers),
        ("http_headers", Field::Headers),
        ("requestOptions.headers", Field::Headers),
        ("bearer_token_env_var", Field::BearerVariable),
        ("api_key_env", Field::BearerVariable),
        ("enabled", Field::Enabled),
        ("disabled", Field::Disabled),
    ],
    // `http` is left out, since clients differ on whether that covers the old transport.
    types: &[
        ("stdio", EntryKind::Stdio),
        ("sse", EntryKind::OLD_SSE),
        ("ws", EntryKind::Custom),
        ("websocket", EntryKind::Custom),
    ],
    type_is_a_hint: true,
    variables: Variables {
        forms: &[
            PlaceholderForm::Braced,
            PlaceholderForm::Bare,
            PlaceholderForm::DollarEnv,
            PlaceholderForm::Env,
            PlaceholderForm::Secret,
            PlaceholderForm::Editor,
            PlaceholderForm::Input,
        ],
        tilde_in: &[Field::Command, Field::Args, Field::Cwd],
        ..Variables::NONE
    },
    ..Dialect::PLAIN
};
