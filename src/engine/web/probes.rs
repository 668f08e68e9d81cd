//! A few harmless requests to a server that works: `ping` in a session that is over, or
//! `server/discover`.

use std::time::Duration;

use serde_json::json;

use crate::{
    engine::operations,
    evidence::{
        Evidence, Handshake, Transport,
        http::{ConnectionFault, FailedExchange, Habit, HttpProbe, SESSION_HEADER, Trace},
    },
    mcp::{
        self, Era, Revision,
        requests::{self, Capabilities},
    },
    policy::{Mode, quota},
    rules::View,
    target::is_loopback,
    wire::http::{Channel, Client, Observe, Request, SideRequest},
};

/// A name that cannot exist (RFC 2606).
const FOREIGN_ORIGIN: &str = "https://foreign.invalid";
/// Past the ids of any ordinary conversation, since a session may not see one twice.
const FIRST_ID: i64 = 1_000_000;
/// With four replicas picked at random, this many tries miss the right one 3 times in 100.
const SESSION_TRIES: usize = 12;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub(crate) struct WebProbes {
    channel: Channel,
    transport: Transport,
    era: Era,
    probes: Vec<HttpProbe>,
    stream_wait: Duration,
    first_id: i64,
}

/// The requests that are due, if any are. They come after the operations, which they must not
/// disturb.
pub(crate) fn of_other_clients(view: &View) -> Option<WebProbes> {
    let is_done = view
        .web
        .probes
        .iter()
        .any(|(probe, _)| !matches!(probe, HttpProbe::OldSse | HttpProbe::FirstSession));
    let awaits_operations = operations::are_awaited(view);
    if view.options.mode != Mode::Check
        || view.options.quick
        || is_done
        || awaits_operations
        || quota::to_spare(view).is_some()
    {
        return None;
    }
    let remote = view.target.remote()?;
    let mut due = WebProbes::new(view)?;
    let is_direct = view
        .connection()
        .is_some_and(|connection| connection.proxy.is_none());
    let is_streamable = due.transport == Transport::StreamableHttp;
    if is_streamable {
        due.probes.push(HttpProbe::AllHabits);
    }
    if is_loopback(&remote.url) && is_direct && !remote.has_credential() {
        due.probes.push(HttpProbe::ForeignOrigin);
    }
    if is_streamable && due.era == Era::Legacy {
        due.probes.push(HttpProbe::Listen);
    }
    if due.probes.is_empty() {
        return None;
    }
    Some(due)
}

/// When a second client gets a 500, the first one's session shows whether the whole server is down.
pub(crate) fn of_first_session(view: &View) -> Option<WebProbes> {
    let last = view.handshakes.last()?;
    let is_due = last.era == Era::Legacy
        && last.exchange.status() == Some(500)
        && last.exchange.run.transport == Transport::StreamableHttp
        && view.web.probe(HttpProbe::FirstSession).is_none();
    if !is_due {
        return None;
    }
    let mut due = WebProbes::new(view).filter(|due| due.channel.session.is_some())?;
    due.probes.push(HttpProbe::FirstSession);
    Some(due)
}

/// When a session fails after a pause or under load, new connections show whether it is gone, or
/// lives in another replica, or only the connection was lost.
pub(crate) fn of_same_session(view: &View) -> Option<WebProbes> {
    let has_lasted = view.loads().next().is_some() || view.pauses().next().is_some();
    if !has_lasted || view.web.probe(HttpProbe::SameSession).is_some() {
        return None;
    }
    let failed = FailedExchange::all(view).into_iter().next()?;
    let is_after_pause = view.pause_before(failed.exchange).is_some();
    let tries = if failed.has_unknown_session() {
        SESSION_TRIES
    } else if is_after_pause && failed.exchange.hangs_on_used_connection() {
        1
    } else {
        return None;
    };
    let mut due = WebProbes::new(view).filter(|due| due.transport == Transport::StreamableHttp)?;
    due.probes = vec![HttpProbe::SameSession; tries];
    Some(due)
}

fn latest_agreed<'v, 'a>(view: &'v View<'a>, era: Era) -> Option<&'v Handshake<'a>> {
    view.handshakes
        .iter()
        .rfind(|handshake| handshake.era == era && handshake.agreed().is_some())
}

impl WebProbes {
    /// In the latest legacy session if there is one, since only that era has the GET.
    fn new(view: &View) -> Option<Self> {
        let handshake =
            latest_agreed(view, Era::Legacy).or_else(|| latest_agreed(view, Era::Modern))?;
        let trace = Trace::new(handshake.exchange.http());
        let transport = handshake.exchange.run.transport;
        let mut channel = Channel::of(&view.target)?;
        if transport == Transport::StreamableHttp {
            channel.url = trace.url?.clone();
            channel.session = trace.headers?.get(SESSION_HEADER).cloned();
            channel.version = handshake.agreed().map(|revision| revision.to_string());
        }
        // Measured against the server's own pace, so that one that holds back a stream's head costs
        // little.
        let stream_wait =
            (handshake.exchange.latency()? * 4).clamp(Duration::from_millis(250), LONGEST_WAIT);
        let ids = view
            .exchanges()
            .filter_map(|exchange| exchange.request.id()?.as_i64());
        let first_id = ids
            .max()
            .map_or(FIRST_ID, |highest| FIRST_ID.max(highest.saturating_add(1)));
        Some(Self {
            channel,
            transport,
            era: handshake.era,
            probes: Vec::new(),
            stream_wait,
            first_id,
        })
    }

    pub(crate) async fn perform(&self, client: &Client, evidence: &mut Evidence) {
        let mut probes = self.probes.clone();
        probes.reverse();
        for id in (self.first_id..=i64::MAX).skip(evidence.web.probes.len()) {
            let Some(probe) = probes.pop() else { break };
            let (wait, extent) = if probe == HttpProbe::Listen {
                (self.stream_wait, Observe::Head)
            } else {
                (LONGEST_WAIT, Observe::FirstContent)
            };
            let events = match self.request(probe, id) {
                Ok(request) => {
                    SideRequest::new(client, request, wait)
                        .observe(extent)
                        .await
                }
                Err(_) => Vec::new(),
            };
            let status = Trace::new(&events).status;
            evidence.add_web_probe(probe, events);
            match status {
                None | Some(429) => break,
                Some(200..300) if probe == HttpProbe::SameSession => break,
                Some(400..500) if probe == HttpProbe::AllHabits => {
                    probes.extend(Habit::ALL.map(HttpProbe::Habit))
                }
                _ => {}
            }
        }
    }

    fn request(&self, probe: HttpProbe, id: i64) -> Result<Request, ConnectionFault> {
        let mut request = match self.era {
            _ if probe == HttpProbe::Listen || self.transport == Transport::OldSse => {
                self.channel.get()?
            }
            Era::Legacy => self
                .channel
                .post(&requests::request(id, "ping", json!({})), &[])?,
            Era::Modern => {
                let params =
                    json!({"_meta": requests::meta(Revision::MODERN, Capabilities::Usual)});
                self.channel
                    .post(&requests::request(id, mcp::DISCOVER, params), &[])?
            }
        };
        match probe {
            HttpProbe::ForeignOrigin => request.set_header("origin", FOREIGN_ORIGIN)?,
            HttpProbe::AllHabits => {
                for habit in Habit::ALL {
                    self.adopt(habit, &mut request)?;
                }
            }
            HttpProbe::Habit(habit) => self.adopt(habit, &mut request)?,
            // So it gets a new connection, which a load balancer may lead to another replica.
            HttpProbe::SameSession => request.is_repeatable = false,
            HttpProbe::OldSse | HttpProbe::FirstSession | HttpProbe::Listen => {}
        }
        Ok(request)
    }

    fn adopt(&self, habit: Habit, request: &mut Request) -> Result<(), ConnectionFault> {
        let (name, value) = match habit {
            Habit::NoUserAgent => ("user-agent", None),
            Habit::SecFetchMode => ("sec-fetch-mode", Some("cors")),
            Habit::Charset => ("content-type", Some("application/json; charset=utf-8")),
        };
        // Every client sends what the entry itself sets.
        let mut given = self.channel.given.iter();
        if given.any(|(given, _)| given.eq_ignore_ascii_case(name)) {
            return Ok(());
        }
        request.headers.remove(name);
        match value {
            Some(value) => request.set_header(name, value),
            None => Ok(()),
        }
    }
}
