//! A body that is compressed unasked, or otherwise than its label says.

use http::HeaderMap;

use super::{
    failed::{HttpFailure, blame},
    library::if_refused,
};
use crate::{
    base::Layer,
    evidence::{
        Exchange, Sender,
        http::{ConnectionFault, EncodingFault, Trace, encoding_label, encodings},
    },
    rules::{Attempt, Finding, Findings, View},
    target::{Change, RemoteChange},
};

rules! {
    /// The response is compressed in a way that the request did not ask for, or more than once.
    ///
    /// Every client that was tried reads `gzip` all the same, and some do not read `br`, `deflate`
    /// or `zstd`, or a name in capitals. Make the server or the proxy respect `Accept-Encoding`.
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

const REMOVE_THE_LABEL: &str =
    "Remove `Content-Encoding` where the server or a proxy sends the body plain";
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
            with_way_round(finding, REMOVE_THE_LABEL, attempt)
        }
        EncodingFault::Unlabelled => {
            let finding = ENCODING_MISMATCH.error(
                "the body is compressed with gzip more often than `Content-Encoding` says, so \
                 clients cannot read it",
            );
            let fix = "Compress it once, and make any proxy pass `Content-Encoding` on";
            with_way_round(finding, fix, attempt)
        }
        EncodingFault::Unfinished => {
            let finding = ENCODING_MISMATCH.error(format!(
                "the gzip body does not end with its checksum, so {} cannot read it",
                failed.view.target.client?.name
            ));
            let fix = "Make the server close its compressor before it ends the response";
            with_way_round(finding, fix, attempt)
        }
        EncodingFault::Headerless => {
            let finding = ENCODING_MISMATCH.error(format!(
                "the `deflate` body has no zlib header, so {} cannot read it",
                failed.view.target.client?.name
            ));
            let fix = "Make the server compress with gzip, or in zlib's format";
            with_way_round(finding, fix, attempt)
        }
        EncodingFault::Unread(name) => unknown_label(failed.view, name, failed.trace.headers?)?,
    };
    Some(finding)
}

fn forced(view: &View, exchange: &Exchange) -> Option<Finding> {
    if exchange.run.sender != Sender::Mcptriage {
        return None;
    }
    let trace = Trace::new(exchange.http());
    let accepted = trace.sent_header("accept-encoding")?;
    let headers = trace.headers?;
    let applied = encodings(headers);
    if applied.len() > 1 {
        return stacked(view, &applied);
    }
    let name = *applied.first()?;
    let label = encoding_label(headers);
    if let Some(client) = view.target.client
        && !client.web.library.undoes(name, label)
    {
        return Some(passed_over(client.name, label));
    }
    let is_asked_for = accepted.contains(name) || accepted.contains('*');
    if is_asked_for && label.contains(name) {
        return None;
    }
    let finding = unknown_label(view, name, headers).unwrap_or_else(|| {
        COMPRESSION_FORCED
            .warning(format!(
                "the response is compressed with `{name}`, which was not asked for"
            ))
            .fix(RESPECT_THE_REQUEST)
    });
    let line = format!(
        "`{}` was sent with `Accept-Encoding: {accepted}`",
        exchange.method()
    );
    Some(finding.evidence(line))
}

/// For a body that is compressed with `name`, if any client would leave it so.
fn unknown_label(view: &View, name: &str, headers: &HeaderMap) -> Option<Finding> {
    let label = encoding_label(headers);
    let finding = if_refused(
        &COMPRESSION_FORCED,
        view,
        |library| !library.undoes(name, label),
        |who| format!("the response is compressed with `{label}`, which {who} cannot read"),
    )?;
    Some(finding.fix(if label.contains(name) {
        RESPECT_THE_REQUEST
    } else {
        "Write the value of `Content-Encoding` in lower case, and compress only as \
         `Accept-Encoding` allows"
    }))
}

/// A reply that was read although the client does not know its label was never compressed.
fn passed_over(client: &str, label: &str) -> Finding {
    ENCODING_MISMATCH
        .warning(format!(
            "the response says `Content-Encoding: {label}`, but its body is plain. {client} reads \
             it, and other clients do not"
        ))
        .fix(REMOVE_THE_LABEL)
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
