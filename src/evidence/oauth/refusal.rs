//! An answer in which the server turns a request down because of who is asking.

use std::collections::HashSet;

use http::HeaderMap;
use jiff::Timestamp;
use serde_json::Value;

use super::Challenge;
use crate::{
    evidence::{Exchange, Observations, Sender, http::Trace},
    mcp,
};

#[derive(Debug)]
pub(crate) struct Refusal<'a> {
    pub exchange: Exchange<'a>,
    /// `None` over stdio.
    pub status: Option<u16>,
    headers: Option<&'a HeaderMap>,
    pub challenge: Option<Challenge>,
    /// The server's explanation: the body, the JSON-RPC error or the tool's error text.
    pub reason: String,
}

/// Words that make a 400 a matter of credentials. A bare "token" is not one: JSON parsers complain
/// of tokens too.
const CREDENTIAL_WORDS: &[&str] = &[
    "authorization",
    "bearer",
    "api key",
    "apikey",
    "access token",
    "auth token",
    "credential",
    "credentials",
];

/// Phrases that show a refusal where no HTTP status does.
pub(crate) const REFUSAL_PHRASES: &[&str] = &[
    "401 unauthorized",
    "unauthenticated",
    "not authenticated",
    "authentication required",
    "authentication failed",
    "requires authentication",
    "bad credentials",
    "invalid credential",
    "invalid credentials",
    "credential invalid",
    "missing credentials",
    "invalid api key",
    "incorrect api key",
    "missing api key",
    "api key not valid",
    "api key is invalid",
    "api key is missing",
    "api key is required",
    "api key required",
    "invalid auth",
    "invalid access token",
    "invalid bearer token",
    "access token expired",
    "access token has expired",
    "insufficient scope",
    "missing scope",
    "status code 401",
    "http 401",
];

impl<'a> Refusal<'a> {
    /// The first refusal that keeps a client from the server's tools.
    pub(crate) fn find(seen: &Observations<'a>) -> Option<Self> {
        const NEEDED: [&str; 5] = [
            mcp::INITIALIZE,
            mcp::INITIALIZED,
            mcp::DISCOVER,
            mcp::TOOLS_LIST,
            mcp::TOOLS_CALL,
        ];
        // A recorded client meets a 401, logs in and asks again, so only what it never got past
        // counts.
        let mut overcome = HashSet::new();
        let mut first = None;
        for exchange in seen.exchanges().rev() {
            let method = exchange.method();
            if !NEEDED.contains(&method) {
                continue;
            }
            match Self::read(exchange) {
                Some(_) if overcome.contains(method) || is_other_era(exchange, seen) => {}
                Some(refusal) => first = Some(refusal),
                None if exchange.run.sender == Sender::Client => {
                    overcome.insert(method);
                }
                None => {}
            }
        }
        first
    }

    fn read(exchange: &Exchange<'a>) -> Option<Self> {
        let Trace {
            status,
            headers,
            body,
            ..
        } = Trace::new(exchange.http());
        let reason = match status {
            Some(400 | 401 | 403) => {
                error_text(exchange).unwrap_or_else(|| body.unwrap_or_default().to_owned())
            }
            Some(200..300) | None => error_text(exchange)?,
            Some(_) => return None,
        };
        let challenge = headers.and_then(|headers| Challenge::read(headers, "www-authenticate"));
        let refusal = Self {
            exchange: exchange.clone(),
            status,
            headers,
            challenge,
            reason,
        };
        if !refusal.is_about_credentials() {
            return None;
        }
        Some(refusal)
    }

    fn is_about_credentials(&self) -> bool {
        // A complaint about a call's arguments may well name one called `api_key`.
        let is_about_arguments = self.is_call()
            && self.exchange.reply.and_then(mcp::Message::error_code) == Some(mcp::INVALID_PARAMS);
        match self.status {
            Some(401) => true,
            Some(403) => {
                self.challenge.is_some() || crate::evidence::http::refusal(&self.exchange).is_none()
            }
            _ if is_about_arguments => false,
            Some(400) if self.challenge.is_some() || self.says(CREDENTIAL_WORDS) => true,
            _ => self.says(REFUSAL_PHRASES) || self.says_only_unauthorized(),
        }
    }

    /// A tool also calls a path or a table "unauthorized", so the word counts only alone or beside
    /// a credential.
    fn says_only_unauthorized(&self) -> bool {
        let is_last_word = self
            .reason
            .to_lowercase()
            .trim_end_matches(['.', '"', '}'])
            .ends_with("unauthorized");
        if is_last_word && self.reason.split_whitespace().count() <= 4 {
            return true;
        }
        self.says(&["unauthorized"])
            && (self.says(&["401", "token"]) || self.says(CREDENTIAL_WORDS))
    }

    pub(crate) fn is_call(&self) -> bool {
        self.exchange.method() == mcp::TOOLS_CALL
    }

    /// Whether only the text of an error shows the refusal. No client offers a login then.
    pub(crate) fn is_in_band(&self) -> bool {
        self.status.is_none_or(|status| status < 300)
    }

    /// Whether a client would answer this by logging in. A call qualifies only with a 401: its tool
    /// has not run.
    pub(crate) fn invites_login(&self) -> bool {
        let is_bearer = self.challenge.as_ref().is_some_and(Challenge::is_bearer);
        self.status == Some(401) || (is_bearer && !self.is_call() && !self.is_in_band())
    }

    /// A parameter of the challenge.
    pub(crate) fn param(&self, name: &str) -> Option<&str> {
        self.challenge.as_ref()?.param(name)
    }

    /// Whether the reason or the challenge's error has one of these phrases.
    pub(crate) fn says(&self, phrases: &[&str]) -> bool {
        self.words().any(|text| mentions(text, phrases))
    }

    /// Everything that the server said about why.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        [
            self.param("error"),
            self.param("error_description"),
            Some(&self.reason),
        ]
        .into_iter()
        .flatten()
    }

    /// The response's headers, with their names in lower case.
    pub(crate) fn headers(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.headers
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
    }

    /// The challenge under a name that a gateway gave it, such as
    /// `x-amzn-remapped-www-authenticate`.
    pub(crate) fn renamed_challenge(&self) -> Option<&'a str> {
        self.headers()
            .map(|(name, _)| name)
            .find(|name| name.ends_with("-www-authenticate"))
    }

    /// The time by the server's own clock, which is the one that a token is held to.
    pub(crate) fn server_time(&self) -> Option<Timestamp> {
        let (_, date) = self.headers().find(|(name, _)| *name == "date")?;
        jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(date)
            .ok()
    }
}

/// Whether `text` has one of the lower-case `phrases` as whole words, whatever its case and
/// punctuation.
pub(crate) fn mentions(text: &str, phrases: &[&str]) -> bool {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let spaced = format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase());
    phrases
        .iter()
        .any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

/// A gateway that knows only one era's methods refuses the other's handshake, whoever asks.
fn is_other_era(exchange: &Exchange, seen: &Observations) -> bool {
    if ![mcp::DISCOVER, mcp::INITIALIZE].contains(&exchange.method()) {
        return false;
    }
    seen.handshakes
        .iter()
        .any(|other| other.era != exchange.request.era() && other.agreed().is_some())
}

/// The JSON-RPC error, or else the text of a tool's own error.
fn error_text(exchange: &Exchange) -> Option<String> {
    if let Some(text) = exchange.reply?.error_text() {
        return Some(text);
    }
    if exchange.method() != mcp::TOOLS_CALL {
        return None;
    }
    let result = exchange.result()?;
    if result["isError"] != Value::Bool(true) {
        return None;
    }
    let blocks = result["content"].as_array()?;
    let texts: Vec<&str> = blocks
        .iter()
        .filter_map(|block| block["text"].as_str())
        .collect();
    Some(texts.join(" "))
}
