//! Signals, process groups and exit statuses on Unix.

use std::{
    ffi::{OsStr, OsString},
    future::poll_fn,
    io,
    os::unix::process::CommandExt,
    process::{self, ExitCode, ExitStatus, Stdio},
    task::Poll,
    time::Duration,
};

use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
use tokio::{
    process::{Child, Command},
    signal::unix::{self, SignalKind},
    time::timeout,
};

use crate::{
    evidence::Exit,
    wire::{
        shortage::Shortage,
        stdio::{GRACE, has_group_exited},
    },
};

const ENDING: [Signal; 4] = [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT];
const OTHER: [Signal; 2] = [Signal::USR1, Signal::USR2];
/// How often to look whether all that the guard is waiting for are zombies, which it cannot tell from the living.
const LOOK_AGAIN: Duration = Duration::from_millis(25);

/// Ends the process group `$1` once its input ends, which is when the server exits or the tap dies: no handler of the
/// tap's own would see SIGKILL. The group gets `$2` tenths of a second before each signal.
const GUARD: &str = r#"trap '' HUP INT QUIT TERM USR1 USR2
read -r _
for signal in TERM KILL; do
  tenths=0
  while [ $((tenths += 1)) -le "$2" ]; do kill -0 "-$1" || exit; sleep 0.1; done
  kill "-$signal" "-$1" || exit
done"#;

/// The server, with the processes that it starts. They are ended when this is dropped, or when the tap dies.
pub struct Server {
    child: Child,
    /// `None` on a system with no shell.
    group: Option<Group>,
}

/// A process group for the server to join. As its leader, a server could not call `setsid`, as it can under a client.
struct Group {
    id: Pid,
    /// An idle first member. Until it is reaped, the id cannot go to another process, whatever the server does.
    founder: Child,
    guard: Child,
}

impl Server {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let group = match Group::new() {
            Ok(group) => Some(group),
            Err(error) if Shortage::of(&error).is_some() => return Err(error),
            Err(_) => None,
        };
        if let Some(group) = &group {
            command.process_group(group.id.as_raw_nonzero().get());
        }
        Ok(Self { child: command.spawn()?, group })
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Once the server has exited, gives what it has left running time to follow, and then ends that.
    pub async fn end_the_rest(&mut self) {
        if let Some(group) = &mut self.group {
            _ = group.founder.kill().await;
            // Waiting for a child closes its input.
            while timeout(LOOK_AGAIN, group.guard.wait()).await.is_err() && !has_group_exited(group.id) {}
        }
        self.group = None;
    }

    /// The client may have meant the tap's whole group, so the server's whole group gets the signal, once.
    pub fn signal(&mut self, signal: i32) {
        let Some(signal) = Signal::from_named_raw(signal) else { return };
        let group = self.group.as_ref().map(|group| group.id);
        _ = match (pid_of(&self.child), group) {
            (Some(server), _) if getpgid(Some(server)).ok() != group => kill_process(server, signal),
            (_, Some(group)) => kill_process_group(group, signal),
            (_, None) => Ok(()),
        };
    }
}

impl Group {
    fn new() -> io::Result<Self> {
        let founder = shell("read -r _").spawn()?;
        let id = pid_of(&founder).ok_or(io::ErrorKind::NotFound)?;
        let tenths = GRACE.as_millis() / 100;
        let guard = shell(GUARD).args(["guard", &id.to_string(), &tenths.to_string()]).spawn()?;
        Ok(Self { id, founder, guard })
    }
}

/// A script in a process group of its own, whose input ends when the tap does.
fn shell(script: &str) -> Command {
    // The client's PATH may be the very fault that is being recorded.
    let mut path = OsString::from("/usr/bin:/bin:");
    path.push(std::env::var_os("PATH").unwrap_or_default());
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).env_clear().env("PATH", path).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// `None` once the child has been reaped.
fn pid_of(child: &Child) -> Option<Pid> {
    Pid::from_raw(child.id()?.try_into().ok()?)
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
