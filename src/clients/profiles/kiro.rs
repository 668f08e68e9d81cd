//! Kiro, from its documentation. The editor and `kiro-cli` share these files.

use super::*;

const NAME: &str = "Kiro";

pub(crate) static PROFILE: Profile = Profile {
    id: "kiro",
    name: NAME,
    source: "https://kiro.dev/docs/mcp/configuration",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Project, ".kiro/settings/mcp.json"),
        Place::new(Base::Home, ".kiro/settings/mcp.json"),
        // Each custom agent has servers of its own.
        Place::new(Base::Project, ".kiro/agents/*.json").edition(Edition::Folder),
        Place::new(Base::Home, ".kiro/agents/*.json").edition(Edition::Folder),
        Place::new(Base::Project, ".kiro/mcp.json")
            .role(PlaceRole::Mistaken(".kiro/settings/mcp.json")),
    ],
    recognised_by: &[],
    dialect: Dialect {
        syntax: Syntax::Jsonc,
        // https://github.com/kirodotdev/Kiro/issues/5968
        strict_reader: Some("`kiro-cli`"),
        fields: &[
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("disabled", Field::Disabled),
        ],
        other_fields: &[
            "type",
            "timeout",
            "autoApprove",
            "disabledTools",
            "oauth",
            "oauthScopes",
        ],
        variables: Variables {
            forms: &[PlaceholderForm::Braced],
            ..Variables::NONE
        },
        // It keeps the servers of its add-ons there.
        special_scopes: &["powers"],
        filters: Filters::DISABLED_TOOLS,
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        assumed: Some(UNDOCUMENTED_LAUNCH),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior::ASSUMED,
    trust: TrustStore::BundledNode,
    web: Web::UNKNOWN,
    tools: Consumer {
        source: "servers' authors, who quote its documentation",
        // The server's name counts towards the limit too, but how it is joined is not known.
        naming: Naming {
            limit: Some((64, Overflow::Refused(Reaction::drops(Basis::Unconfirmed)))),
            ..Naming::BARE
        },
        ..Consumer::unlimited(NAME)
    },
    log: None,
    errors: &[],
};
