//! One request beside the conversation: sent once, waited for within a limit, and read no further
//! than it must be.

use std::{future::ready, time::Duration};

use tokio::time::Instant;

use super::{
    Body, BodyDecoder, Client, Request, Response,
    body::is_reply,
    client::BodyPart,
    round_trip::{Deadline, HttpLog, Redirects, RoundTrip, Unrecorded},
};
use crate::{
    evidence::{
        Event, Wait,
        http::{ConnectionFault, HttpEvent, RequestFailure, Stage},
    },
    wire::Recorder,
};

/// Enough for the first events of a stream.
const RAW_BYTES: usize = 16 << 10;

/// It goes through the client's host gate, and carries no credential but those in the request.
pub(crate) struct SideRequest<'a> {
    client: &'a Client,
    request: Request,
    deadline: Instant,
}

/// How much of a response is worth waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Observe {
    /// The head of an event stream is enough. A healthy one may stay quiet for ever.
    Head,
    /// The first message or endpoint, or the end of the body.
    FirstContent,
}

/// When a body has told enough.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExpectedReplies {
    pub count: usize,
    pub within: Duration,
    /// How long to go on reading once they have come, to see how the body ends.
    pub linger: Option<Duration>,
}

impl<'a> SideRequest<'a> {
    /// `wait` counts from now.
    pub(crate) fn new(client: &'a Client, request: Request, wait: Duration) -> Self {
        Self {
            client,
            request,
            deadline: Instant::now() + wait,
        }
    }

    /// The whole response, if its body has at most `max_bytes`. Nothing is recorded, and no
    /// redirect is followed.
    pub(crate) async fn fetch(self, max_bytes: usize) -> Result<Response, RequestFailure> {
        let deadline = self.deadline;
        let Response {
            status,
            headers,
            mut body,
        } = self.send(Redirects::NotFollowed, &mut Unrecorded).await?;
        let mut bytes = Vec::new();
        loop {
            match body.next(deadline).await {
                BodyPart::Chunk(chunk) if bytes.len() + chunk.len() <= max_bytes => {
                    bytes.extend(chunk)
                }
                BodyPart::Chunk(_) => {
                    return Err(body.failure(ConnectionFault::TooLarge(max_bytes)));
                }
                BodyPart::End => {
                    return Ok(Response {
                        status,
                        headers,
                        body: bytes.into(),
                    });
                }
                BodyPart::Broken(failure) => return Err(*failure),
                BodyPart::TimedOut => {
                    return Err(body.failure(ConnectionFault::TimedOut(Stage::Response)));
                }
            }
        }
    }

    /// What a client would meet: the heads, along redirects within the origin, and at most one
    /// event of the body.
    pub(crate) async fn observe(self, extent: Observe) -> Vec<HttpEvent> {
        let deadline = self.deadline;
        let mut events = Vec::new();
        let Ok(response) = self.send(Redirects::SameOrigin, &mut events).await else {
            return events;
        };
        if extent == Observe::Head && response.is_event_stream() {
            return events;
        }
        events.extend(first_content(response, deadline).await);
        events
    }

    /// Records the request and its head in `run`, and follows no redirect. See
    /// [`Response::record_replies`].
    pub(crate) async fn open(self, run: &mut Recorder<'_>) -> Option<Response<Body>> {
        self.send(Redirects::NotFollowed, run).await.ok()
    }

    async fn send(
        self,
        redirects: Redirects,
        log: &mut impl HttpLog,
    ) -> Result<Response<Body>, RequestFailure> {
        let trip = RoundTrip {
            client: self.client,
            redirects,
            deadline: Deadline::ToAnswer(self.deadline),
        };
        trip.send(self.request, log).await
    }
}

impl Response<Body> {
    /// Records the body in `run` for as long as it can still tell something, and returns its first
    /// bytes.
    pub(crate) async fn record_replies(
        mut self,
        expected: ExpectedReplies,
        run: &mut Recorder<'_>,
    ) -> String {
        let mut deadline = Instant::now() + expected.within;
        let mut decoder = BodyDecoder::new(self.is_event_stream());
        let mut raw = Vec::new();
        let mut replies = 0;
        while !decoder.is_full() && !run.is_flooded() {
            let chunk = match self.body.next(deadline).await {
                BodyPart::Chunk(chunk) => chunk,
                BodyPart::End | BodyPart::Broken(_) => {
                    for event in decoder.finish() {
                        run.push(event);
                    }
                    break;
                }
                BodyPart::TimedOut => {
                    run.push(Event::GaveUp(Wait::Short));
                    break;
                }
            };
            raw.extend(chunk.iter().take(RAW_BYTES.saturating_sub(raw.len())));
            for event in decoder.push(&chunk) {
                if is_reply(&event) {
                    replies += 1;
                }
                run.push(event);
            }
            if replies >= expected.count {
                let Some(linger) = expected.linger else { break };
                deadline = deadline.min(Instant::now() + linger);
            }
        }
        String::from_utf8_lossy(&raw).into_owned()
    }
}

async fn first_content(mut response: Response<Body>, deadline: Instant) -> Option<HttpEvent> {
    let mut decoder = BodyDecoder::new(response.is_event_stream());
    loop {
        let events = match response.body.next(deadline).await {
            BodyPart::Chunk(chunk) => decoder.push(&chunk),
            BodyPart::End | BodyPart::Broken(_) => {
                return decoder.finish().into_iter().find_map(content);
            }
            BodyPart::TimedOut => return None,
        };
        if let Some(event) = events
            .into_iter()
            .find(|event| !matches!(event, Event::Http(HttpEvent::StreamBegan)))
        {
            return content(event);
        }
    }
}

fn content(event: Event) -> Option<HttpEvent> {
    match event {
        Event::Http(event) => Some(event),
        Event::Received(message) => message.error_text().map(HttpEvent::Body),
        _ => None,
    }
}

impl HttpLog for Recorder<'_> {
    fn record(&mut self, event: HttpEvent) -> impl Future<Output = ()> + Send {
        self.push(Event::Http(event));
        ready(())
    }
}
