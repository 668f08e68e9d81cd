//! One request and everything that follows from it: redirects, the body, and resumption after a break.
//! It runs as a task, so a wait for the server can be given up and taken up again without loss.

use std::time::Duration;

use http::HeaderValue;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout},
};

use super::{Body, BodyDecoder, Client, Request, Response};
use crate::evidence::{
    Event,
    http::{Aside, EVENT_STREAM, HttpEvent, SESSION_HEADER, Trace, header},
};

pub const LAST_ID: &str = "last-event-id";
const MAX_REDIRECTS: usize = 5;
const MAX_RESUMPTIONS: usize = 100;
/// How long a stream may pause in the middle of an event before that is recorded.
const STALL: Duration = Duration::from_millis(300);
/// How long the body of an error is waited for. Its status says most of it.
const ERROR_BODY_WAIT: Duration = Duration::from_secs(2);

/// An event of the transfer with this number, or `None` at its end.
pub type Arrival = (usize, Option<Event>);

pub struct Transfer {
    pub number: usize,
    pub client: Client,
    pub arrivals: mpsc::Sender<Arrival>,
    /// For making a connection.
    pub deadline: Instant,
}

impl Transfer {
    /// `resume` is the GET that takes up the stream if it ends before the reply.
    pub async fn run(self, request: Request, resume: Option<Request>) {
        if let Some(response) = self.follow(request).await {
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
    pub async fn run_aside(self, request: Request, aside: Aside) {
        self.aside(&request, aside).await;
        _ = self.arrivals.send((self.number, None)).await;
    }

    /// The first response that is not a redirect to follow.
    async fn follow(&self, mut request: Request) -> Option<Response<Body>> {
        for redirects in 0.. {
            self.emit([Event::Http(request.event())]).await;
            // The slot is taken now because the connection is reported from code that cannot wait.
            let mut slot = self.arrivals.reserve().await.ok();
            let connected = move |connection| {
                if let Some(slot) = slot.take() {
                    slot.send((self.number, Some(Event::Http(HttpEvent::Connected(Box::new(connection))))));
                }
            };
            let response = match self.client.send(&request, self.deadline, connected).await {
                Ok(response) => response,
                Err(failure) => {
                    self.emit([Event::Http(HttpEvent::Failed(Box::new(failure)))]).await;
                    break;
                }
            };
            self.emit([Event::Http(response.event())]).await;
            match redirected(&request, &response, redirects) {
                Some(location) => request.url = location,
                None => return Some(response),
            }
        }
        None
    }

    /// Reads a body to its end. Returns the decoder of a stream that ended without a reply.
    async fn read(&self, mut response: Response<Body>) -> Option<BodyDecoder> {
        let head = response.event();
        let head = Trace::new([&head]);
        // None was asked for, and nothing is inflated: a few bytes could become gigabytes.
        if head.encoding().is_some() {
            return None;
        }
        let mut decoder = BodyDecoder::new(head.has_type(EVENT_STREAM));
        let (began, mut is_answered, mut is_stalled) = (Instant::now(), false, false);
        let failure = loop {
            if decoder.is_full() || !head.is_success() && began.elapsed() > ERROR_BODY_WAIT {
                break None;
            }
            match timeout(STALL, response.body.chunk()).await {
                Ok(Ok(Some(chunk))) => is_answered |= self.emit(decoder.push(&chunk)).await,
                Ok(Ok(None)) => break None,
                // Servers often reset the connection after an error, without reading the request.
                Ok(Err(_)) if !head.is_success() => break None,
                Ok(Err(failure)) => break Some(Event::Http(HttpEvent::Failed(Box::new(failure)))),
                Err(_) if is_stalled => {}
                Err(_) => {
                    let unfinished = decoder.unfinished();
                    is_stalled = unfinished.is_some();
                    self.emit(unfinished).await;
                }
            }
        };
        is_answered |= self.emit(failure.into_iter().chain(decoder.finish())).await;
        (!is_answered && !decoder.is_full() && head.is_success()).then_some(decoder)
    }

    async fn resume(&self, mut request: Request, mut broken: BodyDecoder) {
        let mut pause = Duration::from_millis(100);
        for _ in 0..MAX_RESUMPTIONS {
            match broken.stream().last_id().and_then(|id| HeaderValue::try_from(id).ok()) {
                Some(id) => _ = request.headers.insert(LAST_ID, id),
                None if request.headers.contains_key(LAST_ID) => {}
                None => return,
            }
            pause = broken.stream().retry().unwrap_or(pause);
            sleep(pause).await;
            let Some(again) = self.aside(&request, Aside::Resume).await else { return };
            broken = again;
        }
    }

    async fn aside(&self, request: &Request, aside: Aside) -> Option<BodyDecoder> {
        let response = self.client.send(request, self.deadline, |_| {}).await.ok()?;
        self.emit([Event::Http(HttpEvent::Aside(aside, response.status))]).await;
        let is_stream = response.status == 200 && Trace::new([&response.event()]).has_type(EVENT_STREAM);
        if is_stream && aside != Aside::Answer { self.read(response).await } else { None }
    }

    /// Returns whether a reply was among the events.
    async fn emit(&self, events: impl IntoIterator<Item = Event>) -> bool {
        let mut has_reply = false;
        for event in events {
            has_reply |= matches!(&event, Event::Received(message) if message.is_response());
            _ = self.arrivals.send((self.number, Some(event))).await;
        }
        has_reply
    }
}

/// Where to send `request` again, after `followed` redirects: only within its origin, and only if the verb is kept.
pub fn redirected<B>(request: &Request, response: &Response<B>, followed: usize) -> Option<url::Url> {
    let keeps_verb = matches!((response.status, &request.verb), (307 | 308, _) | (301..=303, &http::Method::GET));
    if !keeps_verb || !request.is_repeatable || followed >= MAX_REDIRECTS {
        return None;
    }
    request.url.join(header(&response.headers, "location")?).ok().filter(|to| to.origin() == request.url.origin())
}
