//! What the SDKs refuse in OAuth's documents, and what they put up with.

use serde_json::{Value, json};

use super::{
    login::{log_in, requests},
    site::{
        self, ISSUER_METADATA, RESOURCE_METADATA, changed, check, grant, issuer_metadata,
        registration, resource_metadata, secret,
    },
};
use crate::web::mock::{Mock, Reply};

const REGISTRATION: &str = "/id/register";
const TOKEN: &str = "/id/token";
const OPEN_ID: &str = "/id/.well-known/openid-configuration";

/// A site in which the document at `path` has these changes. `ORIGIN` stands for the site's.
fn site_with(path: &'static str, changes: Value) -> Mock {
    site::start(move |asked| {
        let changes = changes.to_string().replace("ORIGIN", &asked.origin);
        let changes = changes.parse().unwrap();
        match asked.path.as_str() {
            ISSUER_METADATA if path == OPEN_ID => Some(Reply::text(404, "")),
            other if other != path => None,
            RESOURCE_METADATA => Some(resource_metadata(asked, changes)),
            REGISTRATION => Some(changed(registration(asked), changes)),
            TOKEN => Some(changed(grant(), changes)),
            _ => Some(issuer_metadata(asked, changes)),
        }
    })
}

fn open_id_members() -> Value {
    json!({
        "jwks_uri": "ORIGIN/keys",
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256"],
    })
}

#[test]
fn misshapen_metadata_fails_before_a_client_is_registered() {
    for (path, changes, says) in [
        (
            RESOURCE_METADATA,
            json!({"resource_name": "NULL"}),
            "`resource_name` is null",
        ),
        (
            ISSUER_METADATA,
            json!({"response_types_supported": null}),
            "is missing",
        ),
        (
            ISSUER_METADATA,
            json!({"scopes_supported": ["a", 1]}),
            "`scopes_supported[1]`",
        ),
        (
            ISSUER_METADATA,
            json!({"revocation_endpoint": "/revoke"}),
            "a complete URL",
        ),
        (OPEN_ID, json!({}), "`subject_types_supported`"),
    ] {
        let site = site_with(path, changes);
        let (outcome, _) = log_in(&site, &[]);
        outcome
            .assert_cause("oauth-metadata-invalid")
            .assert_says(says)
            .assert_says("TypeScript");
        assert!(requests(&site, REGISTRATION).is_empty());
    }
}

#[test]
fn a_misshapen_answer_is_named_by_its_member_alone() {
    let hidden = secret("in the wrong place");
    for (path, changes, says) in [
        (
            REGISTRATION,
            json!({"client_secret": [hidden]}),
            "`client_secret` is an array",
        ),
        (
            REGISTRATION,
            json!({"redirect_uris": null}),
            "`redirect_uris` is missing",
        ),
        (
            TOKEN,
            json!({"token_type": null}),
            "`token_type` is missing",
        ),
        (
            TOKEN,
            json!({"refresh_token": "NULL"}),
            "`refresh_token` is null",
        ),
        (
            TOKEN,
            json!({"expires_in": hidden}),
            "`expires_in` is a string",
        ),
    ] {
        let (outcome, _) = log_in(&site_with(path, changes), &[]);
        outcome
            .assert_cause("oauth-reply-invalid")
            .assert_says(says)
            .assert_hides(&hidden)
            .assert_hides(&secret("token"));
    }
}

#[test]
fn what_every_sdk_takes_is_no_finding() {
    for (path, changes) in [
        (OPEN_ID, open_id_members()),
        (ISSUER_METADATA, json!({"vendor_member": "NULL"})),
        (
            REGISTRATION,
            json!({"logo_uri": "", "client_secret_expires_at": 0}),
        ),
        (TOKEN, json!({"expires_in": "600"})),
        (TOKEN, json!({"expires_in": "NULL"})),
    ] {
        let (outcome, _) = log_in(&site_with(path, changes), &[]);
        assert_eq!(outcome.codes(), ["logged-in"], "{outcome}");
    }
}

#[test]
fn the_login_goes_on_past_what_the_sdks_put_up_with() {
    for (path, changes, code, says) in [
        (
            ISSUER_METADATA,
            json!({"code_challenge_methods_supported": null}),
            "oauth-no-pkce",
            "specification",
        ),
        (
            RESOURCE_METADATA,
            json!({"authorization_servers": ["ORIGIN/id/"]}),
            "oauth-issuer-mismatch",
            "Python and Rust",
        ),
        (
            ISSUER_METADATA,
            json!({"grant_types_supported": ["implicit"]}),
            "oauth-metadata-invalid",
            "authorization_code",
        ),
        (
            ISSUER_METADATA,
            json!({"introspection_endpoint": "none"}),
            "oauth-metadata-invalid",
            "Python",
        ),
        (
            TOKEN,
            json!({"token_type": "user"}),
            "oauth-reply-invalid",
            "Python",
        ),
    ] {
        let (outcome, _) = log_in(&site_with(path, changes), &["--echo"]);
        outcome.assert_verdict("accepted").assert_says(says);
        assert_eq!(outcome.finding(code)["severity"], "warning");
    }
}

#[test]
fn an_issuer_at_the_origin_makes_up_for_the_resource_metadata() {
    for (changes, code) in [
        (
            Some(json!({"authorization_servers": null})),
            "oauth-metadata-invalid",
        ),
        (
            Some(json!({"authorization_servers": "NULL"})),
            "oauth-metadata-invalid",
        ),
        (None, "oauth-metadata-missing"),
    ] {
        let site = site::start(move |asked| match (asked.path.as_str(), &changes) {
            (RESOURCE_METADATA, Some(changes)) => Some(resource_metadata(asked, changes.clone())),
            (RESOURCE_METADATA, None) => Some(Reply::text(404, "")),
            ("/.well-known/oauth-authorization-server", _) => {
                let origin = &asked.origin;
                let page = format!("{origin}/authorize");
                Some(issuer_metadata(
                    asked,
                    json!({"issuer": origin, "authorization_endpoint": page}),
                ))
            }
            _ => None,
        });
        let (outcome, _) = log_in(&site, &[]);
        outcome.assert_verdict("connected");
        assert_eq!(outcome.finding(code)["severity"], "warning");
    }
}

#[test]
fn a_catch_all_route_hides_the_openid_configuration() {
    let site = site::start(|asked| match asked.path.as_str() {
        ISSUER_METADATA => Some(Reply::html(200, "<div id=app>")),
        OPEN_ID => {
            let members = open_id_members()
                .to_string()
                .replace("ORIGIN", &asked.origin);
            Some(issuer_metadata(asked, members.parse().unwrap()))
        }
        _ => None,
    });
    check(&site, "", &[])
        .assert_cause("oauth-metadata-missing")
        .assert_says("a web page");
}

#[test]
fn metadata_may_begin_with_a_byte_order_mark() {
    let site = site::start(|asked| {
        let origin = &asked.origin;
        let document = json!({
            "resource": format!("{origin}/mcp"),
            "authorization_servers": [format!("{origin}/id")],
        });
        let body = format!("\u{feff}{document}");
        (asked.path == RESOURCE_METADATA).then(|| Reply::bytes(200, "application/json", body))
    });
    assert_eq!(check(&site, "", &[]).codes(), ["login-required"]);
}

#[test]
fn the_verdict_is_about_the_client_in_question() {
    let with_null = site_with(ISSUER_METADATA, json!({"scopes_supported": "NULL"}));
    let with_slash = site_with(
        RESOURCE_METADATA,
        json!({"authorization_servers": ["ORIGIN/id/"]}),
    );
    for (site, client, cause) in [
        (&with_null, "opencode", "oauth-metadata-invalid"),
        (&with_null, "codex", "login-required"),
        (&with_null, "gemini-cli", "login-required"),
        (&with_slash, "claude-code", "login-required"),
        (&with_slash, "codex", "oauth-issuer-mismatch"),
        (&with_slash, "copilot-cli", "oauth-issuer-mismatch"),
    ] {
        check(site, "", &["--client", client]).assert_cause(cause);
    }
}
