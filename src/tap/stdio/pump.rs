//! Copies one stream on a thread of its own. Blocking reads and writes are the shortest path, and
//! need no buffer beyond one read: a reader that is slow holds up the writer, as it would without
//! the tap.

use std::{
    io::{self, ErrorKind, PipeWriter, Read, Write},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Duration,
};

use tokio::{sync::mpsc, time::timeout};

use super::recorder::{StdioObservation, Stream};
use crate::tap::tape::{Tape, Worth};

/// How long a stream may stay open and silent after the server's exit. One of its children may be
/// holding it.
const LINGER: Duration = Duration::from_secs(2);

pub(crate) struct Pump {
    /// Closes when the stream has ended.
    running: mpsc::Receiver<()>,
    /// Counts the starts and the ends of writes, so it is odd during one.
    steps: Arc<AtomicU64>,
}

impl Pump {
    pub(crate) fn start(
        stream: Stream,
        from: impl Read + Send + 'static,
        mut to: impl Write + Send + 'static,
        tape: &Tape<StdioObservation>,
    ) -> io::Result<Self> {
        let (alive, running) = mpsc::channel(1);
        let pump = Self {
            running,
            steps: Arc::default(),
        };
        let tape = tape.clone();
        let steps = pump.steps.clone();
        let worth = if stream == Stream::Stderr {
            Worth::Log
        } else {
            Worth::Conversation
        };
        thread::Builder::new().spawn(move || {
            let mut is_losing = false;
            let end = copy(from, |bytes| {
                // The copy is queued first. Otherwise a quick reply could be recorded before its
                // request.
                let is_queued = tape.offer(worth, bytes.len(), || {
                    StdioObservation::Bytes(stream, bytes.to_vec())
                });
                if !is_queued && !is_losing {
                    tape.tell(StdioObservation::Lost(stream));
                }
                is_losing = !is_queued;
                steps.fetch_add(1, Ordering::Relaxed);
                let written = to.write_all(bytes).and_then(|()| to.flush());
                steps.fetch_add(1, Ordering::Relaxed);
                written
            });
            // A client has left when it ends the server's stdin, or stops reading its stdout.
            if matches!(
                (stream, end),
                (Stream::Stdin, ClosedEnd::Source) | (Stream::Stdout, ClosedEnd::Destination)
            ) {
                tape.tell(StdioObservation::ClientLeft);
            }
            drop((to, alive));
        })?;
        Ok(pump)
    }

    pub(crate) async fn ended(&mut self) {
        self.running.recv().await;
    }

    /// Waits until the client has been given all that there is.
    pub(crate) async fn drained(&mut self) {
        loop {
            let before = self.steps.load(Ordering::Relaxed);
            let has_ended = timeout(LINGER, self.ended()).await.is_ok();
            let was_writing = !before.is_multiple_of(2);
            let is_silent = !was_writing && self.steps.load(Ordering::Relaxed) == before;
            if has_ended || is_silent {
                return;
            }
        }
    }
}

/// The server's stdin, which can be closed while its pump is still waiting for the client.
pub(crate) struct Inlet(Arc<Mutex<Option<PipeWriter>>>);

impl Inlet {
    pub(crate) fn new(pipe: PipeWriter) -> Self {
        Self(Arc::new(Mutex::new(Some(pipe))))
    }

    /// The pipe is closed when either of the two is dropped.
    pub(crate) fn writer(&self) -> Self {
        Self(self.0.clone())
    }

    pub(crate) fn close(self) {}
}

impl Write for Inlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut pipe = self.0.lock().map_err(|_| ErrorKind::BrokenPipe)?;
        pipe.as_mut().ok_or(ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Inlet {
    fn drop(&mut self) {
        // A write holds the lock for long only if nobody reads, and then nobody would see the end
        // either.
        if let Ok(mut pipe) = self.0.try_lock() {
            *pipe = None;
        }
    }
}

/// What put an end to a copy.
enum ClosedEnd {
    Source,
    Destination,
}

fn copy(mut from: impl Read, mut write: impl FnMut(&[u8]) -> io::Result<()>) -> ClosedEnd {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return ClosedEnd::Source,
            Ok(length) => {
                if write(buffer.get(..length).unwrap_or_default()).is_err() {
                    return ClosedEnd::Destination;
                }
            }
        }
    }
}
