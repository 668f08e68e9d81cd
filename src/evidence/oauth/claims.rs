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
        let [_, payload, _] = token.splitn(4, '.').collect::<Vec<_>>()[..] else {
            return None;
        };
        let claims: Value =
            serde_json::from_slice(&URL_SAFE_NO_PAD.decode(payload.trim_end_matches('=')).ok()?)
                .ok()?;
        let time = |name: &str| Timestamp::from_second(claims[name].as_f64()? as i64).ok();
        let scopes = ["scope", "scp", "scopes"]
            .into_iter()
            .flat_map(|name| strings(&claims[name]));
        claims.is_object().then(|| Self {
            expires: time("exp"),
            not_before: time("nbf"),
            audiences: strings(&claims["aud"]).map(str::to_owned).collect(),
            issuer: claims["iss"].as_str().map(str::to_owned),
            scopes: scopes
                .flat_map(str::split_whitespace)
                .map(str::to_owned)
                .collect(),
        })
    }

    /// The claims as a line of evidence.
    pub(crate) fn describe(&self) -> Option<String> {
        let words = |name: &str, list: &[String]| {
            (!list.is_empty()).then(|| format!("{name} {}", list.join(" ")))
        };
        let parts = [
            self.expires.map(|time| format!("exp {time}")),
            self.not_before.map(|time| format!("nbf {time}")),
            words("aud", &self.audiences),
            words("iss", self.issuer.as_slice()),
            words("scope", &self.scopes),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty())
            .then(|| format!("the token's claims (unverified): {}", parts.join(", ")))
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
