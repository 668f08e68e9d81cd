//! The echo server over Streamable HTTP, on loopback only.

use std::{convert::Infallible, io, net::Ipv4Addr, sync::Arc};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use tokio::net::TcpListener;

use super::{Eras, Settings, echo::Echo};
use crate::mcp::Revision;

const PATH: &str = "/mcp";
/// Pages from anywhere else must not reach a local server through the user's browser.
const ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

type Reply = Response<BoxBody<Bytes, Infallible>>;
type Service = StreamableHttpService<Echo, LocalSessionManager>;

pub struct HttpServer {
    listener: TcpListener,
    service: Service,
    eras: Eras,
}

impl HttpServer {
    /// Port 0 takes any free port.
    pub async fn bind(port: u16, settings: Settings) -> io::Result<Self> {
        // The SDK's default already refuses a `Host` that is not loopback.
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(ORIGINS)
            .with_json_response(true)
            .with_legacy_session_mode(settings.eras != Eras::Modern)
            .with_stateless_protocol_metadata_required(settings.eras == Eras::Modern);
        let service = Service::new(move || Ok(Echo { settings }), Arc::default(), config);
        Ok(Self { listener: TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?, service, eras: settings.eras })
    }

    pub fn url(&self) -> io::Result<String> {
        Ok(format!("http://{}{PATH}", self.listener.local_addr()?))
    }

    /// Serves until the process is ended.
    pub async fn run(self) -> io::Result<()> {
        loop {
            let stream = match self.listener.accept().await {
                Ok((stream, _)) => stream,
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
                Err(error) => return Err(error),
            };
            // Without this, each event of a stream waits for the client's delayed acknowledgement.
            _ = stream.set_nodelay(true);
            let (service, eras) = (self.service.clone(), self.eras);
            let respond = service_fn(move |request| route(service.clone(), eras, request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), respond));
        }
    }
}

async fn route(service: Service, eras: Eras, request: Request<Incoming>) -> Result<Reply, Infallible> {
    let is_modern =
        request.headers().get("mcp-protocol-version").is_some_and(|asked| asked == Revision::MODERN.as_str());
    Ok(if request.uri().path() != PATH {
        refusal(StatusCode::NOT_FOUND, format!("Not Found: the MCP endpoint is {PATH}\n"))
    } else if eras == Eras::Legacy && is_modern {
        // The SDK's own refusal is a modern error, which tells a client not to fall back to `initialize`.
        refusal(StatusCode::BAD_REQUEST, "Bad Request: unsupported protocol version\n".to_owned())
    } else {
        service.handle(request).await
    })
}

fn refusal(status: StatusCode, text: String) -> Reply {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    response
}
