//! One request beside the conversation, watched for no longer than it takes to learn the answer.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::{
    evidence::{
        Event,
        http::{EVENT_STREAM, Fault, HttpEvent, Trace},
    },
    wire::http::{Body, BodyDecoder, Client, Request, redirected},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// The head of an event stream is enough. A healthy one may stay quiet for ever.
    Head,
    /// The first message or endpoint, or the end of the body.
    Content,
}

pub async fn observe(client: &Client, request: Result<Request, Fault>, until: Until, wait: Duration) -> Vec<HttpEvent> {
    let (mut events, deadline) = (Vec::new(), Instant::now() + wait);
    let Ok(mut request) = request else { return events };
    for followed in 0.. {
        events.push(request.event());
        let response = match client.open(&request, deadline).await {
            Ok(response) => response,
            Err(failure) => {
                events.push(HttpEvent::Failed(Box::new(failure)));
                break;
            }
        };
        events.push(response.event());
        if let Some(location) = redirected(&request, &response, followed) {
            request.url = location;
            continue;
        }
        let head = Trace::new(&events);
        let is_stream = head.has_type(EVENT_STREAM);
        if !(is_stream && until == Until::Head) {
            let is_compressed = head.encoding().is_some();
            let content = timeout_at(deadline, read(response.body, is_stream, is_compressed)).await;
            events.extend(content.unwrap_or_default());
        }
        break;
    }
    events
}

async fn read(mut body: Body, is_stream: bool, is_compressed: bool) -> Option<HttpEvent> {
    /// What a gzip stream has sent when it has sent nothing.
    const GZIP_HEADER_BYTES: usize = 10;
    let (mut decoder, mut bytes) = (BodyDecoder::new(is_stream), 0);
    while let Ok(Some(chunk)) = body.chunk().await {
        bytes += chunk.len();
        if is_compressed && bytes > GZIP_HEADER_BYTES {
            return Some(HttpEvent::StreamBegan);
        }
        for event in if is_compressed { Vec::new() } else { decoder.push(&chunk) } {
            match event {
                Event::Http(HttpEvent::StreamBegan) => {}
                event => return content(event),
            }
        }
    }
    decoder.finish().into_iter().find_map(content)
}

fn content(event: Event) -> Option<HttpEvent> {
    match event {
        Event::Http(event) => Some(event),
        Event::Received(message) => message.error_text().map(HttpEvent::Body),
        _ => None,
    }
}
