//! One request and everything that follows from it: redirects, the body, and resumption after a
//! break. It runs as a task, so a wait for the server can be given up and taken up again without
//! loss.

use std::time::Duration;

use http::HeaderValue;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use super::{
    Body, BodyDecoder, Client, Request, Response,
    body::is_reply,
    client::BodyPart,
    round_trip::{Deadline, HttpLog, Redirects, RoundTrip, Unrecorded},
};
use crate::{
    base::limits::Limit,
    evidence::{
        Event,
        http::{Aside, ConnectionFault, HttpEvent, SESSION_HEADER, Trace},
    },
};

pub(crate) const LAST_ID: &str = "last-event-id";
const MAX_RESUMPTIONS: usize = 100;
/// How long a stream may pause in the middle of an event before that is recorded.
const STALL: Duration = Duration::from_millis(300);
/// How long the body of an error is waited for. Its status says most of it.
const ERROR_BODY_WAIT: Duration = Duration::from_secs(2);

/// An event of the transfer with this number, or `None` at its end.
pub(crate) type Arrival = (usize, Option<Event>);

pub(crate) struct Transfer {
    pub number: usize,
    pub client: Client,
    pub arrivals: mpsc::Sender<Arrival>,
    /// For making a connection.
    pub deadline: Instant,
}

impl Transfer {
    /// `resume` is the GET that takes up the stream if it ends before the reply.
    pub(crate) async fn run(mut self, request: Request, resume: Option<Request>) {
        let client = self.client.clone();
        let trip = RoundTrip {
            client: &client,
            redirects: Redirects::SameOrigin,
            deadline: Deadline::ToConnect(self.deadline),
        };
        if let Ok(response) = trip.send(request, &mut self).await {
            let session = response.headers.get(SESSION_HEADER).cloned();
            if let (Some(broken), Some(mut resume)) = (self.read(response).await, resume) {
                if let Some(session) = session {
                    resume.headers.insert(SESSION_HEADER, session);
                }
                self.resume(resume, broken).await;
            }
        }
        _ = self.arrivals.send((self.number, None)).await;
    }

    /// Of a request beside the exchange, only the status and a stream's content are recorded.
    pub(crate) async fn run_aside(self, request: Request, aside: Aside) {
        self.aside(&request, aside).await;
        _ = self.arrivals.send((self.number, None)).await;
    }

    /// Reads a body to its end. Returns the decoder of a stream that ended without a reply.
    async fn read(&self, mut response: Response<Body>) -> Option<BodyDecoder> {
        let head = response.event();
        let head = Trace::new([&head]);
        let mut decoder = BodyDecoder::new(response.is_event_stream());
        let began = Instant::now();
        let mut is_answered = false;
        let mut is_stalled = false;
        let failure = loop {
            if decoder.is_full() || (!head.is_success() && began.elapsed() > ERROR_BODY_WAIT) {
                break None;
            }
            match response.body.next(Instant::now() + STALL).await {
                BodyPart::Chunk(chunk) => is_answered |= self.emit(decoder.push(&chunk)).await,
                BodyPart::End => break None,
                // Servers often reset the connection after an error, without reading the request.
                BodyPart::Broken(_) if !head.is_success() => break None,
                BodyPart::Broken(failure) => match failure.fault {
                    ConnectionFault::TooLarge(_) => {
                        return self.give_up(Event::LimitExceeded(Limit::MessageSize)).await;
                    }
                    ConnectionFault::Encoding(_) => {
                        return self.give_up(Event::Http(HttpEvent::Failed(failure))).await;
                    }
                    _ => break Some(Event::Http(HttpEvent::Failed(failure))),
                },
                BodyPart::TimedOut if is_stalled => {}
                BodyPart::TimedOut => {
                    let unfinished = decoder.unfinished();
                    is_stalled = unfinished.is_some();
                    self.emit(unfinished).await;
                }
            }
        };
        is_answered |= self.emit(failure.into_iter().chain(decoder.finish())).await;
        if is_answered || decoder.is_full() || !head.is_success() {
            return None;
        }
        Some(decoder)
    }

    /// For a body that cannot be inflated. What came of it so far means nothing.
    async fn give_up(&self, reason: Event) -> Option<BodyDecoder> {
        self.emit([reason]).await;
        None
    }

    async fn resume(&self, mut request: Request, mut broken: BodyDecoder) {
        let mut pause = Duration::from_millis(100);
        for _ in 0..MAX_RESUMPTIONS {
            let last_id = broken.stream().last_id();
            match last_id.and_then(|id| HeaderValue::try_from(id).ok()) {
                Some(id) => _ = request.headers.insert(LAST_ID, id),
                None if request.headers.contains_key(LAST_ID) => {}
                None => return,
            }
            pause = broken.stream().retry().unwrap_or(pause);
            sleep(pause).await;
            let Some(again) = self.aside(&request, Aside::Resume).await else {
                return;
            };
            broken = again;
        }
    }

    async fn aside(&self, request: &Request, aside: Aside) -> Option<BodyDecoder> {
        let response = self
            .client
            .send(request, self.deadline, &mut Unrecorded)
            .await
            .ok()?;
        self.emit([Event::Http(HttpEvent::Aside(aside, response.status))])
            .await;
        let is_stream = response.status == 200 && response.is_event_stream();
        if is_stream && aside != Aside::Answer {
            self.read(response).await
        } else {
            None
        }
    }

    /// Returns whether a reply was among the events.
    async fn emit(&self, events: impl IntoIterator<Item = Event>) -> bool {
        let mut has_reply = false;
        for event in events {
            has_reply |= is_reply(&event);
            _ = self.arrivals.send((self.number, Some(event))).await;
        }
        has_reply
    }
}

impl HttpLog for Transfer {
    async fn record(&mut self, event: HttpEvent) {
        self.emit([Event::Http(event)]).await;
    }
}
