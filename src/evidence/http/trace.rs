//! The events of one exchange, read as its last request and what became of it.

use http::HeaderMap;
use url::Url;

use super::{Connection, EVENT_STREAM, HttpEvent, RequestFailure};

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace<'a> {
    pub verb: &'a str,
    pub url: Option<&'a Url>,
    pub sent: Option<&'a HeaderMap>,
    pub status: Option<u16>,
    pub headers: Option<&'a HeaderMap>,
    /// A body that held no JSON-RPC message.
    pub body: Option<&'a str>,
    pub failure: Option<&'a RequestFailure>,
    pub connection: Option<&'a Connection>,
    /// The redirects that were followed: the status, and the URL that gave it.
    pub redirects: Vec<(u16, &'a Url)>,
    pub endpoint: Option<&'a str>,
    pub misnamed_event: Option<&'a str>,
    pub unfinished_event: Option<&'a str>,
    pub is_stream: bool,
    pub stream_ended: bool,
    /// The status of the last attempt to resume the stream.
    pub resumed: Option<u16>,
}

impl<'a> Trace<'a> {
    pub(crate) fn new(events: impl IntoIterator<Item = &'a HttpEvent>) -> Self {
        let mut trace = Self::default();
        for event in events {
            match event {
                HttpEvent::Request { verb, url, headers } => {
                    trace = trace.followed_by(verb, url, headers);
                }
                HttpEvent::Connected(connection) => trace.connection = Some(connection),
                HttpEvent::Failed(failure) => trace.failure = Some(failure),
                HttpEvent::Response { status, headers } => {
                    trace.status = Some(*status);
                    trace.headers = Some(headers);
                }
                HttpEvent::Body(body) => trace.body = Some(body),
                HttpEvent::StreamBegan => trace.is_stream = true,
                HttpEvent::Endpoint(endpoint) => trace.endpoint = Some(endpoint),
                HttpEvent::MisnamedEvent(name) => trace.misnamed_event = Some(name),
                HttpEvent::UnfinishedEvent(data) => trace.unfinished_event = Some(data),
                HttpEvent::StreamEnded => trace.stream_ended = true,
                HttpEvent::Aside(super::Aside::Resume, status) => trace.resumed = Some(*status),
                HttpEvent::Aside(..) | HttpEvent::ListeningBroke(_) => {}
            }
        }
        trace
    }

    /// The trace of the next request, which keeps only how it was reached.
    fn followed_by(mut self, verb: &'a str, url: &'a Url, sent: &'a HeaderMap) -> Self {
        if let Some(status @ 300..400) = self.status
            && let Some(from) = self.url
        {
            self.redirects.push((status, from));
        }
        Self {
            verb,
            url: Some(url),
            sent: Some(sent),
            redirects: self.redirects,
            connection: self.connection,
            endpoint: self.endpoint,
            ..Self::default()
        }
    }

    /// A header of the response.
    pub(crate) fn header(&self, name: &str) -> Option<&'a str> {
        header(self.headers?, name)
    }

    /// A header of the request.
    pub(crate) fn sent_header(&self, name: &str) -> Option<&'a str> {
        header(self.sent?, name)
    }

    pub(crate) fn has_type(&self, expected: &str) -> bool {
        self.headers
            .and_then(media_type)
            .is_some_and(|found| found.eq_ignore_ascii_case(expected))
    }

    pub(crate) fn is_success(&self) -> bool {
        matches!(self.status, Some(200..300))
    }

    /// The compression that the response was given, if any.
    pub(crate) fn encoding(&self) -> Option<&'static str> {
        encodings(self.headers?).pop()
    }

    /// Where the response redirects to, if it does.
    pub(crate) fn location(&self) -> Option<Url> {
        if !matches!(self.status, Some(300..400)) {
            return None;
        }
        let location = self.header("location")?;
        self.url?.join(location).ok()
    }
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    std::str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

/// The content type without its parameters.
pub(crate) fn media_type(headers: &HeaderMap) -> Option<&str> {
    header(headers, "content-type")?
        .split(';')
        .next()
        .map(str::trim)
}

/// The compressions that a body was given, in order. Clients pass over any other word in
/// `Content-Encoding`, such as a charset.
pub(crate) fn encodings(headers: &HeaderMap) -> Vec<&'static str> {
    const KNOWN: [&str; 5] = ["gzip", "x-gzip", "deflate", "br", "zstd"];
    headers
        .get_all("content-encoding")
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','))
        .filter_map(|word| {
            KNOWN
                .into_iter()
                .find(|name| name.eq_ignore_ascii_case(word.trim()))
        })
        .collect()
}

/// `Content-Encoding` as the server wrote it.
pub(crate) fn encoding_label(headers: &HeaderMap) -> &str {
    header(headers, "content-encoding").unwrap_or_default()
}

pub(crate) fn is_event_stream(headers: &HeaderMap) -> bool {
    media_type(headers).is_some_and(|declared| declared.eq_ignore_ascii_case(EVENT_STREAM))
}
