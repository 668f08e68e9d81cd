//! OpenCode, from its source. `cwd` and `disabled` belong to a newer schema, whose first release is
//! unknown.

use super::*;

const NAME: &str = "OpenCode";
const MANAGED: Base = Base::System {
    linux: "/etc/opencode",
    macos: "/Library/Application Support/opencode",
    windows: r"C:\ProgramData\opencode",
};

pub(crate) static PROFILE: Profile = Profile {
    id: "opencode",
    name: NAME,
    source: "https://opencode.ai/docs/mcp-servers/",
    as_of: "2027-01-02",
    places: &[
        Place::new(MANAGED, "opencode.jsonc"),
        Place::new(MANAGED, "opencode.json"),
        Place::new(Base::Project, ".opencode/opencode.jsonc"),
        Place::new(Base::Project, ".opencode/opencode.json"),
        Place::new(Base::Project, "opencode.jsonc"),
        Place::new(Base::Project, "opencode.json"),
        Place::new(Base::Variable("OPENCODE_CONFIG"), ""),
        Place::new(Base::Xdg, "opencode/opencode.jsonc"),
        Place::new(Base::Xdg, "opencode/opencode.json"),
    ],
    recognised_by: &[],
    dialect: Dialect {
        syntax: Syntax::Jsonc,
        key: "mcp",
        merges: true,
        fields: &[
            ("type", Field::Type),
            ("command", Field::CommandLine),
            ("environment", Field::Env),
            ("cwd", Field::Cwd),
            ("url", Field::Url),
            ("headers", Field::Headers),
            ("enabled", Field::Enabled),
            ("disabled", Field::Disabled),
            ("timeout", Field::StartLimit(MILLISECONDS)),
        ],
        other_fields: &["oauth"],
        types: &[
            ("local", EntryKind::Stdio),
            ("remote", EntryKind::Http(None)),
        ],
        untyped: Untyped::Refused,
        variables: Variables {
            forms: &[PlaceholderForm::Env, PlaceholderForm::File],
            unset: Unset::Empty,
            confirmed: true,
            ..Variables::NONE
        },
        ..Dialect::PLAIN
    },
    launcher: Launcher {
        start_limit: Some(Duration::from_secs(30)),
        assumed: Some("the folder that it starts a server in"),
        ..Launcher::PLAIN
    },
    behavior: ProtocolBehavior {
        first_id: Some(0),
        start_limit_setting: Some("timeout"),
        ..ProtocolBehavior::ASSUMED
    },
    trust: TrustStore::BundledNode,
    web: Web {
        library: HttpLibrary::BUN,
        user_agent: Some("opencode/1.19.5"),
        oauth: OAuthFields {
            client_id: Some("oauth.clientId"),
            client_secret: Some("oauth.clientSecret"),
            scopes: Some("oauth.scope"),
            redirect_uri: Some("oauth.redirectUri"),
            callback_port: Some("oauth.callbackPort"),
            usual_redirect: Some("http://127.0.0.1:19876/mcp/oauth/callback"),
            ..OAuthFields::NONE
        },
    },
    tools: TOOLS,
    log: None,
    errors: &[],
};

const TOOLS: Consumer = Consumer {
    source: "https://github.com/anomalyco/opencode: packages/opencode/src/mcp/catalog.ts",
    apis: apis::ALL,
    naming: Naming::prefixed("", "_", None),
    schemas: &[(
        schema::IssueKind::OutputDialect,
        Reaction::OLD_OUTPUT_DIALECT,
    )],
    call_seconds: Some(60),
    ..Consumer::unlimited(NAME)
};
