//! The queue from a relay to the thread that records. It never blocks: what does not fit is not
//! recorded.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::writer::Writer;

/// How many bytes may wait to be recorded.
const BACKLOG: usize = 16 << 20;
/// What an item takes beside its bytes.
const OVERHEAD: usize = 128;
/// How long a stream must be silent before an unfinished line counts as all there is.
const QUIET: Duration = Duration::from_millis(500);
/// How long an exit waits for the backlog to be written.
const LAST_WRITES: Duration = Duration::from_secs(5);

/// Turns what a relay saw into records.
pub(crate) trait RelayRecorder: Send + 'static {
    type Seen: Send + 'static;

    fn record(&mut self, writer: &mut Writer, at: Duration, seen: Self::Seen);

    /// Called when nothing has been seen for a while, at longer and longer intervals.
    fn idle(&mut self, writer: &mut Writer, at: Duration);
}

pub(crate) struct Tape<T> {
    queue: Sender<Item<T>>,
    backlog: Arc<AtomicUsize>,
    clock: Instant,
}

/// What is given up first when the recorder falls behind.
#[derive(Clone, Copy)]
pub(crate) enum Worth {
    Log,
    Conversation,
}

impl Worth {
    fn backlog_limit(self) -> usize {
        match self {
            Self::Log => BACKLOG / 2,
            Self::Conversation => BACKLOG,
        }
    }
}

enum Item<T> {
    Seen { at: Duration, bytes: usize, seen: T },
    Finish(Sender<()>),
}

impl<T: Send + 'static> Tape<T> {
    pub(crate) fn start(
        writer: Writer,
        recorder: impl RelayRecorder<Seen = T>,
    ) -> io::Result<Self> {
        let (queue, items) = mpsc::channel();
        let tape = Self {
            queue,
            backlog: Arc::default(),
            clock: Instant::now(),
        };
        let backlog = tape.backlog.clone();
        let clock = tape.clock;
        thread::Builder::new()
            .spawn(move || record_items(&items, &backlog, clock, writer, recorder))?;
        Ok(tape)
    }

    /// Queues something that holds about `bytes` bytes, if there is room. Returns whether there
    /// was.
    pub(crate) fn offer(&self, worth: Worth, bytes: usize, seen: impl FnOnce() -> T) -> bool {
        let has_room = self.backlog.load(Ordering::Relaxed) < worth.backlog_limit();
        if has_room {
            self.queue(bytes, seen());
        }
        has_room
    }

    /// Queues something small that must not be lost, such as the end of a stream.
    pub(crate) fn tell(&self, seen: T) {
        self.queue(0, seen);
    }

    /// Waits until all that was queued has been written.
    pub(crate) fn finish(&self) {
        let (done, written) = mpsc::channel();
        _ = self.queue.send(Item::Finish(done));
        _ = written.recv_timeout(LAST_WRITES);
    }

    fn queue(&self, bytes: usize, seen: T) {
        let bytes = bytes + OVERHEAD;
        self.backlog.fetch_add(bytes, Ordering::Relaxed);
        _ = self.queue.send(Item::Seen {
            at: self.clock.elapsed(),
            bytes,
            seen,
        });
    }
}

impl<T> Clone for Tape<T> {
    fn clone(&self) -> Self {
        Self {
            queue: self.queue.clone(),
            backlog: self.backlog.clone(),
            clock: self.clock,
        }
    }
}

fn record_items<R: RelayRecorder>(
    items: &Receiver<Item<R::Seen>>,
    backlog: &AtomicUsize,
    clock: Instant,
    mut writer: Writer,
    mut recorder: R,
) {
    let mut quiet = Duration::ZERO;
    loop {
        let wait = quiet.clamp(QUIET, Duration::from_secs(3600));
        let item = items.try_recv().or_else(|_| {
            writer.flush();
            items.recv_timeout(wait)
        });
        match item {
            Ok(Item::Seen { at, bytes, seen }) => {
                recorder.record(&mut writer, at, seen);
                backlog.fetch_sub(bytes, Ordering::Relaxed);
                quiet = Duration::ZERO;
            }
            Ok(Item::Finish(_done)) => return writer.flush(),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                recorder.idle(&mut writer, clock.elapsed());
                quiet += wait;
            }
        }
    }
}
