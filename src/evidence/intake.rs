//! Keeps a live run's memory bounded, however much a server writes.

use super::{Event, FramingError};
use crate::{
    base::limits,
    mcp::{self, Message},
};

const KEPT_CHATTER: usize = 500;
const KEPT_CHATTER_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Intake {
    since_request: usize,
    answers_since_request: usize,
    message_bytes: usize,
    // Each kind has a budget of its own, so that one cannot crowd out the other.
    noise: Budget,
    chatter: Budget,
}

/// How much has come of a kind of output that is kept only in part.
#[derive(Clone, Debug, Default)]
struct Budget {
    count: usize,
    bytes: usize,
}

enum OutputKind {
    /// A stray line.
    Noise,
    /// Most notifications, and messages that are badly framed or in the wrong place.
    Chatter,
    /// A message that is always kept.
    Message,
}

impl Intake {
    /// Counts an event, and says whether to keep it.
    pub(crate) fn admit(&mut self, event: &Event) -> bool {
        let (kind, bytes) = match event {
            Event::Sent(message) if message.is_request() => {
                self.since_request = 0;
                self.answers_since_request = 0;
                return true;
            }
            Event::Sent(answer) if answer.is_response() => {
                // An answer repeats the request's id, which may be of any length. A long one counts
                // as several.
                self.answers_since_request += answer.text().len().div_ceil(4 << 10);
                return true;
            }
            Event::Malformed(malformed) if matches!(malformed.error, FramingError::Noise) => {
                (OutputKind::Noise, malformed.text.len())
            }
            Event::Malformed(malformed) => (OutputKind::Chatter, malformed.text.len()),
            Event::ReplyOnStderr(message) => (OutputKind::Chatter, message.footprint()),
            Event::Received(message) if is_chatter(message) => {
                (OutputKind::Chatter, message.footprint())
            }
            Event::Received(message) => (OutputKind::Message, message.footprint()),
            _ => return true,
        };
        self.since_request += 1;
        match kind {
            OutputKind::Noise => self.noise.spend(bytes),
            OutputKind::Chatter => self.chatter.spend(bytes),
            OutputKind::Message => {
                self.message_bytes += bytes;
                true
            }
        }
    }

    pub(crate) fn is_flood(&self) -> bool {
        let bytes = self
            .message_bytes
            .saturating_add(self.noise.bytes)
            .saturating_add(self.chatter.bytes);
        self.since_request > limits::UNASKED_MESSAGES
            || self.answers_since_request > limits::SERVER_REQUESTS
            || bytes > limits::RUN_BYTES
    }
}

impl Budget {
    /// Counts one piece of output, and says whether there was room for it.
    fn spend(&mut self, bytes: usize) -> bool {
        let has_room = self.count < KEPT_CHATTER && self.bytes < KEPT_CHATTER_BYTES;
        self.count += 1;
        self.bytes = self.bytes.saturating_add(bytes);
        has_room
    }
}

fn is_chatter(message: &Message) -> bool {
    message.is_notification() && message.method() != Some(mcp::TOOLS_CHANGED)
}
