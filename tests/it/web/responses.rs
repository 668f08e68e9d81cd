//! Something answers, but it is not MCP.

use super::*;

#[test]
fn each_refusal_gets_its_own_cause() {
    type Case = (fn() -> Reply, &'static str, &'static str);
    let cases: [Case; 18] = [
        (
            || Reply::text(403, "").header("Server", "AirTunes/770.8.1"),
            "not-mcp",
            "AirPlay",
        ),
        (
            || Reply::html(202, "").header("x-amzn-waf-action", "challenge"),
            "firewall-blocked",
            "AWS WAF",
        ),
        (
            || Reply::html(200, "<html><title>\n Staff sign-in </title>"),
            "html-response",
            "Staff sign-in",
        ),
        (
            || Reply::html(200, "<!doctype html><div id=root></div>"),
            "html-response",
            "web page",
        ),
        (
            || Reply::json(200, &json!({"status": "ok"})),
            "not-mcp",
            "status",
        ),
        (
            || Reply::html(404, "<title>Error</title><pre>Cannot POST /mcp</pre>"),
            "endpoint-not-found",
            "Cannot POST",
        ),
        (
            || Reply::text(502, "").header("Server", "Caddy"),
            "gateway-error",
            "Caddy",
        ),
        (|| Reply::text(504, ""), "gateway-error", "time limit"),
        (
            || Reply::text(500, "Internal Server Error").header("Server", "uvicorn"),
            "server-error",
            "lifespan",
        ),
        (
            || rpc_error(500, -32603, "Internal server error"),
            "server-error",
            "log",
        ),
        (
            || Reply::text(421, "Invalid Host header"),
            "host-rejected",
            "allowed_hosts",
        ),
        (
            || rpc_error(403, -32000, "Invalid Host: 127.0.0.1"),
            "host-rejected",
            "allowedHosts",
        ),
        (
            || Reply::text(403, "Missing Origin header"),
            "origin-rejected",
            "no `Origin`",
        ),
        (
            || Reply::html(403, "<p>").header("cf-mitigated", "challenge"),
            "firewall-blocked",
            "Cloudflare",
        ),
        (
            || rpc_error(406, -32000, "Not Acceptable"),
            "media-type-rejected",
            "adapter",
        ),
        (
            || Reply::text(415, "Unsupported Media Type"),
            "media-type-rejected",
            "Content-Type",
        ),
        (
            || Reply::text(413, "Too large"),
            "http-rejected",
            "client_max_body_size",
        ),
        (
            || Reply::text(307, "").header("Location", "/mcp"),
            "redirect",
            "loop",
        ),
    ];
    for (reply, code, words) in cases {
        check(&[], move |_| reply())
            .assert_cause(code)
            .assert_says(words);
    }
}

#[test]
fn a_server_may_refuse_the_other_eras_handshake_in_any_way() {
    for (refused, status) in [
        ("initialize", 400),
        ("initialize", 404),
        ("server/discover", 404),
        ("server/discover", 405),
    ] {
        for flags in [&["--echo"][..], &["--echo", "--quick"]] {
            let handler = move |asked: &Asked| {
                if asked.method() == refused {
                    Reply::text(status, "No")
                } else {
                    mcp(asked)
                }
            };
            check(flags, handler).assert_verdict("accepted");
        }
    }
}

#[test]
fn a_tools_complaint_about_its_arguments_is_no_http_fault() {
    for text in [
        "invalid host",
        "unsupported content type",
        "no such session",
    ] {
        let outcome = check(&["--echo"], move |asked| match asked.method() {
            "tools/call" => Reply::json(
                400,
                &json!({
                    "jsonrpc": "2.0",
                    "id": asked.json["id"],
                    "error": {"code": -32602, "message": text},
                }),
            ),
            _ => legacy(asked),
        });
        assert_eq!(
            outcome.assert_verdict("failed").server()["findings"][0]["layer"],
            "call",
            "{outcome}"
        );
    }
}

#[test]
fn nothing_is_sent_after_a_429() {
    let mock = Mock::start(|_| Reply::text(429, "Slow down").header("Retry-After", "17"));
    check_at(&mock, "/mcp", &[])
        .assert_cause("rate-limited")
        .assert_says("17 seconds");
    assert_eq!(mock.asked().len(), 1);
}

#[test]
fn the_right_path_is_found() {
    for (given, right) in [
        ("/", "/mcp"),
        ("/mcp", "/mcp/mcp"),
        ("/tools/sse", "/tools/mcp"),
        ("/mcp/", "/mcp"),
    ] {
        let mock = Mock::start(move |asked| {
            if asked.path == right {
                mcp(asked)
            } else {
                Reply::text(404, "No")
            }
        });
        let outcome = check_at(&mock, given, &[]);
        outcome
            .assert_cause("endpoint-not-found")
            .assert_proven("endpoint-not-found");
        outcome.assert_says(&format!("`{}`", mock.url(right)));
    }
}

#[test]
fn only_a_redirect_that_keeps_the_message_is_followed() {
    for (status, verdict) in [(307, "accepted"), (308, "accepted"), (301, "failed")] {
        let mock = Mock::start(move |asked| match asked.path.as_str() {
            "/mcp" => Reply::text(status, "").header("Location", "mcp/"),
            _ => mcp(asked),
        });
        check_at(&mock, "/mcp", &["--echo"])
            .assert_verdict(verdict)
            .assert_proven("redirect");
        assert!(
            !mock
                .asked()
                .iter()
                .any(|asked| asked.path == "/mcp" && asked.method().starts_with("tools/"))
        );
    }
}

#[test]
fn another_origin_is_never_followed() {
    let other = Mock::start(mcp);
    for (path, words) in [
        ("/mcp", "real address"),
        ("/login?next=x", "sign-in"),
        ("/mcp/", "X-Forwarded-Proto"),
    ] {
        let location = other.url(path);
        let outcome = check(&[], move |_| {
            Reply::text(307, "").header("Location", &location)
        });
        outcome
            .assert_cause("redirect-other-origin")
            .assert_says(words);
    }
    assert!(other.asked().is_empty());
}

#[test]
fn an_entrys_own_accept_header_is_put_right() {
    let outcome = check(
        &["--header", "Accept: application/json"],
        |asked| match asked.header("accept") {
            Some(accept) if accept.contains("event-stream") => mcp(asked),
            _ => rpc_error(406, -32000, "Not Acceptable"),
        },
    );
    outcome
        .assert_cause("media-type-rejected")
        .assert_proven("media-type-rejected");
}

#[test]
fn a_lost_routing_header_is_named() {
    let outcome = check(&["--echo"], |asked| match asked.method() {
        "tools/call" => rpc_error(400, -32020, "the required mcp-name header is absent"),
        _ => mcp(asked),
    });
    outcome
        .assert_cause("header-stripped")
        .assert_says("`Mcp-Name` was sent");
}

#[test]
fn what_other_clients_would_meet_is_a_warning() {
    type Case = (fn(&Asked) -> Option<Reply>, &'static str, &'static str);
    let cases: [Case; 8] = [
        (
            |asked| (asked.verb == "GET").then(|| Reply::raw(mock::hold)),
            "get-stream-broken",
            "Flush",
        ),
        (
            |asked| {
                asked
                    .header("content-type")
                    .filter(|it| it.contains("charset"))
                    .map(|_| Reply::text(415, ""))
            },
            "client-headers-refused",
            "Java",
        ),
        (
            |asked| asked.header("origin").map(|_| Reply::json(200, &json!({}))),
            "origin-not-checked",
            "403",
        ),
        (
            |asked| (asked.verb == "GET").then(|| Reply::text(404, "Cannot GET")),
            "get-stream-broken",
            "404",
        ),
        (
            |asked| (asked.verb == "GET").then(|| Reply::html(200, "<h1>Hi</h1>")),
            "get-stream-broken",
            "text/html",
        ),
        (
            |asked| match asked.header("user-agent") {
                Some(_) => None,
                None => Some(Reply::html(403, "")),
            },
            "client-headers-refused",
            "Rust clients",
        ),
        (
            |asked| asked.header("sec-fetch-mode").map(|_| Reply::text(403, "")),
            "client-headers-refused",
            "Node",
        ),
        (
            |asked| {
                let is_notification = asked.method().starts_with("notif");
                is_notification.then(|| Reply::text(204, ""))
            },
            "notification-status",
            "204",
        ),
    ];
    for (special, code, words) in cases {
        let outcome = check(&[], move |asked| {
            special(asked).unwrap_or_else(|| legacy(asked))
        });
        assert_eq!(
            outcome
                .assert_verdict("connected")
                .assert_says(words)
                .codes(),
            [code]
        );
    }
}

#[test]
fn a_browser_client_needs_cors_headers() {
    let from_page = |exposed: &'static str| {
        check(&["--header", "Origin: https://app.test"], move |asked| {
            let asked = Asked {
                headers: asked
                    .headers
                    .iter()
                    .filter(|h| h.0 != "origin")
                    .cloned()
                    .collect(),
                ..asked.clone()
            };
            legacy(&asked)
                .header("Access-Control-Allow-Origin", "*")
                .header("Access-Control-Expose-Headers", exposed)
        })
    };
    from_page("ETag").finding("cors-incomplete");
    assert!(
        !from_page("ETag, Mcp-Session-Id")
            .codes()
            .contains(&"cors-incomplete")
    );
    check(&["--header", "Origin: https://app.test"], mcp)
        .assert_cause("origin-rejected")
        .assert_says("app.test");
}

#[test]
fn a_real_server_refuses_a_name_that_it_does_not_know() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let pin = format!(
        "box.test:{}:127.0.0.1",
        url::Url::parse(&served.url).unwrap().port().unwrap()
    );
    let url = served.url.replace("127.0.0.1", "box.test");
    let outcome = sandbox.check(&["--allow-host", "box.test", "--resolve", &pin, &url]);
    outcome
        .assert_cause("host-rejected")
        .assert_says("`box.test`");
}
