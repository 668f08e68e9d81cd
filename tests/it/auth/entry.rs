//! An entry that names its own OAuth client.

use std::{collections::HashMap, net::TcpListener};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{
    login::{log_in_with, requests},
    site::{self, ISSUER_METADATA, issuer_metadata, query, secret},
};
use crate::{
    support::{Outcome, Sandbox},
    web::mock::{Mock, Reply},
};

fn site_without_registration() -> Mock {
    site::start(|asked| {
        let changes = json!({"registration_endpoint": null});
        (asked.path == ISSUER_METADATA).then(|| issuer_metadata(asked, changes))
    })
}

/// The arguments that check the site as `client`, through an entry with these `oauth` settings.
fn configure(sandbox: &Sandbox, site: &Mock, client: &str, oauth: Value) -> Vec<String> {
    let entry = json!({"type": "http", "url": site.url("/mcp"), "oauth": oauth});
    let config = json!({"mcpServers": {"notes": entry}});
    let file = sandbox.write("servers.json", config.to_string());
    ["--client", client, "--config", &file]
        .map(str::to_owned)
        .into()
}

fn log_in(site: &Mock, client: &str, oauth: Value, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    let args = configure(&sandbox, site, client, oauth);
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    log_in_with(sandbox, &[&args, flags].concat()).0
}

fn authorization(site: &Mock) -> HashMap<String, String> {
    query(&requests(site, "/id/authorize")[0])
}

#[test]
fn with_a_client_id_no_registration_is_missed() {
    let site = site_without_registration();
    let codes = |oauth| {
        let sandbox = Sandbox::new();
        let outcome = sandbox.check(&configure(&sandbox, &site, "claude-code", oauth));
        outcome.codes().join(" ")
    };
    assert_eq!(codes(json!({"clientId": "team"})), "login-required");
    assert_eq!(codes(json!({})), "login-required oauth-no-registration");
}

#[test]
fn the_login_has_the_entrys_id_scopes_and_port() {
    let site = site_without_registration();
    let free = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = free.local_addr().unwrap().port();
    drop(free);
    let oauth = json!({"clientId": "team", "scopes": "a b", "callbackPort": port});
    log_in(&site, "claude-code", oauth, &[]).assert_verdict("connected");
    let asked = authorization(&site);
    assert_eq!(
        [&asked["client_id"], &asked["scope"], &asked["redirect_uri"]],
        ["team", "a b", &format!("http://localhost:{port}/callback")]
    );
}

#[test]
fn the_entrys_secret_is_expanded_and_goes_only_with_its_own_id() {
    let oauth = || json!({"clientId": "team", "clientSecret": "${SECRET}", "scopes": ["a"]});
    let basic = |site: &Mock| {
        let redeemed = &requests(site, "/id/token")[0];
        redeemed.header("authorization").map(str::to_owned)
    };
    let site = site_without_registration();
    log_in(&site, "gemini-cli", oauth(), &[]).assert_verdict("connected");
    let pair = STANDARD.encode(format!("team:{}", secret("client")));
    assert_eq!(basic(&site), Some(format!("Basic {pair}")));
    let redirect = &authorization(&site)["redirect_uri"];
    assert!(redirect.ends_with("/oauth/callback") && !redirect.contains(":0/"));

    let site = site_without_registration();
    log_in(
        &site,
        "gemini-cli",
        oauth(),
        &["--client-id", "other", "--scope", "b"],
    );
    assert_eq!(basic(&site), None);
    assert_eq!(authorization(&site)["scope"], "b");
}

#[test]
fn the_entrys_secret_is_masked_where_the_provider_repeats_it() {
    let site = site::start(|asked| {
        (asked.path == "/id/token").then(|| Reply::text(500, "who is plainword?"))
    });
    let oauth = json!({"clientId": "team", "clientSecret": "plainword"});
    log_in(&site, "gemini-cli", oauth, &[])
        .assert_cause("login-failed")
        .assert_hides("plainword");
}

#[test]
fn a_redirect_to_another_machine_is_not_listened_for() {
    let site = site_without_registration();
    let oauth = json!({"clientId": "team", "redirectUri": "https://app.invalid/back"});
    log_in(&site, "gemini-cli", oauth, &[])
        .assert_cause("login-failed")
        .assert_says("--redirect-uri");
    assert!(requests(&site, "/id/authorize").is_empty());
}
