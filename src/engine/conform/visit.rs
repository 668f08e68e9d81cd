//! Sends probes through one session, and records where in its run the answer to each is.

use std::{collections::HashSet, time::Duration};

use super::{
    Plan, VisitKind,
    messages::{Author, INVENTED_NAME},
    peer::Peer,
    waits::Waits,
};
use crate::{
    base::limits,
    engine::{Console, connect, operations},
    evidence::{
        Answer, Event, Occasion, Purpose, Transport,
        conform::{Probe, ProbeRecord, ProbedList},
    },
    mcp::{
        Due, Expectation, Message, Operation, OperationKind, RawOperation, requests::Capabilities,
    },
    policy::probes,
    rules::Investigation,
    session::{Session, SessionSettings},
    wire::begin_run,
};

pub(crate) struct Visit<'a> {
    pub(super) investigation: &'a mut Investigation,
    pub(super) session: Session<'a>,
    /// The index of this visit's run.
    pub(super) run: usize,
    pub(super) peer: Peer,
    pub(super) waits: Waits,
    /// Whether it is an HTTP server on this machine.
    pub(super) is_local: bool,
    console: &'a dyn Console,
    capabilities: Capabilities,
    last_id: i64,
}

impl<'a> Visit<'a> {
    pub(super) fn start(
        investigation: &'a mut Investigation,
        console: &'a dyn Console,
        plan: &Plan,
        peer: Peer,
    ) -> Option<Self> {
        let waits = Waits::new(plan, investigation.timeout());
        let settings = SessionSettings {
            handshake_timeout: waits.long,
            request_timeout: waits.long,
            ..connect::settings(investigation)
        };
        let mut run = begin_run(Purpose::Probe("conform"), peer.transport);
        let session = Session::start(&investigation.target, settings, console, &mut run)?;
        let index = investigation.evidence.add_run(run);
        Some(Self {
            investigation,
            session,
            run: index,
            peer,
            waits,
            is_local: plan.local_port.is_some(),
            console,
            capabilities: Capabilities::Empty,
            last_id: 0,
        })
    }

    pub(crate) fn peer(&self) -> &Peer {
        &self.peer
    }

    pub(crate) fn has_credential(&self) -> bool {
        self.investigation
            .target
            .remote()
            .is_some_and(|remote| remote.has_credential())
    }

    /// Returns whether the server agreed to this visit's revision.
    pub(super) async fn open(&mut self, kind: VisitKind) -> bool {
        let era = self.peer.revision.era();
        let is_risky = kind == VisitKind::Risky;
        self.capabilities = kind.capabilities(era);
        if is_risky && self.peer.is_modern() {
            self.ask(Probe::ListFirst).await;
        }
        let reply = self.ask(Probe::Open).await;
        if Answer::read(era, reply.as_ref()) != Answer::Agreed(self.peer.revision) {
            return false;
        }
        let result = reply.as_ref().and_then(Message::result);
        self.peer.capabilities = result
            .map(|result| result["capabilities"].clone())
            .unwrap_or_default();
        self.peer.has_session = self
            .session
            .http()
            .is_some_and(|(_, channel)| channel.session.is_some());
        if !self.peer.is_modern() {
            if is_risky {
                // Time for a server to send what it should keep until `notifications/initialized`.
                self.perform(RawOperation::Listen {
                    due: Due::End,
                    within: self.waits.moment,
                })
                .await;
            }
            self.ask(Probe::Initialized).await;
        }
        true
    }

    /// Takes probes from the front of the list, up to the first after which the server no longer
    /// answers.
    pub(super) async fn send_until_harm(&mut self, probes: &mut Vec<Probe>, kind: VisitKind) {
        while !probes.is_empty() {
            let probe = probes.remove(0);
            let is_answered = self.send(probe).await;
            // These end the process or the session on purpose.
            let is_last = matches!(
                probe,
                Probe::EndOfInput | Probe::Delete | Probe::AfterDelete
            );
            let record = self
                .investigation
                .conform
                .records
                .iter()
                .rposition(|record| record.probe == probe);
            if !is_last && (kind == VisitKind::Risky || !is_answered) && !self.has_pulse().await {
                if let Some(record) = record {
                    self.investigation.evidence.add_conform_harm(record);
                }
                return;
            }
        }
    }

    /// Sends a probe's message in the conversation, and returns the reply.
    pub(crate) async fn ask(&mut self, probe: Probe) -> Option<Message> {
        let message = self.message(probe);
        self.exchange(probe, &message).await
    }

    pub(crate) async fn close(self) {
        self.session
            .close(self.investigation.evidence.extend_run(self.run))
            .await;
    }

    pub(super) fn message(&mut self, probe: Probe) -> Message {
        self.last_id += 1;
        self.console.progress(&format!(
            "the answer to {} in {}",
            probe.label(),
            self.peer.revision
        ));
        self.author().message(probe, self.last_id)
    }

    pub(super) fn record(&mut self, probe: Probe, run: usize, from: usize, raw_body: String) {
        let events = from..self.investigation.runs[run].events.len();
        self.investigation.evidence.add_conform_probe(ProbeRecord {
            probe,
            revision: self.peer.revision,
            run,
            events,
            raw_body,
        });
    }

    pub(super) async fn has_pulse(&mut self) -> bool {
        self.ask(Probe::Pulse).await.is_some()
    }

    /// Returns whether the server answered.
    async fn send(&mut self, probe: Probe) -> bool {
        match probe {
            Probe::List(list) | Probe::Relist(list) => self.walk(probe, list).await,
            Probe::Listen => self.subscribe().await,
            Probe::EndOfInput => self.end_input().await,
            _ if !self.is_permitted(probe) => true,
            _ if self.is_http_probe(probe) => self.send_http_probe(probe).await,
            _ => self.ask(probe).await.is_some(),
        }
    }

    /// Reads every page, and then the second page again.
    async fn walk(&mut self, probe: Probe, list: ProbedList) -> bool {
        let mut page = self.ask(probe).await;
        let mut cursors = HashSet::new();
        let mut first_cursor = None;
        while let Some(cursor) = page
            .as_ref()
            .and_then(Message::next_cursor)
            .map(str::to_owned)
        {
            if cursors.len() >= limits::PAGES || !cursors.insert(cursor.clone()) {
                break;
            }
            page = self.ask_page(probe, list, &cursor).await;
            first_cursor.get_or_insert(cursor);
        }
        if page.is_some()
            && probe == Probe::List(list)
            && let Some(cursor) = first_cursor
        {
            page = self.ask_page(Probe::CursorAgain, list, &cursor).await;
        }
        page.is_some()
    }

    async fn ask_page(&mut self, probe: Probe, list: ProbedList, cursor: &str) -> Option<Message> {
        self.last_id += 1;
        let request = self.author().page(list, cursor, self.last_id);
        self.exchange(probe, &request).await
    }

    async fn subscribe(&mut self) -> bool {
        let request = self.message(Probe::Listen);
        let from = self.event_count();
        let first = self
            .send_verbatim(&request, Due::Acknowledgement, self.waits.long)
            .await;
        let is_open = first.as_ref().is_some_and(|message| !message.is_response());
        if is_open {
            self.perform(RawOperation::Listen {
                due: Due::Replies(1),
                within: self.waits.moment,
            })
            .await;
        }
        self.record(Probe::Listen, self.run, from, String::new());
        if is_open && self.peer.transport == Transport::Stdio {
            let cancellation = self.author().cancellation(self.last_id);
            self.send_verbatim(&cancellation, Due::Nothing, Duration::ZERO)
                .await;
        }
        first.is_some()
    }

    async fn end_input(&mut self) -> bool {
        let from = self.event_count();
        self.perform(RawOperation::EndOfInput).await;
        self.perform(RawOperation::Listen {
            due: Due::End,
            within: self.waits.exit,
        })
        .await;
        self.record(Probe::EndOfInput, self.run, from, String::new());
        true
    }

    /// Sends a message, waits for its reply if one is due, and records the probe.
    async fn exchange(&mut self, probe: Probe, message: &Message) -> Option<Message> {
        let (due, within) = match probe {
            _ if message.is_notification() => (Due::Nothing, Duration::ZERO),
            Probe::Batch => (Due::Replies(2), self.waits.brief),
            _ => (Due::Reply, self.time_to_reply(probe)),
        };
        let from = self.event_count();
        let reply = self.send_verbatim(message, due, within).await;
        self.record(probe, self.run, from, String::new());
        reply
    }

    /// A short wait will do wherever an answer that comes during the next request still counts.
    /// A late HTTP status would be lost.
    fn time_to_reply(&self, probe: Probe) -> Duration {
        let is_first_answer = !self.investigation.runs[self.run].has_received();
        if probe == Probe::Pulse || self.peer.is_streamable() || is_first_answer {
            return self.waits.long;
        }
        self.waits.reply
    }

    async fn send_verbatim(
        &mut self,
        message: &Message,
        due: Due,
        within: Duration,
    ) -> Option<Message> {
        self.perform(RawOperation::Verbatim {
            text: message.text().to_owned(),
            due,
            within,
        })
        .await
    }

    /// The rules of `conform` judge each answer from its record, so any will do here.
    async fn perform(&mut self, raw: RawOperation) -> Option<Message> {
        let operation = Operation::new(OperationKind::Raw(raw), Expectation::AnyReply);
        let run = self.investigation.evidence.extend_run(self.run);
        operations::perform(operation, Occasion::Probe, &mut self.session, run).await
    }

    /// How many events the visit's run has so far.
    fn event_count(&self) -> usize {
        self.investigation.runs[self.run].events.len()
    }

    fn is_permitted(&self, probe: Probe) -> bool {
        probes::may_send(
            &self.author().message(probe, 0),
            INVENTED_NAME,
            self.investigation,
        )
    }

    fn author(&self) -> Author<'_> {
        let mut pings = self
            .investigation
            .conform
            .records
            .iter()
            .filter(|record| record.probe == Probe::Ping);
        Author {
            peer: &self.peer,
            capabilities: self.capabilities,
            answers_ping: pings.all(|record| self.has_result(record)),
        }
    }

    fn has_result(&self, record: &ProbeRecord) -> bool {
        let run = &self.investigation.runs[record.run];
        let events = run.events.get(record.events.clone()).unwrap_or_default();
        events
            .iter()
            .any(|timed| matches!(&timed.event, Event::Received(reply) if reply.result().is_some()))
    }
}
