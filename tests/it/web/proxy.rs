//! The proxy variables.

use std::{io, net::TcpStream, thread};

use super::{mock::Identity, *};

fn check_through(variable: &str, proxy: &str, url: &str, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new()
        .with_env(variable, proxy)
        .with_env("TOKEN", &token());
    sandbox.check(&[flags, &["--allow-host", UNASKABLE, url]].concat())
}

fn far(scheme: &str) -> String {
    format!("{scheme}://{UNASKABLE}/mcp")
}

/// A proxy that answers every CONNECT with a tunnel to `server`.
fn tunnel_to(server: &Mock) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let to = server.address;
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut near in listener.incoming().flatten() {
            let mut lines = io::BufRead::lines(io::BufReader::new(&near)).map_while(Result::ok);
            assert_eq!(lines.next().unwrap(), "CONNECT mcp.test:443 HTTP/1.1");
            lines.find(String::is_empty);
            io::Write::write_all(&mut near, b"HTTP/1.1 200 Connection established\r\n\r\n")
                .unwrap();
            let far = TcpStream::connect(to).unwrap();
            for (mut from, mut to) in [
                (near.try_clone().unwrap(), far.try_clone().unwrap()),
                (far, near),
            ] {
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    url
}

#[test]
fn a_plain_request_is_handed_to_the_proxy_whole() {
    let proxy = Mock::start(mcp);
    let with_login = proxy.url("").replace("//", &format!("//me:{}@", token()));
    check_through("http_proxy", &with_login, &far("http"), &[])
        .assert_verdict("connected")
        .assert_hides(&token());
    for asked in proxy.asked() {
        assert_eq!(asked.target, far("http"));
        assert!(
            asked
                .header("proxy-authorization")
                .unwrap()
                .starts_with("Basic ")
        );
    }
}

#[test]
fn a_tunnel_carries_tls_and_interception_is_named() {
    let name = || rcgen::CertificateParams::new(["mcp.test".to_owned()]).unwrap();
    let identity = Identity::issued("Zscaler Root CA", name());
    let server = Mock::start_tls(&identity, mcp);
    let sandbox =
        Sandbox::new().with_env("HTTPS_PROXY", &tunnel_to(&server).replace("//", "//me:x@"));
    let target = [
        "--resolve",
        "mcp.test:443:127.0.0.1",
        "--allow-host",
        "mcp.test",
        "https://mcp.test/mcp",
    ];
    sandbox
        .check(&target)
        .assert_cause("tls-intercepted")
        .assert_says("Zscaler");

    let file = sandbox.write("ca.pem", &identity.authority_pem);
    let outcome = sandbox.run(&[&["check", "--ca-cert", &file], &target[..]].concat());
    assert!(
        outcome.status == 0 && outcome.stdout.contains("HTTPS_PROXY"),
        "the route is not reported: {outcome}"
    );
    assert!(
        server
            .asked()
            .iter()
            .all(|asked| asked.header("proxy-authorization").is_none())
    );
}

#[test]
fn the_proxys_own_refusals_are_told_apart() {
    let cases = [
        (
            "http",
            407,
            "Basic realm=\"corp\"",
            "proxy-auth-required",
            "user name",
        ),
        ("https", 407, "NTLM", "proxy-auth-required", "Windows login"),
        ("https", 403, "", "proxy-refused", "refuses"),
        ("https", 503, "", "proxy-refused", "could not reach"),
    ];
    for (scheme, status, challenge, code, words) in cases {
        let proxy =
            Mock::start(move |_| Reply::text(status, "No").header("Proxy-Authenticate", challenge));
        check_through("ALL_PROXY", &proxy.url(""), &far(scheme), &[])
            .assert_cause(code)
            .assert_says(words);
    }
}

#[test]
fn a_proxy_that_cannot_be_used() {
    let (port, _kept) = super::connection::closed_port();
    for proxy in [
        format!("127.0.0.1:{port}"),
        format!("socks5://127.0.0.1:{port}"),
        "http://[".to_owned(),
    ] {
        check_through("HTTPS_PROXY", &proxy, &far("https"), &[])
            .assert_cause("proxy-unreachable")
            .assert_says("HTTPS_PROXY");
    }
}

#[test]
fn loopback_goes_to_the_proxy_unless_it_is_exempt() {
    let server = Mock::start(mcp);
    for status in [502, 403] {
        let proxy = Mock::start(move |_| Reply::html(status, "<h1>Cannot connect</h1>"));
        let outcome = check_through("HTTP_PROXY", &proxy.url(""), &server.url("/mcp"), &[]);
        outcome
            .assert_cause("loopback-proxied")
            .assert_proven("loopback-proxied");
        let exempt = Sandbox::new()
            .with_env("HTTP_PROXY", &proxy.url(""))
            .with_env("no_proxy", "127.0.0.1");
        exempt.check(&[server.url("/mcp")]).assert_clean();
    }
}

#[test]
fn a_proxy_that_passes_on_the_servers_fault_is_not_blamed() {
    let broken = |_: &Asked| Reply::text(500, "Oops");
    let proxy = Mock::start(broken);
    let server = Mock::start(broken);
    check_through("HTTP_PROXY", &proxy.url(""), &server.url("/mcp"), &[])
        .assert_cause("server-error");
}

#[test]
fn a_proxy_never_sees_a_credential() {
    let proxy = Mock::start(mcp);
    let server = Mock::start(mcp);
    for (url, code) in [
        (far("http"), "cleartext-credential"),
        (server.url("/mcp"), "loopback-proxied"),
    ] {
        check_through(
            "HTTP_PROXY",
            &proxy.url(""),
            &url,
            &["--bearer-env", "TOKEN"],
        )
        .assert_cause(code);
    }
    assert!(proxy.asked().is_empty());
}
