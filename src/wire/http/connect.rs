//! One connection, built stage by stage: TCP, a proxy's tunnel, TLS, HTTP/1.1.

use std::{error::Error, io, sync::Arc};

use bytes::Bytes;
use http::header::{HOST, PROXY_AUTHORIZATION, USER_AGENT};
use http_body_util::Full;
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use rustls::{
    AlertDescription, CertificateError, ClientConfig, ProtocolVersion, pki_types::ServerName,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::{Instant, timeout_at},
};
use url::Url;

use super::{
    dial::dial,
    proxy::Hop,
    trust::{Stores, Verifier},
};
use crate::{
    evidence::http::{Connection, ConnectionFault, RequestFailure, Stage, Tls, TlsProblem},
    target::Route,
};

/// More than the strictest client reads, so that a rule can say which clients fail.
const MOST_HEADERS: usize = 500;

pub(crate) type RequestSender = http1::SendRequest<Full<Bytes>>;

trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

pub(crate) struct Connector {
    pub route: Route,
    pub stores: Arc<Stores>,
}

impl Connector {
    pub(crate) async fn connect(
        &self,
        url: &Url,
        hop: Option<&Hop>,
        deadline: Instant,
    ) -> Result<(RequestSender, Connection), RequestFailure> {
        let proxy = hop.map(|hop| hop.proxy.clone());
        let at_the_server = |fault| RequestFailure {
            url: url.clone(),
            proxy: proxy.clone(),
            at_proxy: false,
            fault,
        };
        let on_the_way = |fault| RequestFailure {
            at_proxy: hop.is_some(),
            ..at_the_server(fault)
        };

        let first = match hop {
            Some(hop) => hop
                .url
                .as_ref()
                .ok_or_else(|| on_the_way(ConnectionFault::UnusableProxy))?,
            None => url,
        };
        let (tcp, address, passed_over) = dial(first, &self.route, deadline)
            .await
            .map_err(on_the_way)?;
        let mut io: Box<dyn Io> = Box::new(tcp);
        let mut tls = None;
        if hop.is_some() && first.scheme() == "https" {
            (io, _) = self
                .encrypt(io, first, deadline)
                .await
                .map_err(on_the_way)?;
        }
        if url.scheme() == "https" {
            if let Some(hop) = hop {
                let tunnel = timeout_at(deadline, tunnel(io, url, hop)).await;
                io = tunnel
                    .unwrap_or(Err(ConnectionFault::TimedOut(Stage::Tunnel)))
                    .map_err(on_the_way)?;
            }
            (io, tls) = self
                .encrypt(io, url, deadline)
                .await
                .map_err(at_the_server)?;
        }
        let sender = start_http(io).await.map_err(at_the_server)?;
        let connection = Connection {
            address,
            passed_over,
            proxy,
            tls,
        };
        Ok((sender, connection))
    }

    async fn encrypt(
        &self,
        io: Box<dyn Io>,
        url: &Url,
        deadline: Instant,
    ) -> Result<(Box<dyn Io>, Option<Tls>), ConnectionFault> {
        #[allow(
            deprecated,
            reason = "the other provider adds post-quantum key exchange, and needs more build tools"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Arc::new(Verifier {
            stores: self.stores.clone(),
            algorithms: provider.signature_verification_algorithms,
            chain: Default::default(),
            trust: Default::default(),
        });
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(unsendable)?
            .dangerous();
        let mut config = builder
            .with_custom_certificate_verifier(verifier.clone())
            .with_no_client_auth();
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        let host = url
            .host_str()
            .unwrap_or_default()
            .trim_matches(['[', ']'])
            .to_owned();
        let name = ServerName::try_from(host).map_err(unsendable)?;

        let handshake = timeout_at(
            deadline,
            tokio_rustls::TlsConnector::from(Arc::new(config)).connect(name, io),
        );
        let stream = handshake
            .await
            .map_err(|_| ConnectionFault::TimedOut(Stage::Tls))?
            .map_err(|error| ConnectionFault::Tls {
                problem: tls_problem(&error).unwrap_or(TlsProblem::Closed),
                chain: verifier.seen_chain(),
            })?;
        let is_newest = stream.get_ref().1.protocol_version() == Some(ProtocolVersion::TLSv1_3);
        let version = if is_newest { "TLS 1.3" } else { "TLS 1.2" };
        let tls = verifier.trust.get().map(|&trust| Tls {
            version,
            trust,
            chain: verifier.seen_chain(),
        });
        Ok((Box::new(stream), tls))
    }
}

async fn start_http(io: Box<dyn Io>) -> Result<RequestSender, ConnectionFault> {
    let (sender, connection) = http1::Builder::new()
        .max_headers(MOST_HEADERS)
        .handshake(TokioIo::new(io))
        .await
        .map_err(http_fault)?;
    tokio::spawn(connection.with_upgrades());
    Ok(sender)
}

async fn tunnel(io: Box<dyn Io>, url: &Url, hop: &Hop) -> Result<Box<dyn Io>, ConnectionFault> {
    let authority = format!(
        "{}:{}",
        url.host_str().unwrap_or_default(),
        url.port_or_known_default().unwrap_or(443)
    );
    let mut request = http::Request::connect(&authority)
        .header(HOST, &authority)
        .header(USER_AGENT, super::USER_AGENT);
    if let Some(authorization) = &hop.authorization {
        request = request.header(PROXY_AUTHORIZATION, authorization);
    }
    let request = request.body(Full::default()).map_err(unsendable)?;
    let response = start_http(io)
        .await?
        .send_request(request)
        .await
        .map_err(http_fault)?;
    if !response.status().is_success() {
        return Err(ConnectionFault::Tunnel {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
        });
    }
    let upgraded = hyper::upgrade::on(response).await.map_err(http_fault)?;
    Ok(Box::new(TokioIo::new(upgraded)))
}

fn unsendable(error: impl Error) -> ConnectionFault {
    ConnectionFault::Unsendable(error.to_string())
}

pub(crate) fn http_fault(error: hyper::Error) -> ConnectionFault {
    let cause = std::iter::successors(Some(&error as &dyn Error), |&error| error.source())
        .last()
        .unwrap_or(&error);
    // Under TLS 1.3 a server's demand for a client certificate surfaces only at the first read.
    let io_error = error.source().and_then(|cause| cause.downcast_ref());
    match io_error.and_then(tls_problem) {
        Some(problem) => ConnectionFault::Tls {
            problem,
            chain: Vec::new(),
        },
        None if error.is_parse() => ConnectionFault::NotHttp(error.to_string()),
        None => ConnectionFault::Closed(cause.to_string()),
    }
}

fn tls_problem(error: &io::Error) -> Option<TlsProblem> {
    use CertificateError::*;
    let problem = match error.get_ref()?.downcast_ref::<rustls::Error>()? {
        rustls::Error::InvalidCertificate(problem) => match problem {
            UnknownIssuer | BadSignature => TlsProblem::Untrusted,
            Expired | ExpiredContext { .. } => TlsProblem::Expired,
            NotValidYet | NotValidYetContext { .. } => TlsProblem::NotYetValid,
            NotValidForName | NotValidForNameContext { .. } => TlsProblem::WrongName,
            other => TlsProblem::Other(format!("the certificate cannot be used: {other}")),
        },
        rustls::Error::InvalidMessage(_) => TlsProblem::NotTls,
        rustls::Error::AlertReceived(
            AlertDescription::CertificateRequired | AlertDescription::BadCertificate,
        ) => TlsProblem::WantsClientCertificate,
        other => TlsProblem::Other(other.to_string()),
    };
    Some(problem)
}
