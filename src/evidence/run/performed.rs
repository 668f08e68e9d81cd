//! The operations of a run, each tied to the events that came of it.

use std::ops::Range;

use super::{Event, Run, RunFacts};
use crate::{evidence::Log, mcp::Operation};

/// An operation that was carried out.
#[derive(Clone, Debug)]
pub(crate) struct Performed {
    pub operation: Operation,
    pub occasion: Occasion,
    /// Indices into the run's events.
    pub events: Range<usize>,
}

/// Why an operation was carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// The user listed it. `earlier` of their operations ended before it in this run, whether or not
    /// they were kept.
    Listed { earlier: u64 },
    /// It reads the page of an MCP App that a tool links to.
    AppPage,
    /// It is a list, a read or a prompt of `--sweep`.
    Sweep,
    /// It is the wait of `--hold`, or the request after it.
    Hold,
    /// It is part of a probe of our own, such as those of `conform`.
    Probe,
}

impl Run {
    /// An empty run that goes on from this one. An operation is recorded there, and appended if it
    /// is worth keeping.
    pub(crate) fn continuation(&self) -> Self {
        let facts = RunFacts {
            events: Vec::new(),
            stderr: Log::default(),
            ..self.facts
        };
        Self {
            ids_ahead: self.ids_ahead.clone(),
            intake: self.intake.clone(),
            ..Self::from(facts)
        }
    }

    /// Takes over the log of a continuation, which is kept even if the continuation is not.
    pub(crate) fn move_stderr_from(&mut self, continuation: &mut Self) {
        self.facts
            .stderr
            .append(std::mem::take(&mut continuation.facts.stderr));
    }

    /// The events of a continuation, for others to record.
    pub(crate) fn into_events(self) -> impl Iterator<Item = Event> {
        self.facts.events.into_iter().map(|timed| timed.event)
    }

    /// Adds the events of a [continuation](Self::continuation), as those of `operation`.
    pub(crate) fn append(&mut self, operation: Operation, occasion: Occasion, continuation: Self) {
        let start = self.events.len();
        for timed in continuation.facts.events {
            if self.intake.admit(&timed.event) {
                self.push_at(timed.at, timed.event);
            }
        }
        // Most of a flood was never kept, so its events alone would not show it.
        if continuation.intake.is_flood() {
            self.intake = continuation.intake;
        }
        self.performed.push(Performed {
            operation,
            occasion,
            events: start..self.events.len(),
        });
    }

    /// The operations that were kept, in order. Of many that are alike, a few stand for all.
    pub(crate) fn performed(&self) -> &[Performed] {
        &self.performed
    }

    /// Those of them that the user listed.
    pub(crate) fn listed_operations(&self) -> impl DoubleEndedIterator<Item = &Performed> {
        self.performed
            .iter()
            .filter(|performed| matches!(performed.occasion, Occasion::Listed { .. }))
    }

    /// How many of the user's operations were carried out, kept or not. The last one is always
    /// kept.
    pub(crate) fn operation_count(&self) -> u64 {
        let last = self.listed_operations().next_back();
        match last.map(|performed| performed.occasion) {
            Some(Occasion::Listed { earlier }) => earlier + 1,
            _ => 0,
        }
    }

    /// The operation that the event at `index` is part of.
    pub(crate) fn performed_at(&self, index: usize) -> Option<&Performed> {
        let next = self
            .performed
            .partition_point(|performed| performed.events.end <= index);
        self.performed
            .get(next)
            .filter(|performed| performed.events.contains(&index))
    }
}
