//! What every finding about a refusal puts on record.

use serde_json::Value;

use crate::{
    base::wording,
    evidence::oauth::{Credential, Refusal},
    rules::{Finding, View, transport::http},
};

/// Adds the server's decision and what it was based on.
pub(crate) fn with_refusal(finding: Finding, refusal: &Refusal, view: &View) -> Finding {
    let evidence = [lines(refusal, view), finding.evidence].concat();
    Finding {
        evidence,
        ..finding
    }
}

fn lines(refusal: &Refusal, view: &View) -> Vec<String> {
    let mut lines = vec![decision(refusal)];
    for (name, value) in refusal.headers() {
        if name.ends_with("www-authenticate") || is_correlation_id(name) {
            lines.push(format!("{name}: {value}"));
        }
    }
    lines.extend(correlation_ids(&refusal.reason));
    let given = Credential::all(&view.target);
    if !given.is_empty() {
        let places = wording::list(given.iter().map(|given| given.place.to_string()));
        lines.push(format!("a credential was sent in {places}"));
    }
    if let Some(claims) = given.iter().find_map(Credential::claims) {
        lines.extend(claims.describe());
    }
    lines
}

/// The request, its outcome, and the server's reason unless the challenge repeats that.
fn decision(refusal: &Refusal) -> String {
    let method = refusal.exchange.method();
    let request = match refusal.exchange.request.id() {
        Some(id) => format!("{method} (id {id})"),
        None => method.to_owned(),
    };
    let outcome = match refusal.status {
        Some(status) if !refusal.is_in_band() => format!("HTTP {status}"),
        _ if refusal.exchange.result().is_some() => "the tool reports an error".to_owned(),
        _ => "error".to_owned(),
    };
    let in_challenge = refusal.param("error_description");
    match summary(&refusal.reason) {
        Some(reason) if in_challenge.is_none_or(|said| !reason.ends_with(said)) => {
            format!("{request}: {outcome}: {reason}")
        }
        _ => format!("{request}: {outcome}"),
    }
}

/// The part of an error body that is meant for people: a page's title, or the message in its JSON.
pub(crate) fn summary(body: &str) -> Option<String> {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let fields = [
        "/error",
        "/error/message",
        "/error_description",
        "/message",
        "/detail",
    ];
    let messages: Vec<&str> = fields
        .iter()
        .filter_map(|field| json.pointer(field)?.as_str())
        .collect();
    let text = match body.trim() {
        _ if !messages.is_empty() => &messages.join(": "),
        page if page.starts_with('<') => return http::gist(page),
        text => text,
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.is_empty() {
        return None;
    }
    Some(words.join(" "))
}

/// The correlation ids in a JSON body.
pub(crate) fn correlation_ids(body: &str) -> Vec<String> {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let fields = [&json, &json["error"]]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten();
    let ids = fields.filter(|(name, _)| is_correlation_id(name));
    ids.filter_map(|(name, value)| Some(format!("{name}: {}", value.as_str()?)))
        .collect()
}

/// Whether a header or field of this name holds an id with which the operator can find a request.
pub(crate) fn is_correlation_id(name: &str) -> bool {
    let name = name.replace(['-', '_'], "").to_ascii_lowercase();
    [
        "requestid",
        "correlationid",
        "traceid",
        "traceparent",
        "cfray",
    ]
    .iter()
    .any(|end| name.ends_with(end))
}
