//! Claude Code, from its documentation as of 2.1.304.

use super::*;

const MANAGED: Base = Base::System {
    linux: "/etc/claude-code",
    macos: "/Library/Application Support/ClaudeCode",
    windows: r"C:\Program Files\ClaudeCode",
};
const NOT_IN_PROJECT: Role = Role::Mistaken(".mcp.json");
const NOT_IN_HOME: Role = Role::Mistaken("~/.claude.json");

pub static PROFILE: Profile = Profile {
    id: "claude-code",
    name: "Claude Code",
    source: "https://code.claude.com/docs/en/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(MANAGED, "managed-mcp.json").role(Role::Replaces { confirmed: true }),
        Place::new(Base::Project, ".mcp.json"),
        Place::new(Base::VariableOr("CLAUDE_CONFIG_DIR", ""), ".claude.json"),
        Place::new(Base::Project, ".claude/settings.json").role(NOT_IN_PROJECT),
        Place::new(Base::Project, ".claude/settings.local.json").role(NOT_IN_PROJECT),
        Place::new(Base::Project, ".claude/.mcp.json").role(NOT_IN_PROJECT),
        Place::new(Base::Project, ".claude/mcp.json").role(NOT_IN_PROJECT),
        Place::new(Base::Home, ".claude/settings.json").role(NOT_IN_HOME),
        Place::new(Base::Home, ".claude/.mcp.json").role(NOT_IN_HOME),
        Place::new(Base::Home, ".claude/mcp.json").role(NOT_IN_HOME),
    ],
    dialect: Dialect {
        unquoted_values: Tolerance::Refuses,
        projects_key: Some("projects"),
        off_lists: &[&["disabledMcpServers"], &["disabledMcpjsonServers"]],
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("url", Field::Url),
            ("headers", Field::Headers),
        ],
        other_fields: &["headersHelper", "oauth", "timeout", "alwaysLoad"],
        types: &[
            ("stdio", Kind::Stdio),
            ("http", Kind::STREAMABLE),
            ("streamable-http", Kind::STREAMABLE),
            ("sse", Kind::OLD_SSE),
            ("ws", Kind::Custom),
        ],
        untyped: Untyped::CommandOnly,
        reserved_names: &["workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"],
        variables: Variables {
            forms: &[Form::Braced],
            kept_local: &[
                "ANTHROPIC_API_KEY",
                "ANTHROPIC_AUTH_TOKEN",
                "AWS_BEARER_TOKEN_BEDROCK",
                "HTTPS_PROXY",
                "NPM_TOKEN",
            ],
            confirmed: true,
            ..Variables::NONE
        },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        inherits: Inherits::AllButPrefix("OTEL_"),
        adds: &[("CLAUDECODE", "1"), ("CLAUDE_PROJECT_DIR", "{project}")],
        start_limit: Some(Duration::from_secs(30)),
        start_limit_variable: Some("MCP_TIMEOUT"),
        logs: &[Place::new(Base::Home, ".cache/claude-cli-nodejs/{project}/mcp-logs-{server}/*").on(Platform::Linux)],
        ..Launcher::PLAIN
    },
    manners: Manners {
        probes: true,
        era_is_known: true,
        first_id: Some(0),
        declares_elicitation: true,
        start_limit_setting: Some("MCP_TIMEOUT"),
        ..Manners::ASSUMED
    },
};
