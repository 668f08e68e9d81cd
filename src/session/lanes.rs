//! One session, used by several callers at once.

use std::cell::RefCell;

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::Instant;

use super::Session;
use crate::{
    evidence::{Event, Run},
    wire::{Recorder, Wire, lanes::Switchboard},
};

impl Session<'_> {
    /// Runs `work` `count` times at once, each with a session of its own in this conversation.
    ///
    /// `take_log` gets each piece of the server's log as it comes. Events that no lane has read
    /// are returned. Both are in continuations of `blank`.
    pub(crate) async fn in_lanes(
        &mut self,
        count: usize,
        blank: &Run,
        work: impl AsyncFn(&mut Session),
        take_log: impl FnMut(&mut Run),
    ) -> Run {
        let mut unread = blank.continuation();
        let recorder = RefCell::new(Recorder::new(&mut unread, self.clock));
        if let Wire::Http(wire) = &mut self.wire {
            let mut opening = blank.continuation();
            let opening = &mut Recorder::new(&mut opening, self.clock);
            wire.listen(opening, Instant::now() + self.timeout).await;
        }
        let (mut switchboard, lanes) = Switchboard::new(&mut self.wire, count);
        let sessions = lanes.into_iter().map(|lane| Session {
            wire: Wire::Lane(Box::new(lane)),
            requests: self.requests.clone(),
            roots: self.roots.clone(),
            steps: Default::default(),
            memory_gauge: self.memory_gauge.clone(),
            ..*self
        });
        let run_lane = async |mut session: Session| {
            work(&mut session).await;
            if let Wire::Lane(lane) = &mut session.wire {
                let mut recorder = recorder.borrow_mut();
                lane.leave().for_each(|event| recorder.push(event));
            }
            session.has_exited
        };
        let running: FuturesUnordered<_> = sessions.map(run_lane).collect();
        let exits: Vec<bool> = tokio::select! {
            biased;
            exits = running.collect() => exits,
            never = switchboard.operate(blank, self.clock, take_log) => match never {},
        };
        drop(switchboard);
        self.has_exited |=
            exits.contains(&true) || unread.iter().any(|event| matches!(event, Event::Exited(_)));
        unread
    }
}
