//! A run read as MCP: requests paired with their replies, handshakes and tool lists.

use std::collections::HashMap;

use super::{
    Answer, Event, Exchange, Handshake, Listing, Performed, Purpose, Run, Timed, Transport,
    step::StepEvent,
};
use crate::mcp::{self, Era, Message};

#[derive(Debug)]
pub(crate) struct Conversation<'a> {
    pub run: &'a Run,
    /// What the run counts as. That is its own purpose, unless a later login has set it aside.
    pub purpose: Purpose,
    /// One for each request or notification that the client sent.
    pub exchanges: Vec<Exchange<'a>>,
    /// Responses that answer no request.
    pub unmatched: Vec<(&'a Timed, &'a Message)>,
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(run: &'a Run) -> Self {
        let mut exchanges: Vec<Exchange> = Vec::new();
        let mut unmatched = Vec::new();
        // Indices into `exchanges`: by the request's place among the events, and by its id.
        let mut by_event = HashMap::new();
        let mut waiting = HashMap::new();
        let mut has_hung_up = false;
        for (index, timed) in run.events.iter().enumerate() {
            has_hung_up |= matches!(timed.event, Event::Finished | Event::StdinClosed);
            let current = timed.during.and_then(|sent| by_event.get(&sent)).copied();
            match &timed.event {
                Event::Sent(request) if !request.is_response() => {
                    by_event.insert(index, exchanges.len());
                    if let Some(id) = request.id_key() {
                        waiting.insert(id, exchanges.len());
                    }
                    exchanges.push(Exchange {
                        run,
                        request,
                        index,
                        sent_at: timed.at,
                        reply: None,
                        replied_at: None,
                        events: Vec::new(),
                    });
                }
                Event::Received(reply) if reply.is_response() => {
                    let asked = reply.id_key().and_then(|id| waiting.remove(&id));
                    let meant = asked.or(current).map(|meant| &exchanges[meant]);
                    if meant.is_some_and(|meant| meant.is_past_answering(reply, has_hung_up)) {
                        continue;
                    }
                    match asked {
                        Some(asked) => exchanges[asked].take_reply(timed, reply),
                        None => unmatched.push((timed, reply)),
                    }
                }
                Event::Step(StepEvent::TaskEnded(outcome)) => {
                    let ended = task_outcome(&exchanges, index, timed, outcome.as_ref());
                    exchanges.extend(ended);
                }
                _ => {
                    if let Some(current) = current {
                        exchanges[current].events.push(timed);
                    }
                }
            }
        }
        unmatched.retain(|&(timed, reply)| {
            let Some(&current) = timed.during.and_then(|sent| by_event.get(&sent)) else {
                return true;
            };
            let is_its_reply = is_misaddressed_reply(reply, &exchanges, current);
            if is_its_reply {
                exchanges[current].take_reply(timed, reply);
            }
            !is_its_reply
        });
        Self {
            run,
            purpose: run.purpose,
            exchanges,
            unmatched,
        }
    }

    pub(crate) fn of(&self, method: &str) -> impl Iterator<Item = &Exchange<'a>> {
        self.exchanges
            .iter()
            .filter(move |exchange| exchange.method() == method)
    }

    /// The rounds or the pages of an operation.
    pub(crate) fn exchanges_of(&self, performed: &Performed) -> &[Exchange<'a>] {
        let start = self
            .exchanges
            .partition_point(|exchange| exchange.index < performed.events.start);
        let end = self
            .exchanges
            .partition_point(|exchange| exchange.index < performed.events.end);
        &self.exchanges[start..end]
    }

    pub(crate) fn handshakes(&self) -> impl Iterator<Item = Handshake<'a>> {
        self.exchanges.iter().filter_map(|exchange| {
            let era = [Era::Legacy, Era::Modern]
                .into_iter()
                .find(|era| era.handshake() == exchange.method())?;
            let mut handshake = Handshake {
                era,
                answer: Answer::read(era, exchange.reply),
                exchange: exchange.clone(),
            };
            if let Some(asked) = handshake.asked()
                && self.goes_on_despite(&handshake)
            {
                handshake.answer = Answer::Agreed(asked);
            }
            Some(handshake)
        })
    }

    /// Whether the client confirmed an `initialize` whose result names no known revision.
    fn goes_on_despite(&self, handshake: &Handshake) -> bool {
        handshake.era == Era::Legacy
            && matches!(handshake.answer, Answer::Offered(_))
            && handshake.exchange.result().is_some()
            && self.of(mcp::INITIALIZED).next().is_some()
    }

    pub(crate) fn listings(&self) -> Vec<Listing<'a>> {
        let last_change = self
            .run
            .events
            .iter()
            .rfind(|timed| announces_change(&timed.event))
            .map(|timed| timed.at);
        let mut listings: Vec<Listing> = Vec::new();
        for page in self.of(mcp::TOOLS_LIST) {
            // A dropped id 0 says nothing about the list, and is asked again under another id.
            if page.is_dropped_id_zero() {
                continue;
            }
            if listings.is_empty() || page.request.params()["cursor"].is_null() {
                let superseded = last_change.is_some_and(|at| at >= page.sent_at);
                listings.push(Listing {
                    era: page.request.era(),
                    pages: Vec::new(),
                    tools: Vec::new(),
                    superseded,
                    is_cut_at_loop: false,
                });
            }
            if let Some(listing) = listings.last_mut() {
                listing
                    .tools
                    .extend(page.reply.map(Message::tools).unwrap_or_default());
                listing.pages.push(page.clone());
            }
        }
        listings
    }
}

/// The latest call once more, with what its task came to as the reply. So the rules judge that as
/// they do the last round of any call.
fn task_outcome<'a>(
    exchanges: &[Exchange<'a>],
    index: usize,
    ended: &Timed,
    outcome: Option<&'a Message>,
) -> Option<Exchange<'a>> {
    let mut latest_first = exchanges.iter().rev();
    let call = latest_first.find(|exchange| exchange.method() == mcp::TOOLS_CALL)?;
    let mut events = exchanges.last()?.events.clone();
    events.retain(|timed| matches!(timed.event, Event::GaveUp(_) | Event::Exited(_)));
    Some(Exchange {
        index,
        reply: outcome,
        replied_at: outcome.map(|_| ended.at),
        events,
        ..*call
    })
}

/// A response with a wrong id still answers the `current` request if that got no other, unless a
/// notification explains it.
fn is_misaddressed_reply(response: &Message, exchanges: &[Exchange], current: usize) -> bool {
    let exchange = &exchanges[current];
    let follows_notification = current > 0 && exchanges[current - 1].request.is_notification();
    let is_for_notification = exchange.run.transport == Transport::Stdio
        && follows_notification
        && response.id_key().is_none();
    exchange.request.is_request() && exchange.reply.is_none() && !is_for_notification
}

fn announces_change(event: &Event) -> bool {
    matches!(event, Event::Received(message) if message.method() == Some(mcp::TOOLS_CHANGED))
}
