//! Which HTTP failures end a check. A handshake that fails in another way may yet succeed in the
//! other era.

use crate::evidence::{
    Observations, Transport,
    http::{ConnectionFault, FailedExchange, Stage, refusal},
    oauth::Refusal,
};

/// A refused credential is no failure of HTTP.
pub(crate) fn has_failed_for_good(seen: &Observations) -> bool {
    FailedExchange::all(seen).iter().any(is_final) && Refusal::find(seen).is_none()
}

fn is_final(failed: &FailedExchange) -> bool {
    if cannot_connect(failed)
        || is_kept_from_mcp(failed)
        || is_garbled(failed)
        || has_broken_sessions(failed)
    {
        return true;
    }
    let is_choosing_era = failed.is_handshake() && failed.seen.revision().is_none();
    if !is_choosing_era {
        return breaks_conversation(failed);
    }
    match failed.exchange.run.transport {
        // Without its stream, HTTP+SSE has nowhere to post to.
        Transport::OldSse => failed.trace.verb == "GET",
        _ => failed.event_stream().is_some(),
    }
}

fn cannot_connect(failed: &FailedExchange) -> bool {
    let Some(failure) = failed.trace.failure else {
        return failed.has_wrong_scheme() || failed.page_wants_client_certificate();
    };
    match failure.fault {
        ConnectionFault::Closed(_) | ConnectionFault::NotHttp(_) | ConnectionFault::TooLarge(_) => {
            failure.at_proxy
        }
        ConnectionFault::Encoding(_) => false,
        ConnectionFault::TimedOut(stage) => {
            failure.at_proxy || matches!(stage, Stage::Dns | Stage::Tls)
        }
        ConnectionFault::NotAllowed
        | ConnectionFault::ClearText
        | ConnectionFault::Unsendable(_)
        | ConnectionFault::UnusableProxy
        | ConnectionFault::Dns(_)
        | ConnectionFault::Tcp(_)
        | ConnectionFault::Tunnel { .. }
        | ConnectionFault::Tls { .. } => true,
    }
}

/// Whether something in front of the MCP handler answered in its place.
fn is_kept_from_mcp(failed: &FailedExchange) -> bool {
    matches!(failed.trace.status, Some(407 | 429))
        || failed.is_loopback_proxied()
        || failed.is_proxys_page()
        || failed.trace.location().is_some()
        || failed.is_gateway_error()
        || failed.is_web_page()
        || refusal(failed.exchange).is_some()
        || failed.refused_media_header().is_some()
        || failed.lacks_mirrored_header()
}

/// Whether the response is in a form that clients discard.
fn is_garbled(failed: &FailedExchange) -> bool {
    let trace = &failed.trace;
    let is_undecodable = matches!(failed.fault(), Some(ConnectionFault::Encoding(_)));
    trace.is_success()
        && failed.exchange.reply.is_none()
        && (is_undecodable || trace.unfinished_event.is_some())
}

fn has_broken_sessions(failed: &FailedExchange) -> bool {
    failed.refuses_second_client()
        || failed.is_used_up()
        || failed.has_unknown_session()
        || failed.lost_session_header().is_some()
}

/// Whether a server that has agreed on a revision failed to answer in MCP.
fn breaks_conversation(failed: &FailedExchange) -> bool {
    let trace = &failed.trace;
    let broke_off = matches!(
        failed.fault(),
        Some(ConnectionFault::Closed(_) | ConnectionFault::NotHttp(_))
    );
    if broke_off && !trace.is_stream {
        return true;
    }
    match trace.status {
        Some(500..) => !failed.is_mcps_own_error(),
        _ if failed.exchange.reply.is_some() => false,
        Some(300..) => !failed.is_handshake(),
        Some(_) => {
            let has_other_body =
                trace.body.is_some() && failed.exchange.run.transport == Transport::StreamableHttp;
            has_other_body || trace.stream_ended || failed.exchange.stray().next().is_some()
        }
        None => false,
    }
}
