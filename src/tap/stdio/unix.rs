//! Signals, process groups and exit statuses on Unix.

use std::{
    ffi::{OsStr, OsString},
    future::poll_fn,
    io,
    os::unix::process::CommandExt,
    process::{self, ExitCode, ExitStatus, Stdio},
    task::Poll,
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};
use tokio::{
    process::{Child, Command},
    signal::unix::{self, SignalKind},
    time::{sleep, timeout},
};

use crate::{
    base::shortage::Shortage,
    evidence::Exit,
    wire::stdio::{Cascade, GRACE, has_group_exited},
};

const ENDING: [Signal; 4] = [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT];
const OTHER: [Signal; 2] = [Signal::USR1, Signal::USR2];
/// The signals with which clients and terminals end a whole process group.
const FOR_ALL: [Signal; 2] = [Signal::TERM, Signal::INT];
/// How often to look at processes whose exit we are not told of.
const LOOK_AGAIN: Duration = Duration::from_millis(10);

/// Ends the process group `$1` once its input ends, which is when the tap dies: no handler of the
/// tap's own would see SIGKILL. The words after `$2` are a command that does so. Should that fail,
/// the whole group gets each signal at once, after `$2` tenths of a second.
const GUARD: &str = r#"trap '' HUP INT QUIT TERM USR1 USR2
group=$1 grace=$2
shift 2
read -r _
[ $# -gt 0 ] && "$@" "$group" && exit
for signal in TERM KILL; do
  tenths=0
  while [ $((tenths += 1)) -le "$grace" ]; do kill -0 "-$group" || exit; sleep 0.1; done
  kill "-$signal" "-$group" || exit
done"#;

/// The server, with the processes that it starts. They are ended when this is dropped, or when the
/// tap dies.
pub(crate) struct RelayedServer {
    child: Child,
    /// `None` on a system with no shell.
    group: Option<ServerGroup>,
    /// The client's signals that are on their way down, or that arrived less than [`GRACE`] ago.
    cascades: Vec<Cascade>,
    exited: Option<Instant>,
}

/// A process group for the server to join. As its leader, a server could not call `setsid`, as it
/// can under a client.
struct ServerGroup {
    id: Pid,
    /// An idle first member. Until it is reaped, the id cannot go to another process, whatever the
    /// server does.
    founder: Child,
    guard: Child,
}

impl RelayedServer {
    pub(crate) fn spawn(mut command: Command, ender: &[OsString]) -> io::Result<Self> {
        let group = match ServerGroup::new(ender) {
            Ok(group) => Some(group),
            Err(error) if Shortage::of(&error).is_some() => return Err(error),
            Err(_) => None,
        };
        if let Some(group) = &group {
            command.process_group(group.id.as_raw_nonzero().get());
        }
        Ok(Self {
            child: command.spawn()?,
            group,
            cascades: Vec::new(),
            exited: None,
        })
    }

    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        loop {
            self.cascades.retain_mut(|cascade| !has_run_out(cascade));
            if self.cascades.is_empty() {
                return self.child.wait().await;
            }
            if let Ok(status) = timeout(LOOK_AGAIN, self.child.wait()).await {
                return status;
            }
        }
    }

    /// Once the server has exited, gives what it has left running time to follow, and then ends
    /// that.
    pub(crate) async fn end_the_rest(&mut self) {
        let exited = *self.exited.get_or_insert_with(Instant::now);
        if let Some(group) = &mut self.group {
            _ = group.founder.kill().await;
            while !advance_ending(group.id, exited, &mut self.cascades) {
                sleep(LOOK_AGAIN).await;
            }
            _ = group.guard.kill().await;
        }
        self.group = None;
    }

    /// A client that ends the tap may have meant its whole group, so then every process gets the
    /// signal, once. Any other signal, and one that is repeated, is for the server alone.
    pub(crate) fn signal(&mut self, signal: i32) {
        let Some(signal) = Signal::from_named_raw(signal) else {
            return;
        };
        let server = pid_of(&self.child);
        if FOR_ALL.contains(&signal) && !is_under_way(signal, &self.cascades) {
            let mut cascade = Cascade::new(
                signal,
                server,
                self.group.as_ref().map(|group| group.id),
                &[],
            );
            cascade.advance();
            self.cascades.push(cascade);
        } else if let Some(server) = server {
            _ = kill_process(server, signal);
        }
    }
}

/// Ends the process group of a tap that has died.
pub(crate) fn end_group(id: i32) {
    let Some(group) = Pid::from_raw(id.max(0)).filter(|group| !group.is_init()) else {
        return;
    };
    let input_ended = Instant::now();
    let mut cascades = Vec::new();
    while !advance_ending(group, input_ended, &mut cascades) {
        thread::sleep(LOOK_AGAIN);
    }
}

/// Takes the step that is due in ending `group`, and returns whether that was the last.
fn advance_ending(group: Pid, input_ended: Instant, cascades: &mut Vec<Cascade>) -> bool {
    if test_kill_process_group(group).is_err() || has_group_exited(group) {
        return true;
    }
    // No cascade is skipped, since looking at one also advances it.
    let mut have_all_run_out = true;
    for cascade in cascades.iter_mut() {
        have_all_run_out &= has_run_out(cascade);
    }
    if !have_all_run_out || input_ended.elapsed() < GRACE {
        return false;
    }
    if !is_under_way(Signal::TERM, cascades) {
        cascades.push(Cascade::new(Signal::TERM, None, Some(group), &[]));
        return false;
    }
    _ = kill_process_group(group, Signal::KILL);
    true
}

/// Sends the signals that are due, and returns whether every process has had its signal and its
/// time.
fn has_run_out(cascade: &mut Cascade) -> bool {
    cascade
        .advance()
        .is_some_and(|last_sent| last_sent.elapsed() >= GRACE)
}

fn is_under_way(signal: Signal, cascades: &[Cascade]) -> bool {
    cascades.iter().any(|cascade| cascade.signal() == signal)
}

impl ServerGroup {
    fn new(ender: &[OsString]) -> io::Result<Self> {
        let founder = shell("read -r _").spawn()?;
        let id = pid_of(&founder).ok_or(io::ErrorKind::NotFound)?;
        let tenths = GRACE.as_millis() / 100;
        let guard = shell(GUARD)
            .args(["guard", &id.to_string(), &tenths.to_string()])
            .args(ender)
            .spawn()?;
        Ok(Self { id, founder, guard })
    }
}

/// A script in a process group of its own, whose input ends when the tap does.
fn shell(script: &str) -> Command {
    // The client's PATH may be the very fault that is being recorded.
    let mut path = OsString::from("/usr/bin:/bin:");
    path.push(std::env::var_os("PATH").unwrap_or_default());
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", script])
        .env_clear()
        .env("PATH", path)
        .process_group(0);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// `None` once the child has been reaped.
fn pid_of(child: &Child) -> Option<Pid> {
    Pid::from_raw(child.id()?.try_into().ok()?)
}

pub(crate) struct Signals(Vec<(i32, unix::Signal)>);

impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        // Caught, it makes a write past the file size limit fail instead of ending the process.
        _ = unix::signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
        let mut streams = Vec::new();
        for signal in ENDING.into_iter().chain(OTHER) {
            let number = signal.as_raw();
            streams.push((number, unix::signal(SignalKind::from_raw(number))?));
        }
        Ok(Self(streams))
    }

    pub(crate) async fn next(&mut self) -> i32 {
        poll_fn(|context| {
            for (number, stream) in &mut self.0 {
                if stream.poll_recv(context).is_ready() {
                    return Poll::Ready(*number);
                }
            }
            Poll::Pending
        })
        .await
    }
}

pub(crate) fn asks_to_end(signal: i32) -> bool {
    ENDING.iter().any(|ending| ending.as_raw() == signal)
}

pub(crate) fn command(program: &OsStr) -> Command {
    Command::new(program)
}

/// Lets the client see the end of stdout while the tap runs on.
pub(crate) fn close_stdout() {
    if let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
        _ = rustix::stdio::dup2_stdout(null);
    }
}

/// Ends this process in the way that the server ended, or gives the status to end with.
pub(crate) fn end_as(exit: Exit) -> ExitCode {
    match exit {
        Exit::Signal(signal) => {
            // Only a new program has the signal's default action back, short of unsafe code.
            _ = process::Command::new("/bin/sh")
                .args(["-c", &format!("ulimit -c 0; kill -{signal} $$")])
                .exec();
            ExitCode::from(128_u8.wrapping_add(signal as u8))
        }
        Exit::Code(code) => ExitCode::from(code as u8),
        Exit::Unknown => ExitCode::FAILURE,
    }
}
