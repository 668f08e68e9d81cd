//! The shapes of OAuth's documents, as the official SDKs parse them. An SDK refuses a whole
//! document for any member, even one that a login does not use.

use serde_json::Value;
use url::Url;

use crate::mcp::{
    Sdks,
    shape::{
        BOOLEAN, Breaches, Demand, INTEGER, Member, STRING, Shape, array, extend, object, optional,
        required, scalar,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DocumentKind {
    /// RFC 9728.
    Resource,
    /// RFC 8414.
    AuthorizationServer,
    /// OpenID Connect Discovery.
    OpenId,
    /// RFC 7591.
    Registration,
    /// RFC 6749.
    Token,
}

impl DocumentKind {
    /// Clients choose how to parse an issuer's metadata by the place at which they found it.
    pub(crate) fn of_issuer_place(address: &str) -> Self {
        if address.contains("/.well-known/openid-configuration") {
            Self::OpenId
        } else {
            Self::AuthorizationServer
        }
    }

    /// What some SDK refuses in `document`. A breach holds no value, so a secret stays behind.
    pub(crate) fn breaches(self, document: &Value) -> Breaches {
        let shape = match self {
            Self::Resource => &RESOURCE,
            Self::AuthorizationServer => &AUTHORIZATION_SERVER,
            Self::OpenId => &OPEN_ID,
            Self::Registration => &REGISTRATION,
            Self::Token => &TOKEN,
        };
        let all = shape.check(document, Sdks::ALL);
        let refused = all.iter().filter(|breach| !breach.refused_by.is_empty());
        refused.cloned().collect()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Resource => "the resource metadata",
            Self::AuthorizationServer => "the authorization server's metadata",
            Self::OpenId => "the OpenID configuration",
            Self::Registration => "the answer to the registration",
            Self::Token => "the token endpoint's answer",
        }
    }
}

const TYPESCRIPT: Sdks = Sdks::TYPESCRIPT;
const PYTHON: Sdks = Sdks::PYTHON;
/// The Rust SDK parses only the members that it uses.
const THOROUGH: Sdks = TYPESCRIPT.and(PYTHON);

const WORDS: Shape = array(&STRING);
const WEB_ADDRESS: &[Demand] = &[Demand {
    by: PYTHON,
    wanted: "an http or https URL",
    test: |value| url(value).is_some_and(|url| matches!(url.scheme(), "http" | "https")),
}];
const ANY_URL: Shape = scalar("a complete URL", |value| url(value).is_some())
    .tolerating(&[(Sdks::RUST, Value::is_string)]);
const URL: Shape = ANY_URL.demanding(WEB_ADDRESS);
/// TypeScript takes any string for it.
const LOOSE_URL: Shape = STRING.demanding(WEB_ADDRESS).read_by(THOROUGH);

const RESOURCE: Shape = object(&[
    required("resource", URL).defaulted_by(Sdks::RUST),
    optional("authorization_servers", array(&URL)),
    optional("scopes_supported", WORDS),
    optional("jwks_uri", URL.read_by(THOROUGH)),
    list("bearer_methods_supported", THOROUGH),
    list("resource_signing_alg_values_supported", THOROUGH),
    optional("resource_name", STRING.read_by(THOROUGH)),
    optional("resource_documentation", LOOSE_URL),
    optional("resource_policy_uri", URL.read_by(THOROUGH)),
    optional("resource_tos_uri", URL.read_by(THOROUGH)),
    flag("tls_client_certificate_bound_access_tokens", THOROUGH),
    list("authorization_details_types_supported", THOROUGH),
    list("dpop_signing_alg_values_supported", THOROUGH),
    flag("dpop_bound_access_tokens_required", THOROUGH),
]);

/// What both kinds of an issuer's metadata have.
const ISSUER: &[Member] = &[
    required("issuer", STRING.demanding(WEB_ADDRESS)),
    required("authorization_endpoint", URL),
    required("token_endpoint", URL),
    optional("registration_endpoint", URL),
    required("response_types_supported", WORDS)
        .defaulted_by(PYTHON.and(Sdks::RUST))
        .null_refused_by(THOROUGH),
    optional("scopes_supported", WORDS),
    optional("code_challenge_methods_supported", WORDS),
    list("response_modes_supported", THOROUGH),
    list("grant_types_supported", THOROUGH),
    list("token_endpoint_auth_methods_supported", THOROUGH),
    list("token_endpoint_auth_signing_alg_values_supported", THOROUGH),
    flag("client_id_metadata_document_supported", THOROUGH),
    flag("authorization_response_iss_parameter_supported", PYTHON),
];

const AUTHORIZATION_SERVER: Shape = extend(
    &[ISSUER],
    &[
        optional("jwks_uri", STRING.read_by(Sdks::RUST)),
        optional("service_documentation", URL.read_by(THOROUGH)),
        optional("revocation_endpoint", URL.read_by(THOROUGH)),
        list("revocation_endpoint_auth_methods_supported", THOROUGH),
        list(
            "revocation_endpoint_auth_signing_alg_values_supported",
            THOROUGH,
        ),
        optional("introspection_endpoint", LOOSE_URL),
        list("introspection_endpoint_auth_methods_supported", THOROUGH),
        list(
            "introspection_endpoint_auth_signing_alg_values_supported",
            THOROUGH,
        ),
        list("dpop_signing_alg_values_supported", Sdks::TYPESCRIPT_2),
        list("ui_locales_supported", PYTHON),
        optional("op_policy_uri", URL.read_by(PYTHON)),
        optional("op_tos_uri", URL.read_by(PYTHON)),
    ],
);

/// Only TypeScript knows this kind. The others parse it as the one above.
const OPEN_ID: Shape = extend(
    &[ISSUER],
    &[
        required("jwks_uri", ANY_URL.read_by(TYPESCRIPT)),
        required("subject_types_supported", WORDS.read_by(TYPESCRIPT)),
        required(
            "id_token_signing_alg_values_supported",
            WORDS.read_by(TYPESCRIPT),
        ),
        optional("userinfo_endpoint", ANY_URL.read_by(TYPESCRIPT)),
        list("acr_values_supported", TYPESCRIPT),
        list("id_token_encryption_alg_values_supported", TYPESCRIPT),
        list("id_token_encryption_enc_values_supported", TYPESCRIPT),
        list("userinfo_signing_alg_values_supported", TYPESCRIPT),
        list("userinfo_encryption_alg_values_supported", TYPESCRIPT),
        list("userinfo_encryption_enc_values_supported", TYPESCRIPT),
        list("request_object_signing_alg_values_supported", TYPESCRIPT),
        list("request_object_encryption_alg_values_supported", TYPESCRIPT),
        list("request_object_encryption_enc_values_supported", TYPESCRIPT),
        list("display_values_supported", TYPESCRIPT),
        list("claim_types_supported", TYPESCRIPT),
        list("claims_supported", TYPESCRIPT),
        list("claims_locales_supported", TYPESCRIPT),
        list("ui_locales_supported", THOROUGH),
        flag("claims_parameter_supported", TYPESCRIPT),
        flag("request_parameter_supported", TYPESCRIPT),
        flag("request_uri_parameter_supported", TYPESCRIPT),
        flag("require_request_uri_registration", TYPESCRIPT),
        optional("service_documentation", LOOSE_URL),
        optional("op_policy_uri", URL.read_by(THOROUGH)),
        optional("op_tos_uri", URL.read_by(THOROUGH)),
        optional("revocation_endpoint", URL.read_by(PYTHON)),
        list("revocation_endpoint_auth_methods_supported", PYTHON),
        list(
            "revocation_endpoint_auth_signing_alg_values_supported",
            PYTHON,
        ),
        optional("introspection_endpoint", URL.read_by(PYTHON)),
        list("introspection_endpoint_auth_methods_supported", PYTHON),
        list(
            "introspection_endpoint_auth_signing_alg_values_supported",
            PYTHON,
        ),
    ],
);

/// In a registration, Python reads an empty string as an absent member.
const CLIENTS_URL: Shape = URL.read_by(THOROUGH).tolerating(&[(PYTHON, is_empty)]);
const URL_OR_EMPTY: Shape = CLIENTS_URL.tolerating(&[(THOROUGH, is_empty)]);
const TIME: Shape = INTEGER
    .read_by(THOROUGH)
    .tolerating(&[(TYPESCRIPT, Value::is_number), (PYTHON, is_empty)]);

const REGISTRATION: Shape = object(&[
    required("client_id", STRING),
    optional("client_secret", STRING),
    required("redirect_uris", array(&ANY_URL))
        .defaulted_by(PYTHON)
        .null_refused_by(Sdks::ALL.without(PYTHON)),
    optional("client_id_issued_at", TIME),
    optional("client_secret_expires_at", TIME),
    optional("token_endpoint_auth_method", STRING.read_by(THOROUGH)),
    list("grant_types", THOROUGH),
    list("response_types", THOROUGH),
    optional(
        "application_type",
        STRING.read_by(Sdks::TYPESCRIPT_2.and(PYTHON)),
    ),
    optional("client_name", STRING),
    optional("scope", STRING.read_by(THOROUGH)),
    list("contacts", THOROUGH),
    optional("client_uri", CLIENTS_URL),
    optional("jwks_uri", CLIENTS_URL),
    optional("logo_uri", URL_OR_EMPTY),
    optional("tos_uri", URL_OR_EMPTY),
    optional("policy_uri", LOOSE_URL.tolerating(&[(PYTHON, is_empty)])),
    optional("software_id", STRING.read_by(THOROUGH)),
    optional("software_version", STRING.read_by(THOROUGH)),
    optional("software_statement", STRING.read_by(TYPESCRIPT)),
]);

const TOKEN_TYPE: Shape = STRING.demanding(&[Demand {
    by: PYTHON,
    wanted: "\"Bearer\"",
    test: |value| {
        value
            .as_str()
            .is_some_and(|kind| kind.eq_ignore_ascii_case("bearer"))
    },
}]);
const LIFETIME: Shape = INTEGER
    .read_by(THOROUGH)
    .tolerating(&[(TYPESCRIPT, becomes_a_number)]);

const TOKEN: Shape = object(&[
    required("access_token", STRING),
    required("token_type", TOKEN_TYPE).defaulted_by(PYTHON),
    optional("expires_in", LIFETIME),
    optional("scope", STRING),
    optional("refresh_token", STRING),
    optional("id_token", STRING.read_by(TYPESCRIPT)),
]);

const fn list(name: &'static str, read_by: Sdks) -> Member {
    optional(name, WORDS.read_by(read_by))
}

const fn flag(name: &'static str, read_by: Sdks) -> Member {
    optional(name, BOOLEAN.read_by(read_by))
}

/// One that a page could be sent to: TypeScript refuses the schemes that run code.
fn url(value: &Value) -> Option<Url> {
    let url = Url::parse(value.as_str()?).ok()?;
    (!["javascript", "data", "vbscript"].contains(&url.scheme())).then_some(url)
}

fn is_empty(value: &Value) -> bool {
    value == ""
}

/// Whether JavaScript's `Number` makes one of it.
fn becomes_a_number(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty() || text.trim().parse::<f64>().is_ok(),
        Value::Array(items) => items.is_empty(),
        Value::Object(_) => false,
        Value::Null | Value::Bool(_) | Value::Number(_) => true,
    }
}
