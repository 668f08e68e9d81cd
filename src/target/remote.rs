//! An HTTP server's address, and the route to it.

use url::Url;

#[derive(Clone, Debug)]
pub struct Remote {
    pub url: Url,
    /// Sent with each MCP request, as they were given. Any value may be a credential.
    pub headers: Vec<(String, String)>,
    /// The transport that the client insists on, if it does.
    pub transport: Option<HttpTransport>,
    pub login: Option<crate::probe::oauth::Login>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HttpTransport {
    Streamable,
    /// The HTTP+SSE transport of 2024-11-05.
    OldSse,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RemoteChange {
    Url(Url),
    Header { name: String, value: String },
    Transport(HttpTransport),
}

impl Remote {
    pub fn new(url: Url) -> Self {
        Self { url, headers: Vec::new(), transport: None, login: None }
    }
}

impl RemoteChange {
    pub fn apply(&self, remote: &mut Remote) {
        match self {
            Self::Url(url) => remote.url = url.clone(),
            Self::Header { name, value } => {
                remote.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
                remote.headers.push((name.clone(), value.clone()));
            }
            Self::Transport(transport) => remote.transport = Some(*transport),
        }
    }

    /// The options of `check` that make this change. A changed URL needs none: it replaces the old one.
    pub fn flags(&self) -> Vec<String> {
        Vec::new()
    }
}
