//! Zed, from its source. It starts a server through a shell, but quotes every word, so nothing is
//! split or expanded. Its paths and its era are second-hand.

use super::*;

const NAME: &str = "Zed";

pub(crate) static PROFILE: Profile = Profile {
    id: "zed",
    name: NAME,
    source: "https://zed.dev/docs/ai/mcp",
    as_of: "2027-01-03",
    places: &[
        Place::new(Base::Project, ".zed/settings.json"),
        Place::new(Base::AppData, "Zed/settings.json").on(Platform::Windows),
        Place::new(Base::Xdg, "zed/settings.json"),
        Place::new(Base::Project, ".zed/mcp.json").role(PlaceRole::Mistaken(".zed/settings.json")),
    ],
    recognised_by: &[],
    dialect: Dialect {
        syntax: Syntax::Jsonc,
        key: "context_servers",
        special_scopes: &[
            "profiles", "linux", "macos", "windows", "stable", "preview", "nightly", "dev",
        ],
        strictness: Strictness {
            fields: FIELD_TYPES,
            unknown_fields: Tolerance::Accepts,
            wrong_entry: Cost::File,
            endpoint_is_optional: true,
            ..Strictness::UNKNOWN
        },
        fields: &[
            ("command", Field::Command),
            ("path", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
        ],
        other_fields: &["source", "settings", "oauth"],
        nest: Some("command"),
        untyped: Untyped::CommandOr(Some(HttpTransport::Streamable)),
        variables: Variables {
            confirmed: true,
            ..Variables::NONE
        },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        start_limit: Some(Duration::from_secs(60)),
        assumed: Some("its PATH, and the folder that it starts a server in"),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        first_id: Some(0),
        list_params: ListParams::Omitted,
        puts_up_with: &[
            Lapse::Noise,
            Lapse::NoiseWhileConnecting,
            Lapse::AnsweredNotification,
            Lapse::StrayResponse,
            Lapse::NullMember,
        ],
        fails_on: &[
            Lapse::NotUtf8,
            Lapse::Batch,
            Lapse::IdAsString,
            Lapse::UndeclaredTools,
        ],
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::System,
    web: Web {
        oauth: OAuthFields {
            client_id: Some("oauth.client_id"),
            client_secret: Some("oauth.client_secret"),
            ..OAuthFields::NONE
        },
        ..Web::UNKNOWN
    },
    tools: TOOLS,
    log: None,
    errors: &[],
};

/// A wrong `env` or `timeout` is dropped, and costs nothing else.
const FIELD_TYPES: &[Typed] = &[
    Typed::new("args", ValueType::TEXTS).for_command(),
    Typed::new("headers", ValueType::NAMED_TEXTS).for_url(),
    Typed::new("enabled", ValueType::Boolean),
    Typed::new("remote", ValueType::Boolean).for_command(),
    Typed::new("timeout", ValueType::Any),
];

const TOOLS: Consumer = Consumer {
    source: "https://github.com/zed-industries/zed: context_server_registry.rs, default.json",
    pages: Some((
        1,
        Reaction::new(
            LimitEffect::Dropped,
            Basis::Documented,
            "never sees the rest",
        ),
    )),
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};
