//! Turns the bytes of a stdio server's three streams into records.

use std::{io::ErrorKind, time::Duration};

use crate::{
    evidence::{Event, Exit, launch::Obstacle},
    recording::{
        Side,
        format::{RecordBody, SpawnReason, StoredExit},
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
    stdin_framer: Framer,
    stdout_framer: Framer,
    /// What the client has sent since its last whole message. The server may quote it before it is
    /// whole.
    unframed: Vec<u8>,
    stderr: Vec<u8>,
    /// The streams whose next bytes follow a loss, and so begin in the middle of a line.
    torn: Vec<Stream>,
    is_gone: bool,
}

impl RelayRecorder for StdioRecorder {
    type Seen = StdioObservation;

    fn record(&mut self, writer: &mut Writer, at: Duration, seen: StdioObservation) {
        let body = match seen {
            StdioObservation::Bytes(stream, bytes) => return self.read(writer, at, stream, &bytes),
            StdioObservation::Lost(stream) => return self.lose(writer, at, stream),
            StdioObservation::Spawned => RecordBody::Spawned,
            StdioObservation::Gone => {
                self.is_gone = true;
                return;
            }
            // What the client does about an exit is not what caused it.
            StdioObservation::ClientLeft | StdioObservation::Signal(_) if self.is_gone => return,
            StdioObservation::ClientLeft => {
                self.finish_framing(writer, at, Side::Client);
                RecordBody::Closed(Side::Client)
            }
            StdioObservation::Signal(signal) => RecordBody::Signal(signal),
            StdioObservation::StdoutClosed => {
                self.finish_framing(writer, at, Side::Server);
                RecordBody::Closed(Side::Server)
            }
            StdioObservation::Exited(exit) => {
                self.finish_framing(writer, at, Side::Server);
                self.write_stderr(writer, at, self.stderr.len());
                match exit {
                    Exit::Signal(signal) => RecordBody::Exit(StoredExit::Signal(signal)),
                    Exit::Code(code) => RecordBody::Exit(StoredExit::Code(code)),
                    Exit::Unknown => return,
                }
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
        writer.write(&self.run, at.into(), body);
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
            stdin_framer: Framer::default(),
            stdout_framer: Framer::default(),
            unframed: Vec::new(),
            stderr: Vec::new(),
            torn: Vec::new(),
            is_gone: false,
        }
    }

    fn read(&mut self, writer: &mut Writer, at: Duration, stream: Stream, mut bytes: &[u8]) {
        if self.torn.contains(&stream) {
            let Some(end) = memchr::memchr(b'\n', bytes) else {
                return;
            };
            bytes = &bytes[end + 1..];
            self.torn.retain(|torn| *torn != stream);
            if stream != Stream::Stderr {
                // The requests since the loss began may have been answered during it.
                writer.gap(&mut self.run, at);
            }
        }
        if stream != Stream::Stdin && !self.unframed.is_empty() {
            let unframed = std::mem::take(&mut self.unframed);
            writer
                .masker
                .learn_unframed(&String::from_utf8_lossy(&unframed));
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
        if !self.stdin_framer.has_unfinished() {
            self.unframed = Vec::new();
        } else if stream == Stream::Stdin {
            self.unframed.extend(bytes);
        }
    }

    fn lose(&mut self, writer: &mut Writer, at: Duration, stream: Stream) {
        if !self.torn.contains(&stream) {
            self.torn.push(stream);
        }
        if stream == Stream::Stdin {
            writer.masker.lose_payload();
        }
        match stream.side() {
            Some(side) => {
                match side {
                    Side::Client => self.stdin_framer = Framer::default(),
                    Side::Server => self.stdout_framer = Framer::default(),
                }
                writer.gap(&mut self.run, at);
            }
            None => self.stderr = b"[some output was not recorded]\n".to_vec(),
        }
    }

    fn finish_framing(&mut self, writer: &mut Writer, at: Duration, side: Side) {
        self.frame(writer, at, side, |framer, mut emit| {
            framer.finish(&mut emit)
        });
    }

    /// Records the events that `step` gets from this side's framer.
    fn frame(
        &mut self,
        writer: &mut Writer,
        at: Duration,
        side: Side,
        step: impl FnOnce(&mut Framer, &mut dyn FnMut(Event)),
    ) {
        let framer = match side {
            Side::Client => &mut self.stdin_framer,
            Side::Server => &mut self.stdout_framer,
        };
        step(framer, &mut |event| {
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
    let before_block = &stderr[..unended_pem_block(stderr).unwrap_or(stderr.len())];
    let lines_end = memchr::memrchr(b'\n', before_block).map_or(0, |newline| newline + 1);
    if stderr.len() - lines_end <= HELD_BYTES {
        return lines_end;
    }
    // Too much would be held back, so the cut is between words.
    match stderr.iter().rposition(u8::is_ascii_whitespace) {
        Some(space) if space >= lines_end => space + 1,
        _ => stderr.len(),
    }
}

/// Where the last PEM block begins, if it has not ended.
fn unended_pem_block(text: &[u8]) -> Option<usize> {
    let begin = memchr::memmem::rfind(text, b"-----BEGIN")?;
    match memchr::memmem::find(&text[begin..], b"-----END") {
        Some(_) => None,
        None => Some(begin),
    }
}
