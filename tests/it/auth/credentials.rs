//! Each reason for which a server refuses a credential, or its absence.

use serde_json::{Value, json};

use super::site::{self, challenge, check, has_token, jwt, secret};
use crate::{
    support::{Sandbox, check_puppet},
    web::mock::{Asked, Mock, Reply, mcp},
};

const BEARER: &[&str] = &["--bearer-env", "TOKEN"];
const RAW: &[&str] = &["--header-env", "Authorization=TOKEN"];
const FAR_FUTURE: u64 = 4_000_000_000;

/// A server with no OAuth, which gives everyone the same answer.
fn refusing(status: u16, body: &'static str) -> Mock {
    Mock::start(move |asked| {
        if asked.path == "/mcp" {
            Reply::text(status, body)
        } else {
            Reply::text(404, "")
        }
    })
}

fn tool_error(asked: &Asked, text: &str) -> Reply {
    let result = json!({
        "resultType": "complete",
        "isError": true,
        "content": [{"type": "text", "text": text}],
    });
    Reply::json(
        200,
        &json!({"jsonrpc": "2.0", "id": asked.json["id"], "result": result}),
    )
}

#[test]
fn an_accepted_token_gives_no_finding_and_no_discovery() {
    let site = site::start(|_| None);
    let outcome = check(&site, &secret("token"), &[BEARER, &["--echo"]].concat());
    outcome
        .assert_clean()
        .assert_verdict("accepted")
        .assert_hides(&secret("token"));
    assert_eq!(outcome.server()["layers"]["auth"], "passed");
    assert!(site.asked().iter().all(|asked| asked.path == "/mcp"));
}

#[test]
fn a_token_that_the_server_accepts_is_not_judged() {
    for token in [
        jwt(json!({"exp": 1, "nbf": FAR_FUTURE, "aud": "https://other.test"})),
        "Bearer twice".into(),
    ] {
        check(&Mock::start(mcp), &token, BEARER).assert_clean();
    }
}

#[test]
fn a_missing_credential_names_what_the_server_asks_for() {
    for (status, body, says) in [
        (401, "", "--bearer-env"),
        (
            401,
            r#"{"detail": "Header Ocp-Apim-Subscription-Key is absent"}"#,
            "--header-env Ocp-Apim-Subscription-Key=VAR",
        ),
        (
            400,
            "bad request: missing required Authorization header",
            "HTTP 400",
        ),
        (
            403,
            r#"{"detail": "Not authenticated"}"#,
            "Not authenticated",
        ),
        (
            403,
            r#"{"message": "Missing Authentication Token"}"#,
            "a route that does not exist",
        ),
    ] {
        let outcome = check(&refusing(status, body), "", &[]);
        outcome.assert_cause("credential-missing").assert_says(says);
        assert_eq!(outcome.codes(), ["credential-missing"]);
    }
    let basic =
        Mock::start(|_| Reply::text(401, "").header("WWW-Authenticate", "Basic realm=\"staff\""));
    check(&basic, "", &[])
        .assert_cause("credential-missing")
        .assert_says("`Basic` authentication");
}

#[test]
fn a_credential_in_the_wrong_place_is_moved_to_prove_it() {
    let keyed = Mock::start(|asked| match asked.header("x-service-key") {
        Some(key) if key == secret("token") => mcp(asked),
        _ => Reply::text(401, "x-service-key is required"),
    });
    check(&keyed, &secret("token"), BEARER)
        .assert_cause("credential-missing")
        .assert_proven("credential-missing");
    let cookie = check(&keyed, &secret("token"), &["--header-env", "Cookie=TOKEN"]);
    assert_eq!(
        cookie
            .assert_cause("credential-missing")
            .finding("credential-missing")["fix"]["proven"],
        false
    );

    let site = site::start(|asked| {
        (!has_token(asked)).then(|| Reply::text(401, "Missing Authorization header"))
    });
    let outcome =
        Sandbox::new().check(&[site.url(&format!("/mcp?access_token={}", secret("token")))]);
    outcome
        .assert_cause("credential-missing")
        .assert_proven("credential-missing")
        .assert_hides(&secret("token"));
}

#[test]
fn a_malformed_credential_is_repaired_without_being_shown() {
    let token = secret("token");
    for (value, says) in [
        (format!("Bearer bearer {token}"), "twice"),
        (
            format!("Authorization: Bearer {token}"),
            "repeats the header's name",
        ),
        (format!("Bearer \"{token}\""), "quotation marks"),
        (format!("'Bearer {token}'"), "quotation marks"),
        (format!("Bearer: {token}"), "exactly `Bearer`"),
        (format!("bearer {token}"), "exactly `Bearer`"),
        (
            format!("Bearer {} {}", &token[..20], &token[20..]),
            "a space inside",
        ),
        (format!("Token {token}"), "another word"),
        (token.clone(), "lacks the word"),
    ] {
        let outcome = check(&site::start(|_| None), &value, RAW);
        outcome
            .assert_cause("credential-malformed")
            .assert_says(says)
            .assert_proven("credential-malformed");
        outcome.assert_hides(&token[..20]);
    }
}

#[test]
fn a_stand_in_for_a_credential_is_malformed() {
    let whole = jwt(json!({"exp": FAR_FUTURE}));
    for (value, says) in [
        ("", "holds no token"),
        ("undefined", "holds no token"),
        ("${env:API_TOKEN}", "name of a variable"),
        ("%API_TOKEN%", "name of a variable"),
        ("<your token>", "placeholder"),
        (whole.rsplit_once('.').unwrap().0, "cut short"),
    ] {
        let server = refusing(400, "bad request: Authorization header is badly formatted");
        check(&server, &format!("Bearer {value}"), RAW)
            .assert_cause("credential-malformed")
            .assert_says(says);
    }
    let server = refusing(400, "Authorization header is badly formatted");
    check(&server, &secret("odd"), BEARER).assert_cause("credential-malformed");
}

#[test]
fn a_form_that_some_servers_want_is_not_blamed_without_proof() {
    for value in [secret("stale"), format!("Token {}", secret("stale"))] {
        check(&refusing(401, "no"), &value, RAW).assert_cause("credential-rejected");
    }
}

#[test]
fn a_tokens_claims_explain_its_refusal() {
    let site = site::start(|_| None);
    let own = site.url("/mcp");
    let issuer = site.url("/id");
    let cases: [(Value, &str, &str); 7] = [
        (
            json!({"exp": 1_600_000_000, "aud": "elsewhere"}),
            "credential-expired",
            "2020-09-13",
        ),
        (
            json!({"nbf": FAR_FUTURE}),
            "credential-not-yet-valid",
            "2096-10-02",
        ),
        (
            json!({"aud": "0oa-client-id"}),
            "wrong-audience",
            "0oa-client-id",
        ),
        (
            json!({"aud": [format!("{own}/")]}),
            "wrong-audience",
            "trailing slash",
        ),
        (
            json!({"aud": own, "iss": "https://old.test"}),
            "credential-rejected",
            "does not list as an issuer",
        ),
        (
            json!({"aud": ["other", own], "iss": issuer, "scp": ["a:b"]}),
            "credential-rejected",
            "scope a:b",
        ),
        (
            json!({"exp": 1e300, "nbf": "soon", "aud": 7}),
            "credential-rejected",
            "does not accept",
        ),
    ];
    for (mut claims, code, says) in cases {
        (claims["sub"], claims["name"]) = (json!("user-4711"), json!("Private Person"));
        let outcome = check(&site, &jwt(claims.clone()), BEARER);
        outcome
            .assert_cause(code)
            .assert_says(says)
            .assert_hides(&jwt(claims));
        outcome
            .assert_hides("user-4711")
            .assert_hides("Private Person");
    }
    assert!(
        site.asked()
            .iter()
            .all(|asked| asked.path == "/mcp" || asked.header("authorization").is_none())
    );
}

#[test]
fn a_token_is_held_to_the_servers_clock() {
    let ahead = site::start(|asked| {
        Some(challenge(asked, 401, "").header("Date", "Thu, 01 Jan 2099 00:00:00 GMT"))
    });
    let outcome = check(&ahead, &jwt(json!({"exp": FAR_FUTURE})), BEARER);
    outcome
        .assert_cause("credential-expired")
        .assert_says("Set the server's clock")
        .assert_says("unverified");
}

#[test]
fn the_servers_words_explain_an_opaque_token() {
    for (status, body, code) in [
        (401, "The access token expired", "credential-expired"),
        (401, "Invalid or expired token", "credential-rejected"),
        (401, "Token audience mismatch", "wrong-audience"),
        (
            403,
            "Forbidden: Invalid bearer token",
            "credential-rejected",
        ),
        (
            403,
            r#"{"error": "insufficient_scope"}"#,
            "insufficient-scope",
        ),
        (403, "Your plan does not include this feature", "forbidden"),
    ] {
        check(&refusing(status, body), &secret("opaque"), BEARER).assert_cause(code);
    }
    check(
        &refusing(403, "<html><title>403 Forbidden</title></html>"),
        "",
        &[],
    )
    .assert_cause("forbidden");
}

#[test]
fn a_refusal_records_the_scope_and_the_correlation_ids() {
    let site = site::start(|asked| {
        let refusal = Reply::json(
            403,
            &json!({"message": "no", "trace_id": "4bf92f3577b34da6"}),
        )
        .header(
            "WWW-Authenticate",
            "Bearer error=insufficient_scope, scope=\"files:write\"",
        );
        (asked.method() == "tools/call")
            .then(|| refusal.header("X-Request-Id", "0b1c7a52-5f0e-4c1d-9a34-7e2f6d8c9b10"))
    });
    let outcome = check(&site, &secret("token"), &[BEARER, &["--echo"]].concat());
    outcome
        .assert_cause("insufficient-scope")
        .assert_says("`tools/call` needs the scope `files:write`");
    outcome
        .assert_says("0b1c7a52-5f0e-4c1d-9a34-7e2f6d8c9b10")
        .assert_says("4bf92f3577b34da6");
}

#[test]
fn a_scope_that_is_only_described_is_named_too() {
    let described = "error=\"insufficient_scope\", error_description=\"Required scope: read\", ";
    let site = site::start(move |asked| Some(challenge(asked, 403, described)));
    check(&site, &secret("token"), BEARER)
        .assert_cause("insufficient-scope")
        .assert_says("needs the scope `read`");
}

#[test]
fn a_repair_is_not_called_proven_when_only_a_call_could_prove_it() {
    let site = site::start(|asked| {
        (asked.path == "/mcp" && asked.method() != "tools/call").then(|| mcp(asked))
    });
    let outcome = check(
        &site,
        &format!("Bearer {}", secret("stale")),
        &[BEARER, &["--echo"]].concat(),
    );
    assert_eq!(
        outcome
            .assert_cause("credential-malformed")
            .finding("credential-malformed")["fix"]["proven"],
        false
    );
}

#[test]
fn a_refusal_behind_a_200_is_found_in_the_tools_error() {
    for (text, code) in [
        ("CREDENTIAL_INVALID", "credential-rejected"),
        ("Request failed: 401 Bad credentials", "credential-rejected"),
        ("Error: API key is required", "credential-missing"),
        (
            "Unauthorized path: /etc is outside the allowed folders",
            "tool-error",
        ),
        ("Unexpected token < in JSON at position 401", "tool-error"),
    ] {
        let server = Mock::start(move |asked| {
            if asked.method() == "tools/call" {
                tool_error(asked, text)
            } else {
                mcp(asked)
            }
        });
        check(&server, "", &["--echo"]).assert_cause(code);
    }
    let error = |id| {
        json!({
            "jsonrpc": "2.0",
            "id": id,
            "error": {"code": -32001, "message": "Unauthorized"},
        })
    };
    let server = Mock::start(move |asked| Reply::json(200, &error(asked.json["id"].clone())));
    check(&server, "", &[]).assert_cause("credential-missing");
}

#[test]
fn a_local_servers_key_is_refused_in_the_same_way() {
    let failure =
        json!({"isError": true, "content": [{"type": "text", "text": "Invalid API key"}]});
    let outcome = check_puppet(
        json!({"on": {"tools/call": [{"patch_result": failure}]}}),
        &["--echo"],
    );
    outcome
        .assert_cause("credential-rejected")
        .assert_says("only when a tool runs");
}

#[test]
fn other_failures_are_not_auth() {
    for (status, body) in [
        (404, "invalid token"),
        (400, "Unexpected token }"),
        (403, "Invalid Host header"),
        (500, ""),
    ] {
        let outcome = check(&refusing(status, body), &secret("token"), BEARER);
        assert_ne!(
            outcome.server()["findings"][0]["layer"],
            "auth",
            "{outcome}"
        );
        outcome.assert_verdict("failed");
    }
}

#[test]
fn a_refusal_of_something_that_tools_do_not_need_is_no_error() {
    let gateway = Mock::start(|asked| {
        if asked.method() == "server/discover" {
            Reply::text(403, "")
        } else {
            mcp(asked)
        }
    });
    for flags in [&["--echo"][..], &["--echo", "--quick"]] {
        check(&gateway, "", flags).assert_verdict("accepted");
    }
    let server = Mock::start(|asked| match asked.method() {
        "initialize" => {
            let mut reply = crate::web::mock::answer(&asked.json).unwrap();
            reply["result"]["capabilities"]["prompts"] = json!({});
            Reply::json(200, &reply)
        }
        "prompts/list" => Reply::text(403, "Not for this account"),
        _ => mcp(asked),
    });
    let outcome = check(&server, &secret("token"), &[BEARER, &["--echo"]].concat());
    assert_eq!(
        outcome.assert_verdict("accepted").codes(),
        ["declared-list-failed"],
        "{outcome}"
    );
}

#[test]
fn a_refusal_that_the_config_explains_is_not_reported_twice() {
    let site = site::start(|_| None);
    let sandbox = Sandbox::new();
    let entry =
        json!({"url": site.url("/mcp"), "headers": {"Authorization": "Bearer ${env:NOT_SET}"}});
    let config = sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"notes": entry}}).to_string(),
    );
    let outcome = sandbox.check(&["--config", &config, "--client", "cursor"]);
    assert_eq!(
        outcome.assert_cause("variable-unset").codes(),
        ["variable-unset"]
    );
}
