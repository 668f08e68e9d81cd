//! Plain HTTP requests, behind the host gate. No redirect is followed, and no credential is added.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{
    HeaderMap, HeaderName, HeaderValue, Method,
    header::{ACCEPT_ENCODING, HOST, PROXY_AUTHORIZATION, USER_AGENT},
};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::{
    Inflater,
    connect::{Connector, RequestSender, http_fault},
    pool::Pool,
    proxy::{Hop, ProxySettings},
    round_trip::HttpLog,
    trust::Stores,
};
use crate::{
    base::Host,
    clients::{HttpLibrary, Proxies},
    evidence::http::{ConnectionFault, HttpEvent, Proxy, RequestFailure, is_event_stream},
    target::{Route, Target, is_credential_header, is_loopback, names_host, url_has_credential},
};

/// Node's limit, from DNS to the end of the TLS handshake.
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// Room for all that the protocol adds to a request.
const USUAL_HEADERS: usize = 12;

/// Clones share their open connections.
#[derive(Clone)]
pub(crate) struct Client {
    shared: Arc<Shared>,
    pool: Arc<Pool>,
}

struct Shared {
    allowed: Vec<String>,
    proxies: ProxySettings,
    library: &'static HttpLibrary,
    connector: Connector,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub verb: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// The body holds a credential. Those in the headers and the URL are noticed without this.
    pub has_secret_body: bool,
    /// Sending it twice does no harm. Only then is it sent again, if the server has just closed the
    /// used connection that it went on.
    pub is_repeatable: bool,
}

/// A response whose body is `Bytes`, or still arriving.
#[derive(Debug)]
pub(crate) struct Response<B = Bytes> {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: B,
}

/// Dropping it closes the connection, unless the body has ended.
#[derive(Debug)]
pub(crate) struct Body {
    incoming: Incoming,
    inflater: Inflater,
    url: Url,
    proxy: Option<Proxy>,
}

/// What came of waiting for more of a body.
pub(super) enum BodyPart {
    Chunk(Bytes),
    End,
    Broken(Box<RequestFailure>),
    TimedOut,
}

impl Client {
    /// With the route that leads to `target`.
    pub(crate) fn new(target: &Target, allowed_hosts: &[String]) -> Self {
        let route = target
            .remote()
            .map(|remote| remote.route.clone())
            .unwrap_or_default();
        let proxies = target
            .client
            .map_or(Proxies::USUAL, |client| client.launcher.proxies);
        let library = target
            .client
            .map_or(&HttpLibrary::UNKNOWN, |client| &client.web.library);
        Self::through(proxies, library, route, &target.host, allowed_hosts)
    }

    pub(crate) fn with(route: Route, host: &Host, allowed_hosts: &[String]) -> Self {
        Self::through(
            Proxies::USUAL,
            &HttpLibrary::UNKNOWN,
            route,
            host,
            allowed_hosts,
        )
    }

    fn through(
        proxies: Proxies,
        library: &'static HttpLibrary,
        route: Route,
        host: &Host,
        allowed_hosts: &[String],
    ) -> Self {
        let connector = Connector {
            stores: Arc::new(Stores::new(&route, host)),
            route,
        };
        let proxies = ProxySettings::new(&host.env, proxies);
        let shared = Shared {
            allowed: allowed_hosts.to_vec(),
            proxies,
            library,
            connector,
        };
        Self {
            shared: Arc::new(shared),
            pool: Arc::default(),
        }
    }

    /// A client on the same route that has connections of its own, and keeps them.
    pub(super) fn fork(&self) -> Self {
        let fork = Self {
            shared: self.shared.clone(),
            pool: Arc::default(),
        };
        fork.keep_connections();
        fork
    }

    /// See [`Pool::keep_connections`].
    pub(crate) fn keep_connections(&self) {
        self.pool.keep_connections();
    }

    /// The head of the response. `deadline` bounds only the making of a connection, which is all
    /// that `log` is told.
    pub(crate) async fn send(
        &self,
        request: &Request,
        deadline: Instant,
        log: &mut impl HttpLog,
    ) -> Result<Response<Body>, RequestFailure> {
        let hop = self.hop(&request.url);
        self.admit(request, hop.as_ref())
            .map_err(|fault| self.failure(request, fault))?;
        let mut used = self.pool.take(request).await;
        loop {
            let is_used = used.is_some();
            let message = request
                .to_hyper(hop.as_ref())
                .map_err(|fault| self.failure(request, fault))?;
            let mut sender = match used.take() {
                Some(sender) => sender,
                None => {
                    self.connect(&request.url, hop.as_ref(), deadline, log)
                        .await?
                }
            };
            match sender.try_send_request(message).await {
                Ok(response) => {
                    self.pool.put(&request.url, sender);
                    let (head, incoming) = response.into_parts();
                    let body = Body {
                        incoming,
                        inflater: Inflater::for_library(&head.headers, self.shared.library),
                        url: request.url.clone(),
                        proxy: hop.map(|hop| hop.proxy),
                    };
                    return Ok(Response {
                        status: head.status.as_u16(),
                        headers: head.headers,
                        body,
                    });
                }
                // The error holds the request if none of it was written.
                Err(error) if is_used && (request.is_repeatable || error.message().is_some()) => {}
                Err(error) => return Err(self.failure(request, http_fault(error.into_error()))),
            }
        }
    }

    async fn connect(
        &self,
        url: &Url,
        hop: Option<&Hop>,
        deadline: Instant,
        log: &mut impl HttpLog,
    ) -> Result<RequestSender, RequestFailure> {
        // Just short of the deadline, so that the stage that hangs can still be named.
        let allowed = deadline
            .saturating_duration_since(Instant::now())
            .mul_f32(0.9)
            .min(CONNECT_LIMIT);
        let deadline = Instant::now() + allowed;
        let (sender, connection) = self.shared.connector.connect(url, hop, deadline).await?;
        log.record(HttpEvent::Connected(Box::new(connection))).await;
        Ok(sender)
    }

    fn hop(&self, url: &Url) -> Option<Hop> {
        if self.shared.connector.route.direct_loopback && is_loopback(url) {
            return None;
        }
        self.shared.proxies.hop(url)
    }

    pub(super) fn failure(&self, request: &Request, fault: ConnectionFault) -> RequestFailure {
        RequestFailure {
            url: request.url.clone(),
            proxy: self.hop(&request.url).map(|hop| hop.proxy),
            at_proxy: false,
            fault,
        }
    }

    /// The host gate, and the rule that no credential leaves this machine in clear text.
    fn admit(&self, request: &Request, hop: Option<&Hop>) -> Result<(), ConnectionFault> {
        let url = &request.url;
        let scheme = url.scheme();
        if scheme != "http" && scheme != "https" {
            return Err(ConnectionFault::Unsendable(format!(
                "`{scheme}:` is not `http:` or `https:`"
            )));
        }
        if !is_loopback(url) && !names_host(&self.shared.allowed, url) {
            return Err(ConnectionFault::NotAllowed);
        }
        let is_exposed = hop.is_some() || !self.shared.connector.route.stays_local(url);
        if scheme == "http" && is_exposed && request.has_credential() {
            return Err(ConnectionFault::ClearText);
        }
        Ok(())
    }
}

impl Request {
    /// It names us as its `User-Agent`, and asks for no compression.
    pub(crate) fn new(verb: Method, url: Url) -> Self {
        let mut headers = HeaderMap::with_capacity(USUAL_HEADERS);
        headers.insert(
            USER_AGENT,
            const { HeaderValue::from_static(super::USER_AGENT) },
        );
        headers.insert(
            ACCEPT_ENCODING,
            const { HeaderValue::from_static("identity") },
        );
        Self {
            is_repeatable: verb == Method::GET,
            verb,
            url,
            headers,
            body: Bytes::new(),
            has_secret_body: false,
        }
    }

    /// Replaces any header of that name. As in `fetch`, white space around the value is dropped.
    /// The error never holds the value.
    pub(crate) fn set_header(&mut self, name: &str, value: &str) -> Result<(), ConnectionFault> {
        let name = HeaderName::try_from(name).map_err(|_| {
            ConnectionFault::Unsendable(
                "a header's name is empty, or holds a space or another forbidden character"
                    .to_owned(),
            )
        })?;
        let value = HeaderValue::from_bytes(value.trim_ascii().as_bytes()).map_err(|_| {
            ConnectionFault::Unsendable(format!(
                "the value of the `{name}` header holds a line break or a control character"
            ))
        })?;
        self.headers.insert(name, value);
        Ok(())
    }

    pub(crate) fn event(&self) -> HttpEvent {
        HttpEvent::Request {
            verb: self.verb.to_string(),
            url: self.url.clone(),
            headers: self.headers.clone(),
        }
    }

    fn has_credential(&self) -> bool {
        // Those that the protocol adds repeat the body, or what the server itself has sent by the
        // same route.
        let mut given = self.headers.iter().filter(|(name, _)| {
            !name.as_str().starts_with("mcp-") && *name != super::transfer::LAST_ID
        });
        self.has_secret_body
            || url_has_credential(&self.url)
            || given.any(|(name, value)| {
                is_credential_header(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))
            })
    }

    fn to_hyper(&self, hop: Option<&Hop>) -> Result<http::Request<Full<Bytes>>, ConnectionFault> {
        let authority = &self.url[Position::BeforeHost..Position::AfterPort];
        let path = &self.url[Position::BeforePath..Position::AfterQuery];
        // A proxy is told the whole URL, unless the request goes through its tunnel.
        let forwarder = if self.url.scheme() == "http" {
            hop
        } else {
            None
        };
        let target = if forwarder.is_some() {
            format!("http://{authority}{path}")
        } else {
            path.to_owned()
        };
        let unsendable = |error: http::Error| ConnectionFault::Unsendable(error.to_string());
        let mut request = http::Request::builder()
            .method(&self.verb)
            .uri(target)
            .body(Full::new(self.body.clone()))
            .map_err(unsendable)?;
        let headers = request.headers_mut();
        *headers = HeaderMap::with_capacity(self.headers.len() + 2);
        let host = HeaderValue::try_from(authority).map_err(|error| unsendable(error.into()))?;
        headers.insert(HOST, host);
        if let Some(authorization) = forwarder.and_then(|hop| hop.authorization.clone()) {
            headers.insert(PROXY_AUTHORIZATION, authorization);
        }
        headers.extend(self.headers.clone());
        Ok(request)
    }
}

impl<B> Response<B> {
    pub(crate) fn event(&self) -> HttpEvent {
        HttpEvent::Response {
            status: self.status,
            headers: self.headers.clone(),
        }
    }

    pub(crate) fn is_event_stream(&self) -> bool {
        is_event_stream(&self.headers)
    }
}

impl Body {
    /// The next piece, inflated. Nothing is lost at the deadline, and a flood of bytes cannot put
    /// it off.
    pub(super) async fn next(&mut self, deadline: Instant) -> BodyPart {
        while Instant::now() < deadline {
            let frame = match timeout_at(deadline, self.incoming.frame()).await {
                Ok(Some(Ok(frame))) => frame,
                Ok(Some(Err(error))) => {
                    return BodyPart::Broken(Box::new(self.failure(http_fault(error))));
                }
                Ok(None) => {
                    return match self.inflater.finish() {
                        Ok(()) => BodyPart::End,
                        Err(fault) => BodyPart::Broken(Box::new(self.failure(fault))),
                    };
                }
                Err(_) => break,
            };
            let Ok(bytes) = frame.into_data() else {
                continue;
            };
            match self.inflater.inflate(bytes) {
                Ok(bytes) if bytes.is_empty() => {}
                Ok(bytes) => return BodyPart::Chunk(bytes),
                Err(fault) => return BodyPart::Broken(Box::new(self.failure(fault))),
            }
        }
        BodyPart::TimedOut
    }

    /// For a caller that passes the body on as it came.
    pub(crate) fn into_incoming(self) -> Incoming {
        self.incoming
    }

    pub(super) fn failure(&self, fault: ConnectionFault) -> RequestFailure {
        RequestFailure {
            url: self.url.clone(),
            proxy: self.proxy.clone(),
            at_proxy: false,
            fault,
        }
    }
}
