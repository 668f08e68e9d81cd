//! What was learnt about credentials: the server's refusal, its OAuth chain, and a login.

pub(crate) mod address;
mod chain;
mod challenge;
mod claims;
mod credential;
mod login;
mod refusal;
mod shapes;

pub(crate) use chain::{Chain, Document, Fetch, FetchOutcome, MetadataReply, Unusable};
pub(crate) use challenge::Challenge;
pub(crate) use claims::Claims;
pub(crate) use credential::Credential;
pub(crate) use login::{Grant, LoginFacts, LoginFault};
pub(crate) use refusal::{REFUSAL_PHRASES, Refusal, mentions};
pub(crate) use shapes::DocumentKind;

#[derive(Debug, Default)]
pub(crate) struct OAuthFacts {
    pub chain: Option<Chain>,
    /// A check logs in at most once.
    pub login: Option<LoginFacts>,
}

impl OAuthFacts {
    /// The name and the value of every secret that the login made or received.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.login
            .iter()
            .flat_map(|login| &login.secrets)
            .map(|(name, value)| (*name, value.as_str()))
    }

    /// What the login gave, if there was one and it succeeded.
    pub(crate) fn grant(&self) -> Option<&Grant> {
        self.login.as_ref()?.outcome.as_ref().ok()
    }
}
