//! Shares the machine's cores among the servers that are being checked.

use std::{
    cell::Cell,
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use futures_util::{Stream, stream};

use crate::{engine::Console, redact::Clean, session::Monitor, wire::system};

/// How often the load is measured.
const TICK: Duration = Duration::from_millis(250);
/// Where the load cannot be measured, a server that has taken this long is assumed to be asleep.
const ASSUMED_ASLEEP: Duration = Duration::from_secs(2);
/// Past this many servers at once, those that sleep count too.
const MOST_SERVERS: usize = 256;

/// Hands out `jobs` slots. Each measurement of the load takes them back from the servers that do
/// not use them.
pub(super) struct Crowd {
    jobs: usize,
    free_slots: Cell<usize>,
    dealt_at: Cell<Instant>,
    time_lost: Cell<Duration>,
    has_overlapped: Cell<bool>,
    load_is_known: Cell<bool>,
}

/// A slot is good until the slots are dealt again.
pub(super) struct Slot {
    dealt_at: Instant,
}

impl Crowd {
    pub(crate) fn new(jobs: usize) -> Self {
        Self {
            jobs,
            free_slots: Cell::new(jobs),
            dealt_at: Cell::new(Instant::now()),
            time_lost: Cell::default(),
            has_overlapped: Cell::new(false),
            load_is_known: Cell::new(false),
        }
    }

    pub(crate) fn has_room(&self, running: usize) -> bool {
        running < self.jobs || running < MOST_SERVERS && self.free_slots.get() > 0
    }

    pub(crate) fn enter(&self, running: usize) -> Slot {
        self.has_overlapped.update(|before| before || running > 0);
        self.free_slots.update(|free| free.saturating_sub(1));
        Slot {
            dealt_at: self.dealt_at.get(),
        }
    }

    pub(crate) fn leave(&self, slot: Slot) {
        if slot.dealt_at == self.dealt_at.get() {
            self.free_slots.update(|free| self.jobs.min(free + 1));
        }
    }

    /// How many of the servers' threads want a core, time after time. With one job there is nothing
    /// to share.
    pub(crate) fn watch_load(&self) -> impl Stream<Item = Option<usize>> {
        stream::unfold(self.jobs, async |jobs| {
            if jobs == 1 {
                return None;
            }
            tokio::time::sleep(TICK).await;
            Some((system::current().runnable_threads().await, jobs))
        })
    }

    pub(crate) fn note_load(&self, runnable: Option<usize>, running: usize) {
        let span = self.dealt_at.get().elapsed();
        if runnable.is_none() && span < ASSUMED_ASLEEP {
            return;
        }
        self.load_is_known
            .update(|before| before || runnable.is_some());
        let runnable = runnable.unwrap_or(0);
        self.free_slots.set(self.jobs.saturating_sub(runnable));
        self.dealt_at.set(Instant::now());

        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        if running > 1 && runnable > cores {
            let share_lost = 1.0 - cores as f64 / runnable as f64;
            self.time_lost
                .update(|before| before + span.mul_f64(share_lost));
        }
    }

    pub(crate) fn has_overlapped(&self) -> bool {
        self.has_overlapped.get()
    }

    pub(crate) fn load_is_known(&self) -> bool {
        self.load_is_known.get()
    }
}

/// The console of a server that has neighbours.
pub(super) struct Neighbourly<'a, C> {
    pub console: C,
    pub crowd: &'a Crowd,
}

impl<C: Console> Monitor for Neighbourly<'_, C> {
    fn progress(&self, waiting_for: &str) {
        self.console.progress(waiting_for);
    }

    fn time_lost(&self) -> Duration {
        self.crowd.time_lost.get()
    }
}

impl<C: Console> Console for Neighbourly<'_, C> {
    fn show_login_page(&self, url: &str) {
        self.console.show_login_page(url);
    }

    fn can_ask(&self) -> bool {
        self.console.can_ask()
    }

    fn choose_tool(&self, names: &[Clean]) -> Option<usize> {
        self.console.choose_tool(names)
    }
}
