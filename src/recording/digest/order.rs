//! Puts the groups that were kept back into one sequence.

use std::collections::HashMap;

use super::group::{EventGroup, Placed};
use crate::evidence::{Event, Timed};

/// The groups' events as they happened, each marked with its exchange.
pub(crate) fn in_order(groups: impl Iterator<Item = EventGroup>) -> Vec<Timed> {
    // Each event, with the order of the first event of its exchange.
    let mut events: Vec<(Option<u64>, Placed)> = Vec::new();
    for group in groups {
        let first = match group.events.first() {
            Some(placed) if !group.is_alone() => Some(placed.order),
            _ => None,
        };
        events.extend(group.events.into_iter().map(|placed| (first, placed)));
    }
    events.sort_unstable_by_key(|(_, placed)| placed.order);
    // A check sends before the server can write, so the rules look for early output in the first
    // exchange.
    let first_sent = events
        .iter()
        .position(|(_, placed)| matches!(placed.event, Event::Sent(_)));
    if let Some(early) = first_sent.and_then(|sent| events.get_mut(..=sent)) {
        early.sort_by_key(|(_, placed)| {
            matches!(placed.event, Event::Malformed(_) | Event::LimitExceeded(_))
        });
    }
    mark_exchanges(events)
}

/// Points each event at the index of the message that began its exchange.
fn mark_exchanges(events: Vec<(Option<u64>, Placed)>) -> Vec<Timed> {
    let mut sent_by_order = HashMap::new();
    let mut last_sent = None;
    let mut timed = Vec::with_capacity(events.len());
    for (index, (first, Placed { order, at, event })) in events.into_iter().enumerate() {
        if matches!(&event, Event::Sent(message) if !message.is_response()) {
            sent_by_order.insert(order, index);
            last_sent = Some(index);
        }
        let during = match first {
            // An HTTP request that carried no message, such as a GET, is part of no exchange.
            Some(first) => sent_by_order.get(&first).copied(),
            None => last_sent,
        };
        timed.push(Timed { at, during, event });
    }
    timed
}
