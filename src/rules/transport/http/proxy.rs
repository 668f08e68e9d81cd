//! The forward proxy that the user's environment names.

use std::mem::discriminant;

use super::failed::{HttpFailure, blame, last_trace, outcome};
use crate::{
    base::Layer,
    evidence::http::{ConnectionFault, Proxy, Trace, header},
    rules::{Finding, Findings, View},
    target::{Change, RemoteChange},
};

const VARIABLES: &str = "https://everything.curl.dev/usingcurl/proxies/env.html";

rules! {
    /// A proxy variable is set, and `NO_PROXY` does not exempt this machine.
    ///
    /// A client that follows the variables hands even a request for `localhost` to the proxy, for
    /// which that name means the proxy's own machine. The server never sees the request, and the
    /// client reports a 502, a 503 or a 403. Set `NO_PROXY=localhost,127.0.0.1,::1` where the
    /// client is started.
    LOOPBACK_PROXIED = "loopback-proxied", Transport,
        "A request for this machine is sent to a proxy",
        VARIABLES,
        owner: User, rank: Symptom, supersedes: [transport::http::BEYOND_PROXY];

    /// The proxy answered 407: it wants a login of its own.
    ///
    /// The MCP server was never reached, and its credential is not in question. Put the proxy's
    /// user name and password in the variable, as in `http://user:password@proxy:8080`,
    /// percent-encoded. Few clients can do NTLM or Kerberos; those need a local relay such as Px or
    /// Cntlm.
    PROXY_AUTH_REQUIRED = "proxy-auth-required", Transport, "The proxy wants a login",
        "https://www.rfc-editor.org/rfc/rfc9110#status.407",
        owner: Proxy, rank: Symptom, supersedes: [transport::http::BEYOND_PROXY];

    /// The proxy would not, or could not, pass the request on.
    ///
    /// Its policy forbids the host or the port (many allow `CONNECT` only to 443), or it cannot
    /// reach the host itself. Have the host allowed, or name it in `NO_PROXY` if it is on your own
    /// network.
    PROXY_REFUSED = "proxy-refused", Transport, "The proxy refused to connect to the server",
        "https://www.rfc-editor.org/rfc/rfc9110#name-connect",
        owner: Proxy, rank: Symptom, supersedes: [transport::http::BEYOND_PROXY];

    /// The proxy that the environment names cannot be reached, or is not an HTTP proxy.
    ///
    /// The variable is often left over from another network or a VPN. Correct it or unset it. SOCKS
    /// proxies are not supported here, nor by most clients.
    PROXY_UNREACHABLE = "proxy-unreachable", Transport, "The proxy cannot be used", VARIABLES,
        owner: Proxy, rank: Symptom, supersedes: [transport::http::BEYOND_PROXY];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        Some(explain(failed)?.evidence_lines(failed.lines()))
    });
}

fn explain(failed: &HttpFailure) -> Option<Finding> {
    if let Some(proxy) = failed.proxy()
        && let Some(finding) = loopback(failed, proxy).or_else(|| at_proxy(failed, proxy))
    {
        return Some(finding);
    }
    // A proxy that no variable names can still ask for a login.
    if failed.trace.status == Some(407) {
        return Some(wants_login(failed, None));
    }
    None
}

fn loopback(failed: &HttpFailure, proxy: &Proxy) -> Option<Finding> {
    if !failed.is_loopback_proxied() {
        return None;
    }
    let direct = Change::Remote(RemoteChange::DirectLoopback);
    let trial = failed
        .view
        .trial(&direct)
        .filter(|trial| !trial.passed(Layer::Transport));
    let without = trial.map(last_trace);
    if without
        .as_ref()
        .is_some_and(|without| got_through(failed, without))
    {
        return None;
    }
    let host = failed.host();
    let variable = proxy.variable;
    let exempt = if failed.view.target.host.env.contains_key("no_proxy") {
        "no_proxy"
    } else {
        "NO_PROXY"
    };
    let still = without.map(|trace| match trace.failure {
        Some(failure) => failure.to_string(),
        None => outcome(&trace),
    });
    let finding = LOOPBACK_PROXIED
        .error(format!(
            "`{variable}` sends requests for `{host}` to a proxy, although the server is on this \
             machine"
        ))
        .evidence_lines(
            still.map(|still| format!("without the proxy it fails too, in another way: {still}")),
        )
        .fix(format!(
            "Add `localhost,127.0.0.1,::1` to `{exempt}` where the client is started"
        ));
    Some(finding.change(direct))
}

/// The proxy did get through if the server does the very same without it.
fn got_through(failed: &HttpFailure, without: &Trace) -> bool {
    let stopped_short = failed.trace.failure.is_some_and(|failure| {
        failure.at_proxy || matches!(failure.fault, ConnectionFault::ClearText)
    });
    let fault_without = without.failure.map(|failure| discriminant(&failure.fault));
    !stopped_short
        && without.status == failed.trace.status
        && fault_without == failed.fault().map(discriminant)
}

fn at_proxy(failed: &HttpFailure, proxy: &Proxy) -> Option<Finding> {
    if let Some(failure) = failed.trace.failure
        && failure.at_proxy
    {
        return Some(no_tunnel(failed, proxy, &failure.fault));
    }
    match failed.trace.status? {
        407 => Some(wants_login(failed, Some(proxy))),
        status if failed.is_proxys_page() => Some(refused(failed, status)),
        _ => None,
    }
}

/// The connection failed at the proxy itself.
fn no_tunnel(failed: &HttpFailure, proxy: &Proxy, fault: &ConnectionFault) -> Finding {
    let variable = proxy.variable;
    let host = failed.host();
    match fault {
        ConnectionFault::Tunnel {
            status: 401 | 407, ..
        } => wants_login(failed, Some(proxy)),
        ConnectionFault::Tunnel { status, .. } => refused(failed, *status),
        ConnectionFault::UnusableProxy => PROXY_UNREACHABLE
            .error(format!("`{variable}` does not name an HTTP proxy"))
            .fix(format!(
                "Set `{variable}` to a URL such as `http://proxy:8080`, or add `{host}` to \
                 `NO_PROXY`"
            )),
        ConnectionFault::Tls { .. } => PROXY_UNREACHABLE
            .error(format!("TLS with the proxy in `{variable}` failed"))
            .fix(format!(
                "Start `{variable}` with `http://`: most proxies take no TLS themselves, even for \
                 HTTPS sites"
            )),
        _ => PROXY_UNREACHABLE
            .error(format!(
                "the proxy in `{variable}` does not answer, so the server was never asked"
            ))
            .fix(format!(
                "Start the proxy or join its network, or unset `{variable}` if it is left over"
            )),
    }
}

fn refused(failed: &HttpFailure, status: u16) -> Finding {
    let authority = failed.authority();
    let host = failed.host();
    let (what, fix) = match status {
        500.. => (
            "could not reach",
            "Check that the server is up, and that the proxy can reach it",
        ),
        _ => (
            "refuses to connect to",
            "Ask the proxy's administrator to allow this host and port",
        ),
    };
    PROXY_REFUSED
        .error(format!("the proxy {what} `{authority}` (HTTP {status})"))
        .fix(format!(
            "{fix}. If `{host}` is on your own network, add it to `NO_PROXY`"
        ))
}

fn wants_login(failed: &HttpFailure, proxy: Option<&Proxy>) -> Finding {
    let challenge = match failed.fault() {
        Some(ConnectionFault::Tunnel { headers, .. }) => header(headers, "proxy-authenticate"),
        _ => failed.trace.header("proxy-authenticate"),
    };
    let scheme = challenge
        .and_then(|challenge| challenge.split([' ', ',']).next())
        .unwrap_or("Basic");
    let variable = proxy.map_or("HTTP_PROXY", |proxy| proxy.variable);
    let (what, fix) = if ["ntlm", "negotiate"].contains(&scheme.to_lowercase().as_str()) {
        (
            "wants a Windows login",
            format!("Point `{variable}` at a local relay that does {scheme}, such as Px or Cntlm"),
        )
    } else if proxy.is_some_and(|proxy| proxy.has_credential) {
        (
            "refused the login",
            format!("Correct the user name and password in `{variable}`, and percent-encode them"),
        )
    } else {
        (
            "wants a login",
            format!(
                "Put the proxy's user name and password into the URL in `{variable}`, before an `@`"
            ),
        )
    };
    PROXY_AUTH_REQUIRED
        .error(format!(
            "the proxy {what}; the MCP server was never reached"
        ))
        .evidence_lines(challenge.map(|challenge| format!("Proxy-Authenticate: {challenge}")))
        .fix(fix)
}
