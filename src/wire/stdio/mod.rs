//! A server's three pipes.

mod container;
mod ending;
mod engine;
mod family;
mod inspect;
mod output;
mod process;

use std::{collections::VecDeque, time::Duration};

use ending::Progress;
pub(crate) use ending::{GRACE, await_endings, finish_endings, hurry_endings, unfinished_endings};
pub(crate) use family::adopt_orphans;
#[cfg(unix)]
pub(crate) use family::{Cascade, has_group_exited};
pub(crate) use output::output_of;
use process::Pipes;
pub(crate) use process::ServerProcess;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{ChildStderr, ChildStdin, ChildStdout},
    time::{Instant, sleep_until, timeout},
};

use super::{Next, framer::Framer};
use crate::{
    base::limits::Limit,
    evidence::{Event, Exit, ProcessState, Purpose, SpawnError},
    mcp::Message,
    target::Launch,
    wire::Recorder,
};

/// How long a whole message may wait for its newline.
const NEWLINE_GRACE: Duration = Duration::from_millis(200);
/// How long the pipes are read after an exit. A grandchild may hold them open for ever.
const DRAIN: Duration = Duration::from_millis(150);
/// A pipe that gives nothing for this long after an exit has been emptied.
const LULL: Duration = Duration::from_millis(1);
/// How long a process may take to exit once it has closed its stdout.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const LONGEST_STDERR_REPLY: usize = 4 << 20;
const CHUNK: usize = 64 << 10;

pub(crate) struct StdioWire {
    process: ServerProcess,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    /// Written as the server makes room, so that one that never reads cannot block us.
    outbox: Vec<u8>,
    inbox: VecDeque<Message>,
    framer: Framer,
    stderr_line: Vec<u8>,
    stdout_buffer: Vec<u8>,
    stderr_buffer: Vec<u8>,
    framing: Framing,
    last_output: Instant,
    newline: Newline,
    exit: Option<Exit>,
    output: OutputState,
}

/// How our messages are delimited.
#[derive(Clone, Copy)]
enum Framing {
    Lines,
    ContentLength,
}

/// What is known of the newline that ends the server's last line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Newline {
    NotAwaited,
    /// From then on, a message without it is taken as it is.
    DueAt(Instant),
    /// One has come after its time, so from here on each is waited for.
    ComesLate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OutputState {
    Open,
    /// The process has exited or closed its stdout, and by then is taken to be gone.
    DrainingUntil(Instant),
    /// It is gone, or past a limit. No more messages are taken from it.
    Ended,
}

impl StdioWire {
    /// Starts the server, and records whether that worked.
    pub(crate) fn spawn(launch: &Launch, run: &mut Recorder) -> Option<Self> {
        let mut process = match ServerProcess::spawn(launch) {
            Ok(process) => process,
            Err(error) => {
                run.push(Event::SpawnFailed(SpawnError::from(error)));
                return None;
            }
        };
        run.push(Event::Spawned);
        let Pipes {
            stdin,
            stdout,
            stderr,
        } = process.take_pipes();
        Some(Self {
            process,
            stdin,
            stdout,
            stderr,
            outbox: Vec::new(),
            inbox: VecDeque::new(),
            framer: Framer::default(),
            stderr_line: Vec::new(),
            stdout_buffer: Vec::with_capacity(CHUNK),
            stderr_buffer: Vec::with_capacity(CHUNK),
            framing: if run.purpose == Purpose::OtherFraming {
                Framing::ContentLength
            } else {
                Framing::Lines
            },
            last_output: Instant::now(),
            newline: Newline::NotAwaited,
            exit: None,
            output: OutputState::Open,
        })
    }

    pub(crate) fn send(&mut self, message: &Message) {
        let text = message.text();
        match self.framing {
            Framing::Lines => {
                self.send_bytes(text.as_bytes());
                self.send_bytes(b"\n");
            }
            Framing::ContentLength => {
                let framed = format!("Content-Length: {}\r\n\r\n{text}", text.len());
                self.send_bytes(framed.as_bytes());
            }
        }
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.outbox.extend_from_slice(bytes);
    }

    pub(crate) async fn next(&mut self, run: &mut Recorder<'_>, deadline: Instant) -> Next {
        loop {
            if let Some(message) = self.inbox.pop_front() {
                return Next::Message(message);
            } else if self.output == OutputState::Ended {
                return Next::Ended;
            } else if Instant::now() >= deadline {
                return Next::TimedOut;
            }
            self.pump(run, deadline).await;
        }
    }

    /// Waits for one thing to happen, for a caller that takes the messages from `run`.
    pub(super) async fn advance(&mut self, run: &mut Recorder<'_>, deadline: Instant) {
        if self.is_open() {
            self.pump(run, deadline).await;
        }
        self.inbox.clear();
    }

    /// Whether more messages can come.
    pub(crate) fn is_open(&self) -> bool {
        self.output != OutputState::Ended
    }

    pub(crate) fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// Closes stdin in the middle of a conversation.
    pub(crate) async fn close_stdin(&mut self, run: &mut Recorder<'_>) {
        self.end_input().await;
        run.push(Event::StdinClosed);
    }

    pub(crate) fn observe(&mut self) -> ProcessState {
        let state = self.process.observe();
        // The pipe is also empty when the server has exited before the request could be written.
        let is_unsent = self.stdin.is_some() && !self.outbox.is_empty();
        ProcessState {
            read_request: state.read_request.map(|is_read| is_read && !is_unsent),
            ..state
        }
    }

    pub(crate) fn last_output(&self) -> Instant {
        self.last_output
    }

    /// Records output that is still waiting for its newline, such as a prompt.
    pub(crate) fn settle(&mut self, run: &mut Recorder) {
        self.frame(run, |framer, mut emit| framer.finish(&mut emit));
    }

    /// Ends the server as a client does: end of input, then a signal, then force.
    pub(crate) async fn close(mut self, run: &mut Recorder<'_>) {
        // The line that a flood was cut off in is no fault of its own.
        if run.is_flooded() {
            self.output = OutputState::Ended;
        }
        run.push(Event::Finished);
        self.end_input().await;
        while self.process.advance_ending() == Progress::Waiting {
            self.listen_until_next_look(run).await;
        }
        self.read_the_rest(run).await;
        drop(self);
        await_endings().await;
    }

    /// Records the exit, and what is left in the pipes. It does not wait for a daemon that holds
    /// them open.
    async fn read_the_rest(&mut self, run: &mut Recorder<'_>) {
        let deadline = Instant::now() + DRAIN;
        while self.output != OutputState::Ended && Instant::now() < deadline {
            if timeout(LULL, self.pump(run, deadline)).await.is_err() {
                break;
            }
        }
        if self.output != OutputState::Ended && self.exit.is_some() {
            self.end_output(run);
        }
    }

    fn end_output(&mut self, run: &mut Recorder) {
        self.settle(run);
        run.push(self.exit.map_or(Event::StdoutClosed, Event::Exited));
        self.output = OutputState::Ended;
    }

    async fn end_input(&mut self) {
        if let Some(mut stdin) = self.stdin.take() {
            _ = timeout(DRAIN, stdin.write_all(&self.outbox)).await;
            self.process.close_stdin(stdin);
        }
    }

    /// Keeps the pipes empty for a moment, which the exit of the process cuts short.
    async fn listen_until_next_look(&mut self, run: &mut Recorder<'_>) {
        let deadline = Instant::now() + ending::POLL;
        let known_exit = self.exit;
        while self.exit == known_exit && Instant::now() < deadline {
            self.pump(run, deadline).await;
            self.inbox.clear();
        }
    }

    /// Waits for one thing to happen, and records it.
    async fn pump(&mut self, run: &mut Recorder<'_>, deadline: Instant) {
        let wake = self.next_timer(deadline);
        let stdin = self.stdin.as_mut();
        let outbox = &self.outbox;
        tokio::select! {
            Some(written) = async { Some(stdin?.write(outbox).await) }, if !outbox.is_empty() => {
                self.outbox.drain(..written.unwrap_or(self.outbox.len()));
            }
            Some(()) = read(&mut self.stdout, &mut self.stdout_buffer) => self.take_stdout(run),
            Some(()) = read(&mut self.stderr, &mut self.stderr_buffer) => self.take_stderr(run),
            exit = self.process.wait(), if self.exit.is_none() => {
                self.exit = Some(exit);
                if self.output != OutputState::Ended {
                    self.output = OutputState::DrainingUntil(Instant::now() + DRAIN);
                }
            }
            () = sleep_until(wake) => {}
        }
        let now = Instant::now();
        if matches!(self.newline, Newline::DueAt(due) if due <= now) {
            self.newline = Newline::NotAwaited;
            self.frame(run, |framer, mut emit| framer.take_unterminated(&mut emit));
        }
        let is_drained = self.exit.is_some() && self.stdout.is_none() && self.stderr.is_none();
        if matches!(self.output, OutputState::DrainingUntil(at) if is_drained || at <= now) {
            self.end_output(run);
        }
    }

    /// The earliest of `deadline` and the wire's own timers.
    fn next_timer(&self, deadline: Instant) -> Instant {
        let mut wake = deadline;
        if let Newline::DueAt(due) = self.newline {
            wake = wake.min(due);
        }
        if let OutputState::DrainingUntil(gone) = self.output {
            wake = wake.min(gone);
        }
        wake
    }

    fn take_stdout(&mut self, run: &mut Recorder) {
        let mut bytes = std::mem::take(&mut self.stdout_buffer);
        self.last_output = Instant::now();
        run.push_stdout(&bytes);
        if self.stdout.is_none() && self.output == OutputState::Open {
            self.output = OutputState::DrainingUntil(self.last_output + EXIT_GRACE);
        }
        if self.output != OutputState::Ended {
            self.frame(run, |framer, mut emit| framer.push(&bytes, &mut emit));
        }
        self.newline = match self.newline {
            Newline::ComesLate => Newline::ComesLate,
            _ if bytes.ends_with(b"\n") => Newline::NotAwaited,
            _ => Newline::DueAt(self.last_output + NEWLINE_GRACE),
        };
        bytes.clear();
        self.stdout_buffer = bytes;
    }

    fn frame(&mut self, run: &mut Recorder, feed: impl FnOnce(&mut Framer, &mut dyn FnMut(Event))) {
        feed(&mut self.framer, &mut |event| {
            match &event {
                _ if self.output == OutputState::Ended => return,
                Event::Received(message) => self.inbox.push_back(message.clone()),
                Event::LateNewline => self.newline = Newline::ComesLate,
                Event::LimitExceeded(_) => self.output = OutputState::Ended,
                _ => {}
            }
            run.push(event);
            if run.is_flooded() {
                run.push(Event::LimitExceeded(Limit::UnaskedMessages));
                self.output = OutputState::Ended;
            }
        });
    }

    fn take_stderr(&mut self, run: &mut Recorder) {
        self.last_output = Instant::now();
        let bytes = &mut self.stderr_buffer;
        run.push_stderr(bytes);
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.stderr_line.len() < LONGEST_STDERR_REPLY {
                self.stderr_line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                if let Some(reply) = reply_in(&self.stderr_line) {
                    run.push(Event::ReplyOnStderr(reply));
                }
                self.stderr_line.clear();
            }
        }
        bytes.clear();
    }
}

impl Drop for StdioWire {
    fn drop(&mut self) {
        if let Some(stdin) = self.stdin.take() {
            self.process.close_stdin(stdin);
        }
        self.process
            .discard_output(self.stdout.take(), self.stderr.take());
    }
}

fn reply_in(line: &[u8]) -> Option<Message> {
    let line = str::from_utf8(line).ok()?;
    if !line.starts_with('{') {
        return None;
    }
    Message::parse(line).ok().filter(Message::is_response)
}

/// Reads what there is, and forgets the pipe at its end. `None` if it had ended before.
async fn read(pipe: &mut Option<impl AsyncRead + Unpin>, buffer: &mut Vec<u8>) -> Option<()> {
    if !matches!(pipe.as_mut()?.read_buf(buffer).await, Ok(1..)) {
        *pipe = None;
    }
    Some(())
}
