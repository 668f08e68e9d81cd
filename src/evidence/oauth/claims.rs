//! What a JSON Web Token says of itself. Nothing here checks its signature.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use serde_json::Value;

/// The only claims that are read. The others identify a person.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Claims {
    pub expires: Option<Timestamp>,
    pub not_before: Option<Timestamp>,
    pub audiences: Vec<String>,
    pub issuer: Option<String>,
    pub scopes: Vec<String>,
}

impl Claims {
    /// `None` unless `token` is a JWT.
    pub(crate) fn read(token: &str) -> Option<Self> {
        let parts: Vec<&str> = token.splitn(4, '.').collect();
        let [_header, payload, _signature] = parts[..] else {
            return None;
        };
        let payload = URL_SAFE_NO_PAD.decode(payload.trim_end_matches('=')).ok()?;
        let claims: Value = serde_json::from_slice(&payload).ok()?;
        if !claims.is_object() {
            return None;
        }
        let scopes = ["scope", "scp", "scopes"]
            .into_iter()
            .flat_map(|name| strings(&claims[name]))
            .flat_map(str::split_whitespace);
        Some(Self {
            expires: time(&claims["exp"]),
            not_before: time(&claims["nbf"]),
            audiences: strings(&claims["aud"]).map(str::to_owned).collect(),
            issuer: claims["iss"].as_str().map(str::to_owned),
            scopes: scopes.map(str::to_owned).collect(),
        })
    }

    /// The claims as a line of evidence.
    pub(crate) fn describe(&self) -> Option<String> {
        let mut parts = Vec::new();
        if let Some(time) = self.expires {
            parts.push(format!("exp {time}"));
        }
        if let Some(time) = self.not_before {
            parts.push(format!("nbf {time}"));
        }
        if !self.audiences.is_empty() {
            parts.push(format!("aud {}", self.audiences.join(" ")));
        }
        if let Some(issuer) = &self.issuer {
            parts.push(format!("iss {issuer}"));
        }
        if !self.scopes.is_empty() {
            parts.push(format!("scope {}", self.scopes.join(" ")));
        }
        if parts.is_empty() {
            return None;
        }
        let parts = parts.join(", ");
        Some(format!("the token's claims (unverified): {parts}"))
    }
}

/// A claim that is one string or a list of them.
fn strings(claim: &Value) -> impl Iterator<Item = &str> {
    claim
        .as_array()
        .map_or(std::slice::from_ref(claim), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}

fn time(claim: &Value) -> Option<Timestamp> {
    Timestamp::from_second(claim.as_f64()? as i64).ok()
}
