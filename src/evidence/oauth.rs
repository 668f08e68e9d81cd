//! What was learnt about the server's OAuth chain.

#[derive(Debug, Default)]
pub struct OAuthFacts {}
