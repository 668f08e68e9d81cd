//! JetBrains' Junie, from its documentation. Its remote entries are second-hand.

use super::*;

const NAME: &str = "Junie";

pub(crate) static PROFILE: Profile = Profile {
    id: "junie",
    name: NAME,
    source: "https://www.jetbrains.com/help/junie/model-context-protocol-mcp.html",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Project, ".junie/mcp/mcp.json"),
        Place::new(Base::Home, ".junie/mcp/mcp.json"),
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
        other_fields: &["type"],
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        assumed: Some(UNDOCUMENTED_LAUNCH),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior::ASSUMED,
    trust: TrustStore::System,
    web: Web::UNKNOWN,
    tools: Consumer::unlimited(NAME),
    log: None,
    errors: &[],
};
