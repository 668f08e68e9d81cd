//! The calls of a load test that failed, counted by what they said.

use std::{cmp::Reverse, time::Duration};

use super::{Exchange, load::Latencies};
use crate::mcp;

/// A message with an id or a time in it is new at each call, and memory must not grow with them.
const MOST_MESSAGES: usize = 10;
const OTHER_MESSAGES: &str = "(other messages)";

#[derive(Clone, Debug, Default)]
pub(crate) struct Failures {
    /// Results with `isError`.
    pub of_tool: Tally,
    pub others: Tally,
    pub latencies: Latencies,
}

/// How often each message came. Messages are whole, since they have yet to be masked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    counts: Vec<(String, u64)>,
    /// Those that found no room.
    rest: u64,
}

impl Failures {
    /// `call` is the last exchange of an operation that failed.
    pub(crate) fn add(&mut self, call: &Exchange, latency: Duration) {
        self.latencies.add(latency);
        match (call.reply.and_then(mcp::result::error_text), call.result()) {
            (Some(text), Some(_)) => self.of_tool.add(text),
            (None, Some(_)) => self.others.add("a result that clients refuse".to_owned()),
            (_, None) => self.others.add(call.describe_outcome()),
        }
    }
}

impl Tally {
    pub(crate) fn total(&self) -> u64 {
        self.rest + self.counts.iter().map(|(_, count)| count).sum::<u64>()
    }

    /// The most frequent comes first.
    pub(crate) fn entries(&self) -> Vec<(&str, u64)> {
        let counts = self.counts.iter();
        let mut entries: Vec<_> = counts.map(|(text, count)| (&**text, *count)).collect();
        entries.sort_by_key(|(_, count)| Reverse(*count));
        entries.extend((self.rest > 0).then_some((OTHER_MESSAGES, self.rest)));
        entries
    }

    fn add(&mut self, message: String) {
        match self.counts.iter().position(|(known, _)| *known == message) {
            Some(place) => self.counts[place].1 += 1,
            None if self.counts.len() < MOST_MESSAGES => self.counts.push((message, 1)),
            None => self.rest += 1,
        }
    }
}
