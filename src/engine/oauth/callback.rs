//! The loopback address to which the browser comes back.

use std::{
    collections::HashMap,
    convert::Infallible,
    net::{IpAddr, Ipv4Addr},
    sync::OnceLock,
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use http::{HeaderValue, Request, Response, StatusCode, Uri, header};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use url::{Host, Url, form_urlencoded};

use crate::target::is_loopback;

/// After a failure to accept, which lasts while no file descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Listener {
    /// The redirect URI, spelt as the user gave it: providers compare it letter by letter.
    pub uri: String,
    path: String,
    socket: TcpListener,
    /// A path at which the browser is sent on to the login page, and that page.
    forward: Option<(String, HeaderValue)>,
}

impl Listener {
    /// Listens at `chosen`, or on a free port, for which port 0 stands too. Never beyond loopback.
    pub(crate) async fn open(chosen: Option<&str>) -> Result<Self, String> {
        let url = chosen
            .map(Url::parse)
            .transpose()
            .map_err(|error| format!("the redirect is not a URL: {error}"))?;
        if url
            .as_ref()
            .is_some_and(|url| url.scheme() != "http" || !is_loopback(url))
        {
            return Err("the redirect is not an http URL on this machine".to_owned());
        }
        let address = match url.as_ref().and_then(Url::host) {
            Some(Host::Ipv4(address)) if address.is_loopback() => IpAddr::from(address),
            Some(Host::Ipv6(address)) if address.is_loopback() => address.into(),
            _ => Ipv4Addr::LOCALHOST.into(),
        };
        let port = url
            .as_ref()
            .and_then(Url::port_or_known_default)
            .unwrap_or(0);
        let cannot = |error| format!("cannot listen on port {port} of {address}: {error}");
        let socket = TcpListener::bind((address, port))
            .await
            .inspect_err(crate::base::shortage::note)
            .map_err(cannot)?;
        let bound = socket.local_addr().map_err(cannot)?;
        let (uri, path) = match chosen.zip(url) {
            Some((chosen, mut url)) => {
                let is_moved = port == 0 && url.set_port(Some(bound.port())).is_ok();
                let uri = if is_moved { url.as_str() } else { chosen };
                (uri.to_owned(), url.path().to_owned())
            }
            None => (format!("http://{bound}/callback"), "/callback".to_owned()),
        };
        Ok(Self {
            uri,
            path,
            socket,
            forward: None,
        })
    }

    /// An address of our own that leads to `page`. Only someone who knows `ticket` can follow it.
    pub(crate) fn link_to(&mut self, page: &Url, ticket: &str) -> Option<Url> {
        let link = Url::parse(&self.uri)
            .ok()?
            .join(&format!("/login/{ticket}"))
            .ok()?;
        let location = HeaderValue::try_from(page.as_str()).ok()?;
        self.forward = Some((link.path().to_owned(), location));
        Some(link)
    }

    /// The parameters of the first request that brings a code or an error.
    pub(crate) async fn answer(&self) -> HashMap<String, String> {
        // Browsers open spare connections and leave them idle, so all are served at once.
        let mut visits = FuturesUnordered::new();
        loop {
            tokio::select! {
                stream = self.accept() => visits.push(self.visit(stream)),
                Some(visited) = visits.next() => {
                    if let Some(answer) = visited {
                        return answer;
                    }
                }
            }
        }
    }

    async fn accept(&self) -> TcpStream {
        loop {
            match self.socket.accept().await {
                Ok((stream, _)) => return stream,
                Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
            }
        }
    }

    async fn visit(&self, stream: TcpStream) -> Option<HashMap<String, String>> {
        let answer = OnceLock::new();
        let service = service_fn(|request: Request<Incoming>| {
            let response = self.respond(request.uri(), &answer);
            async { Ok::<_, Infallible>(response) }
        });
        // A browser that leaves before it has read the page has still delivered its answer.
        let _ = http1::Builder::new()
            .keep_alive(false)
            .serve_connection(TokioIo::new(stream), service)
            .await;
        answer.into_inner()
    }

    /// Puts the request's parameters into `answer` if they bring a code or an error.
    fn respond(&self, uri: &Uri, answer: &OnceLock<HashMap<String, String>>) -> Response<String> {
        if let Some((path, login_page)) = &self.forward
            && path == uri.path()
        {
            let mut response = page(StatusCode::FOUND, "");
            response
                .headers_mut()
                .insert(header::LOCATION, login_page.clone());
            return response;
        }
        let query = uri.query().unwrap_or_default().as_bytes();
        let parameters: HashMap<_, _> = form_urlencoded::parse(query).into_owned().collect();
        let is_answer = uri.path() == self.path
            && (parameters.contains_key("code") || parameters.contains_key("error"));
        if is_answer && answer.set(parameters).is_ok() {
            return page(
                StatusCode::OK,
                "mcptriage has the answer. You can close this page and go back to the terminal.\n",
            );
        }
        page(
            StatusCode::NOT_FOUND,
            "mcptriage is waiting for a login here.\n",
        )
    }
}

/// The page is fixed plain text: nothing from the request can become part of it.
fn page(status: StatusCode, text: &'static str) -> Response<String> {
    let mut response = Response::new(text.to_owned());
    *response.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, "text/plain; charset=utf-8"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
