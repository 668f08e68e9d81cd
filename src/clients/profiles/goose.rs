//! Goose, from its source at commit 06855ab. That it probes, since 1.50, comes from users' reports.

use super::*;

const NAME: &str = "Goose";

pub(crate) static PROFILE: Profile = Profile {
    id: "goose",
    name: NAME,
    source: "https://github.com/aaif-goose/goose/blob/06855ab/crates/goose/src/agents/extension.rs",
    as_of: "2027-01-03",
    places: &[
        Place::new(Base::AppData, "Block/goose/config/config.yaml").on(Platform::Windows),
        Place::new(Base::Xdg, "goose/config.yaml"),
    ],
    recognised_by: &[FileName::Extension("yaml"), FileName::Extension("yml")],
    dialect: Dialect {
        syntax: Syntax::Yaml,
        byte_order_mark: Tolerance::Accepts,
        strictness: Strictness {
            fields: FIELD_TYPES,
            unknown_fields: Tolerance::Accepts,
            ..Strictness::UNKNOWN
        },
        key: "extensions",
        fields: &[
            ("type", Field::Type),
            ("cmd", Field::Command),
            ("args", Field::Args),
            ("envs", Field::Env),
            ("env", Field::Env),
            ("env_keys", Field::ForwardedEnv),
            ("cwd", Field::Cwd),
            ("uri", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
        ],
        other_fields: &[
            "display_name",
            "description",
            "bundled",
            "client_id",
            "client_secret_key",
            "scopes",
            "socket",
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
            only_in: &[Field::Cwd, Field::Url, Field::Headers],
            sources: Sources::Entry,
            has_keyring: true,
            confirmed: true,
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
        folder: Folder::Current,
        assumed: Some(
            "the folders that it adds to PATH, and what its keyring holds for `env_keys`",
        ),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        sdk: Some(Sdk::Rust),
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

/// It skips an entry that does not fit, and says so only in its log.
const FIELD_TYPES: &[Typed] = &[
    Typed::new("enabled", ValueType::Boolean).required(),
    Typed::new("name", ValueType::Text),
    Typed::new("args", ValueType::TEXTS)
        .for_command()
        .required(),
    Typed::new("envs", ValueType::NAMED_TEXTS),
    Typed::new("env", ValueType::NAMED_TEXTS).for_command(),
    Typed::new("env_keys", ValueType::TEXTS),
    Typed::new("headers", ValueType::NAMED_TEXTS).for_url(),
    Typed::new(
        "timeout",
        ValueType::Either(&[ValueType::WholeAtLeast(0), ValueType::Null]),
    ),
    Typed::new("available_tools", ValueType::TEXTS),
];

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
