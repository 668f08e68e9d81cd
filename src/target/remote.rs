//! An HTTP server's address, and the route to it.

use std::net::IpAddr;

use rustls::pki_types::CertificateDer;
use url::{Host, Url};

use crate::mcp::HttpTransport;

#[derive(Clone, Debug)]
pub(crate) struct Remote {
    pub url: Url,
    /// Sent with each MCP request, as they were given. Any value may be a credential.
    pub headers: Vec<(String, String)>,
    /// The transport that the client insists on, if it does.
    pub transport: Option<HttpTransport>,
    pub login: Option<super::Login>,
    /// How the config's entry has its client log in. It asks for no login by itself.
    pub entry_login: super::Login,
    pub entry_provider: super::Provider,
    pub route: Route,
    /// The names of the headers whose values were typed on the command line, and so are in the
    /// shell's history.
    pub typed_headers: Vec<String>,
}

/// What the user said about reaching hosts, beside the proxy variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    pub authorities: Vec<Authorities>,
    pub pins: Vec<Pin>,
    /// Loopback hosts are reached without a proxy, whatever the variables say.
    pub direct_loopback: bool,
}

/// The certificates of one `--ca-cert` file.
#[derive(Clone, Debug)]
pub(crate) struct Authorities {
    pub certificates: Vec<CertificateDer<'static>>,
}

/// One `--resolve`: the addresses to use for a host and port, in place of DNS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pin {
    pub host: Host,
    pub port: u16,
    pub addresses: Vec<IpAddr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RemoteChange {
    Url(Url),
    Header {
        name: String,
        value: String,
    },
    Transport(HttpTransport),
    /// The effect of naming the loopback hosts in `NO_PROXY`.
    DirectLoopback,
}

impl Remote {
    pub(crate) fn new(url: Url) -> Self {
        Self {
            url,
            headers: Vec::new(),
            transport: None,
            login: None,
            entry_login: super::Login::default(),
            entry_provider: super::Provider::default(),
            route: Route::default(),
            typed_headers: Vec::new(),
        }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .rfind(|(other, _)| other.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// Replaces any header of that name.
    pub(crate) fn set_header(&mut self, name: &str, value: &str) {
        self.headers
            .retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned(), value.to_owned()));
    }

    /// The login that was asked for, and the entry's.
    pub(crate) fn logins(&self) -> impl Iterator<Item = &super::Login> {
        self.login.iter().chain([&self.entry_login])
    }

    /// Whether a login would need no registration.
    pub(crate) fn has_oauth_client(&self) -> bool {
        self.logins().any(|login| login.client.is_some())
    }

    /// Whether requests to this server carry a credential, in a header or in the URL.
    pub(crate) fn has_credential(&self) -> bool {
        url_has_credential(&self.url)
            || self
                .headers
                .iter()
                .any(|(name, value)| is_credential_header(name, value))
    }
}

impl Route {
    pub(crate) fn pinned(&self, url: &Url) -> Option<&[IpAddr]> {
        let host = url.host()?.to_owned();
        let port = url.port_or_known_default()?;
        self.pins
            .iter()
            .rfind(|pin| pin.host == host && pin.port == port)
            .map(|pin| pin.addresses.as_slice())
    }

    /// Whether a direct connection to `url` stays on this machine.
    pub(crate) fn stays_local(&self, url: &Url) -> bool {
        match self.pinned(url) {
            Some(pinned) => pinned.iter().all(|ip| ip.to_canonical().is_loopback()),
            None => is_loopback(url),
        }
    }
}

impl RemoteChange {
    pub(crate) fn apply(&self, remote: &mut Remote) {
        match self {
            Self::Url(url) => remote.url = url.clone(),
            Self::Header { name, value } => remote.set_header(name, value),
            Self::Transport(transport) => remote.transport = Some(*transport),
            Self::DirectLoopback => remote.route.direct_loopback = true,
        }
    }

    /// The options of `check` that make this change. A changed URL needs none: it replaces the old
    /// one. A credential is never offered as something to type.
    pub(crate) fn flags(&self) -> Vec<String> {
        match self {
            Self::Header { name, value } if !is_credential_header(name, value) => {
                vec!["--header".to_owned(), format!("{name}: {value}")]
            }
            _ => Vec::new(),
        }
    }
}

/// Whether one of `hosts`, each a name with or without a port, is the URL's. Nothing is looked up.
pub(crate) fn names_host(hosts: &[String], url: &Url) -> bool {
    let Some(host) = url.host_str() else {
        return false;
    };
    hosts
        .iter()
        .any(|entry| is_name_of(entry, host, url.port_or_known_default()))
}

/// Whether `entry` is `host`, alone or with `port`.
fn is_name_of(entry: &str, host: &str, port: Option<u16>) -> bool {
    let name = match entry.rsplit_once(':') {
        Some((name, written)) if written.parse().ok() == port => name,
        _ => entry,
    };
    // An IPv6 address may be written without its brackets.
    let parsed = Host::parse(name).or_else(|_| Host::parse(&format!("[{entry}]")));
    parsed.is_ok_and(|name| name.to_string().trim_end_matches('.') == host.trim_end_matches('.'))
}

/// Whether the URL's host is `localhost` or a loopback address.
pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

pub(crate) fn is_credential_header(name: &str, value: &str) -> bool {
    ["authorization", "cookie"]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
        || crate::base::secrets::is_secret(name, value)
}

pub(crate) fn url_has_credential(url: &Url) -> bool {
    let has_user = !url.username().is_empty() || url.password().is_some();
    has_user
        || url
            .query_pairs()
            .any(|(name, value)| crate::base::secrets::is_secret(&name, &value))
}
