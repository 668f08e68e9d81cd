//! An event stream whose events sit in a buffer on the way.

use super::{
    compression::{with_way_round, without_compression},
    failed::{HttpFailure, blame, gateway_name},
};
use crate::{
    evidence::{
        Transport,
        http::{EVENT_STREAM, Trace},
    },
    mcp,
    rules::{Attempt, Finding, Findings, View},
};

rules! {
    /// Events do not arrive when they are sent, because something on the way buffers or compresses
    /// the stream.
    ///
    /// The client waits for an event that sits in a proxy's buffer, and times out. In nginx set
    /// `proxy_buffering off; gzip off;`, or have the server send `X-Accel-Buffering: no`.
    STREAM_BUFFERED = "stream-buffered", Transport, "The event stream is held back",
        spec!("basic/transports/streamable-http"),
        owner: Proxy, rank: Symptom,
        supersedes: [transport::http::session::SESSION_LOST, transport::http::path::RULES];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        Some(compressed_reply(failed)?.evidence_lines(failed.lines()))
    });
}

fn compressed_reply(failed: &HttpFailure) -> Option<Finding> {
    let trace = &failed.trace;
    trace.encoding()?;
    failed.exchange.gave_up()?;
    // A slow tool leaves a stream just as empty, so it takes a request that is answered at once.
    let is_held = failed.exchange.run.transport == Transport::StreamableHttp
        && failed.exchange.method() != mcp::TOOLS_CALL
        && trace.is_success()
        && trace.has_type(EVENT_STREAM);
    is_held.then(|| held_back(failed, trace, "the reply"))
}

/// `what` never came on `stream`.
pub(super) fn held_back(failed: &HttpFailure, stream: &Trace, what: &str) -> Finding {
    let holder = gateway_name(&failed.trace).unwrap_or("a proxy or the server");
    let never = format!("the URL serves an event stream, but {what} never arrives");
    // A compressor can hold back the head too, and then only the trial gives it away.
    let attempt = without_compression(failed.view, stream);
    if stream.encoding().is_some() || matches!(attempt, Attempt::Worked(_)) {
        let finding = STREAM_BUFFERED.error(format!(
            "{never}: {holder} compresses it, which seems to hold it back"
        ));
        let fix = "Exempt `text/event-stream` from compression, or flush the compressor after \
                   each event";
        return with_way_round(finding, fix, attempt);
    }
    STREAM_BUFFERED
        .error(format!("{never}: {holder} seems to buffer it"))
        .fix(
            "Turn off buffering and compression for this path in the proxy (nginx: \
             `proxy_buffering off; gzip off;`), or have the server send `X-Accel-Buffering: no` \
             and flush each event",
        )
        .change(attempt.change())
}
