//! Windsurf, now Devin Desktop. The `devin` paths and the variable syntax are second-hand.

use super::*;

const NAME: &str = "Windsurf";

pub(crate) static PROFILE: Profile = Profile {
    id: "windsurf",
    name: NAME,
    source: "https://docs.windsurf.com/windsurf/cascade/mcp",
    as_of: "2027-01-02",
    places: &[
        Place::new(Base::Home, ".codeium/windsurf/mcp_config.json"),
        Place::new(Base::Xdg, "devin/mcp_config.json"),
        Place::new(Base::AppData, "devin/mcp_config.json").on(Platform::Windows),
        Place::new(Base::Home, ".codeium/mcp_config.json"),
    ],
    recognised_by: &[FileName::Exactly("mcp_config.json")],
    dialect: Dialect {
        fields: &[
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("serverUrl", Field::Url),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("disabled", Field::Disabled),
        ],
        other_fields: &["type", "disabledTools"],
        variables: Variables {
            forms: &[PlaceholderForm::DollarEnv, PlaceholderForm::DollarFile],
            unset: Unset::Empty,
            ..Variables::NONE
        },
        filters: Filters::DISABLED_TOOLS,
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        folder: Folder::ProjectOrHome,
        assumed: Some(UNDOCUMENTED_LAUNCH),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior::ASSUMED,
    trust: TrustStore::BundledNode,
    web: Web::UNKNOWN,
    tools: TOOLS,
    log: None,
    errors: &[],
};

const TOOLS: Consumer = Consumer {
    source: "https://docs.windsurf.com/windsurf/cascade/mcp",
    tools: Some((
        100,
        Reaction::new(
            LimitEffect::Dropped,
            Basis::Documented,
            "cannot use the rest",
        ),
    )),
    ..Consumer::unlimited(NAME)
};
