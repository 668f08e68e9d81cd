//! How far a request got: DNS, TCP, a proxy, TLS, HTTP.

use std::{fmt, io, net::SocketAddr};

use http::HeaderMap;
use jiff::Timestamp;
use url::Url;

#[derive(Clone, Debug)]
pub(crate) struct Connection {
    /// The address of the server, or of the proxy if there is one.
    pub address: SocketAddr,
    /// The addresses that were tried first, and failed.
    pub passed_over: Vec<Dial>,
    pub proxy: Option<Proxy>,
    pub tls: Option<Tls>,
}

/// A failed attempt to connect to one address.
#[derive(Clone, Debug)]
pub(crate) struct Dial {
    pub address: SocketAddr,
    pub error: io::ErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Proxy {
    /// The environment variable that named it.
    pub variable: &'static str,
    /// Its scheme, host and port. Empty if the variable cannot be read.
    pub address: String,
    pub has_credential: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Tls {
    pub version: &'static str,
    pub trust: Trust,
    pub chain: Vec<Certificate>,
}

/// The first set of authorities that vouched for a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    /// Mozilla's list, which Node and Python's `certifi` bundle.
    Public,
    /// The file that `NODE_EXTRA_CA_CERTS` names.
    NodeExtra,
    /// A `--ca-cert` file.
    Given,
    System,
}

#[derive(Clone, Debug)]
pub(crate) struct Certificate {
    pub subject: String,
    pub issuer: String,
    /// The host names and addresses that it is valid for.
    pub names: Vec<String>,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
}

/// Why a request got no complete response.
#[derive(Clone, Debug)]
pub(crate) struct RequestFailure {
    pub url: Url,
    pub proxy: Option<Proxy>,
    /// The fault lies on the way to the proxy, or in the proxy's own answer.
    pub at_proxy: bool,
    pub fault: ConnectionFault,
}

#[derive(Clone, Debug)]
pub(crate) enum ConnectionFault {
    /// The host gate. Nothing was looked up or sent.
    NotAllowed,
    /// A credential would have left this machine, or reached a proxy, unencrypted. Nothing was
    /// sent.
    ClearText,
    /// The request cannot be written as HTTP.
    Unsendable(String),
    /// The proxy variable holds no `http://` or `https://` URL.
    UnusableProxy,
    Dns(String),
    Tcp(Vec<Dial>),
    /// The proxy refused `CONNECT`.
    Tunnel {
        status: u16,
        headers: HeaderMap,
    },
    /// The chain is as the peer sent it, its own certificate first.
    Tls {
        problem: TlsProblem,
        chain: Vec<Certificate>,
    },
    TimedOut(Stage),
    /// The connection ended before the response did.
    Closed(String),
    NotHttp(String),
    /// The body is longer than this many bytes.
    TooLarge(usize),
    Encoding(EncodingFault),
}

/// Why a body cannot be inflated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EncodingFault {
    /// It is not in this encoding, which its header names.
    NotAsLabelled(&'static str),
    /// It is gzip after all that its header names has been undone.
    Unlabelled,
    /// It is compressed, under a label that the client's library does not know.
    Unread(&'static str),
    /// It is gzip that stops before its checksum, or has a wrong one.
    Unfinished,
    /// It is `deflate` without zlib's header.
    Headerless,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TlsProblem {
    Untrusted,
    Expired,
    NotYetValid,
    WrongName,
    /// The peer answered with something other than TLS.
    NotTls,
    /// The peer hung up during the handshake.
    Closed,
    WantsClientCertificate,
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Dns,
    Tunnel,
    Tls,
    Response,
}

impl Certificate {
    pub(crate) fn is_self_signed(&self) -> bool {
        self.subject == self.issuer
    }
}

impl std::error::Error for RequestFailure {}

/// One line of evidence. It never holds the URL's path, query or password.
impl fmt::Display for RequestFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.url.origin().ascii_serialization();
        match &self.proxy {
            Some(proxy) if self.at_proxy => write!(f, "{proxy}: {}", self.fault),
            Some(proxy) => write!(f, "{origin} through {proxy}: {}", self.fault),
            None => write!(f, "{origin}: {}", self.fault),
        }
    }
}

impl fmt::Display for ConnectionFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAllowed => f.write_str("not contacted, since `--allow-host` does not name it"),
            Self::ClearText => {
                f.write_str("not contacted, since a credential would travel unencrypted")
            }
            Self::Unsendable(reason) => f.write_str(reason),
            Self::UnusableProxy => f.write_str("not an `http://` or `https://` proxy URL"),
            Self::Dns(error) => write!(f, "DNS: {error}"),
            Self::Tcp(dials) => {
                let dials: Vec<String> = dials.iter().map(Dial::to_string).collect();
                write!(f, "TCP: {}", dials.join("; "))
            }
            Self::Tunnel { status, .. } => write!(f, "CONNECT was answered with HTTP {status}"),
            Self::Tls { problem, .. } => write!(f, "TLS: {problem}"),
            Self::TimedOut(Stage::Dns) => f.write_str("DNS: no answer in time"),
            Self::TimedOut(Stage::Tunnel) => f.write_str("CONNECT: no answer in time"),
            Self::TimedOut(Stage::Tls) => {
                f.write_str("TLS: the handshake was not answered in time")
            }
            Self::TimedOut(Stage::Response) => f.write_str("HTTP: no complete response in time"),
            Self::Closed(error) => write!(f, "HTTP: {error}"),
            Self::NotHttp(error) => write!(f, "the answer is not HTTP/1.1 ({error})"),
            Self::TooLarge(bytes) => write!(f, "the response is longer than {bytes} bytes"),
            Self::Encoding(fault) => fault.fmt(f),
        }
    }
}

impl fmt::Display for EncodingFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAsLabelled(name) => write!(f, "the body is labelled {name}, and is not that"),
            Self::Unlabelled => f.write_str("the body is gzip, and is not labelled so"),
            Self::Unread(name) => write!(f, "the body is {name}, which the client leaves as it is"),
            Self::Unfinished => f.write_str("the body is gzip, and does not end with its checksum"),
            Self::Headerless => f.write_str("the body is deflate, and has no zlib header"),
        }
    }
}

impl fmt::Display for TlsProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Untrusted => "no trusted authority vouches for the certificate",
            Self::Expired => "a certificate has expired",
            Self::NotYetValid => "a certificate is not valid yet",
            Self::WrongName => "the certificate is for another name",
            Self::NotTls => "the answer to the handshake is not TLS",
            Self::Closed => "the connection was closed during the handshake",
            Self::WantsClientCertificate => "the server asks for a client certificate",
            Self::Other(error) => error,
        })
    }
}

impl fmt::Display for Dial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.address, self.error)
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.address.as_str() {
            "" => write!(f, "the proxy in {}", self.variable),
            address => write!(f, "the proxy {address} (from {})", self.variable),
        }
    }
}

impl fmt::Display for Trust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Public => "a public authority",
            Self::NodeExtra => "NODE_EXTRA_CA_CERTS",
            Self::Given => "--ca-cert",
            Self::System => "the system's store",
        })
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = day(self.not_before);
        let to = day(self.not_after);
        write!(
            f,
            "{}, issued by {}, valid from {from} to {to}",
            self.subject, self.issuer
        )
    }
}

fn day(time: Timestamp) -> String {
    time.to_string().chars().take_while(|c| *c != 'T').collect()
}
