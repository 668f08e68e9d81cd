//! An entry that names its own OAuth client.

use std::{collections::HashMap, net::TcpListener};

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::{
    login::{log_in_with, requests},
    site::{self, ISSUER_METADATA, issuer_metadata, query, secret},
};
use crate::{
    support::{Outcome, Sandbox},
    web::mock::{Identity, Mock, Reply},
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

/// Its 401 points nowhere, and the usual places have nothing. A token needs no `resource`.
fn site_without_metadata() -> Mock {
    site::start(|asked| {
        if asked.path.starts_with("/.well-known") {
            return Some(Reply::text(404, "Not Found"));
        }
        if asked.path == "/id/token" && !asked.body.contains("resource=") {
            return Some(Reply::json(200, &site::grant()));
        }
        let refusal = Reply::text(401, "OAuth is required").header("WWW-Authenticate", "Bearer");
        (asked.path == "/mcp" && !site::has_token(asked)).then_some(refusal)
    })
}

fn check(site: &Mock, client: &str, oauth: Value) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.check(&configure(&sandbox, site, client, oauth))
}

fn with_token_url(site: &Mock, token_url: &str) -> Value {
    json!({
        "clientId": "team",
        "clientSecret": "${SECRET}",
        "authorizationUrl": site.url("/id/authorize"),
        "tokenUrl": token_url,
    })
}

#[test]
fn the_entrys_endpoints_need_no_metadata() {
    let site = site_without_metadata();
    check(&site, "gemini-cli", json!({"clientId": "team"})).assert_cause("oauth-metadata-missing");
    let oauth = || with_token_url(&site, &site.url("/id/token"));
    assert_eq!(
        check(&site, "gemini-cli", oauth()).codes(),
        ["login-required"]
    );
    log_in(&site, "gemini-cli", oauth(), &[]).assert_verdict("connected");
    let redeemed = site::form(&requests(&site, "/id/token")[0].body);
    assert_eq!(redeemed["client_secret"], secret("client"));
}

#[test]
fn one_endpoint_replaces_that_of_the_metadata() {
    let site = site_without_registration();
    let oauth = json!({"clientId": "team", "tokenUrl": site.url("/token")});
    log_in(&site, "gemini-cli", oauth, &[]).assert_verdict("connected");
    assert!(requests(&site, "/id/token").is_empty());
}

#[test]
fn the_entrys_endpoints_pass_the_gates() {
    let site = site_without_metadata();
    let to = |url| log_in(&site, "gemini-cli", with_token_url(&site, url), &[]);
    to("https://id.invalid/token")
        .assert_verdict("stopped")
        .assert_says("Allow id.invalid");
    to("http://me:plainword@id.invalid/token")
        .assert_cause("oauth-bad-address")
        .assert_hides("plainword");
    assert!(requests(&site, "/id/authorize").is_empty());
}

#[test]
fn the_entrys_issuer_is_the_only_one() {
    let site = site_without_registration();
    let oauth = |path| json!({"clientId": "team", "issuer": site.url(path)});
    log_in(&site, "gemini-cli", oauth("/other"), &[]).assert_cause("oauth-issuer-mismatch");
    assert!(requests(&site, "/id/authorize").is_empty());
    log_in(&site, "gemini-cli", oauth("/id"), &[]).assert_verdict("connected");
}

#[test]
fn the_issuers_metadata_is_read_where_the_entry_says() {
    let site = site_without_metadata();
    let origin = site.url("");
    let identity = Identity::local();
    let provider = Mock::start_tls(&identity, move |asked| {
        let mut at_site = asked.clone();
        at_site.origin.clone_from(&origin);
        match asked.path.as_str() {
            "/metadata" => issuer_metadata(&at_site, json!({})),
            _ => Reply::text(404, "Not Found"),
        }
    });
    let files = Sandbox::new();
    let authority = files.write("ca.pem", &identity.authority_pem);
    let with = |url: String| {
        let oauth = json!({"authServerMetadataUrl": url});
        log_in(&site, "claude-code", oauth, &["--ca-cert", &authority])
    };
    with(provider.url("/metadata")).assert_verdict("connected");
    assert!(!authorization(&site).contains_key("resource"));
    with(provider.url("/missing"))
        .assert_cause("oauth-metadata-missing")
        .assert_says("that the entry gives");
    with(site.url("/metadata")).assert_cause("oauth-bad-address");
}

#[test]
fn codex_has_a_redirect_for_each_server() {
    let site = site_without_registration();
    let sandbox = Sandbox::new();
    let url = site.url("/mcp");
    let config = format!("[mcp_servers.notes]\nurl = '{url}'\noauth.client_id = 'team'\n");
    let file = sandbox.write("config.toml", config);
    let (outcome, _) = log_in_with(sandbox, &["--client", "codex", "--config", &file]);
    outcome.assert_verdict("connected");
    let id = URL_SAFE_NO_PAD.encode(&digest(&SHA256, url.as_bytes()).as_ref()[..9]);
    assert!(authorization(&site)["redirect_uri"].ends_with(&format!("/callback/{id}")));
}

#[test]
fn a_stray_token_is_moved_to_headers_only_where_the_file_takes_them() {
    let site = site_without_registration();
    let check_as = |client| {
        let sandbox = Sandbox::new();
        let entry = json!({"url": site.url("/mcp"), "apiKey": secret("token")});
        let config = json!({"mcpServers": {"notes": entry}});
        let file = sandbox.write("servers.json", config.to_string());
        sandbox.check(&["--client", client, "--config", &file])
    };
    check_as("claude-desktop")
        .assert_cause("config-entry-shape")
        .assert_says("mcp-remote")
        .assert_hides("in `headers`")
        .assert_hides(&secret("token"));
    check_as("cursor").assert_says("in `headers`");
}
