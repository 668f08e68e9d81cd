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
        let mut all = Vec::new();
        for (name, value) in &remote.headers {
            if is_credential(name, value) {
                all.push(Self {
                    place: CredentialPlace::Header(name.clone()),
                    value: value.clone(),
                });
            }
        }
        for (name, value) in remote.url.query_pairs() {
            if is_credential(&name, &value) {
                all.push(Self {
                    place: CredentialPlace::Query(name.into()),
                    value: value.into(),
                });
            }
        }
        if let Some(password) = remote.url.password() {
            all.push(Self {
                place: CredentialPlace::UrlPassword,
                value: password.into(),
            });
        }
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
    let has_telling_name =
        parts.iter().any(|part| lower.contains(part)) && !lower.contains("idempotency");
    has_telling_name || crate::base::secrets::is_secret(name, value)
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
