//! What was learnt about credentials: the server's refusal, its OAuth chain, and a login.

pub mod address;
mod chain;
mod challenge;
mod claims;
mod credential;
mod login;
mod refusal;

pub use chain::{Chain, Document, Fetch, FetchOutcome, MetadataReply, Unusable};
pub use challenge::Challenge;
pub use claims::Claims;
pub use credential::Credential;
pub use login::{Grant, LoginFacts, LoginFault};
pub use refusal::{Refusal, mentions};

#[derive(Debug, Default)]
pub struct OAuthFacts {
    pub chain: Option<Chain>,
    /// A check logs in at most once.
    pub login: Option<LoginFacts>,
}

impl OAuthFacts {
    /// The name and the value of every secret that the login made or received.
    pub fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.login.iter().flat_map(|login| &login.secrets).map(|(name, value)| (*name, value.as_str()))
    }

    /// What the login gave, if there was one and it succeeded.
    pub fn grant(&self) -> Option<&Grant> {
        self.login.as_ref()?.outcome.as_ref().ok()
    }
}
