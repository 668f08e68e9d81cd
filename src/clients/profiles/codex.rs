//! Codex 0.177, from its source. Its documentation gives older, shorter time limits.

use super::*;

pub static PROFILE: Profile = Profile {
    id: "codex",
    name: "Codex",
    source: "https://developers.openai.com/codex/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Project, ".codex/config.toml"),
        Place::new(Base::VariableOr("CODEX_HOME", ".codex"), "config.toml"),
        Place::new(Base::System { linux: "/etc/codex", macos: "/etc/codex", windows: "" }, "config.toml"),
    ],
    dialect: Dialect {
        syntax: Syntax::Toml,
        byte_order_mark: Tolerance::Accepts,
        unquoted_values: Tolerance::Refuses,
        key: "mcp_servers",
        merges: true,
        fields: &[
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("env_vars", Field::ForwardedEnv),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("http_headers", Field::Headers),
            ("env_http_headers", Field::HeaderVariables),
            ("bearer_token_env_var", Field::BearerVariable),
            ("enabled", Field::Enabled),
            ("startup_timeout_sec", Field::StartLimit(SECONDS)),
            ("startup_timeout_ms", Field::StartLimit(MILLISECONDS)),
        ],
        other_fields: OTHER_FIELDS,
        untyped: Untyped::CommandOr(Some(HttpTransport::Streamable)),
        refuses_mixing: true,
        name_punctuation: Some("_:@/.-"),
        variables: Variables { confirmed: true, ..Variables::NONE },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        inherits: Inherits::Only { unix: UNIX, windows: WINDOWS },
        start_limit: Some(Duration::from_secs(30)),
        ..Launcher::PLAIN
    },
    manners: Manners {
        asks: Revision::V2025_06_18,
        era_is_known: true,
        start_limit_setting: Some("startup_timeout_sec"),
        ..Manners::ASSUMED
    },
};

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "http_headers_helper", "http_headers_helper_env_vars", "auth", "oauth", "oauth_resource", "scopes", "required",
    "tool_timeout_sec", "enabled_tools", "disabled_tools", "tools", "default_tools_approval_mode",
    "supports_parallel_tool_calls", "tool_input_schema_max_bytes", "omit_tools_from", "startup_readiness",
    "environment_id", "name",
];

const UNIX: &[&str] =
    &["HOME", "LOGNAME", "PATH", "SHELL", "USER", "__CF_USER_TEXT_ENCODING", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ"];

#[rustfmt::skip]
const WINDOWS: &[&str] = &[
    "PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "USERNAME", "USERDOMAIN", "USERPROFILE", "HOMEDRIVE",
    "HOMEPATH", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "PROGRAMDATA", "LOCALAPPDATA", "APPDATA", "TEMP",
    "TMP", "POWERSHELL", "PWSH", "SHELL", "TMPDIR", "WINDIR",
];
