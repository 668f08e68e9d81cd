//! From the host's name to a connection on which HTTP is spoken.

use std::{
    io::ErrorKind,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
};

use url::Url;

use super::failed::{HttpFailure, address, blame, changed_address, last_trace, use_url};
use crate::{
    base::Layer,
    evidence::http::{ConnectionFault, Dial, Stage},
    rules::{Attempt, Finding, Findings, Owner, Trial, View},
    target::{Change, is_loopback},
};

const TRANSPORT: &str = spec!("basic/transports/streamable-http");

rules! {
    /// The URL's host name has no address.
    ///
    /// It is misspelt, or it exists only inside a VPN, a company network or a container network. A
    /// Compose service's name and `host.docker.internal` resolve inside containers, not where the
    /// client runs.
    DNS_FAILED = "dns-failed", Transport, "The host name cannot be resolved", TRANSPORT,
        owner: User, rank: Symptom;

    /// Nothing is listening at the URL's address and port.
    ///
    /// A client starts only the servers that it has a command for: one behind a URL has to be
    /// running already. If it is running, it listens on another port, on the other of IPv4 and
    /// IPv6, only on its own machine's loopback, or in a container whose port is not published.
    CONNECTION_REFUSED = "connection-refused", Transport, "Nothing is listening there", TRANSPORT,
        owner: Server, rank: Symptom;

    /// No connection could be made to the host: there is no route, or the attempt got no answer.
    ///
    /// A firewall drops it, the host is down, or it can be reached only through a VPN or a proxy.
    HOST_UNREACHABLE = "host-unreachable", Transport, "The host cannot be reached", TRANSPORT,
        owner: Proxy, rank: Symptom;

    /// The server accepted the connection, and closed it without a complete response.
    ///
    /// Its handler crashed. Or a port forwarder such as Docker's has nothing to forward to, as when
    /// the server inside a container listens on 127.0.0.1 and not on 0.0.0.0.
    CONNECTION_CLOSED = "connection-closed", Transport,
        "The connection was closed without an answer",
        TRANSPORT,
        owner: Server, rank: Symptom, supersedes: [transport::http::session::SINGLE_USE];

    /// The URL says `https://` and the port speaks plain HTTP, or the reverse.
    ///
    /// Clients report a "wrong version number", a reset or an empty reply. Change the scheme.
    SCHEME_MISMATCH = "scheme-mismatch", Transport, "The URL has the wrong one of http and https",
        TRANSPORT,
        owner: User, rank: Symptom, supersedes: [transport::http::tls::TLS_HANDSHAKE];

    /// What answers on the port does not speak HTTP/1.1.
    ///
    /// It is another service, a bare JSON-RPC socket, or a server that takes only HTTP/2. MCP
    /// clients need HTTP/1.1.
    NOT_HTTP = "not-http", Transport, "The port does not speak HTTP", TRANSPORT,
        owner: User, rank: Symptom;

    /// `localhost` has two addresses, and the server listens only on the second.
    ///
    /// Most clients go on to it. Those on Node 17 to 19 fail with `ECONNREFUSED ::1`.
    /// The literal address works for all.
    LOCALHOST_FAMILY = "localhost-family", Transport,
        "The server listens on one of localhost's two addresses",
        "https://nodejs.org/api/dns.html#dnssetdefaultresultorderorder",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        let finding = match failed.fault() {
            Some(ConnectionFault::Dns(_) | ConnectionFault::TimedOut(Stage::Dns)) => {
                no_address(failed)
            }
            Some(ConnectionFault::Tcp(dials)) => no_connection(failed, dials),
            _ => wrong_scheme(failed).or_else(|| no_http(failed))?,
        };
        Some(finding.evidence_lines(failed.lines()))
    });
    if view.heard() {
        found.extend(second_address(view));
    }
}

fn no_address(failed: &HttpFailure) -> Finding {
    let host = failed.host();
    let fix = if host.ends_with(".docker.internal") || !host.contains('.') {
        "If that is a name inside a container network, publish the port and write `127.0.0.1`; \
         otherwise give the full name"
    } else {
        "Check the spelling. If the name is internal, join its network or VPN; if it is not in DNS \
         yet, use `--resolve`"
    };
    DNS_FAILED
        .error(format!(
            "the name `{host}` cannot be resolved to an address"
        ))
        .fix(fix)
}

fn no_connection(failed: &HttpFailure, dials: &[Dial]) -> Finding {
    let authority = failed.authority();
    let port = failed.url.port_or_known_default().unwrap_or_default();
    let was_refused = dials
        .iter()
        .any(|dial| dial.error == ErrorKind::ConnectionRefused);
    if !is_loopback(failed.url) && !was_refused {
        return HOST_UNREACHABLE
            .error(format!("no connection could be made to `{authority}`"))
            .fix(format!(
                "Open port {port} in the firewall, or join the server's network. If yours needs a \
                 proxy, set `HTTPS_PROXY`"
            ));
    }
    if failed.view.connection().is_some() {
        return CONNECTION_REFUSED
            .error(format!(
                "the server at `{authority}` stopped listening during the check"
            ))
            .fix(
                "Read the end of the server's log: it exited or restarted after the first requests",
            );
    }
    let attempt = failed
        .view
        .attempt(other_loopbacks(failed, dials), Layer::Transport);
    let fix = match &attempt {
        Attempt::Worked(change) => {
            format!(
                "Use `{}`: the server listens on that address only",
                changed_address(change).unwrap_or_default()
            )
        }
        _ if failed.url.port().is_none() => {
            format!("Add the server's port to the URL: without one it means port {port}")
        }
        _ if is_loopback(failed.url) => {
            format!(
                "Start the server, or correct the port: a client does not start a server that has \
                 a URL. In a container, publish port {port}"
            )
        }
        _ => format!(
            "Start the server, and have it listen on port {port} of 0.0.0.0, not only on 127.0.0.1"
        ),
    };
    // On this machine, it is the user who starts the server and chooses its port.
    let owner = if is_loopback(failed.url) {
        Owner::User
    } else {
        Owner::Server
    };
    CONNECTION_REFUSED
        .error(format!("nothing is listening at `{authority}`"))
        .owned_by(owner)
        .fix(fix)
        .change(attempt.change())
}

/// For a URL on this machine, the same with each loopback address that was not dialled.
fn other_loopbacks(failed: &HttpFailure, dials: &[Dial]) -> Vec<Change> {
    if !is_loopback(failed.url) {
        return Vec::new();
    }
    let mut changes = Vec::new();
    for ip in [
        IpAddr::V4(Ipv4Addr::LOCALHOST),
        IpAddr::V6(Ipv6Addr::LOCALHOST),
    ] {
        let mut url = failed.given_url().clone();
        if dials.iter().all(|dial| dial.address.ip() != ip) && url.set_ip_host(ip).is_ok() {
            changes.push(use_url(url));
        }
    }
    changes
}

fn wrong_scheme(failed: &HttpFailure) -> Option<Finding> {
    let other = with_other_scheme(failed.given_url())?;
    let other_address = address(&other);
    let change = use_url(other);
    let is_shown_by_trial = failed.view.trial(&change).is_some_and(had_right_scheme);
    if !failed.has_wrong_scheme() && !is_shown_by_trial {
        return None;
    }
    let is_https = failed.url.scheme() == "https";
    let speaks = if is_https {
        "does not speak TLS, but the URL says `https://`"
    } else {
        "speaks TLS, but the URL says `http://`"
    };
    let finding = SCHEME_MISMATCH.error(format!("`{}` {speaks}", failed.authority()));
    if is_https && !is_loopback(failed.url) {
        // Dropping encryption on the way to another machine is for the user to decide.
        let fix = format!("Use the port on which the server offers TLS, or else `{other_address}`");
        return Some(finding.fix(fix));
    }
    Some(finding.fix(format!("Use `{other_address}`")).change(change))
}

/// Whether the trial got through, or at least as far as a certificate.
fn had_right_scheme(trial: &Trial) -> bool {
    if trial.passed(Layer::Transport) {
        return true;
    }
    match last_trace(trial).failure.map(|failure| &failure.fault) {
        Some(ConnectionFault::Tls { chain, .. }) => !chain.is_empty(),
        _ => false,
    }
}

fn no_http(failed: &HttpFailure) -> Option<Finding> {
    if failed.trace.is_stream {
        return None;
    }
    let authority = failed.authority();
    let method = failed.exchange.method();
    let finding = match failed.fault()? {
        ConnectionFault::NotHttp(_) => NOT_HTTP
            .error(format!(
                "what answers at `{authority}` does not speak HTTP/1.1"
            ))
            .fix(
                "Check the port. If it is the right one, serve Streamable HTTP there, over \
                 HTTP/1.1",
            ),
        ConnectionFault::Closed(_) if failed.is_second_client() => return None,
        ConnectionFault::Closed(_) if failed.view.heard() || failed.trace.status.is_some() => {
            CONNECTION_CLOSED
                .error(format!(
                    "the server dropped the connection while it handled `{method}`"
                ))
                .fix(
                    "Read the server's log for a crash at that moment, and check any proxy's size \
                     and time limits",
                )
        }
        ConnectionFault::Closed(_) => CONNECTION_CLOSED
            .error(format!(
                "`{authority}` accepts the connection, and closes it without an answer"
            ))
            .fix(
                "Read the server's log for a crash. In a container, make it listen on 0.0.0.0, not \
                 on 127.0.0.1",
            ),
        _ => return None,
    };
    // A TLS port does either to a plain request.
    let may_be_tls =
        failed.url.scheme() == "http" && !failed.view.heard() && failed.trace.status.is_none();
    let candidate = if may_be_tls {
        with_other_scheme(failed.given_url()).map(use_url)
    } else {
        None
    };
    Some(finding.change(failed.view.attempt(candidate, Layer::Transport).change()))
}

/// The same host and port, with the other of `http` and `https`.
fn with_other_scheme(url: &Url) -> Option<Url> {
    let scheme = if url.scheme() == "https" {
        "http"
    } else {
        "https"
    };
    let mut other = url.clone();
    other.set_scheme(scheme).ok()?;
    other.set_port(url.port_or_known_default()).ok()?;
    Some(other)
}

fn second_address(view: &View) -> Option<Finding> {
    let connection = view.connection()?;
    let first = connection.passed_over.first()?;
    if connection.proxy.is_some() || !is_loopback(&view.target.remote()?.url) {
        return None;
    }
    let message = format!(
        "`localhost` is tried as {} first, where the server does not listen",
        first.address.ip()
    );
    let fix = format!(
        "If the client runs on Node 17 to 19, write `{}` in the URL",
        connection.address
    );
    Some(
        LOCALHOST_FAMILY
            .note(message)
            .evidence(first.to_string())
            .fix(fix),
    )
}
