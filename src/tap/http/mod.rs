//! Stands in front of an HTTP server, on loopback only.

mod passing;
mod recorder;

use std::{
    convert::Infallible,
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use passing::{Passing, RelayedExchange};
use recorder::{HttpObservation, HttpRecorder};
use tokio::{net::TcpListener, time::Instant};
use url::{Position, Url};

use super::{Recording, tape::Tape};
use crate::{
    base::limits::MESSAGE_BYTES,
    target::{Remote, Target, is_loopback, tapped},
    wire::http::{Client, Request, Unrecorded},
};

/// Headers about one connection, which no relay may pass on.
const HOP_BY_HOP: [&str; 7] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
];
const CONNECT_LIMIT: Duration = Duration::from_secs(30);

type RelayResponse = http::Response<Either<Passing, Full<Bytes>>>;

pub(crate) struct HttpTap {
    listener: TcpListener,
    relay: Arc<Relay>,
}

struct Relay {
    server: Url,
    client: Client,
    tape: Tape<HttpObservation>,
    exchanges: AtomicU64,
}

impl HttpTap {
    /// Port 0 takes any free port. `remote` is the target's, and is contacted only if it is
    /// loopback or `allowed`.
    pub(crate) async fn bind(
        port: u16,
        target: &Target,
        remote: &Remote,
        allowed: &[String],
        recording: Recording,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let client = Client::with(remote.route.clone(), &target.host, allowed);
        let tape = Tape::start(recording.into_writer(target), HttpRecorder::default())?;
        let relay = Arc::new(Relay {
            server: remote.url.clone(),
            client,
            tape,
            exchanges: AtomicU64::new(0),
        });
        Ok(Self { listener, relay })
    }

    /// The URL for a client to use in place of `server`. The tap adds the query, which may hold a
    /// key.
    pub(crate) fn url_for(server: &Url, port: u16) -> String {
        format!(
            "http://{}{}",
            SocketAddr::from((Ipv4Addr::LOCALHOST, port)),
            server.path()
        )
    }

    pub(crate) fn port(&self) -> u16 {
        self.listener
            .local_addr()
            .map_or(0, |address| address.port())
    }

    /// Relays until it is dropped.
    pub(crate) async fn run(self) -> Infallible {
        loop {
            let Ok((stream, _)) = self.listener.accept().await else {
                // Such as too many open files, which passes when a connection ends.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            _ = stream.set_nodelay(true);
            let relay = self.relay.clone();
            let respond = service_fn(move |request| relay.clone().respond(request));
            tokio::spawn(
                http1::Builder::new()
                    .auto_date_header(false)
                    .serve_connection(TokioIo::new(stream), respond),
            );
        }
    }
}

impl Drop for HttpTap {
    fn drop(&mut self) {
        self.relay.tape.finish();
    }
}

impl Relay {
    async fn respond(
        self: Arc<Self>,
        request: http::Request<Incoming>,
    ) -> Result<RelayResponse, Infallible> {
        let (head, body) = request.into_parts();
        // The server never sees this name, so its own defence against DNS rebinding has to be made
        // here.
        let Some(own) = loopback_host(&head.headers) else {
            return Ok(refusal(
                StatusCode::FORBIDDEN,
                "the Host header does not name this machine",
            ));
        };
        let (query, meant) = tapped::split_query(head.uri.query());
        // Its credentials are for another server.
        if meant.is_some_and(|origin| origin != self.server.origin().ascii_serialization()) {
            return Ok(refusal(
                StatusCode::CONFLICT,
                "this tap stands in front of another server",
            ));
        }
        let Ok(body) = Limited::new(body, MESSAGE_BYTES).collect().await else {
            return Ok(refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                "the request broke off, or is larger than 64 MiB",
            ));
        };
        let mut headers = end_to_end(head.headers);
        headers.remove(header::HOST);
        let request = Request {
            verb: head.method,
            url: self.upstream(head.uri.path(), query.as_deref()),
            headers,
            body: body.to_bytes(),
            has_secret_body: false,
            is_repeatable: false,
        };
        Ok(self.forward(&request, &own).await)
    }

    /// `own` is the tap's URL, as the client knows it.
    async fn forward(&self, request: &Request, own: &Url) -> RelayResponse {
        let number = self.exchanges.fetch_add(1, Ordering::Relaxed) + 1;
        let mut exchange = RelayedExchange::begin(&self.tape, number, request);
        let deadline = Instant::now() + CONNECT_LIMIT;
        let response = match self.client.send(request, deadline, &mut Unrecorded).await {
            Ok(response) => response,
            Err(failure) => {
                let reply = refusal(StatusCode::BAD_GATEWAY, &failure.to_string());
                exchange.failed(failure);
                return reply;
            }
        };
        exchange.answered(response.status, &response.headers);
        let body = Passing::new(response.body.into_incoming(), exchange);
        let mut reply = RelayResponse::new(Either::Left(body));
        *reply.status_mut() =
            StatusCode::from_u16(response.status).unwrap_or(StatusCode::BAD_GATEWAY);
        *reply.headers_mut() = end_to_end(response.headers);
        if let Some(location) = self.location_through_tap(own, reply.headers()) {
            reply.headers_mut().insert(header::LOCATION, location);
        }
        reply
    }

    /// Only the path and the query come from the client, so no request can reach another host.
    fn upstream(&self, path: &str, query: Option<&str>) -> Url {
        let mut url = self.server.clone();
        url.set_path(path);
        if query.is_some() || url.path() != self.server.path() {
            url.set_query(query);
        }
        url
    }

    /// A redirect within the server must stay within the tap, or the client would go round it.
    fn location_through_tap(&self, own: &Url, headers: &HeaderMap) -> Option<HeaderValue> {
        let location = Url::parse(headers.get(header::LOCATION)?.to_str().ok()?).ok()?;
        if location.origin() != self.server.origin() {
            return None;
        }
        let moved = [
            &own[..Position::BeforePath],
            &location[Position::BeforePath..],
        ]
        .concat();
        HeaderValue::try_from(moved).ok()
    }
}

/// The URL that the `Host` header names, if that is this machine.
fn loopback_host(headers: &HeaderMap) -> Option<Url> {
    let host = headers.get(header::HOST)?.to_str().ok()?;
    Url::parse(&format!("http://{host}"))
        .ok()
        .filter(is_loopback)
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
    headers
}

fn refusal(status: StatusCode, reason: &str) -> RelayResponse {
    let mut reply = RelayResponse::new(Either::Right(format!("mcptriage tap: {reason}\n").into()));
    *reply.status_mut() = status;
    reply.headers_mut().insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static("text/plain; charset=utf-8"),
    );
    reply
}
