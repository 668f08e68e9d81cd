//! Goose, from its source of early 2026. That it probes, since 1.50, comes from users' reports.

use super::*;

const NAME: &str = "Goose";

pub(crate) static PROFILE: Profile = Profile {
    id: "goose",
    name: NAME,
    source: "https://github.com/block/goose/blob/main/documentation/docs/guides/config-files.md",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::AppData, "Block/goose/config/config.yaml").on(Platform::Windows),
        Place::new(Base::Xdg, "goose/config.yaml"),
    ],
    recognised_by: &[FileName::Extension("yaml"), FileName::Extension("yml")],
    dialect: Dialect {
        syntax: Syntax::Yaml,
        byte_order_mark: Tolerance::Accepts,
        key: "extensions",
        fields: &[
            ("type", Field::Type),
            ("cmd", Field::Command),
            ("args", Field::Args),
            ("envs", Field::Env),
            ("env_keys", Field::ForwardedEnv),
            ("uri", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
        ],
        other_fields: &[
            "name",
            "display_name",
            "description",
            "timeout",
            "available_tools",
            "bundled",
            "client_id",
            "client_secret_key",
            "scopes",
        ],
        repeats_name_in: Some("name"),
        types: &[
            ("stdio", EntryKind::Stdio),
            ("streamable_http", EntryKind::STREAMABLE),
            ("builtin", EntryKind::BuiltIn),
            ("platform", EntryKind::BuiltIn),
            ("frontend", EntryKind::BuiltIn),
            ("inline_python", EntryKind::BuiltIn),
        ],
        untyped: Untyped::Refused,
        variables: Variables {
            forms: &[PlaceholderForm::Braced, PlaceholderForm::Bare],
            only_in: &[Field::Headers],
            has_keyring: true,
            ..Variables::NONE
        },
        filters: Filters {
            tools: &[ToolFilter::field(
                "available_tools",
                ToolFilterKind::IncludeUnlessEmpty,
            )],
            ..Filters::NONE
        },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        discards: DISCARDS,
        assumed: Some(
            "which variables and folder it gives a server, and what its keyring holds for \
             `env_keys`",
        ),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        probes: Probes::Always,
        era_is_known: true,
        first_id: Some(0),
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::System,
    web: Web {
        oauth: OAuthFields {
            client_id: Some("client_id"),
            secret_variable: Some("client_secret_key"),
            scopes: Some("scopes"),
            ..OAuthFields::NONE
        },
        ..Web::UNKNOWN
    },
    tools: TOOLS,
    log: None,
    errors: &[],
};

const TOOLS: Consumer = Consumer {
    source: "https://github.com/block/goose: DEFAULT_EXTENSION_TIMEOUT",
    call_seconds: Some(300),
    ..Consumer::unlimited(NAME)
};

#[rustfmt::skip]
const DISCARDS: &[&str] = &[
    "PATH", "PATHEXT", "SystemRoot", "windir", "LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT",
    "LD_DEBUG", "LD_BIND_NOW", "LD_ASSUME_KERNEL", "DYLD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES",
    "DYLD_FRAMEWORK_PATH", "PYTHONPATH", "PYTHONHOME", "NODE_OPTIONS", "RUBYOPT", "GEM_PATH",
    "GEM_HOME", "CLASSPATH", "GO111MODULE", "GOROOT", "APPINIT_DLLS", "SESSIONNAME", "ComSpec",
    "TEMP", "TMP", "LOCALAPPDATA", "USERPROFILE", "HOMEDRIVE", "HOMEPATH",
];
