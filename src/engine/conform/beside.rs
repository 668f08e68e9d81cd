//! Probes of HTTP itself. Each is the conversation's own request with one thing changed, in a run of its own.

use http::Method;
use tokio::time::{Instant, timeout_at};

use super::{
    messages::{INVENTED_LEGACY_VERSION, INVENTED_NAME},
    visit::Visit,
};
use crate::{
    base::secrets::is_secret,
    evidence::{
        Carrier, Event, Purpose, Run, Sender, Wait,
        conform::{Header, Probe, http_events},
        http::{EVENT_STREAM, Fault, HttpEvent, Trace},
    },
    mcp::Message,
    target::{Remote, is_credential_header},
    wire::{
        Wire,
        http::{Body, BodyDecoder, Channel, Request},
    },
};

/// Enough for the first events of a stream.
const RAW_BYTES: usize = 16 << 10;

impl Visit<'_> {
    pub(super) fn is_beside(&self, probe: Probe) -> bool {
        match probe {
            Probe::Batch | Probe::NoMetaVersion => self.peer.is_streamable(),
            Probe::Stream | Probe::Get | Probe::Delete | Probe::AfterDelete | Probe::ForeignOrigin => true,
            Probe::Anonymous | Probe::InventedToken | Probe::Without(_) | Probe::Wrong(_) => true,
            _ => false,
        }
    }

    /// Returns whether a response came that is no server error.
    pub(super) async fn send_beside(&mut self, probe: Probe) -> bool {
        let status = self.fetch(probe).await;
        if probe == Probe::Anonymous && matches!(status, Some(401 | 403)) {
            self.fetch(Probe::InventedToken).await;
        }
        status.is_some_and(|status| status < 500)
    }

    async fn fetch(&mut self, probe: Probe) -> Option<u16> {
        let has_body = self.peer.is_streamable() && !matches!(probe, Probe::Get | Probe::Delete);
        let message = Some(self.message(probe)).filter(|_| has_body);
        let request = self.request(probe, message.as_ref())?.ok()?;
        let mut run = Run::new(Purpose::Probe(probe.label()), Sender::Mcptriage, self.peer.carrier);
        message.into_iter().for_each(|message| run.push(Event::Sent(message)));
        run.push(Event::Http(request.event()));
        let wait = if probe == Probe::Get { self.waits.reply } else { self.waits.long };
        let mut raw_body = Vec::new();
        match self.client.open(&request, Instant::now() + wait).await {
            Ok(response) => {
                run.push(Event::Http(response.event()));
                if probe == Probe::Get && !self.peer.is_modern() {
                    // Its reply must not turn up on the stream that is now open.
                    self.has_pulse().await;
                }
                raw_body = self.read(probe, response.body, &mut run).await;
            }
            Err(failure) => run.push(Event::Http(HttpEvent::Failed(Box::new(failure)))),
        }
        let status = Trace::new(http_events(&run.events)).status;
        self.investigation.evidence.runs.push(run);
        self.record(probe, self.investigation.runs.len() - 1, 0, String::from_utf8_lossy(&raw_body).into_owned());
        status
    }

    /// With no message, it is the request for an event stream.
    fn request(&self, probe: Probe, message: Option<&Message>) -> Option<Result<Request, Fault>> {
        let (Wire::Http(wire), remote) = (&self.wire, self.investigation.target.remote()?) else { return None };
        // A session that the user has named is someone else's.
        if probe == Probe::Delete && remote.header(Header::Session.name()).is_some() {
            return None;
        }
        let own = if self.peer.carrier == Carrier::OldSse { Channel::new(remote) } else { wire.channel().clone() };
        let channel = if matches!(probe, Probe::Anonymous | Probe::InventedToken) { anonymous(own) } else { own };
        let request = message.map_or_else(|| channel.get(), |message| channel.post(message, &[]));
        Some(request.and_then(|request| self.spoil(probe, request)))
    }

    fn spoil(&self, probe: Probe, mut request: Request) -> Result<Request, Fault> {
        let (is_modern, version) = (self.peer.is_modern(), Header::Version.name());
        match probe {
            Probe::Delete => {
                (request.verb, request.is_repeatable) = (Method::DELETE, false);
                request.set_header("accept", "application/json, text/event-stream")?;
            }
            // A name that cannot exist (RFC 2606).
            Probe::ForeignOrigin => request.set_header("origin", "https://foreign.invalid")?,
            Probe::InventedToken => request.set_header("authorization", &format!("Bearer {}", "invented".repeat(3)))?,
            Probe::Without(header) => _ = request.headers.remove(header.name()),
            // Here it is the body that is wrong, and the header that is as usual.
            Probe::NoMetaVersion | Probe::Wrong(Header::Version) if is_modern => {
                request.set_header(version, self.peer.revision.as_str())?;
            }
            Probe::Wrong(Header::Version) => request.set_header(version, INVENTED_LEGACY_VERSION)?,
            Probe::Wrong(Header::Method) => request.set_header(Header::Method.name(), "prompts/list")?,
            Probe::Wrong(Header::Name) => {
                request.set_header(Header::Name.name(), &format!("{INVENTED_NAME}_either"))?
            }
            Probe::Wrong(Header::Session) => {
                request.set_header(Header::Session.name(), "none")?;
                request.set_header("last-event-id", "0")?;
            }
            _ => {}
        }
        Ok(request)
    }

    /// Reads a body for as long as it can still tell something, and returns its first bytes.
    async fn read(&self, probe: Probe, mut body: Body, run: &mut Run) -> Vec<u8> {
        let head = Trace::new(http_events(&run.events));
        let (is_stream, is_get) = (head.has_type(EVENT_STREAM), head.verb == "GET");
        let due = if probe == Probe::Batch { 2 } else { 1 };
        let mut deadline = Instant::now() + if is_get && is_stream { self.waits.moment } else { self.waits.long };
        let (mut decoder, mut raw, mut replies) = (BodyDecoder::new(is_stream), Vec::new(), 0);
        while !decoder.is_full() && !run.is_flooded() {
            let events = match timeout_at(deadline, body.chunk()).await {
                Ok(Ok(Some(chunk))) if Instant::now() < deadline => {
                    raw.extend(chunk.iter().take(RAW_BYTES.saturating_sub(raw.len())));
                    decoder.push(&chunk)
                }
                Ok(Ok(None) | Err(_)) => {
                    decoder.finish().into_iter().for_each(|event| run.push(event));
                    break;
                }
                _ => {
                    run.push(Event::GaveUp(Wait::Short));
                    break;
                }
            };
            for event in events {
                replies += usize::from(matches!(&event, Event::Received(reply) if reply.is_response()));
                run.push(event);
            }
            match probe {
                _ if replies < due => {}
                Probe::Stream => deadline = deadline.min(Instant::now() + self.waits.brief),
                _ => break,
            }
        }
        raw
    }
}

/// The same channel with no credential and no session.
fn anonymous(channel: Channel) -> Channel {
    let mut url = channel.url.clone();
    _ = (url.set_username(""), url.set_password(None));
    url.set_query(None);
    for (name, value) in channel.url.query_pairs().filter(|(name, value)| !is_secret(name, value)) {
        url.query_pairs_mut().append_pair(&name, &value);
    }
    let headers = channel.given.into_iter().filter(|(name, value)| !is_credential_header(name, value)).collect();
    Channel::new(&Remote { headers, ..Remote::new(url) })
}
