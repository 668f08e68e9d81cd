//! Turns the bytes of a stdio server's three streams into records.

use std::{io::ErrorKind, time::Duration};

use crate::{
    evidence::{Event, Exit, launch::Obstacle},
    recording::{
        Side,
        format::{self, RecordBody, SpawnReason},
    },
    tap::{
        tape::RelayRecorder,
        writer::{RunState, Writer},
    },
    wire::framer::Framer,
};

/// How much stderr is held back while a line, or a PEM block, is unfinished.
const HELD_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdin,
    Stdout,
    Stderr,
}

pub(crate) enum StdioObservation {
    Spawned,
    Bytes(Stream, Vec<u8>),
    /// Bytes were passed on and not queued.
    Lost(Stream),
    ClientLeft,
    Signal(i32),
    StdoutClosed,
    /// The process has exited, though its last output may still be on the way.
    Gone,
    Exited(Exit),
    SpawnFailed(ErrorKind, String, Option<Box<Obstacle>>),
}

pub(crate) struct StdioRecorder {
    run: RunState,
    /// For stdin, and for stdout.
    framers: [Framer; 2],
    /// What the client has sent since its last whole message. The server may quote it before it is
    /// whole.
    unframed: Vec<u8>,
    stderr: Vec<u8>,
    /// For each stream, whether its next bytes follow a loss, and so begin in the middle of a line.
    is_torn: [bool; 3],
    is_gone: bool,
}

impl RelayRecorder for StdioRecorder {
    type Seen = StdioObservation;

    fn record(&mut self, writer: &mut Writer, at: Duration, seen: StdioObservation) {
        let entry = match seen {
            StdioObservation::Bytes(stream, bytes) => return self.read(writer, at, stream, &bytes),
            StdioObservation::Lost(stream) => return self.lose(writer, at, stream),
            StdioObservation::Spawned => RecordBody::Spawned,
            StdioObservation::Gone => return self.is_gone = true,
            // What the client does about an exit is not what caused it.
            StdioObservation::ClientLeft | StdioObservation::Signal(_) if self.is_gone => return,
            StdioObservation::ClientLeft => {
                self.frame(writer, at, Side::Client, |framer, mut emit| {
                    framer.finish(&mut emit)
                });
                RecordBody::Closed(Side::Client)
            }
            StdioObservation::Signal(signal) => RecordBody::Signal(signal),
            StdioObservation::StdoutClosed => {
                self.frame(writer, at, Side::Server, |framer, mut emit| {
                    framer.finish(&mut emit)
                });
                RecordBody::Closed(Side::Server)
            }
            StdioObservation::Exited(exit) => {
                self.frame(writer, at, Side::Server, |framer, mut emit| {
                    framer.finish(&mut emit)
                });
                self.write_stderr(writer, at, self.stderr.len());
                RecordBody::Exit(match exit {
                    Exit::Signal(signal) => format::StoredExit::Signal(signal),
                    Exit::Code(code) => format::StoredExit::Code(code),
                    Exit::Unknown => return,
                })
            }
            StdioObservation::SpawnFailed(kind, text, obstacle) => {
                let on_disk = obstacle.map(|obstacle| (*obstacle).into());
                let reason = SpawnReason::of(kind).unwrap_or(SpawnReason::Other);
                RecordBody::SpawnFailed {
                    reason,
                    text,
                    on_disk,
                    obstacle: None,
                }
            }
        };
        writer.write(&self.run, at.into(), entry);
    }

    fn idle(&mut self, writer: &mut Writer, at: Duration) {
        for side in [Side::Client, Side::Server] {
            self.frame(writer, at, side, |framer, mut emit| {
                framer.take_unterminated(&mut emit)
            });
        }
        if self.run.is_waiting() {
            writer.write(&self.run, at.into(), RecordBody::Waiting);
        }
    }
}

impl StdioRecorder {
    pub(crate) fn new(run: RunState) -> Self {
        Self {
            run,
            framers: Default::default(),
            unframed: Vec::new(),
            stderr: Vec::new(),
            is_torn: [false; 3],
            is_gone: false,
        }
    }

    fn read(&mut self, writer: &mut Writer, at: Duration, stream: Stream, mut bytes: &[u8]) {
        if self.is_torn[stream as usize] {
            let Some(end) = memchr::memchr(b'\n', bytes) else {
                return;
            };
            (bytes, self.is_torn[stream as usize]) = (bytes.split_at(end + 1).1, false);
            if stream != Stream::Stderr {
                // The requests since the loss began may have been answered during it.
                writer.gap(&mut self.run, at);
            }
        }
        if stream != Stream::Stdin && !self.unframed.is_empty() {
            writer.learn_unframed(&String::from_utf8_lossy(&std::mem::take(
                &mut self.unframed,
            )));
        }
        match stream.side() {
            Some(side) => self.frame(writer, at, side, |framer, mut emit| {
                framer.push(bytes, &mut emit)
            }),
            None => {
                self.stderr.extend(bytes);
                self.write_stderr(writer, at, maskable(&self.stderr));
            }
        }
        if !self.framers[Side::Client as usize].has_unfinished() {
            self.unframed = Vec::new();
        } else if stream == Stream::Stdin {
            self.unframed.extend(bytes);
        }
    }

    fn lose(&mut self, writer: &mut Writer, at: Duration, stream: Stream) {
        self.is_torn[stream as usize] = true;
        if stream == Stream::Stdin {
            writer.lose_payload();
        }
        match stream.side() {
            Some(side) => {
                self.framers[side as usize] = Framer::default();
                writer.gap(&mut self.run, at);
            }
            None => self.stderr = b"[some output was not recorded]\n".to_vec(),
        }
    }

    fn frame(
        &mut self,
        writer: &mut Writer,
        at: Duration,
        side: Side,
        step: impl FnOnce(&mut Framer, &mut dyn FnMut(Event)),
    ) {
        step(&mut self.framers[side as usize], &mut |event| {
            writer.event(&mut self.run, at.into(), side, event)
        });
    }

    fn write_stderr(&mut self, writer: &mut Writer, at: Duration, length: usize) {
        if length > 0 {
            let bytes: Vec<u8> = self.stderr.drain(..length).collect();
            writer.stderr(&self.run, at, &String::from_utf8_lossy(&bytes));
        }
    }
}

impl Stream {
    fn side(self) -> Option<Side> {
        match self {
            Self::Stdin => Some(Side::Client),
            Self::Stdout => Some(Side::Server),
            Self::Stderr => None,
        }
    }
}

/// How many of these bytes can be masked without the ones to come. Half of a secret would not be
/// recognised.
fn maskable(stderr: &[u8]) -> usize {
    let after = |place: Option<usize>| place.map(|place| place + 1);
    let unended_block = memchr::memmem::rfind(stderr, b"-----BEGIN")
        .filter(|begin| memchr::memmem::find(stderr.split_at(*begin).1, b"-----END").is_none());
    let lines = after(memchr::memrchr(
        b'\n',
        stderr.split_at(unended_block.unwrap_or(stderr.len())).0,
    ))
    .unwrap_or(0);
    if stderr.len() - lines <= HELD_BYTES {
        return lines;
    }
    after(stderr.iter().rposition(u8::is_ascii_whitespace))
        .filter(|end| *end > lines)
        .unwrap_or(stderr.len())
}
