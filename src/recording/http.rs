//! HTTP events as they are stored, and back.

use std::{io::ErrorKind, net::SocketAddr};

use http::{HeaderMap, HeaderName};
use url::Url;

use super::{
    format::{RecordBody, StoredCertificate},
    shape,
};
use crate::evidence::http::{
    Certificate, ConnectionFault, Dial, HttpEvent, RequestFailure, SESSION_HEADER, Stage,
    TlsProblem,
};

/// Headers whose values are stored. Any other may hold a credential or an argument, so only its
/// name is.
const PLAIN: [&str; 23] = [
    "accept",
    "accept-encoding",
    "access-control-allow-headers",
    "access-control-allow-origin",
    "access-control-expose-headers",
    "allow",
    "cache-control",
    "content-encoding",
    "content-length",
    "content-type",
    "date",
    "location",
    "mcp-method",
    "mcp-protocol-version",
    "origin",
    "retry-after",
    "sec-fetch-mode",
    "server",
    "transfer-encoding",
    "user-agent",
    "via",
    "www-authenticate",
    "x-accel-buffering",
];
const SCHEMES: [&str; 3] = ["Bearer ", "Basic ", "DPoP "];
const TLS_CAUSES: [(&str, TlsProblem); 7] = [
    ("tls_untrusted", TlsProblem::Untrusted),
    ("tls_expired", TlsProblem::Expired),
    ("tls_not_yet_valid", TlsProblem::NotYetValid),
    ("tls_wrong_name", TlsProblem::WrongName),
    ("not_tls", TlsProblem::NotTls),
    ("tls_closed", TlsProblem::Closed),
    ("tls_client_certificate", TlsProblem::WantsClientCertificate),
];

/// The protocol's own headers repeat the body, where their values are no secret.
pub(crate) fn may_hold_credential(name: &HeaderName) -> bool {
    !PLAIN.contains(&name.as_str()) && !name.as_str().starts_with("mcp-") && name != "last-event-id"
}

pub(crate) fn to_entry<M>(event: HttpEvent) -> Option<RecordBody<M>> {
    let body = match event {
        HttpEvent::Request { verb, url, headers } => RecordBody::Request {
            verb,
            url: without_query_values(url.as_str()),
            headers: stored(&headers),
        },
        HttpEvent::Response { status, headers } => RecordBody::Response {
            status,
            headers: stored(&headers),
        },
        HttpEvent::Failed(failure) => failed(failure.fault),
        HttpEvent::StreamBegan => RecordBody::StreamBegan,
        HttpEvent::StreamEnded => RecordBody::StreamEnded,
        HttpEvent::Endpoint(endpoint) => RecordBody::Endpoint(without_query_values(&endpoint)),
        HttpEvent::MisnamedEvent(name) => RecordBody::MisnamedEvent(name),
        _ => return None,
    };
    Some(body)
}

/// `server` is the URL that the run was recorded for.
pub(crate) fn to_event(body: RecordBody, server: &Url) -> Option<HttpEvent> {
    let event = match body {
        RecordBody::Request { verb, url, headers } => HttpEvent::Request {
            verb,
            url: url.parse().unwrap_or_else(|_| server.clone()),
            headers: live(&headers),
        },
        RecordBody::Response { status, headers } => HttpEvent::Response {
            status,
            headers: live(&headers),
        },
        RecordBody::Failed {
            cause,
            text,
            addresses,
            certificates,
        } => HttpEvent::Failed(Box::new(RequestFailure {
            url: server.clone(),
            proxy: None,
            at_proxy: false,
            fault: live_fault(&cause, text, &addresses, certificates),
        })),
        RecordBody::Body(text) => HttpEvent::Body(text),
        RecordBody::StreamBegan => HttpEvent::StreamBegan,
        RecordBody::StreamEnded => HttpEvent::StreamEnded,
        RecordBody::Endpoint(endpoint) => HttpEvent::Endpoint(endpoint),
        RecordBody::MisnamedEvent(name) => HttpEvent::MisnamedEvent(name),
        RecordBody::UnfinishedEvent(data) => HttpEvent::UnfinishedEvent(data),
        _ => return None,
    };
    Some(event)
}

/// The headers among stored ones whose names are those of credentials.
pub(crate) fn credentials(headers: &HeaderMap) -> Vec<(String, String)> {
    let mut credentials = Vec::new();
    for (name, value) in headers {
        if may_hold_credential(name) && is_credential_name(name.as_str()) {
            let value = String::from_utf8_lossy(value.as_bytes());
            credentials.push((name.to_string(), value.into_owned()));
        }
    }
    credentials
}

fn is_credential_name(name: &str) -> bool {
    ["authorization", "key", "token"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// The fault that the members of [`RecordBody::Failed`] stand for.
fn live_fault(
    cause: &str,
    text: String,
    addresses: &[SocketAddr],
    certificates: Vec<StoredCertificate>,
) -> ConnectionFault {
    if let Some((_, problem)) = TLS_CAUSES.into_iter().find(|(name, _)| *name == cause) {
        let chain = certificates.into_iter().map(live_certificate).collect();
        return ConnectionFault::Tls { problem, chain };
    }
    match cause {
        "dns" => ConnectionFault::Dns(text),
        "refused" => tcp_fault(addresses, ErrorKind::ConnectionRefused),
        "unreachable" => tcp_fault(addresses, ErrorKind::HostUnreachable),
        "tls_timeout" => ConnectionFault::TimedOut(Stage::Tls),
        "clear_text" => ConnectionFault::ClearText,
        "not_http" => ConnectionFault::NotHttp(text),
        _ => ConnectionFault::Closed(text),
    }
}

fn tcp_fault(addresses: &[SocketAddr], error: ErrorKind) -> ConnectionFault {
    let dials = addresses.iter().map(|&address| Dial { address, error });
    ConnectionFault::Tcp(dials.collect())
}

/// The stored name of a fault's cause.
fn cause_of(fault: &ConnectionFault) -> &'static str {
    match fault {
        ConnectionFault::Tls { problem, .. } => TLS_CAUSES
            .iter()
            .find(|(_, known)| known == problem)
            .map_or("other", |(name, _)| name),
        ConnectionFault::Dns(_) | ConnectionFault::TimedOut(Stage::Dns) => "dns",
        ConnectionFault::Tcp(dials)
            if dials
                .iter()
                .any(|dial| dial.error == ErrorKind::ConnectionRefused) =>
        {
            "refused"
        }
        ConnectionFault::Tcp(_) => "unreachable",
        ConnectionFault::TimedOut(Stage::Tls) => "tls_timeout",
        ConnectionFault::ClearText => "clear_text",
        ConnectionFault::NotHttp(_) => "not_http",
        _ => "other",
    }
}

fn failed<M>(fault: ConnectionFault) -> RecordBody<M> {
    let cause = cause_of(&fault);
    let addresses = match &fault {
        ConnectionFault::Tcp(dials) => dials.iter().map(|dial| dial.address).collect(),
        _ => Vec::new(),
    };
    let certificates = match &fault {
        ConnectionFault::Tls { chain, .. } => {
            chain.iter().cloned().map(stored_certificate).collect()
        }
        _ => Vec::new(),
    };
    let text = match fault {
        ConnectionFault::Dns(text)
        | ConnectionFault::NotHttp(text)
        | ConnectionFault::Closed(text) => text,
        fault => fault.to_string(),
    };
    RecordBody::Failed {
        cause: cause.to_owned(),
        text,
        addresses,
        certificates,
    }
}

fn stored_certificate(live: Certificate) -> StoredCertificate {
    StoredCertificate {
        subject: live.subject,
        issuer: live.issuer,
        names: live.names,
        not_before: live.not_before,
        not_after: live.not_after,
    }
}

fn live_certificate(stored: StoredCertificate) -> Certificate {
    Certificate {
        subject: stored.subject,
        issuer: stored.issuer,
        names: stored.names,
        not_before: stored.not_before,
        not_after: stored.not_after,
    }
}

fn stored(headers: &HeaderMap) -> Vec<(String, String)> {
    headers
        .iter()
        .map(|(name, value)| {
            (
                name.to_string(),
                stored_value(name.as_str(), value.as_bytes()),
            )
        })
        .collect()
}

fn stored_value(name: &str, value: &[u8]) -> String {
    let text = String::from_utf8_lossy(value);
    match name {
        "location" => without_query_values(&text),
        SESSION_HEADER => shape::fingerprint(value),
        _ if PLAIN.contains(&name) || text.is_empty() => text.into_owned(),
        _ => {
            let scheme = SCHEMES.into_iter().find(|scheme| text.starts_with(scheme));
            format!("{}<secret>", scheme.unwrap_or_default())
        }
    }
}

fn live(headers: &[(String, String)]) -> HeaderMap {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), value.try_into()) {
            _ = map.try_append(name, value);
        }
    }
    map
}

/// A query holds session ids, OAuth codes and keys, under any name.
pub(crate) fn without_query_values(url: &str) -> String {
    let Some((place, query)) = url.split_once('?') else {
        return url.to_owned();
    };
    let names = query.split('&').map(|pair| match pair.split_once('=') {
        Some((name, _)) => format!("{name}=-"),
        None => "-".to_owned(),
    });
    format!("{place}?{}", names.collect::<Vec<_>>().join("&"))
}
