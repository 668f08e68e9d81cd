//! Signals, process groups and exit statuses on Unix.

use std::{
    ffi::OsStr,
    future::poll_fn,
    io,
    os::unix::process::CommandExt,
    process::{self, ExitCode, ExitStatus, Stdio},
    task::Poll,
};

use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
use tokio::{
    process::{Child, Command},
    signal::unix::{self, SignalKind},
};

use crate::evidence::Exit;

const ENDING: [Signal; 4] = [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT];
const OTHER: [Signal; 2] = [Signal::USR1, Signal::USR2];

/// No handler sees SIGKILL, so a second process waits for the end of a pipe that only the tap holds, and then
/// kills the process group that it shares with the server. It says when its signals are set.
const GUARD: &str = "trap '' HUP INT QUIT TERM USR1 USR2; echo; read -r _; kill -KILL 0";

/// The server, with every process that it starts. They end when this is dropped, or when the tap dies.
pub struct Server {
    child: Child,
    /// `None` on a system with no shell.
    guard: Option<process::Child>,
}

impl Server {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let guard = guard();
        if let Some(guard) = &guard {
            command.process_group(Pid::from_child(guard).as_raw_nonzero().get());
        }
        Ok(Self { child: command.spawn()?, guard })
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// The client may have meant the tap's whole group, so the server's whole group gets the signal, once.
    pub fn signal(&mut self, signal: i32) {
        let id = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let (Some(signal), Some(id)) = (Signal::from_named_raw(signal), id) else { return };
        _ = match self.guard.as_ref().map(Pid::from_child).filter(|group| getpgid(Some(id)) == Ok(*group)) {
            Some(group) => kill_process_group(group, signal),
            None => kill_process(id, signal),
        };
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes the guard's pipe.
        _ = self.guard.as_mut().map(process::Child::wait);
    }
}

fn guard() -> Option<process::Child> {
    let mut command = process::Command::new("/bin/sh");
    command.args(["-c", GUARD]).env_clear().process_group(0);
    let mut guard = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    io::Read::read_exact(&mut guard.stdout.take()?, &mut [0]).ok()?;
    Some(guard)
}

pub struct Signals(Vec<(i32, unix::Signal)>);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let catch = |signal: Signal| Ok((signal.as_raw(), unix::signal(SignalKind::from_raw(signal.as_raw()))?));
        // Caught, it makes a write past the file size limit fail instead of ending the process.
        _ = catch(Signal::XFSZ)?;
        ENDING.into_iter().chain(OTHER).map(catch).collect::<io::Result<_>>().map(Self)
    }

    pub async fn next(&mut self) -> i32 {
        poll_fn(|context| {
            let arrived =
                self.0.iter_mut().find_map(|(number, stream)| stream.poll_recv(context).is_ready().then_some(*number));
            arrived.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

pub fn asks_to_end(signal: i32) -> bool {
    ENDING.iter().any(|ending| ending.as_raw() == signal)
}

pub fn command(program: &OsStr) -> Command {
    Command::new(program)
}

/// Lets the client see the end of stdout while the tap runs on.
pub fn close_stdout() {
    if let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
        _ = rustix::stdio::dup2_stdout(null);
    }
}

/// Ends this process in the way that the server ended, or gives the status to end with.
pub fn end_as(exit: Exit) -> ExitCode {
    match exit {
        Exit::Signal(signal) => {
            // Only a new program has the signal's default action back, short of unsafe code.
            _ = process::Command::new("/bin/sh").args(["-c", &format!("ulimit -c 0; kill -{signal} $$")]).exec();
            ExitCode::from(128_u8.wrapping_add(signal as u8))
        }
        Exit::Code(code) => ExitCode::from(code as u8),
        Exit::Unknown => ExitCode::FAILURE,
    }
}
