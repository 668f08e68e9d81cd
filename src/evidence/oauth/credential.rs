//! The credentials that a target sends.

use std::fmt;

use super::Claims;
use crate::target::Target;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Credential {
    pub place: CredentialPlace,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CredentialPlace {
    Header(String),
    Query(String),
    UrlPassword,
}

impl Credential {
    /// Every credential that the target sends, `Authorization` first.
    pub(crate) fn all(target: &Target) -> Vec<Self> {
        let Some(remote) = target.remote() else {
            return Vec::new();
        };
        let headers = remote
            .headers
            .iter()
            .filter(|(name, value)| is_credential(name, value));
        let query = remote
            .url
            .query_pairs()
            .filter(|(name, value)| is_credential(name, value));
        let mut all: Vec<Self> = (headers
            .map(|(name, value)| (CredentialPlace::Header(name.clone()), value.clone())))
        .chain(query.map(|(name, value)| (CredentialPlace::Query(name.into()), value.into())))
        .chain(
            remote
                .url
                .password()
                .map(|password| (CredentialPlace::UrlPassword, password.into())),
        )
        .map(|(place, value)| Self { place, value })
        .collect();
        all.sort_by_key(|credential| !credential.is_authorization());
        all
    }

    pub(crate) fn header(&self) -> Option<&str> {
        if let CredentialPlace::Header(name) = &self.place {
            Some(name)
        } else {
            None
        }
    }

    pub(crate) fn is_authorization(&self) -> bool {
        self.header()
            .is_some_and(|name| name.eq_ignore_ascii_case("authorization"))
    }

    /// The value without any scheme before it.
    pub(crate) fn token(&self) -> &str {
        self.value
            .split_whitespace()
            .next_back()
            .unwrap_or_default()
    }

    pub(crate) fn claims(&self) -> Option<Claims> {
        Claims::read(self.token())
    }
}

/// The name is enough, since a broken value does not look like a secret.
fn is_credential(name: &str, value: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let parts = [
        "auth",
        "key",
        "token",
        "secret",
        "password",
        "cookie",
        "credential",
        "jwt",
        "bearer",
    ];
    parts.iter().any(|part| lower.contains(part)) && !lower.contains("idempotency")
        || crate::base::secrets::is_secret(name, value)
}

impl fmt::Display for CredentialPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(name) => write!(f, "the `{name}` header"),
            Self::Query(name) => write!(f, "the URL's `{name}` parameter"),
            Self::UrlPassword => f.write_str("the URL's password"),
        }
    }
}
