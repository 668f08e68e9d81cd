//! Sorts HTTP exchanges into runs, one for each time that a client connects, and turns them into
//! records.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, Method};
use url::{Position, Url};

use crate::{
    evidence::{
        Answer, Event,
        http::{HttpEvent, RequestFailure, SESSION_HEADER, header, is_event_stream},
    },
    mcp::{self, Era, Message},
    recording::{Side, format::RecordBody},
    tap::{
        tape::RelayRecorder,
        writer::{RecordStamp, RunState, Writer},
    },
    wire::http::{BodyDecoder, Inflater, Request},
};

/// How many sessions are followed at once. The oldest gives way.
const SESSIONS: usize = 64;

pub(crate) struct HttpObservation {
    pub exchange: u64,
    pub step: ExchangeStep,
}

pub(crate) enum ExchangeStep {
    Request(Box<Request>),
    Response(u16, Box<HeaderMap>),
    Data(Vec<u8>),
    Failed(Box<RequestFailure>),
    Closed(Side),
    /// The rest of the exchange is passed on and not queued.
    Lost,
}

#[derive(Default)]
pub(crate) struct HttpRecorder {
    /// By the exchange that began each one.
    sessions: BTreeMap<u64, RecordedSession>,
    flights: HashMap<u64, Flight>,
    last_exchange: u64,
}

struct RecordedSession {
    run: RunState,
    /// What marks its requests: a session id, or the place to which HTTP+SSE messages are posted.
    mark: Option<String>,
    /// `None` until the client has sent more than a probe that failed.
    era: Option<Era>,
}

/// An exchange that has not ended.
struct Flight {
    session: u64,
    url: Url,
    /// Its request and its response, until it is known which run they belong to.
    heads: Vec<HttpEvent>,
    /// The method of the message that it carries. Other requests, such as those of OAuth, are none
    /// of ours to read.
    method: Option<String>,
    status: u16,
    inflater: Inflater,
    body: BodyDecoder,
}

impl RelayRecorder for HttpRecorder {
    type Seen = HttpObservation;

    fn record(&mut self, writer: &mut Writer, at: Duration, seen: HttpObservation) {
        let HttpObservation { exchange, step } = seen;
        let stamp = RecordStamp {
            at,
            exchange: Some(exchange),
        };
        let flight = match (step, self.flights.remove(&exchange)) {
            (ExchangeStep::Request(request), _) => self.begin(writer, stamp, exchange, &request),
            (_, None) => return,
            (ExchangeStep::Response(status, headers), Some(flight)) => {
                self.answer(writer, stamp, flight, status, *headers)
            }
            (ExchangeStep::Data(data), Some(mut flight)) => match flight.decode(data.into()) {
                Some(events) => self.read(writer, stamp, flight, events),
                None => return self.gap(writer, at, flight.session),
            },
            (ExchangeStep::Failed(failure), Some(flight)) => {
                let events = vec![Event::Http(HttpEvent::Failed(failure))];
                return self.end(writer, stamp, flight, events, Side::Server);
            }
            (ExchangeStep::Closed(by), Some(mut flight)) => {
                let events = if by == Side::Server {
                    flight.body.finish()
                } else {
                    Vec::new()
                };
                return self.end(writer, stamp, flight, events, by);
            }
            (ExchangeStep::Lost, Some(flight)) => return self.gap(writer, at, flight.session),
        };
        self.flights.insert(exchange, flight);
    }

    fn idle(&mut self, writer: &mut Writer, at: Duration) {
        for (key, session) in &self.sessions {
            let is_in_flight = session.mark.is_some()
                || self.flights.values().any(|flight| flight.session == *key);
            if is_in_flight && session.run.is_waiting() {
                writer.write(&session.run, at.into(), RecordBody::Waiting);
            }
        }
    }
}

impl HttpRecorder {
    fn begin(
        &mut self,
        writer: &mut Writer,
        stamp: RecordStamp,
        exchange: u64,
        request: &Request,
    ) -> Flight {
        let mut decoder = BodyDecoder::new(false);
        let mut events = [decoder.push(&request.body), decoder.finish()].concat();
        events.retain(|event| request.verb == Method::POST && !matches!(event, Event::Http(_)));
        let message = events.iter().find_map(|event| match event {
            Event::Received(sent) => Some(sent),
            _ => None,
        });
        let key = self
            .session_of(request, message)
            .unwrap_or_else(|| self.open_session(writer, stamp.at, exchange));
        if std::mem::replace(&mut self.last_exchange, exchange) + 1 != exchange {
            self.gap(writer, stamp.at, key);
        }
        if let Some(message) = message
            && message.is_request()
            && message.method() != Some(mcp::DISCOVER)
            && let Some(session) = self.sessions.get_mut(&key)
        {
            session.era.get_or_insert(message.era());
        }
        let method = message.map(|message| message.method().unwrap_or_default().to_owned());
        // The head goes to the redactor first, since the message may repeat a credential from it.
        writer.masker.learn_request(&request.url, &request.headers);
        self.write(
            writer,
            stamp,
            key,
            Side::Client,
            events.into_iter().chain([Event::Http(request.event())]),
        );
        Flight {
            session: key,
            url: request.url.clone(),
            heads: vec![request.event()],
            method,
            status: 0,
            inflater: Inflater::new(&HeaderMap::new()),
            body: BodyDecoder::new(false),
        }
    }

    /// `None` if the request begins a new conversation.
    fn session_of(&self, request: &Request, message: Option<&Message>) -> Option<u64> {
        let mark = header(&request.headers, SESSION_HEADER).unwrap_or(path_and_query(&request.url));
        let marked = self
            .sessions
            .iter()
            .rfind(|(_, session)| session.mark.as_deref() == Some(mark));
        if let Some((key, _)) = marked {
            return Some(*key);
        }
        let (key, latest) = self.sessions.last_key_value()?;
        if message.is_some_and(|message| !latest.is_continued_by(message)) {
            return None;
        }
        Some(*key)
    }

    fn open_session(&mut self, writer: &mut Writer, at: Duration, exchange: u64) -> u64 {
        if self.sessions.len() >= SESSIONS {
            self.sessions.pop_first();
        }
        self.sessions.insert(
            exchange,
            RecordedSession {
                run: writer.begin(at),
                mark: None,
                era: None,
            },
        );
        exchange
    }

    fn answer(
        &mut self,
        writer: &mut Writer,
        stamp: RecordStamp,
        flight: Flight,
        status: u16,
        head: HeaderMap,
    ) -> Flight {
        if flight.method.as_deref() == Some(mcp::INITIALIZE)
            && let Some(id) = header(&head, SESSION_HEADER)
            && let Some(session) = self.sessions.get_mut(&flight.session)
        {
            session.mark = Some(id.to_owned());
        }
        let is_stream = is_event_stream(&head);
        let inflater = Inflater::new(&head);
        writer.masker.learn_headers(&head);
        let response = HttpEvent::Response {
            status,
            headers: head,
        };
        self.write(
            writer,
            stamp,
            flight.session,
            Side::Server,
            [Event::Http(response.clone())],
        );
        let heads = [flight.heads, vec![response]].concat();
        Flight {
            heads,
            status,
            inflater,
            body: BodyDecoder::new(is_stream),
            ..flight
        }
    }

    fn read(
        &mut self,
        writer: &mut Writer,
        stamp: RecordStamp,
        mut flight: Flight,
        events: Vec<Event>,
    ) -> Flight {
        for event in events {
            match &event {
                Event::Http(HttpEvent::Body(_))
                    if flight.method.is_none() && flight.status < 400 =>
                {
                    continue;
                }
                Event::Http(HttpEvent::Endpoint(endpoint)) => {
                    self.follow(writer, stamp, &mut flight, endpoint)
                }
                Event::Received(reply)
                    if matches!(Answer::read(Era::Modern, Some(reply)), Answer::Agreed(_)) =>
                {
                    if let Some(session) = self.sessions.get_mut(&flight.session) {
                        session.era = Some(Era::Modern);
                    }
                }
                _ => {}
            }
            self.write(writer, stamp, flight.session, Side::Server, [event]);
        }
        flight
    }

    /// An `endpoint` event shows that this GET began a conversation over HTTP+SSE.
    fn follow(
        &mut self,
        writer: &mut Writer,
        stamp: RecordStamp,
        flight: &mut Flight,
        endpoint: &str,
    ) {
        let is_used = self
            .sessions
            .get(&flight.session)
            .is_none_or(|session| session.era.is_some() || session.mark.is_some());
        if is_used
            && let Some(exchange) = stamp.exchange
            && exchange != flight.session
        {
            flight.session = self.open_session(writer, stamp.at, exchange);
            self.write(
                writer,
                stamp,
                flight.session,
                Side::Server,
                flight.heads.drain(..).map(Event::Http),
            );
        }
        let mark = flight
            .url
            .join(endpoint)
            .ok()
            .map(|url| path_and_query(&url).to_owned());
        if let Some(session) = self.sessions.get_mut(&flight.session) {
            session.mark = mark;
        }
    }

    fn end(
        &mut self,
        writer: &mut Writer,
        stamp: RecordStamp,
        flight: Flight,
        events: Vec<Event>,
        by: Side,
    ) {
        let flight = self.read(writer, stamp, flight, events);
        if let Some(session) = self.sessions.get(&flight.session) {
            writer.write(&session.run, stamp, RecordBody::Closed(by));
        }
    }

    fn write(
        &mut self,
        writer: &mut Writer,
        stamp: RecordStamp,
        key: u64,
        from: Side,
        events: impl IntoIterator<Item = Event>,
    ) {
        if let Some(session) = self.sessions.get_mut(&key) {
            for event in events {
                writer.event(&mut session.run, stamp, from, event);
            }
        }
    }

    fn gap(&mut self, writer: &mut Writer, at: Duration, key: u64) {
        if let Some(session) = self.sessions.get_mut(&key) {
            writer.gap(&mut session.run, at);
        }
    }
}

impl RecordedSession {
    /// Whether a message that bears no mark belongs to this conversation.
    fn is_continued_by(&self, message: &Message) -> bool {
        let Some(era) = self.era else {
            return message.method() != Some(mcp::DISCOVER);
        };
        let is_handshake = matches!(message.method(), Some(mcp::INITIALIZE | mcp::DISCOVER));
        !is_handshake && (message.era() == Era::Legacy || era == Era::Modern)
    }
}

impl Flight {
    /// `None` if the body cannot be read.
    fn decode(&mut self, data: Bytes) -> Option<Vec<Event>> {
        if self.body.is_full() {
            return Some(Vec::new());
        }
        Some(self.body.push(&self.inflater.inflate(data).ok()?))
    }
}

fn path_and_query(url: &Url) -> &str {
    &url[Position::BeforePath..Position::AfterQuery]
}
