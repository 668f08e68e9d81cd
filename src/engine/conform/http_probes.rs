//! Probes of HTTP itself. Each is the conversation's own request with one thing changed, in a run
//! of its own.

use http::Method;

use super::{
    messages::{INVENTED_LEGACY_VERSION, INVENTED_NAME},
    visit::Visit,
};
use crate::{
    base::secrets::is_secret,
    evidence::{
        Event, Purpose, Transport,
        conform::{Header, Probe, http_events},
        http::{ConnectionFault, Trace},
    },
    mcp::Message,
    target::{Remote, is_credential_header},
    wire::{
        Recorder, RunClock, begin_run,
        http::{Channel, ExpectedReplies, Request, SideRequest},
    },
};

impl Visit<'_> {
    pub(super) fn is_http_probe(&self, probe: Probe) -> bool {
        match probe {
            Probe::Batch | Probe::NoMetaVersion => self.peer.is_streamable(),
            Probe::Stream
            | Probe::Get
            | Probe::Delete
            | Probe::AfterDelete
            | Probe::ForeignOrigin => true,
            Probe::Anonymous | Probe::InventedToken | Probe::Without(_) | Probe::Wrong(_) => true,
            _ => false,
        }
    }

    /// Returns whether a response came that is no server error.
    pub(super) async fn send_http_probe(&mut self, probe: Probe) -> bool {
        let status = self.fetch(probe).await;
        if probe == Probe::Anonymous && matches!(status, Some(401 | 403)) {
            self.fetch(Probe::InventedToken).await;
        }
        if probe == Probe::ForeignOrigin && self.is_local && matches!(status, Some(200..300)) {
            self.fetch(Probe::ForeignHost).await;
        }
        status.is_some_and(|status| status < 500)
    }

    async fn fetch(&mut self, probe: Probe) -> Option<u16> {
        let message = self.message(probe);
        let has_body = self.peer.is_streamable() && !matches!(probe, Probe::Get | Probe::Delete);
        let message = if has_body { Some(message) } else { None };
        let request = self.request(probe, message.as_ref())?;
        let is_get = request.verb == Method::GET;
        let mut run = begin_run(Purpose::Probe(probe.label()), self.peer.transport);
        let mut recorder = Recorder::new(&mut run, RunClock::start());
        if let Some(message) = message {
            recorder.push(Event::Sent(message));
        }
        let (client, _) = self.session.http()?;
        let wait = if probe == Probe::Get {
            self.waits.reply
        } else {
            self.waits.long
        };
        let mut raw_body = String::new();
        if let Some(response) = SideRequest::new(client, request, wait)
            .open(&mut recorder)
            .await
        {
            if probe == Probe::Get && !self.peer.is_modern() {
                // Its reply must not turn up on the stream that is now open.
                self.has_pulse().await;
            }
            let expected = self.expected_replies(probe, is_get && response.is_event_stream());
            raw_body = response.record_replies(expected, &mut recorder).await;
        }
        let status = Trace::new(http_events(&run.events)).status;
        let index = self.investigation.evidence.add_run(run);
        self.record(probe, index, 0, raw_body);
        status
    }

    /// With no message, it is the request for an event stream. `None` if it cannot or may not be
    /// sent.
    fn request(&self, probe: Probe, message: Option<&Message>) -> Option<Request> {
        let (_, session_channel) = self.session.http()?;
        let remote = self.investigation.target.remote()?;
        // A session that the user has named is someone else's.
        if probe == Probe::Delete && remote.header(Header::Session.name()).is_some() {
            return None;
        }
        let mut channel = if self.peer.transport == Transport::OldSse {
            Channel::of(&self.investigation.target)?
        } else {
            session_channel.clone()
        };
        if matches!(probe, Probe::Anonymous | Probe::InventedToken) {
            channel = anonymous(channel);
        }
        let request = match message {
            Some(message) => channel.post(message, &[]),
            None => channel.get(),
        };
        self.spoil(probe, request.ok()?).ok()
    }

    /// Makes the one change that `probe` is about.
    fn spoil(&self, probe: Probe, mut request: Request) -> Result<Request, ConnectionFault> {
        let is_modern = self.peer.is_modern();
        let version = Header::Version.name();
        match probe {
            Probe::Delete => {
                request.verb = Method::DELETE;
                request.is_repeatable = false;
                request.set_header("accept", "application/json, text/event-stream")?;
            }
            // A name that cannot exist (RFC 2606).
            Probe::ForeignOrigin => request.set_header("origin", "https://foreign.invalid")?,
            Probe::ForeignHost => request.set_header("host", "foreign.invalid")?,
            Probe::InventedToken => {
                request.set_header("authorization", &format!("Bearer {}", "invented".repeat(3)))?
            }
            Probe::Without(header) => _ = request.headers.remove(header.name()),
            // Here it is the body that is wrong, and the header that is as usual.
            Probe::NoMetaVersion | Probe::Wrong(Header::Version) if is_modern => {
                request.set_header(version, self.peer.revision.as_str())?;
            }
            Probe::Wrong(Header::Version) => {
                request.set_header(version, INVENTED_LEGACY_VERSION)?
            }
            Probe::Wrong(Header::Method) => {
                request.set_header(Header::Method.name(), "prompts/list")?
            }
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

    fn expected_replies(&self, probe: Probe, is_open_stream: bool) -> ExpectedReplies {
        let count = if probe == Probe::Batch { 2 } else { 1 };
        let within = if is_open_stream {
            self.waits.moment
        } else {
            self.waits.long
        };
        let linger = match probe {
            Probe::Stream => Some(self.waits.brief),
            _ => None,
        };
        ExpectedReplies {
            count,
            within,
            linger,
        }
    }
}

/// The same channel with no credential and no session.
fn anonymous(channel: Channel) -> Channel {
    let mut url = channel.url.clone();
    _ = url.set_username("");
    _ = url.set_password(None);
    url.set_query(None);
    for (name, value) in channel.url.query_pairs() {
        if !is_secret(&name, &value) {
            url.query_pairs_mut().append_pair(&name, &value);
        }
    }
    let headers = channel
        .given
        .into_iter()
        .filter(|(name, value)| !is_credential_header(name, value))
        .collect();
    Channel::new(&Remote {
        headers,
        ..Remote::new(url)
    })
}
