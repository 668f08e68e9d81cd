//! Google's Antigravity, from its documentation. The editor and `agy` share these files.

use super::*;

const NAME: &str = "Antigravity";

pub(crate) static PROFILE: Profile = Profile {
    id: "antigravity",
    name: NAME,
    source: "https://antigravity.google/docs/mcp",
    as_of: "2027-01-04",
    places: &[
        Place::new(Base::Project, ".agents/mcp_config.json"),
        Place::new(Base::Home, ".gemini/config/mcp_config.json"),
        // Where the first releases of the editor and of `agy` kept it.
        Place::new(Base::Home, ".gemini/antigravity/mcp_config.json"),
        Place::new(Base::Home, ".gemini/antigravity-cli/mcp_config.json"),
    ],
    recognised_by: &[],
    dialect: Dialect {
        fields: &[
            ("command", Field::Command),
            ("args", Field::Args),
            ("env", Field::Env),
            ("cwd", Field::Cwd),
            ("serverUrl", Field::Url),
            // The documentation disowns it, but `agy` has such a field, so it is not called a fault.
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("disabled", Field::Disabled),
        ],
        other_fields: &[
            "type",
            "authProviderType",
            "oauth",
            "disabledTools",
            "enabledTools",
            "tools",
            "timeoutSeconds",
            // Its own server store writes this.
            "$typeName",
        ],
        filters: Filters::DISABLED_TOOLS,
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        assumed: Some(UNDOCUMENTED_LAUNCH),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior::ASSUMED,
    trust: TrustStore::System,
    web: Web {
        oauth: OAuthFields {
            client_id: Some("oauth.clientId"),
            client_secret: Some("oauth.clientSecret"),
            ..OAuthFields::NONE
        },
        ..Web::UNKNOWN
    },
    tools: Consumer {
        source: "users' reports of \"enabled tools would exceed max limit of 100\"",
        tools: Some((
            100,
            Reaction::new(
                LimitEffect::Dropped,
                Basis::Occasional,
                "refuses, in its editor, the server that goes past that",
            ),
        )),
        ..Consumer::unlimited(NAME)
    },
    log: None,
    errors: &[],
};
