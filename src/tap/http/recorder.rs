//! Sorts HTTP exchanges into runs, one for each time that a client connects, and turns them into
//! records.

use std::{
    collections::{BTreeMap, HashMap},
    io::Write,
    time::Duration,
};

use flate2::write::{GzDecoder, ZlibDecoder};
use http::{HeaderMap, Method};
use url::{Position, Url};

use crate::{
    evidence::{
        Answer, Event,
        http::{EVENT_STREAM, HttpEvent, RequestFailure, SESSION_HEADER, header, media_type},
    },
    mcp::{self, Era, Message},
    recording::{Side, format::RecordBody},
    tap::{
        tape::RelayRecorder,
        writer::{RecordStamp, RunState, Writer},
    },
    wire::http::{BodyDecoder, Request},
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

enum Inflater {
    Plain,
    Gzip(Box<GzDecoder<Vec<u8>>>),
    Deflate(Box<ZlibDecoder<Vec<u8>>>),
    Unknown,
}

impl RelayRecorder for HttpRecorder {
    type Seen = HttpObservation;

    fn record(
        &mut self,
        writer: &mut Writer,
        at: Duration,
        HttpObservation { exchange, step }: HttpObservation,
    ) {
        let moment = RecordStamp {
            at,
            exchange: Some(exchange),
        };
        let flight = match (step, self.flights.remove(&exchange)) {
            (ExchangeStep::Request(request), _) => self.begin(writer, moment, exchange, &request),
            (_, None) => return,
            (ExchangeStep::Response(status, headers), Some(flight)) => {
                self.answer(writer, moment, flight, status, *headers)
            }
            (ExchangeStep::Data(data), Some(mut flight)) => match flight.decode(&data) {
                Some(events) => self.read(writer, moment, flight, events),
                None => return self.gap(writer, at, flight.session),
            },
            (ExchangeStep::Failed(failure), Some(flight)) => {
                return self.end(
                    writer,
                    moment,
                    flight,
                    vec![Event::Http(HttpEvent::Failed(failure))],
                    Side::Server,
                );
            }
            (ExchangeStep::Closed(by), Some(mut flight)) => {
                let events = if by == Side::Server {
                    flight.body.finish()
                } else {
                    Vec::new()
                };
                return self.end(writer, moment, flight, events, by);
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
        moment: RecordStamp,
        exchange: u64,
        request: &Request,
    ) -> Flight {
        let mut decoder = BodyDecoder::new(false);
        let mut events = [decoder.push(&request.body), decoder.finish()].concat();
        events.retain(|event| request.verb == Method::POST && !matches!(event, Event::Http(_)));
        let message = events.iter().find_map(|event| {
            if let Event::Received(sent) = event {
                Some(sent)
            } else {
                None
            }
        });
        let key = self
            .session_of(request, message)
            .unwrap_or_else(|| self.open_session(writer, moment.at, exchange));
        if std::mem::replace(&mut self.last_exchange, exchange) + 1 != exchange {
            self.gap(writer, moment.at, key);
        }
        let asks = message
            .filter(|message| message.is_request() && message.method() != Some(mcp::DISCOVER));
        self.sessions
            .entry(key)
            .and_modify(|session| session.era = session.era.or(asks.map(Message::era)));
        let method = message.map(|message| message.method().unwrap_or_default().to_owned());
        // The head goes to the redactor first, since the message may repeat a credential from it.
        writer.learn_request(&request.url, &request.headers);
        self.write(
            writer,
            moment,
            key,
            Side::Client,
            events.into_iter().chain([Event::Http(request.event())]),
        );
        let (url, heads, body) = (
            request.url.clone(),
            vec![request.event()],
            BodyDecoder::new(false),
        );
        Flight {
            session: key,
            url,
            heads,
            method,
            status: 0,
            inflater: Inflater::Plain,
            body,
        }
    }

    /// `None` if the request begins a new conversation.
    fn session_of(&self, request: &Request, message: Option<&Message>) -> Option<u64> {
        let mark = header(&request.headers, SESSION_HEADER).unwrap_or(place(&request.url));
        let marked = self
            .sessions
            .iter()
            .rfind(|(_, session)| session.mark.as_deref() == Some(mark));
        let latest =
            self.sessions
                .last_key_value()
                .filter(|(_, session)| match (message, session.era) {
                    (Some(message), Some(era)) => {
                        let is_handshake =
                            matches!(message.method(), Some(mcp::INITIALIZE | mcp::DISCOVER));
                        !is_handshake && (message.era() == Era::Legacy || era == Era::Modern)
                    }
                    (Some(message), None) => message.method() != Some(mcp::DISCOVER),
                    (None, _) => true,
                });
        marked.or(latest).map(|(key, _)| *key)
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
        moment: RecordStamp,
        flight: Flight,
        status: u16,
        head: HeaderMap,
    ) -> Flight {
        if let Some(id) = header(&head, SESSION_HEADER)
            .filter(|_| flight.method.as_deref() == Some(mcp::INITIALIZE))
        {
            self.sessions
                .entry(flight.session)
                .and_modify(|session| session.mark = Some(id.to_owned()));
        }
        let is_stream = media_type(&head) == Some(EVENT_STREAM);
        let inflater = Inflater::new(header(&head, "content-encoding"));
        writer.learn_headers(&head);
        let response = HttpEvent::Response {
            status,
            headers: head,
        };
        self.write(
            writer,
            moment,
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
        moment: RecordStamp,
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
                    self.follow(writer, moment, &mut flight, endpoint)
                }
                Event::Received(reply)
                    if matches!(Answer::read(Era::Modern, Some(reply)), Answer::Agreed(_)) =>
                {
                    self.sessions
                        .entry(flight.session)
                        .and_modify(|session| session.era = Some(Era::Modern));
                }
                _ => {}
            }
            self.write(writer, moment, flight.session, Side::Server, [event]);
        }
        flight
    }

    /// An `endpoint` event shows that this GET began a conversation over HTTP+SSE.
    fn follow(
        &mut self,
        writer: &mut Writer,
        moment: RecordStamp,
        flight: &mut Flight,
        endpoint: &str,
    ) {
        let is_used = self
            .sessions
            .get(&flight.session)
            .is_none_or(|session| session.era.is_some() || session.mark.is_some());
        if let Some(exchange) = moment
            .exchange
            .filter(|exchange| is_used && *exchange != flight.session)
        {
            flight.session = self.open_session(writer, moment.at, exchange);
            self.write(
                writer,
                moment,
                flight.session,
                Side::Server,
                flight.heads.drain(..).map(Event::Http),
            );
        }
        let mark = flight
            .url
            .join(endpoint)
            .ok()
            .map(|url| place(&url).to_owned());
        self.sessions
            .entry(flight.session)
            .and_modify(|session| session.mark = mark);
    }

    fn end(
        &mut self,
        writer: &mut Writer,
        moment: RecordStamp,
        flight: Flight,
        events: Vec<Event>,
        by: Side,
    ) {
        let flight = self.read(writer, moment, flight, events);
        if let Some(session) = self.sessions.get(&flight.session) {
            writer.write(&session.run, moment, RecordBody::Closed(by));
        }
    }

    fn write(
        &mut self,
        writer: &mut Writer,
        at: RecordStamp,
        key: u64,
        from: Side,
        events: impl IntoIterator<Item = Event>,
    ) {
        if let Some(session) = self.sessions.get_mut(&key) {
            events
                .into_iter()
                .for_each(|event| writer.event(&mut session.run, at, from, event));
        }
    }

    fn gap(&mut self, writer: &mut Writer, at: Duration, key: u64) {
        self.sessions
            .entry(key)
            .and_modify(|session| writer.gap(&mut session.run, at));
    }
}

impl Flight {
    /// `None` if the body cannot be read.
    fn decode(&mut self, data: &[u8]) -> Option<Vec<Event>> {
        let mut events = Vec::new();
        // In small steps, since a few bytes can unfold into very many.
        for piece in data.chunks(8 << 10) {
            if !self.body.is_full() {
                events.extend(self.body.push(&self.inflater.inflate(piece)?));
            }
        }
        Some(events)
    }
}

impl Inflater {
    fn new(encoding: Option<&str>) -> Self {
        match encoding.unwrap_or("identity").to_ascii_lowercase().as_str() {
            "identity" => Self::Plain,
            "gzip" => Self::Gzip(GzDecoder::new(Vec::new()).into()),
            "deflate" => Self::Deflate(ZlibDecoder::new(Vec::new()).into()),
            _ => Self::Unknown,
        }
    }

    fn inflate(&mut self, data: &[u8]) -> Option<Vec<u8>> {
        let feed =
            |decoder: &mut dyn Write| decoder.write_all(data).and_then(|()| decoder.flush()).ok();
        match self {
            Self::Plain => Some(data.to_vec()),
            Self::Gzip(decoder) => feed(decoder).map(|()| std::mem::take(decoder.get_mut())),
            Self::Deflate(decoder) => feed(decoder).map(|()| std::mem::take(decoder.get_mut())),
            Self::Unknown => None,
        }
    }
}

fn place(url: &Url) -> &str {
    &url[Position::BeforePath..Position::AfterQuery]
}
