//! Zed. The key and the launch through a shell are from its source; the paths and most fields are
//! second-hand.

use super::*;

const NAME: &str = "Zed";

pub(crate) static PROFILE: Profile = Profile {
    id: "zed",
    name: NAME,
    source: "https://zed.dev/docs/ai/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Project, ".zed/settings.json"),
        Place::new(Base::AppData, "Zed/settings.json").on(Platform::Windows),
        Place::new(Base::Xdg, "zed/settings.json"),
    ],
    recognised_by: &[],
    dialect: Dialect {
        syntax: Syntax::Jsonc,
        key: "context_servers",
        special_scopes: &[
            "profiles", "linux", "macos", "windows", "stable", "preview", "nightly", "dev",
        ],
        // An entry with only `settings` configures a server that an extension provides.
        merges: true,
        fields: &[
            ("command", Field::Command),
            ("path", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
        ],
        other_fields: &["source", "settings", "timeout", "remote", "oauth"],
        nest: Some("command"),
        variables: Variables {
            forms: &[
                PlaceholderForm::Braced,
                PlaceholderForm::Bare,
                PlaceholderForm::Tilde,
            ],
            only_in: &[Field::Command, Field::Args],
            unset: Unset::Empty,
            ..Variables::NONE
        },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        through_shell: true,
        assumed: Some("what its shell expands, and the folder that it starts a server in"),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior::ASSUMED,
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

const TOOLS: Consumer = Consumer {
    source: "https://github.com/zed-industries/zed: assets/settings/default.json",
    pages: Some((
        1,
        Reaction::new(
            LimitEffect::Dropped,
            Basis::Unconfirmed,
            "is said never to see the rest",
        ),
    )),
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};
