//! HTTP events as they are stored, and back.

use std::io::ErrorKind;

use http::{HeaderMap, HeaderName};
use url::Url;

use super::{
    format::{self, RecordBody},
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
    Some(match event {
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
    })
}

/// `server` is the URL that the run was recorded for.
pub(crate) fn to_event(entry: RecordBody, server: &Url) -> Option<HttpEvent> {
    Some(match entry {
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
        } => {
            let live = |format::StoredCertificate {
                            subject,
                            issuer,
                            names,
                            not_before,
                            not_after,
                        }| Certificate {
                subject,
                issuer,
                names,
                not_before,
                not_after,
            };
            let dials = |error| {
                ConnectionFault::Tcp(
                    addresses
                        .iter()
                        .map(|&address| Dial { address, error })
                        .collect(),
                )
            };
            let tls = TLS_CAUSES
                .into_iter()
                .find(|(name, _)| *name == cause)
                .map(|(_, problem)| problem);
            let fault = match (cause.as_str(), tls) {
                (_, Some(problem)) => ConnectionFault::Tls {
                    problem,
                    chain: certificates.into_iter().map(live).collect(),
                },
                ("dns", _) => ConnectionFault::Dns(text),
                ("refused", _) => dials(ErrorKind::ConnectionRefused),
                ("unreachable", _) => dials(ErrorKind::HostUnreachable),
                ("tls_timeout", _) => ConnectionFault::TimedOut(Stage::Tls),
                ("clear_text", _) => ConnectionFault::ClearText,
                ("not_http", _) => ConnectionFault::NotHttp(text),
                _ => ConnectionFault::Closed(text),
            };
            HttpEvent::Failed(Box::new(RequestFailure {
                url: server.clone(),
                proxy: None,
                at_proxy: false,
                fault,
            }))
        }
        RecordBody::Body(text) => HttpEvent::Body(text),
        RecordBody::StreamBegan => HttpEvent::StreamBegan,
        RecordBody::StreamEnded => HttpEvent::StreamEnded,
        RecordBody::Endpoint(endpoint) => HttpEvent::Endpoint(endpoint),
        RecordBody::MisnamedEvent(name) => HttpEvent::MisnamedEvent(name),
        RecordBody::UnfinishedEvent(data) => HttpEvent::UnfinishedEvent(data),
        _ => return None,
    })
}

/// The headers among stored ones whose names are those of credentials.
pub(crate) fn credentials(headers: &HeaderMap) -> Vec<(String, String)> {
    let is_credential = |name: &str| {
        ["authorization", "key", "token"]
            .iter()
            .any(|ending| name.ends_with(ending))
    };
    let named = headers
        .iter()
        .filter(|(name, _)| may_hold_credential(name) && is_credential(name.as_str()));
    named
        .map(|(name, value)| {
            (
                name.to_string(),
                String::from_utf8_lossy(value.as_bytes()).into_owned(),
            )
        })
        .collect()
}

fn failed<M>(fault: ConnectionFault) -> RecordBody<M> {
    let cause = match &fault {
        ConnectionFault::Tls { problem, .. } => TLS_CAUSES
            .iter()
            .find(|(_, known)| known == problem)
            .map_or("other", |it| it.0),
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
    };
    let addresses = if let ConnectionFault::Tcp(dials) = &fault {
        dials.iter().map(|dial| dial.address).collect()
    } else {
        vec![]
    };
    let stored = |Certificate {
                      subject,
                      issuer,
                      names,
                      not_before,
                      not_after,
                  }| format::StoredCertificate {
        subject,
        issuer,
        names,
        not_before,
        not_after,
    };
    let certificates = if let ConnectionFault::Tls { chain, .. } = &fault {
        chain.iter().cloned().map(stored).collect()
    } else {
        vec![]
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

fn stored(headers: &HeaderMap) -> Vec<(String, String)> {
    let store = |name: &str, value: &[u8]| {
        let text = String::from_utf8_lossy(value);
        match name {
            "location" => without_query_values(&text),
            SESSION_HEADER => shape::fingerprint(value),
            _ if PLAIN.contains(&name) || text.is_empty() => text.into_owned(),
            _ => format!(
                "{}<secret>",
                SCHEMES
                    .into_iter()
                    .find(|scheme| text.starts_with(scheme))
                    .unwrap_or_default()
            ),
        }
    };
    headers
        .iter()
        .map(|(name, value)| (name.to_string(), store(name.as_str(), value.as_bytes())))
        .collect()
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
    let names = query.split('&').map(|pair| {
        pair.split_once('=')
            .map_or("-".to_owned(), |(name, _)| format!("{name}=-"))
    });
    format!("{place}?{}", names.collect::<Vec<_>>().join("&"))
}
