//! Puts the groups that were kept back into one sequence.

use std::collections::HashMap;

use super::group::{EventGroup, Placed};
use crate::evidence::{Event, Timed};

/// The groups' events as they happened, each marked with its exchange.
pub(crate) fn in_order(groups: impl Iterator<Item = EventGroup>) -> Vec<Timed> {
    let mut events: Vec<(Option<u64>, Placed)> = Vec::new();
    for group in groups {
        let is_alone = group.sent.is_none()
            && !matches!(
                group.events.first(),
                Some(Placed {
                    event: Event::Http(_),
                    ..
                })
            );
        let first = group
            .events
            .first()
            .map(|placed| placed.order)
            .filter(|_| !is_alone);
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
    let (mut sent_by_order, mut last_sent) = (HashMap::new(), None);
    let timed = |(index, (first, Placed { order, at, event })): (usize, (Option<u64>, Placed))| {
        if matches!(&event, Event::Sent(message) if !message.is_response()) {
            sent_by_order.insert(order, index);
            last_sent = Some(index);
        }
        // An HTTP request that carried no message, such as a GET, is part of no exchange.
        Timed {
            at,
            during: first.map_or(last_sent, |first| sent_by_order.get(&first).copied()),
            event,
        }
    };
    events.into_iter().enumerate().map(timed).collect()
}
