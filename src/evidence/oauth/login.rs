//! How a login went.

use std::time::Duration;

use super::{DocumentKind, Fetch};
use crate::mcp::shape::Breaches;

#[derive(Debug)]
pub(crate) struct LoginFacts {
    /// The `resource` that the token was asked for.
    pub resource: String,
    pub scopes: Vec<String>,
    /// Absent with client credentials, which use no browser.
    pub redirect_uri: Option<String>,
    /// The id of the client that this login made at the authorization server.
    pub registered_client: Option<String>,
    /// The answers that served this login, but that some SDK refuses.
    pub misshapen: Vec<(DocumentKind, Breaches)>,
    pub outcome: Result<Grant, LoginFault>,
    pub secrets: Vec<(&'static str, String)>,
}

/// What came with the access token.
#[derive(Clone, Debug)]
pub(crate) struct Grant {
    /// The scopes that were granted, if the answer named them.
    pub scopes: Option<Vec<String>>,
    pub lifetime: Option<Duration>,
    pub has_refresh_token: bool,
}

/// The step at which a login failed, in the order of the steps.
#[derive(Clone, Debug)]
pub(crate) enum LoginFault {
    /// Something failed on this machine, such as listening on the redirect's port.
    Local(String),
    Registration(Fetch),
    /// The login page shows an error and never redirects.
    Page(Fetch),
    /// The browser did not come back in this time.
    NoCallback(Duration),
    /// The callback's `state` is absent, or is not the one that was sent.
    State,
    /// The callback's `iss`, which is not the issuer.
    Issuer(Option<String>),
    /// The callback's `error` and `error_description`.
    Denied(String),
    Token(Fetch),
}
