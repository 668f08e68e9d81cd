//! The account of one stretch, which its lanes share: what is left to do, and what came of the
//! rest.

use std::ops::Range;

use super::{ListedStretch, meter::Meter, outcome};
use crate::{
    evidence::{Conversation, Event, Occasion, Run},
    mcp::{Operation, Tool},
    recording::Sample,
};

pub(super) struct Ledger<'a> {
    stretch: &'a ListedStretch,
    run: &'a mut Run,
    meter: Option<Meter<'a>>,
    /// The positions that no lane has taken yet.
    untaken: Range<u64>,
    /// How many of the user's operations have ended in this run.
    done: u64,
    /// Something has happened that the plan must see before any more is sent.
    is_stopped: bool,
    /// Those that are kept whatever their kind.
    whole: Vec<Ended>,
    /// Of the rest, the first and the latest of each kind.
    sample: Sample<Ended, 1>,
}

struct Ended {
    /// How many ended before it.
    earlier: u64,
    operation: Operation,
    record: Run,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(
        stretch: &'a ListedStretch,
        run: &'a mut Run,
        meter: Option<Meter<'a>>,
    ) -> Self {
        Self {
            stretch,
            run,
            meter,
            untaken: stretch.positions.clone(),
            done: stretch.positions.start,
            is_stopped: false,
            whole: Vec::new(),
            sample: Sample::default(),
        }
    }

    /// The next positions for a lane to perform: the rest of a round of a list of this length.
    pub(super) fn take_round(&mut self, length: u64) -> Option<Range<u64>> {
        if self.is_stopped || self.untaken.is_empty() {
            return None;
        }
        let start = self.untaken.start;
        let end = (start - start % length).saturating_add(length);
        self.untaken.start = end.min(self.untaken.end);
        Some(start..self.untaken.start)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Judges an operation that has ended, and keeps it if it is among the sample.
    pub(super) fn enter(&mut self, operation: Operation, tool: Option<&Tool>, mut record: Run) {
        self.take_log(&mut record);
        let conversation = Conversation::new(&record);
        let last = conversation.exchanges.last();
        let has_failed = outcome::has_failed(
            &operation,
            &conversation.exchanges,
            tool,
            self.stretch.client,
        );
        let is_fatal = has_failed && !self.stretch.pace.outlasts_failures;
        self.is_stopped |=
            is_fatal || outcome::has_ended(&record) || self.has_new_framing_error(&record);
        if let Some(meter) = &mut self.meter
            && last.is_some()
        {
            meter.count(&record, last.filter(|_| has_failed), self.run);
        }
        let kind = outcome::kind(&operation, &record, last, has_failed);
        let is_new = (self.meter.as_ref()).is_some_and(|meter| meter.is_new_kind(kind, self.run));
        if is_new && !self.stretch.pace.outlasts_failures {
            // The rules may find an error in it, so they see it before another round begins.
            self.untaken.end = self.untaken.start;
        }
        let ended = Ended {
            earlier: self.done,
            operation,
            record,
        };
        if self.done < self.stretch.kept_whole {
            self.whole.push(ended);
        } else {
            self.sample.push(kind, ended);
        }
        self.done += 1;
    }

    /// Looks for secrets in a record, and moves the server's log from there to the run.
    pub(super) fn take_log(&mut self, record: &mut Run) {
        let watch = self.stretch.secret_watch.as_ref();
        self.is_stopped |= watch.is_some_and(|watch| watch.sees_secret_in(record));
        self.run.move_stderr_from(record);
    }

    /// Adds the sample to the run, and then the events that came after each lane's last operation.
    pub(super) fn close(self, unread: Option<Run>) {
        if let Some(meter) = self.meter {
            meter.pause(self.run);
        }
        let mut kept = self.whole;
        kept.extend(self.sample.into_items());
        kept.sort_by_key(|ended| ended.earlier);
        for ended in kept {
            let occasion = Occasion::Listed {
                earlier: ended.earlier,
            };
            self.run.append(ended.operation, occasion, ended.record);
        }
        for timed in unread.iter().flat_map(|unread| &unread.events) {
            // Every lane is told of the end.
            let is_known = matches!(timed.event, Event::Exited(_)) && self.run.death().is_some();
            if !is_known {
                self.run.record(timed.at, timed.event.clone());
            }
        }
    }

    /// Whether the server broke its framing in a way that it has not before.
    fn has_new_framing_error(&self, record: &Run) -> bool {
        record
            .malformed()
            .any(|new| self.run.malformed().all(|known| known.error != new.error))
    }
}
