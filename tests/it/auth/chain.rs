//! The discovery chain, with one link broken at a time.

use serde_json::{Value, json};

use super::site::{
    self, Fault, ISSUER_METADATA, RESOURCE_METADATA, check, issuer_metadata, resource_metadata,
    secret,
};
use crate::{
    support::{Outcome, Sandbox},
    web::mock::{Asked, Identity, Mock, Reply, answer},
};

/// Checks a site in which one document has these changes. `ORIGIN` in them stands for the site's.
fn check_changed(document: &'static str, changes: Value, flags: &[&str]) -> Outcome {
    let site = site::start(move |asked| {
        if asked.path != document {
            return None;
        }
        let changes = changes
            .to_string()
            .replace("ORIGIN", &asked.origin)
            .parse()
            .unwrap();
        if document == RESOURCE_METADATA {
            Some(resource_metadata(asked, changes))
        } else {
            Some(issuer_metadata(asked, changes))
        }
    });
    let outcome = check(&site, "", flags);
    assert!(
        site.asked()
            .iter()
            .all(|asked| asked.path == "/mcp" || asked.verb == "GET"),
        "discovery had a side effect"
    );
    outcome
}

fn refuse(asked: &Asked, header: &str, value: &str) -> Option<Reply> {
    if asked.path != "/mcp" {
        return None;
    }
    let value = value.replace("ORIGIN", &asked.origin);
    Some(Reply::text(401, "").header(header, &value))
}

#[test]
fn a_sound_chain_is_a_stop_and_nothing_else() {
    let sound: [Fault; 3] = [
        |_| None,
        |asked| {
            refuse(
                asked,
                "WWW-Authenticate",
                &format!("Basic realm=x, Bearer resource_metadata=ORIGIN{RESOURCE_METADATA}"),
            )
        },
        |asked| match asked.path.as_str() {
            RESOURCE_METADATA => Some(Reply::text(308, "").header("Location", "/moved")),
            "/moved" => Some(resource_metadata(asked, json!({}))),
            _ => None,
        },
    ];
    for variant in sound {
        let outcome = check(&site::start(variant), "", &[]);
        assert_eq!(
            outcome.assert_cause("login-required").codes(),
            ["login-required"],
            "{outcome}"
        );
    }
}

#[test]
fn a_document_that_cannot_be_found_is_an_error() {
    let cases: [(Fault, &str); 7] = [
        (
            |asked| (asked.verb == "GET").then(|| Reply::html(200, "<!doctype html><div id=app>")),
            "a web page",
        ),
        (
            |asked| (asked.verb == "GET").then(|| Reply::text(401, "")),
            "Let anyone read",
        ),
        (
            |asked| {
                (asked.verb == "GET").then(|| Reply::text(302, "").header("Location", &asked.path))
            },
            "a redirect to",
        ),
        (
            |asked| (asked.verb == "GET").then(|| Reply::text(200, &"x".repeat(2 << 20))),
            "longer than",
        ),
        (
            |asked| {
                refuse(
                    asked,
                    "WWW-Authenticate",
                    "Bearer resource_metadata=\"ORIGIN/mcp/meta\"",
                )
            },
            "where the document is",
        ),
        (
            |asked| (asked.path == ISSUER_METADATA).then(|| Reply::text(404, "")),
            "/id/.well-known/openid-configuration",
        ),
        (
            |asked| (asked.path == ISSUER_METADATA).then(|| Reply::raw(|_| Ok(()))),
            "cannot be reached",
        ),
    ];
    for (fault, says) in cases {
        check(&site::start(fault), "", &[])
            .assert_cause("oauth-metadata-missing")
            .assert_says(says);
    }
}

#[test]
fn a_challenge_that_points_nowhere_is_as_bad_as_what_remains() {
    let renamed = "X-Amzn-Remapped-WWW-Authenticate";
    let pointer = "Bearer resource_metadata=\"ORIGIN/meta\"";
    for (header, value, has_well_known, codes) in [
        (
            renamed,
            pointer,
            true,
            &["login-required", "oauth-no-pointer"][..],
        ),
        (
            "WWW-Authenticate",
            "Bearer",
            true,
            &["login-required", "oauth-no-pointer"],
        ),
        (renamed, pointer, false, &["oauth-metadata-missing"]),
        (
            "WWW-Authenticate",
            "Bearer scope=\"files:read\"",
            false,
            &["oauth-metadata-missing"],
        ),
        (
            "WWW-Authenticate",
            "Bearer",
            false,
            &["credential-missing", "oauth-metadata-missing"],
        ),
    ] {
        let site = site::start(move |asked| match refuse(asked, header, value) {
            None if !has_well_known => Some(Reply::text(404, "")),
            refusal => refusal,
        });
        assert_eq!(check(&site, "", &[]).assert_cause(codes[0]).codes(), codes);
    }
}

#[test]
fn each_fault_of_a_document_has_its_own_error() {
    let of_resource = [
        (
            json!({"resource": "ORIGIN/mcp/"}),
            "oauth-resource-mismatch",
            "trailing slash",
        ),
        (
            json!({"resource": "ORIGIN/mc"}),
            "oauth-resource-mismatch",
            "the path differs",
        ),
        (
            json!({"resource": "http://127.0.0.1:1/mcp"}),
            "oauth-resource-mismatch",
            "the port differs",
        ),
        (
            json!({"resource": "mcp-server"}),
            "oauth-resource-mismatch",
            "not a URL",
        ),
        (
            json!({"resource": null}),
            "oauth-metadata-invalid",
            "`resource`",
        ),
        (
            json!({"authorization_servers": "ORIGIN/id"}),
            "oauth-metadata-invalid",
            "`authorization_servers`",
        ),
        (
            json!({"authorization_servers": ["/id"]}),
            "oauth-bad-address",
            "not a complete",
        ),
        (
            json!({"authorization_servers": ["http://keycloak.test:8080"]}),
            "oauth-bad-address",
            "plain http",
        ),
    ];
    let of_issuer = [
        (
            json!({"issuer": "ORIGIN/id/"}),
            "oauth-issuer-mismatch",
            "trailing slash",
        ),
        (
            json!({"issuer": "https://login.test/{tenantid}/v2.0"}),
            "oauth-issuer-mismatch",
            "one tenant's own",
        ),
        (
            json!({"issuer": null}),
            "oauth-metadata-invalid",
            "`issuer`",
        ),
        (
            json!({"token_endpoint": null}),
            "oauth-metadata-invalid",
            "`token_endpoint`",
        ),
        (
            json!({"response_types_supported": [], "grant_types_supported": ["client_credentials"]}),
            "oauth-metadata-invalid",
            "--client-credentials",
        ),
        (
            json!({"authorization_endpoint": "file:///login"}),
            "oauth-bad-address",
            "file:///login",
        ),
        (
            json!({"code_challenge_methods_supported": ["plain"]}),
            "oauth-no-pkce",
            "plain",
        ),
    ];
    for (document, cases) in [
        (RESOURCE_METADATA, &of_resource[..]),
        (ISSUER_METADATA, &of_issuer),
    ] {
        for (changes, code, says) in cases {
            // A broken chain also keeps a login from starting.
            let outcome = check_changed(
                document,
                changes.clone(),
                &["--login", "--no-browser", "--timeout", "20"],
            );
            assert_eq!(
                outcome.assert_cause(code).assert_says(says).codes(),
                [*code]
            );
        }
    }
}

#[test]
fn what_only_some_clients_refuse_is_no_error() {
    let documents_only =
        json!({"registration_endpoint": null, "client_id_metadata_document_supported": true});
    for (document, changes, code, severity) in [
        (
            RESOURCE_METADATA,
            json!({"resource": "ORIGIN"}),
            "oauth-resource-mismatch",
            "warning",
        ),
        (
            RESOURCE_METADATA,
            json!({"resource": "ORIGIN/"}),
            "oauth-resource-slash",
            "warning",
        ),
        (
            ISSUER_METADATA,
            json!({"registration_endpoint": null}),
            "oauth-no-registration",
            "warning",
        ),
        (
            ISSUER_METADATA,
            documents_only,
            "oauth-no-registration",
            "note",
        ),
    ] {
        let outcome = check_changed(document, changes, &[]);
        assert_eq!(
            outcome.assert_cause("login-required").finding(code)["severity"],
            severity
        );
    }
}

#[test]
fn a_broken_chain_does_not_matter_to_someone_with_a_token() {
    let site = site::start(|asked| (asked.path == RESOURCE_METADATA).then(|| Reply::text(404, "")));
    let outcome = check(
        &site,
        &site::jwt(json!({"exp": 5})),
        &["--bearer-env", "TOKEN"],
    );
    assert_eq!(outcome.codes(), ["credential-expired"]);
}

#[test]
fn ignoring_a_finding_neither_passes_a_login_nor_makes_one() {
    check_changed(ISSUER_METADATA, json!({}), &["--ignore", "login-required"])
        .assert_cause("login-required");
    let flags = [
        "--login",
        "--no-browser",
        "--ignore",
        "oauth-issuer-mismatch",
    ];
    let outcome = check_changed(ISSUER_METADATA, json!({"issuer": "ORIGIN/other"}), &flags);
    assert_eq!(
        outcome.assert_cause("oauth-issuer-mismatch").codes(),
        ["oauth-issuer-mismatch"],
        "{outcome}"
    );
}

#[test]
fn another_host_is_left_unchecked_without_permission() {
    for flags in [&[][..], &["--login", "--no-browser"]] {
        let outcome = check_changed(
            RESOURCE_METADATA,
            json!({"authorization_servers": ["https://id.test"]}),
            flags,
        );
        outcome
            .assert_cause("login-required")
            .assert_says("not checked")
            .assert_says("id.test");
        let outcome = check_changed(
            ISSUER_METADATA,
            json!({"token_endpoint": "https://tokens.test/t"}),
            flags,
        );
        outcome
            .assert_cause("login-required")
            .assert_says("tokens.test");
    }
}

#[test]
fn a_redirect_to_another_origin_is_followed_only_if_its_host_is_named() {
    let other = Mock::start(|asked| {
        issuer_metadata(
            &Asked {
                origin: site::query(asked)["for"].clone(),
                ..asked.clone()
            },
            json!({}),
        )
    });
    let to = other.url("/meta?for=");
    let site = site::start(move |asked| {
        if asked.path != ISSUER_METADATA {
            return None;
        }
        Some(Reply::text(302, "").header("Location", &format!("{to}{}", asked.origin)))
    });
    check(&site, "", &[])
        .assert_cause("login-required")
        .assert_says("not checked");
    assert!(other.asked().is_empty());
    check(&site, "", &["--allow-host", "127.0.0.1"])
        .assert_cause("login-required")
        .assert_says("no link is broken");
}

/// Checks `https://mcp.test/mcp`, which is a mock on loopback that gives this pointer and this
/// resource.
fn check_public(pointer: String, resource: &'static str, issuer: String) -> Outcome {
    let identity = Identity::issued(
        "Mock CA",
        rcgen::CertificateParams::new(["mcp.test".to_owned()]).unwrap(),
    );
    let server = Mock::start_tls(&identity, move |asked| {
        let fill = |text: &str| text.replace("HOST", asked.header("host").unwrap());
        let metadata =
            json!({"resource": fill(resource), "authorization_servers": [fill(&issuer)]});
        let challenge = refuse(
            asked,
            "WWW-Authenticate",
            &format!("Bearer resource_metadata=\"{}\"", fill(&pointer)),
        );
        challenge.unwrap_or_else(|| Reply::json(200, &metadata))
    });
    let sandbox = Sandbox::new();
    let port = server.address.port();
    let authority = sandbox.write("ca.pem", &identity.authority_pem);
    let pin = format!("mcp.test:{port}:127.0.0.1");
    let url = format!("https://mcp.test:{port}/mcp");
    sandbox.check(&[
        "--allow-host",
        "mcp.test",
        "--ca-cert",
        &authority,
        "--resolve",
        &pin,
        &url,
    ])
}

#[test]
fn a_server_behind_a_proxy_that_publishes_its_inner_scheme_gets_one_error() {
    let outcome = check_public(
        "http://HOST/meta".into(),
        "http://HOST/mcp",
        "http://HOST".into(),
    );
    outcome
        .assert_cause("oauth-resource-mismatch")
        .assert_says("the scheme differs")
        .assert_says("X-Forwarded");
}

#[test]
fn a_distant_server_cannot_send_the_check_to_loopback() {
    let local = Mock::start(|_| Reply::text(200, ""));
    let outcome = check_public(local.url("/meta"), "https://HOST/mcp", local.url(""));
    outcome
        .assert_cause("oauth-bad-address")
        .assert_says("own machine");
    assert!(local.asked().is_empty());
}

#[test]
fn a_key_in_the_url_reaches_no_metadata_address() {
    let site = site::start(|asked| refuse(asked, "WWW-Authenticate", "Bearer"));
    let token = site::jwt(json!({"aud": "other"}));
    Sandbox::new()
        .check(&[site.url(&format!("/mcp?token={token}"))])
        .assert_cause("wrong-audience");
    assert!(
        site.asked()
            .iter()
            .all(|asked| asked.path == "/mcp" || asked.target == asked.path)
    );
}

#[test]
fn an_empty_list_for_strangers_points_to_the_login() {
    let site = site::start(|asked| {
        if let Some(mut reply) = answer(&asked.json)
            && !site::has_token(asked)
        {
            if asked.method() == "tools/list" {
                reply["result"]["tools"] = json!([]);
            }
            return Some(Reply::json(200, &reply));
        }
        let is_notification = asked.path == "/mcp" && asked.json.get("id").is_none();
        is_notification.then(|| crate::web::mock::mcp(asked))
    });
    assert_eq!(
        check(&site, "", &[]).finding("login-required")["severity"],
        "warning"
    );
    check(&site, &secret("token"), &["--bearer-env", "TOKEN"]).assert_clean();
}
