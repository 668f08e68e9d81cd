//! A few harmless requests to a server that works: `ping` in a session that is over, or `server/discover`.

use std::time::Duration;

use serde_json::json;

use super::request::{Until, observe};
use crate::{
    engine::call,
    evidence::{
        Carrier,
        http::{Fault, Habit, Probe, SESSION_HEADER, Trace, WebFacts},
    },
    mcp::{
        self, Era, Revision,
        requests::{self, Capabilities},
    },
    policy::Mode,
    rules::View,
    target::is_loopback,
    wire::http::{Channel, Client, Request},
};

/// A name that cannot exist (RFC 2606).
const FOREIGN_ORIGIN: &str = "https://foreign.invalid";
/// Past the ids of any conversation, since a session may not see one twice.
const FIRST_ID: i64 = 1_000_000;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Survey {
    channel: Channel,
    carrier: Carrier,
    era: Era,
    probes: Vec<Probe>,
    stream_wait: Duration,
}

/// The survey that is due, if one is. It comes after the call, which it must not disturb.
pub fn of_other_clients(view: &View) -> Option<Survey> {
    let is_surveyed = view.web.probes.iter().any(|(probe, _)| !matches!(probe, Probe::OldSse | Probe::FirstSession));
    let awaits_call = call::is_awaited(view);
    let is_limited = view.web.probes.iter().any(|(_, events)| Trace::new(events).status == Some(429));
    if view.options.mode != Mode::Check || view.options.quick || is_surveyed || awaits_call || is_limited {
        return None;
    }
    let (remote, mut survey) = (view.target.remote()?, Survey::new(view)?);
    let is_direct = view.connection().is_some_and(|connection| connection.proxy.is_none());
    let may_try_origin = is_loopback(&remote.url) && is_direct && !remote.has_credential();
    survey.probes.extend((survey.carrier == Carrier::StreamableHttp).then_some(Probe::AllHabits));
    survey.probes.extend(may_try_origin.then_some(Probe::ForeignOrigin));
    survey.probes.extend((survey.era == Era::Legacy).then_some(Probe::Listen));
    Some(survey)
}

/// When a second client gets a 500, the first one's session shows whether the whole server is down.
pub fn of_first_session(view: &View) -> Option<Survey> {
    let last = view.openings.last().filter(|last| last.era == Era::Legacy && last.exchange.status() == Some(500))?;
    let is_due = last.exchange.run.carrier == Carrier::StreamableHttp && view.web.probe(Probe::FirstSession).is_none();
    let survey = Survey::new(view).filter(|survey| is_due && survey.channel.session.is_some())?;
    Some(Survey { probes: vec![Probe::FirstSession], ..survey })
}

impl Survey {
    /// In the latest legacy session if there is one, since only that era has the GET.
    fn new(view: &View) -> Option<Self> {
        let latest = |era| view.openings.iter().rfind(|opening| opening.era == era && opening.agreed().is_some());
        let opening = latest(Era::Legacy).or_else(|| latest(Era::Modern))?;
        let (trace, carrier) = (Trace::new(opening.exchange.http()), opening.exchange.run.carrier);
        let mut channel = Channel::new(view.target.remote()?);
        if carrier == Carrier::StreamableHttp {
            channel.url = trace.url?.clone();
            channel.session = trace.headers?.get(SESSION_HEADER).cloned();
            channel.version = opening.agreed().map(|revision| revision.to_string());
        }
        // Measured against the server's own pace, so that one that holds back a stream's head costs little.
        let stream_wait = (opening.exchange.latency()? * 4).clamp(Duration::from_millis(250), LONGEST_WAIT);
        Some(Self { channel, carrier, era: opening.era, probes: Vec::new(), stream_wait })
    }

    pub async fn perform(&self, client: &Client, facts: &mut WebFacts) {
        let mut probes = self.probes.clone();
        probes.reverse();
        for id in (FIRST_ID..).skip(facts.probes.len()) {
            let Some(probe) = probes.pop() else { break };
            let wait = if probe == Probe::Listen { self.stream_wait } else { LONGEST_WAIT };
            let events = observe(client, self.request(probe, id), self.until(probe), wait).await;
            let status = Trace::new(&events).status;
            facts.probes.push((probe, events));
            match status {
                None | Some(429) => break,
                Some(400..500) if probe == Probe::AllHabits => probes.extend(Habit::ALL.map(Probe::Habit)),
                _ => {}
            }
        }
    }

    fn until(&self, probe: Probe) -> Until {
        // An HTTP+SSE stream is read up to its endpoint, to see whether compression holds that back.
        if probe == Probe::Listen && self.carrier == Carrier::StreamableHttp { Until::Head } else { Until::Content }
    }

    fn request(&self, probe: Probe, id: i64) -> Result<Request, Fault> {
        let mut request = match self.era {
            _ if probe == Probe::Listen || self.carrier == Carrier::OldSse => self.channel.get()?,
            Era::Legacy => self.channel.post(&requests::request(id, "ping", json!({})), &[])?,
            Era::Modern => {
                let params = json!({"_meta": requests::meta(Revision::MODERN, Capabilities::Usual)});
                self.channel.post(&requests::request(id, mcp::DISCOVER, params), &[])?
            }
        };
        match probe {
            Probe::Listen => request.set_header("accept-encoding", "gzip, deflate")?,
            Probe::ForeignOrigin => request.set_header("origin", FOREIGN_ORIGIN)?,
            Probe::AllHabits => Habit::ALL.into_iter().try_for_each(|habit| self.adopt(habit, &mut request))?,
            Probe::Habit(habit) => self.adopt(habit, &mut request)?,
            Probe::OldSse | Probe::FirstSession => {}
        }
        Ok(request)
    }

    fn adopt(&self, habit: Habit, request: &mut Request) -> Result<(), Fault> {
        let (name, value) = match habit {
            Habit::NoUserAgent => ("user-agent", None),
            Habit::SecFetchMode => ("sec-fetch-mode", Some("cors")),
            Habit::Charset => ("content-type", Some("application/json; charset=utf-8")),
        };
        // Every client sends what the entry itself sets.
        if self.channel.given.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)) {
            return Ok(());
        }
        request.headers.remove(name);
        value.map_or(Ok(()), |value| request.set_header(name, value))
    }
}
