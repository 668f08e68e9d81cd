//! The login that the user asked for.

use std::fmt;

/// How to log in, when the user asked for that.
#[derive(Clone, Debug, Default)]
pub(crate) struct Login {
    pub flow: Flow,
    /// A registered client, or the URL of a client's metadata document. Without one, a client is
    /// registered.
    pub client: Option<OAuthClient>,
    /// The scopes to ask for, in place of those that the server names.
    pub scopes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Flow {
    /// The authorization code flow. The redirect is a loopback URL as the provider knows it, by
    /// default on a free port.
    Browser {
        redirect: Option<String>,
        opens_page: bool,
    },
    /// The client logs in as itself, with no person.
    ClientCredentials,
}

#[derive(Clone)]
pub(crate) struct OAuthClient {
    pub id: String,
    pub secret: Option<String>,
}

/// What an entry says of the authorization server, in place of what the MCP server would.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provider {
    pub metadata_url: Option<String>,
    /// Each with its member's name in the metadata.
    pub endpoints: Vec<(&'static str, String)>,
    /// The only one that may be used.
    pub issuer: Option<String>,
}

impl Provider {
    /// Whether a login needs no metadata at all.
    pub(crate) fn is_complete(&self) -> bool {
        ["authorization_endpoint", "token_endpoint"]
            .iter()
            .all(|needed| self.endpoints.iter().any(|(member, _)| member == needed))
    }

    pub(crate) fn addresses(&self) -> impl Iterator<Item = &String> {
        let endpoints = self.endpoints.iter().map(|(_, address)| address);
        endpoints.chain(&self.metadata_url).chain(&self.issuer)
    }
}

impl Login {
    /// This, with what it leaves open taken from `entry`. The entry's secret and redirect belong to
    /// the entry's client, and go to no other.
    pub(crate) fn or(mut self, entry: &Self) -> Self {
        if self.scopes.is_empty() {
            self.scopes.clone_from(&entry.scopes);
        }
        match (&mut self.client, &entry.client) {
            (None, own) => self.client.clone_from(own),
            (Some(given), Some(own)) if given.id == own.id => {
                given.secret = given.secret.take().or_else(|| own.secret.clone());
            }
            (Some(_), _) => return self,
        }
        if let Flow::Browser {
            redirect: open @ None,
            ..
        } = &mut self.flow
            && let Flow::Browser { redirect, .. } = &entry.flow
        {
            open.clone_from(redirect);
        }
        self
    }

    /// The name and the value of each secret that the user gave for the login.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.client
            .iter()
            .filter_map(|client| Some(("client secret", client.secret.as_deref()?)))
    }
}

impl Default for Flow {
    fn default() -> Self {
        Self::Browser {
            redirect: None,
            opens_page: true,
        }
    }
}

impl fmt::Debug for OAuthClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuthClient")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}
