//! Keeps a live run's memory bounded, however much a server writes.

use super::{Event, FramingError};
use crate::{base::limits, mcp};

const KEPT_CHATTER: usize = 500;
const KEPT_CHATTER_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Intake {
    since_request: usize,
    answers_since_request: usize,
    message_bytes: usize,
    /// Stray lines, and notifications, each with a budget so that one kind cannot crowd out the
    /// other.
    chatter: [(usize, usize); 2],
}

impl Intake {
    /// Counts an event, and says whether to keep it.
    pub(crate) fn admit(&mut self, event: &Event) -> bool {
        let (kind, bytes) = match event {
            Event::Sent(message) if message.is_request() => {
                (self.since_request, self.answers_since_request) = (0, 0);
                return true;
            }
            Event::Sent(answer) if answer.is_response() => {
                // An answer repeats the request's id, which may be of any length. A long one counts
                // as several.
                self.answers_since_request += answer.text().len().div_ceil(4 << 10);
                return true;
            }
            Event::Malformed(malformed) if matches!(malformed.flaw, FramingError::Noise) => {
                (Some(0), malformed.text.len())
            }
            Event::Malformed(malformed) => (Some(1), malformed.text.len()),
            Event::ReplyOnStderr(message) => (Some(1), message.footprint()),
            Event::Received(message) => {
                let is_chatter =
                    message.is_notification() && message.method() != Some(mcp::TOOLS_CHANGED);
                (is_chatter.then_some(1), message.footprint())
            }
            _ => return true,
        };
        self.since_request += 1;
        let Some((count, size)) = kind.and_then(|kind| self.chatter.get_mut(kind)) else {
            self.message_bytes += bytes;
            return true;
        };
        let has_room = *count < KEPT_CHATTER && *size < KEPT_CHATTER_BYTES;
        (*count, *size) = (*count + 1, size.saturating_add(bytes));
        has_room
    }

    pub(crate) fn is_flood(&self) -> bool {
        let bytes = self
            .chatter
            .iter()
            .fold(self.message_bytes, |sum, (_, size)| {
                sum.saturating_add(*size)
            });
        self.since_request > limits::UNASKED_MESSAGES
            || self.answers_since_request > limits::SERVER_REQUESTS
            || bytes > limits::RUN_BYTES
    }
}
