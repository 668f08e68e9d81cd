//! A body that is compressed unasked, or otherwise than its label says.

use super::{
    failed::{HttpFailure, blame},
    library::if_refused,
};
use crate::{
    base::Layer,
    evidence::{
        Exchange, Sender,
        http::{ConnectionFault, EncodingFault, Trace, encodings},
    },
    rules::{Attempt, Finding, Findings, View},
    target::{Change, RemoteChange},
};

rules! {
    /// The response is compressed in a way that the request did not ask for, or more than once.
    ///
    /// Every client that was tried reads `gzip` all the same, and some do not read `br`, `deflate`
    /// or `zstd`. A check cannot read `zstd`. Make the server or the proxy respect
    /// `Accept-Encoding`.
    COMPRESSION_FORCED = "compression-forced", Transport, "The response is compressed unasked",
        "https://www.rfc-editor.org/rfc/rfc9110#name-accept-encoding",
        owner: Server;

    /// The body is not what `Content-Encoding` says, so clients fail with errors such as
    /// `incorrect header check`. Most ask for compression and `curl` does not, so it may work
    /// there.
    ///
    /// The usual cause is a proxy written with `fetch`, which inflates the body and passes the
    /// header on. Drop the header where the body is inflated, and keep it where it is not.
    ENCODING_MISMATCH = "content-encoding-mismatch", Transport,
        "The body is not what its Content-Encoding says",
        "https://www.rfc-editor.org/rfc/rfc9110#name-content-encoding",
        owner: Server, rank: Symptom;
}

const RESPECT_THE_REQUEST: &str =
    "Make the server or its proxy compress only as `Accept-Encoding` allows";

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        Some(unreadable(failed)?.evidence_lines(failed.lines()))
    });
    let mut answered = view.exchanges().filter(|exchange| exchange.reply.is_some());
    found.extend(answered.find_map(|exchange| forced(view, exchange)));
}

/// The trial that asks for no compression, if the request of `trace` asked for some.
pub(super) fn without_compression(view: &View, trace: &Trace) -> Attempt {
    let accepted = trace.sent_header("accept-encoding");
    let change = accepted
        .filter(|accepted| *accepted != "identity")
        .map(|_| {
            Change::Remote(RemoteChange::Header {
                name: "Accept-Encoding".to_owned(),
                value: "identity".to_owned(),
            })
        });
    view.attempt(change, Layer::Transport)
}

/// `finding` with `fix`, and with the header that spares the client meanwhile, if that may help.
pub(super) fn with_way_round(finding: Finding, fix: &str, attempt: Attempt) -> Finding {
    let Some(change) = attempt.change() else {
        return finding.fix(fix);
    };
    finding
        .fix(format!(
            "{fix}. Until then, give the client the header `Accept-Encoding: identity`"
        ))
        .change(change)
}

fn unreadable(failed: &HttpFailure) -> Option<Finding> {
    let ConnectionFault::Encoding(fault) = failed.fault()? else {
        return None;
    };
    let attempt = without_compression(failed.view, &failed.trace);
    let finding = match fault {
        EncodingFault::NotAsLabelled(name) => {
            let finding = ENCODING_MISMATCH.error(format!(
                "the response says `Content-Encoding: {name}`, but its body is not that, so \
                 clients cannot read it"
            ));
            let fix = "Remove `Content-Encoding` where the server or a proxy sends the body plain";
            with_way_round(finding, fix, attempt)
        }
        EncodingFault::Unlabelled => {
            let finding = ENCODING_MISMATCH.error(
                "the body is compressed with gzip more often than `Content-Encoding` says, so \
                 clients cannot read it",
            );
            let fix = "Compress it once, and make any proxy pass `Content-Encoding` on";
            with_way_round(finding, fix, attempt)
        }
        EncodingFault::Unsupported(name) => COMPRESSION_FORCED
            .error(format!(
                "the response is compressed with `{name}`, which was not asked for, and which \
                 neither this check nor Node 22 can read"
            ))
            .fix(RESPECT_THE_REQUEST),
    };
    Some(finding)
}

fn forced(view: &View, exchange: &Exchange) -> Option<Finding> {
    if exchange.run.sender != Sender::Mcptriage {
        return None;
    }
    let trace = Trace::new(exchange.http());
    let accepted = trace.sent_header("accept-encoding")?;
    let applied = encodings(trace.headers?);
    if applied.len() > 1 {
        return stacked(view, &applied);
    }
    let name = applied
        .into_iter()
        .find(|name| !accepted.contains(name) && !accepted.contains('*'))?;
    let unasked = format!("the response is compressed with `{name}`, which was not asked for");
    let finding = if_refused(
        &COMPRESSION_FORCED,
        view,
        |library| library.unread_encodings.contains(&name),
        |who| format!("{unasked}, and which {who} cannot read"),
    )
    .unwrap_or_else(|| COMPRESSION_FORCED.warning(&unasked));
    let line = format!(
        "`{}` was sent with `Accept-Encoding: {accepted}`",
        exchange.method()
    );
    Some(finding.evidence(line).fix(RESPECT_THE_REQUEST))
}

fn stacked(view: &View, applied: &[&str]) -> Option<Finding> {
    let finding = if_refused(
        &COMPRESSION_FORCED,
        view,
        |library| library.inflates_once,
        |who| format!("the response is compressed more than once, which {who} cannot read"),
    )?;
    Some(
        finding
            .evidence(format!("Content-Encoding: {}", applied.join(", ")))
            .fix("Compress in the server or in its proxy, not in both"),
    )
}
