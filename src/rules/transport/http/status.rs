//! Error statuses that no more exact rule has explained.

use super::failed::{HttpFailure, blame, gateway_name};
use crate::rules::{Finding, Findings, View};

const STATUSES: &str = "https://www.rfc-editor.org/rfc/rfc9110#name-status-codes";

rules! {
    /// A proxy or a gateway answered that the MCP server behind it is down, unreachable or too
    /// slow.
    ///
    /// The URL and the network are right as far as the gateway. Check that the server is running,
    /// and that the gateway has its address and port. A 504 is the gateway's own time limit.
    GATEWAY_ERROR = "gateway-error", Transport, "A gateway cannot reach the server", STATUSES,
        owner: Proxy, rank: CatchAll,
        supersedes: [
            HTTP_REJECTED,
            transport::silence::NO_RESPONSE,
            transport::http::reply::UNREADABLE
        ];

    /// The server failed with HTTP 500 while it handled an ordinary request.
    ///
    /// The exception is in its log. When every request fails, the usual causes are an MCP
    /// application mounted in FastAPI or Starlette without its lifespan
    /// (`Task group is not initialized`), and one transport shared by all requests in TypeScript.
    SERVER_ERROR = "server-error", Transport, "The server fails with an internal error", STATUSES,
        owner: Server, rank: CatchAll,
        supersedes: [
            HTTP_REJECTED,
            transport::silence::NO_RESPONSE,
            transport::http::reply::UNREADABLE
        ];

    /// An ordinary request was refused with an HTTP status, and no MCP reply.
    ///
    /// Something in front of the MCP handler refused it. The status and the body in the evidence
    /// say why.
    HTTP_REJECTED = "http-rejected", Transport, "The request is refused before it reaches MCP",
        STATUSES,
        owner: Server, rank: CatchAll,
        supersedes: [transport::silence::NO_RESPONSE, transport::http::reply::UNREADABLE];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        Some(server_side(failed)?.evidence_lines(failed.lines()))
    });
    blame(view, found, |failed| {
        Some(rejected(failed)?.evidence_lines(failed.lines()))
    });
}

fn server_side(failed: &HttpFailure) -> Option<Finding> {
    match failed.trace.status? {
        // An error that MCP gave for this very request is judged by its own code.
        _ if failed.is_mcps_own_error() => None,
        status if failed.is_gateway_error() => Some(gateway(failed, status)),
        status @ 500.. => Some(internal(failed, status)),
        _ => None,
    }
}

fn gateway(failed: &HttpFailure, status: u16) -> Finding {
    let gateway = match gateway_name(&failed.trace) {
        Some(name) => format!("the gateway ({name})"),
        None => "a proxy or gateway".to_owned(),
    };
    let (message, fix) = match status {
        503 => (
            format!(
                "the service is unavailable: it is starting or overloaded, or {gateway} has no \
                 healthy server"
            ),
            "Try again shortly. If it lasts, check that the server is running and passes the \
             gateway's health check",
        ),
        504 | 522 | 524 => (
            format!("{gateway} gave up waiting for the MCP server behind it"),
            "Find what the server waits for in its log, or raise the gateway's time limit (nginx: \
             `proxy_read_timeout`)",
        ),
        525 | 526 => (
            format!("{gateway} failed in TLS with the MCP server behind it"),
            "Give the server behind the gateway a valid certificate",
        ),
        _ => (
            format!("{gateway} got no answer from the MCP server behind it"),
            "Start the server, and check the address and port that the gateway forwards to",
        ),
    };
    GATEWAY_ERROR
        .error(format!("{message} (HTTP {status})"))
        .fix(fix)
}

fn internal(failed: &HttpFailure, status: u16) -> Finding {
    const LIFESPAN: &str =
        "give the outer app the MCP app's lifespan, which runs its session manager";
    let is_python = failed.trace.header("server").is_some_and(|server| {
        ["uvicorn", "hypercorn"]
            .iter()
            .any(|name| server.contains(name))
    });
    let has_answered = failed.view.heard();
    let lacks_lifespan = failed.says(&[
        "task group is not initialized",
        "task group was not initialized",
    ]);
    let fix = if lacks_lifespan {
        format!("The MCP app is mounted but never started: {LIFESPAN}")
    } else if !has_answered && is_python {
        format!(
            "Read the exception in the server's log. If it is `Task group is not initialized`, \
             {LIFESPAN}"
        )
    } else if !has_answered && failed.trace.body == Some("") {
        "Read the exception in the server's log. If it says that a transport cannot be reused, \
         create a new one for each request"
            .to_owned()
    } else {
        "Read the exception in the server's log".to_owned()
    };
    SERVER_ERROR
        .error(format!(
            "the server fails with HTTP {status} on `{}`",
            failed.exchange.method()
        ))
        .fix(fix)
}

fn rejected(failed: &HttpFailure) -> Option<Finding> {
    // If either handshake got a JSON-RPC answer, MCP is there, and the protocol rules know more.
    let reached_mcp =
        failed.exchange.reply.is_some() || (failed.is_handshake() && failed.view.heard());
    let status = failed.trace.status?;
    if status < 300 || status == 429 || reached_mcp {
        return None;
    }
    let fix = match status {
        413 => "Raise the limit on a request's size (nginx: `client_max_body_size`)",
        422 => {
            "Pass the JSON-RPC body to the MCP SDK as it is: the framework validates it against \
             some other model"
        }
        426 => {
            "Use the server's Streamable HTTP URL: this one wants a WebSocket, or a proxy speaks \
             HTTP/1.0 to it"
        }
        431 => "Send fewer or shorter headers, or raise the server's limit for them",
        _ => "Look for this request in the logs of the server and of any proxy, and check the URL",
    };
    let finding = HTTP_REJECTED
        .error(format!(
            "`{}` is refused with HTTP {status}",
            failed.exchange.method()
        ))
        .fix(fix);
    Some(finding)
}
