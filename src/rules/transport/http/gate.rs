//! What is not sent without permission, and what is never sent.

use url::Url;

use super::failed::{HttpFailure, address, blame};
use crate::{
    evidence::http::ConnectionFault,
    policy::{self, Gate, Halt},
    rules::{Finding, Findings, View},
    target::is_loopback,
};

rules! {
    /// The URL's host is neither `localhost` nor a loopback address, and `--allow-host` does not
    /// name it.
    ///
    /// A check sends real requests, with the entry's credentials, so it contacts another machine
    /// only when told to. Until then nothing is sent, not even a DNS query. Add `--allow-host HOST`
    /// if the server is yours to test.
    REMOTE_NOT_ALLOWED = "remote-not-allowed", Transport,
        "The host is not on this machine, and was not allowed",
        "https://modelcontextprotocol.io/docs/tutorials/security/security_best_practices",
        owner: Server;

    /// A credential would travel unencrypted: over `http://` to another machine, or through a
    /// proxy.
    ///
    /// Anyone on the way could read it, so the request is not sent, and no option changes that. A
    /// client with this entry does send it. Use the server's `https://` URL, or a tunnel to a local
    /// port such as `ssh -L`.
    CLEARTEXT_CREDENTIAL = "cleartext-credential", Transport,
        "A credential would be sent unencrypted",
        spec!("basic/authorization/security-considerations"),
        owner: User, rank: Symptom, supersedes: [transport::http::proxy::RULES];

    /// The URL or a header cannot be written as HTTP, so no client can send the request.
    ///
    /// The usual cause is a line break pasted into a token, or a colon or a space in a header's
    /// name.
    REQUEST_INVALID = "request-invalid", Transport, "The request cannot be written as HTTP",
        "https://www.rfc-editor.org/rfc/rfc9110#name-fields",
        owner: User, rank: Symptom, supersedes: [transport::http::proxy::RULES];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(remote) = view.target.remote()
        && policy::halt(view) == Some(Halt::Gate(Gate::Host))
    {
        found.push(not_allowed(&remote.url));
    }
    blame(view, found, unsent);
}

fn unsent(failed: &HttpFailure) -> Option<Finding> {
    let finding = match &failed.trace.failure?.fault {
        // For a loopback server, the proxy is what is wrong.
        ConnectionFault::ClearText if !is_loopback(failed.url) => CLEARTEXT_CREDENTIAL
            .error(format!(
                "the credential would go to `{}` unencrypted, so nothing was sent",
                failed.host()
            ))
            .evidence(format!(
                "{} is an http:// URL, and the request carries a credential",
                address(failed.url)
            ))
            .fix(
                "Use the server's `https://` URL, or reach it through a tunnel to a local port, \
                 such as `ssh -L`",
            ),
        ConnectionFault::Unsendable(reason) => REQUEST_INVALID
            .error("the request cannot be written as HTTP")
            .evidence(reason)
            .fix(
                "Correct the URL or the header. A name has no space or colon, and a value is one \
                 line",
            ),
        _ => return None,
    };
    Some(finding)
}

/// The stop for a URL on a host that was not allowed.
pub(crate) fn not_allowed(url: &Url) -> Finding {
    let host = url.host_str().unwrap_or_default();
    let fix = match host {
        "0.0.0.0" | "[::]" => {
            format!(
                "Write `127.0.0.1` in the URL: `{host}` is an address to listen on, not to connect \
                 to"
            )
        }
        _ => format!("If this server is yours to test, add `--allow-host {host}`"),
    };
    REMOTE_NOT_ALLOWED
        .stop(format!(
            "`{host}` is not a loopback host, so it is contacted only with permission"
        ))
        .evidence(format!(
            "nothing was sent to {}, and its name was not looked up",
            url.origin().ascii_serialization()
        ))
        .fix(fix)
        .lifted_by(["--allow-host", host])
}
