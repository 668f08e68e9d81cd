//! Which lane an event on the shared channel belongs to.

use std::collections::BTreeMap;

use serde_json::Value;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::{evidence::Event, mcp::Message};

/// A cancelled request is never answered, so the oldest are forgotten.
const MOST_UNANSWERED: usize = 10_000;

#[derive(Default)]
pub(super) struct Routes {
    lanes: Vec<LaneState>,
    /// The lane of each request that has had no reply, by its id.
    unanswered: BTreeMap<i64, usize>,
}

struct LaneState {
    inbox: UnboundedSender<Event>,
    /// The id of its latest request, until that is answered.
    awaited: Option<i64>,
    /// How many requests and stray replies it has been given meanwhile.
    guesses: usize,
}

impl Routes {
    /// The inbox of the lane with the next number.
    pub(super) fn add_lane(&mut self) -> UnboundedReceiver<Event> {
        let (inbox, receiver) = mpsc::unbounded_channel();
        self.lanes.push(LaneState {
            inbox,
            awaited: None,
            guesses: 0,
        });
        receiver
    }

    pub(super) fn note_sent(&mut self, number: usize, message: &Message) {
        let id = message.id().and_then(number_in);
        let (Some(id), Some(lane)) = (id, self.lanes.get_mut(number)) else {
            return;
        };
        if !message.is_request() {
            return;
        }
        lane.awaited = Some(id);
        lane.guesses = 0;
        self.unanswered.insert(id, number);
        if self.unanswered.len() > MOST_UNANSWERED {
            self.unanswered.pop_first();
        }
    }

    /// The lane whose request `message` answers, if it answers one.
    pub(super) fn note_answered(&mut self, message: &Message) -> Option<usize> {
        if !message.is_response() {
            return None;
        }
        let id = number_in(message.id()?)?;
        let number = self.unanswered.remove(&id)?;
        let lane = self.lanes.get_mut(number)?;
        lane.awaited.take_if(|awaited| *awaited == id);
        Some(number)
    }

    pub(super) fn deliver(&mut self, event: Event) {
        let owner = self.owner(&event).and_then(|number| self.lanes.get(number));
        if let Some(lane) = owner.filter(|lane| !lane.inbox.is_closed()) {
            _ = lane.inbox.send(event);
            return;
        }
        // Nothing says which call a request or a stray reply is for, so each waiting lane gets one
        // in turn, the oldest first.
        let open = self.lanes.iter_mut().filter(|lane| !lane.inbox.is_closed());
        let turn = |lane: &&mut LaneState| (lane.awaited.is_none(), lane.guesses, lane.awaited);
        let Some(lane) = open.min_by_key(turn) else {
            return;
        };
        if matches!(&event, Event::Received(message) if !message.is_notification()) {
            lane.guesses += 1;
        }
        _ = lane.inbox.send(event);
    }

    pub(super) fn broadcast(&self, event: &Event) {
        for lane in &self.lanes {
            _ = lane.inbox.send(event.clone());
        }
    }

    /// Each lane comes to the end of its inbox.
    pub(super) fn close(&mut self) {
        self.lanes.clear();
    }

    fn owner(&mut self, event: &Event) -> Option<usize> {
        let id = match event {
            Event::Received(reply) if reply.is_response() => return self.note_answered(reply),
            // A request's progress token is its id.
            Event::Received(message) => &message.params()["progressToken"],
            Event::ReplyOnStderr(reply) => reply.id()?,
            _ => return None,
        };
        self.unanswered.get(&number_in(id)?).copied()
    }
}

/// Our ids are numbers. One that comes back in another JSON type still finds its request.
fn number_in(id: &Value) -> Option<i64> {
    match id {
        Value::String(id) => id.parse().ok(),
        _ => id.as_i64().or_else(|| Some(id.as_f64()? as i64)),
    }
}
