//! The echo server over Streamable HTTP, on loopback only.

use std::{convert::Infallible, io, net::Ipv4Addr, sync::Arc};

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, request::Parts};
use http_body_util::{BodyExt, Full, Limited, combinators::BoxBody};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use tokio::net::TcpListener;

use super::{Eras, Settings, batch, echo::Echo};
use crate::{
    evidence::http::{SESSION_HEADER, VERSION_HEADER},
    mcp::Revision,
};

const PATH: &str = "/mcp";
/// Pages from anywhere else must not reach a local server through the user's browser.
const ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

type EchoResponse = Response<BoxBody<Bytes, Infallible>>;
/// Each request holds it, and a clone of the SDK's own would copy its settings.
type Service = Arc<StreamableHttpService<Echo, LocalSessionManager>>;

pub(crate) struct HttpServer {
    listener: TcpListener,
    service: Service,
    eras: Eras,
}

impl HttpServer {
    /// Port 0 takes any free port.
    pub(crate) async fn bind(port: u16, settings: Settings) -> io::Result<Self> {
        // The SDK's default already refuses a `Host` that is not loopback.
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(ORIGINS)
            .with_json_response(true)
            .with_legacy_session_mode(settings.eras != Eras::Modern)
            .with_stateless_protocol_metadata_required(settings.eras == Eras::Modern);
        let service =
            StreamableHttpService::new(move || Ok(Echo { settings }), Arc::default(), config);
        Ok(Self {
            listener: TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?,
            service: Arc::new(service),
            eras: settings.eras,
        })
    }

    pub(crate) fn url(&self) -> io::Result<String> {
        Ok(format!("http://{}{PATH}", self.listener.local_addr()?))
    }

    /// Serves until the process is ended.
    pub(crate) async fn run(self) -> io::Result<()> {
        loop {
            let stream = match self.listener.accept().await {
                Ok((stream, _)) => stream,
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
                Err(error) => return Err(error),
            };
            // Without this, each event of a stream waits for the client's delayed acknowledgement.
            _ = stream.set_nodelay(true);
            let service = self.service.clone();
            let eras = self.eras;
            let respond = service_fn(move |request| route(service.clone(), eras, request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), respond));
        }
    }
}

async fn route(
    service: Service,
    eras: Eras,
    request: Request<Incoming>,
) -> Result<EchoResponse, Infallible> {
    let asked = request.headers().get(VERSION_HEADER);
    let is_modern = asked.is_some_and(|asked| asked == Revision::MODERN.as_str());
    if request.uri().path() != PATH {
        let text = format!("Not Found: the MCP endpoint is {PATH}\n");
        return Ok(refusal(StatusCode::NOT_FOUND, text));
    }
    if eras == Eras::Legacy && is_modern {
        // The SDK's own refusal is a modern error, which tells a client not to fall back to
        // `initialize`.
        let text = "Bad Request: unsupported protocol version\n".to_owned();
        return Ok(refusal(StatusCode::BAD_REQUEST, text));
    }
    let may_be_batch = request.method() == Method::POST
        && asked.is_none_or(|asked| asked == batch::REVISION.as_str());
    if may_be_batch {
        return Ok(handle_batch(service, request).await);
    }
    Ok(service.handle(request).await)
}

/// Hands the SDK a batch's messages one at a time. Their event streams, joined, are the batch's
/// reply.
async fn handle_batch(service: Service, request: Request<Incoming>) -> EchoResponse {
    let (head, body) = request.into_parts();
    let Ok(body) = Limited::new(body, service.config.max_request_body_bytes)
        .collect()
        .await
    else {
        return refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            "Payload Too Large\n".to_owned(),
        );
    };
    let body = body.to_bytes();
    let messages = match batch::messages(&body) {
        Some(messages) if head.headers.contains_key(SESSION_HEADER) => messages,
        _ => return post(&service, &head, body).await,
    };
    let (mut joined, ()) = Response::new(()).into_parts();
    let mut events = Vec::new();
    for message in messages {
        let response = post(&service, &head, message.to_string().into()).await;
        let (head, body) = response.into_parts();
        if !head.status.is_success() {
            return Response::from_parts(head, body);
        }
        // A notification's 202 stands only if no message had a reply.
        if events.is_empty() {
            joined = head;
        }
        let Ok(body) = body.collect().await;
        events.extend(body.to_bytes());
    }
    Response::from_parts(joined, Full::from(events).boxed())
}

async fn post(service: &Service, head: &Parts, body: Bytes) -> EchoResponse {
    let request = Request::from_parts(head.clone(), Full::new(body));
    service.handle(request).await
}

fn refusal(status: StatusCode, text: String) -> EchoResponse {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    response
}
