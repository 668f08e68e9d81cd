//! `--login`, with the test in the browser's place.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    process::Stdio,
};

use serde_json::json;
use url::{Position, Url};

use super::site::{
    self, Fault, ISSUER_METADATA, RESOURCE_METADATA, challenge, check, come_back, form, has_token,
    issuer_metadata, query, secret,
};
use crate::{
    support::{Outcome, Sandbox},
    web::mock::{Asked, Mock, Reply, mcp},
};

const ROBOT: &[&str] = &[
    "--login",
    "--client-credentials",
    "--client-id",
    "robot",
    "--client-secret-env",
    "TOKEN",
];

/// Logs in by following the printed URL, and returns the last page too.
pub fn log_in(site: &Mock, flags: &[&str]) -> (Outcome, String) {
    log_in_at(&site.url("/mcp"), flags)
}

fn log_in_at(url: &str, flags: &[&str]) -> (Outcome, String) {
    log_in_with(Sandbox::new(), &[flags, &[url]].concat())
}

pub fn log_in_with(sandbox: Sandbox, args: &[&str]) -> (Outcome, String) {
    let sandbox = sandbox.with_env("SECRET", &secret("client"));
    let mut command = sandbox.command();
    command
        .args(["check", "--format", "json", "--login", "--no-browser"])
        .args(args);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let printed = child.stderr.take().unwrap();
    let browser = std::thread::spawn(move || {
        let mut stderr = String::new();
        let mut page = String::new();
        for line in BufReader::new(printed).lines().map(Result::unwrap) {
            if line.starts_with("http://127.0.0.1:") {
                page += &visit(&line.parse().unwrap());
            }
            stderr += &line;
        }
        (stderr, page)
    });
    let output = child.wait_with_output().unwrap();
    let ((stderr, page), stdout) = (
        browser.join().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
    );
    let status = output.status.code().unwrap();
    let json = stdout.parse().unwrap_or_default();
    (
        Outcome {
            status,
            json,
            stdout,
            stderr,
            journal: Vec::new(),
        },
        page,
    )
}

fn visit(url: &Url) -> String {
    // Like a browser, this leaves a spare connection idle.
    let [_spare, mut stream] =
        [(); 2].map(|()| TcpStream::connect(("127.0.0.1", url.port().unwrap())).unwrap());
    write!(
        stream,
        "GET {} HTTP/1.1\r\nHost: browser\r\n\r\n",
        &url[Position::BeforePath..]
    )
    .unwrap();
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = (&mut reader)
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty())
        .collect();
    match head.iter().find_map(|line| {
        line.strip_prefix("Location: ")
            .or(line.strip_prefix("location: "))
    }) {
        Some(next) => visit(&url.join(next).unwrap()),
        None if head[0].ends_with("Mock") => String::new(),
        None => head.join("\n") + &io::read_to_string(reader).unwrap(),
    }
}

pub fn requests(site: &Mock, path: &str) -> Vec<Asked> {
    site.asked()
        .into_iter()
        .filter(|asked| asked.path == path)
        .collect()
}

/// How many logins were begun. A slow browser makes the check look at the same page too.
fn logins(site: &Mock) -> usize {
    let pages: std::collections::HashSet<_> = requests(site, "/id/authorize")
        .into_iter()
        .map(|asked| asked.target)
        .collect();
    pages.len()
}

fn at(asked: &Asked, path: &str, status: u16, error: &str) -> Option<Reply> {
    (asked.path == path).then(|| Reply::json(status, &json!({"error": error})))
}

/// Ends the authorization request with the right `state`, and these parameters.
fn callback(asked: &Asked, parameters: &[(&str, &str)]) -> Option<Reply> {
    if asked.path != "/id/authorize" {
        return None;
    }
    let query = query(asked);
    let state = ("state", query["state"].as_str());
    Some(come_back(asked, &[&[state], parameters].concat()))
}

#[test]
fn a_registered_client_logs_in_and_shows_no_secret() {
    let site = site::start(|_| None);
    let (outcome, page) = log_in(&site, &["--echo"]);
    outcome
        .assert_clean()
        .assert_verdict("accepted")
        .assert_says("`fresh` was registered");
    assert_eq!(outcome.codes(), ["logged-in"]);
    assert!(
        page.contains("text/plain") && page.contains("close this page"),
        "{page}"
    );
    let asked = query(&requests(&site, "/id/authorize")[0]);
    let redeemed = form(&requests(&site, "/id/token")[0].body);
    assert_eq!(
        [
            &*asked["scope"],
            &asked["resource"],
            &asked["code_challenge_method"]
        ],
        ["files:read", &site.url("/mcp"), "S256"]
    );
    assert_eq!(
        requests(&site, "/id/register")[0].json["application_type"],
        "native"
    );
    for hidden in [
        secret("token"),
        secret("refresh"),
        secret("code"),
        redeemed["code_verifier"].clone(),
    ] {
        outcome.assert_hides(&hidden);
    }
}

#[test]
fn a_known_client_is_not_registered_and_keeps_its_redirect() {
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let redirect = format!("http://localhost:{port}");
    let site = site::start(|asked| {
        let changes = json!({
            "registration_endpoint": null,
            "token_endpoint_auth_methods_supported": ["client_secret_post"],
        });
        (asked.path == ISSUER_METADATA).then(|| issuer_metadata(asked, changes))
    });
    let flags = [
        "--client-id",
        "editor",
        "--client-secret-env",
        "SECRET",
        "--redirect-uri",
        &redirect,
    ];
    log_in(&site, &flags).0.assert_clean();
    let redeemed = form(&requests(&site, "/id/token")[0].body);
    assert_eq!(
        [&redeemed["redirect_uri"], &redeemed["client_secret"]],
        [&redirect, &secret("client")]
    );
    log_in(&site, &[]).0.assert_cause("oauth-no-registration");
}

#[test]
fn client_credentials_need_no_browser() {
    let site = site::start(|asked| {
        let changes =
            json!({"authorization_endpoint": null, "code_challenge_methods_supported": null});
        (asked.path == ISSUER_METADATA).then(|| issuer_metadata(asked, changes))
    });
    check(&site, &secret("client"), ROBOT)
        .assert_verdict("connected")
        .assert_says("`authorization_endpoint` is missing")
        .assert_hides(&secret("client"));
    check(&site, &secret("wrong"), ROBOT)
        .assert_cause("oauth-client-rejected")
        .assert_hides(&secret("wrong"));
}

#[test]
fn a_call_that_is_refused_is_made_once_more_with_the_challenges_scope() {
    let site = site::start(|asked| match asked.method() {
        "tools/call" if !has_token(asked) => Some(challenge(asked, 401, "scope=\"echo:run\", ")),
        _ if asked.path == "/mcp" => Some(mcp(asked)),
        _ => None,
    });
    log_in(&site, &["--echo"]).0.assert_verdict("accepted");
    assert_eq!(
        query(&requests(&site, "/id/authorize")[0])["scope"],
        "echo:run"
    );
    let calls = site
        .asked()
        .into_iter()
        .filter(|asked| asked.method() == "tools/call");
    assert_eq!(
        calls.map(|asked| has_token(&asked)).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn a_login_never_steps_up_or_repeats() {
    let site = site::start(|asked| {
        if asked.method() != "tools/call" {
            return None;
        }
        let parameters = "error=\"insufficient_scope\", scope=\"admin\", ";
        Some(challenge(asked, 403, parameters))
    });
    log_in(&site, &["--echo"])
        .0
        .assert_cause("insufficient-scope")
        .assert_says("`files:read admin`");
    assert_eq!(logins(&site), 1);

    let site = site::start(|asked| (asked.path == "/mcp").then(|| challenge(asked, 401, "")));
    log_in(&site, &[])
        .0
        .assert_cause("credential-rejected")
        .assert_says("its own login");
    assert_eq!(logins(&site), 1);
}

#[test]
fn a_key_in_the_url_is_not_printed_with_the_login_page() {
    let path = format!("/mcp?k={}", secret("key"));
    let resource = path.clone();
    let site = site::start(move |asked| {
        if asked.path != RESOURCE_METADATA {
            return None;
        }
        let changes = json!({"resource": format!("{}{resource}", asked.origin)});
        Some(site::resource_metadata(asked, changes))
    });
    log_in_at(&site.url(&path), &[])
        .0
        .assert_hides(&secret("key"));
    let page = site
        .asked()
        .into_iter()
        .find(|asked| asked.path == "/id/authorize")
        .unwrap();
    assert!(page.target.contains(&secret("key")), "{}", page.target);
}

#[test]
fn a_given_token_is_checked_and_no_trial_logs_in() {
    let site = site::start(|_| None);
    let flags = ["--login", "--no-browser", "--bearer-env", "TOKEN"];
    check(&site, &secret("stale"), &flags)
        .assert_cause("credential-rejected")
        .assert_says("`--login` was not used");
    let moved = Sandbox::new()
        .with_env("TOKEN", &secret("client"))
        .check(&[ROBOT, &[&site.url("/wrong")]].concat());
    moved.assert_verdict("failed");
    assert!(
        site.asked()
            .iter()
            .all(|asked| !asked.path.starts_with("/id/"))
    );
}

#[test]
fn a_server_that_asks_for_nothing_is_logged_in_to_only_if_it_has_metadata() {
    let optional = site::start(|asked| (asked.path == "/mcp").then(|| mcp(asked)));
    assert_eq!(
        log_in(&optional, &[]).0.assert_clean().codes(),
        ["logged-in"]
    );
    assert!(optional.asked().iter().any(has_token));
    log_in(&Mock::start(mcp), &[])
        .0
        .assert_clean()
        .assert_says("no login was made");
}

#[test]
fn a_server_of_2025_03_26_is_logged_in_to_at_the_fixed_paths() {
    let old: Fault = |asked| match asked.path.as_str() {
        "/mcp" if !has_token(asked) => Some(Reply::text(401, "")),
        RESOURCE_METADATA => Some(Reply::text(404, "")),
        _ => None,
    };
    log_in(&site::start(old), &["--echo"])
        .0
        .assert_verdict("accepted");
    let keyed = site::start(move |asked| old(asked).or_else(|| at(asked, "/register", 404, "")));
    log_in(&keyed, &[])
        .0
        .assert_cause("oauth-metadata-missing")
        .assert_says("--bearer-env");
}

#[test]
fn each_step_that_fails_is_a_finding() {
    fn denied(asked: &Asked, error: &str) -> Option<Reply> {
        callback(
            asked,
            &[("iss", &format!("{}/id", asked.origin)), ("error", error)],
        )
    }
    let cases: [(Fault, &str, &str); 13] = [
        (
            |asked| at(asked, "/id/register", 401, "invalid_token"),
            "oauth-no-registration",
            "HTTP 401",
        ),
        (
            |asked| at(asked, "/id/register", 400, "invalid_redirect_uri"),
            "oauth-redirect-rejected",
            "/callback",
        ),
        (
            |asked| at(asked, "/id/authorize", 400, "redirect_uri_mismatch"),
            "oauth-redirect-rejected",
            "--redirect-uri",
        ),
        (
            |asked| at(asked, "/id/authorize", 401, "invalid_client"),
            "oauth-client-rejected",
            "invalid_client",
        ),
        (
            |asked| (asked.path == "/id/authorize").then(|| Reply::html(200, "Sign in")),
            "login-failed",
            "did not come back",
        ),
        (
            |asked| at(asked, "/id/authorize", 400, "Client ID 'x' not found"),
            "oauth-client-rejected",
            "not found",
        ),
        (
            |asked| at(asked, "/id/register", 400, "Requested scopes are not valid"),
            "oauth-scope-rejected",
            "files:read",
        ),
        (
            |asked| denied(asked, "access_denied"),
            "login-failed",
            "access_denied",
        ),
        (
            |asked| denied(asked, "invalid_scope"),
            "oauth-scope-rejected",
            "files:read",
        ),
        (
            |asked| denied(asked, "invalid_target"),
            "oauth-resource-rejected",
            "trailing slash",
        ),
        (
            |asked| at(asked, "/id/token", 400, "AADSTS9010010: no match"),
            "oauth-resource-rejected",
            "AADSTS9010010",
        ),
        (
            |asked| at(asked, "/id/token", 200, "bad_verification_code"),
            "login-failed",
            "bad_verification_code",
        ),
        (
            |asked| {
                (asked.path == "/id/token")
                    .then(|| Reply::text(307, "").header("Location", "/token"))
            },
            "login-failed",
            "307",
        ),
    ];
    std::thread::scope(|scope| {
        for (fault, code, says) in cases {
            scope.spawn(move || {
                _ = log_in(&site::start(fault), &["--timeout", "6"])
                    .0
                    .assert_cause(code)
                    .assert_says(says)
            });
        }
    });
}

#[test]
fn a_callback_that_cannot_be_trusted_is_neither_redeemed_nor_shown() {
    let cases: [(Fault, &str); 4] = [
        (
            |asked| {
                (asked.path == "/id/authorize")
                    .then(|| come_back(asked, &[("code", "c"), ("state", "other")]))
            },
            "login-failed",
        ),
        (
            |asked| callback(asked, &[("code", "c0de")]),
            "oauth-issuer-mismatch",
        ),
        (
            |asked| {
                callback(
                    asked,
                    &[("code", "c0de"), ("iss", &format!("{}/id/", asked.origin))],
                )
            },
            "oauth-issuer-mismatch",
        ),
        (
            |asked| {
                callback(
                    asked,
                    &[("error", "<b>planted</b>"), ("iss", "https://other.test")],
                )
            },
            "oauth-issuer-mismatch",
        ),
    ];
    for (fault, code) in cases {
        let site = site::start(fault);
        let (outcome, page) = log_in(&site, &[]);
        outcome.assert_cause(code).assert_hides("planted");
        assert!(!page.contains("planted") && requests(&site, "/id/token").is_empty());
    }
}

#[test]
fn secrets_that_a_failing_endpoint_repeats_are_masked() {
    let site = site::start(|asked| match asked.path.as_str() {
        "/id/register" => Some(Reply::json(
            201,
            &json!({"client_id": "fresh", "client_secret": secret("issued"), "redirect_uris": []}),
        )),
        "/id/token" => {
            let values = form(&asked.body)
                .into_values()
                .chain([secret("issued")])
                .collect::<Vec<_>>();
            Some(Reply::text(500, &values.join(" ")))
        }
        _ => None,
    });
    let (outcome, _) = log_in(&site, &[]);
    let verifier = form(&requests(&site, "/id/token")[0].body)["code_verifier"].clone();
    outcome
        .assert_cause("login-failed")
        .assert_hides(&verifier)
        .assert_hides(&secret("code"))
        .assert_hides(&secret("issued"));
}

#[test]
fn a_token_that_cannot_be_renewed_is_noted() {
    let brief =
        json!({"access_token": secret("token"), "token_type": "Bearer", "expires_in": 3600});
    let site =
        site::start(move |asked| (asked.path == "/id/token").then(|| Reply::json(200, &brief)));
    assert_eq!(
        log_in(&site, &[]).0.assert_says("60 minutes").codes(),
        ["logged-in", "oauth-no-refresh"]
    );
}

#[test]
fn a_busy_port_is_reported_before_anything_is_registered() {
    let site = site::start(|_| None);
    log_in(&site, &["--redirect-uri", &site.url("/callback")])
        .0
        .assert_cause("login-failed")
        .assert_says("cannot listen");
    assert!(requests(&site, "/id/register").is_empty());
}

#[test]
fn wrong_options_are_usage_errors() {
    let site = site::start(|_| None);
    let mistaken = secret("typed");
    for flags in [
        &["--client-id", "editor"][..],
        &["--login", "--client-credentials"],
        &["--login", "--redirect-uri", "https://app.test/callback"],
        &[
            "--login",
            "--client-id",
            "editor",
            "--client-secret-env",
            &mistaken,
        ],
    ] {
        assert_eq!(
            check(&site, "", flags).assert_hides(&mistaken).status,
            2,
            "{flags:?}"
        );
    }
    assert!(site.asked().is_empty());
}
