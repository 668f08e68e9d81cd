//! JetBrains' Junie, from its documentation. The IDE plugin and `junie` share these files.

use super::*;

const NAME: &str = "Junie";

pub(crate) static PROFILE: Profile = Profile {
    id: "junie",
    name: NAME,
    source: "https://junie.jetbrains.com/docs/junie-cli-mcp-configuration.html",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Project, ".junie/mcp/mcp.json"),
        Place::new(Base::Home, ".junie/mcp/mcp.json"),
        Place::new(Base::Project, ".junie/mcp.json")
            .role(PlaceRole::Mistaken(".junie/mcp/mcp.json")),
    ],
    recognised_by: &[],
    dialect: Dialect {
        fields: &[
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
        ],
        other_fields: &["type", "timeout"],
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        assumed: Some(UNDOCUMENTED_LAUNCH),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior::ASSUMED,
    trust: TrustStore::System,
    web: Web::UNKNOWN,
    tools: Consumer {
        source: "https://junie.jetbrains.com/docs/junie-ide-plugin.html",
        tools: Some((
            100,
            Reaction::new(
                LimitEffect::Dropped,
                Basis::Occasional,
                "supports no more in its IDE plugin",
            ),
        )),
        ..Consumer::unlimited(NAME)
    },
    log: None,
    errors: &[],
};
