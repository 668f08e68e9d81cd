//! Starts a process, and makes sure that neither it nor anything that it started outlives us.

use std::{
    io,
    process::Stdio,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::{container::Container, inspect};
use crate::{
    evidence::{Exit, ProcessState},
    target::Launch,
};

static RUNNING: AtomicUsize = AtomicUsize::new(0);
static ADOPTS_ORPHANS: AtomicBool = AtomicBool::new(false);

/// Makes this process the parent of any daemon that a server detaches, so that those end too (Linux only).
/// Only for a program that has no children of its own to keep, which is why the library does not do it.
pub fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    ADOPTS_ORPHANS
        .store(rustix::process::set_child_subreaper(Some(rustix::process::getpid())).is_ok(), Ordering::SeqCst);
}

/// Kills every server at once, for a program that must exit without unwinding.
pub fn kill_descendants() {
    inspect::descendants(std::process::id()).into_iter().for_each(os::kill);
}

/// Dropping it kills the process and its descendants.
pub struct Process {
    child: Box<dyn ChildWrapper>,
    id: u32,
    stdin: Option<ChildStdin>,
    /// Our copy of the end of stdin that the server reads, which tells how much it has left unread.
    stdin_gauge: Option<io::PipeReader>,
    descendants: Vec<u32>,
    inspector: inspect::Inspector,
    container: Option<Container>,
}

impl Process {
    pub fn spawn(launch: &Launch) -> io::Result<Self> {
        let (container, args) = Container::track(launch);
        let mut command = Command::new(&launch.program);
        command.args(args).env_clear().envs(&launch.env).current_dir(&launch.cwd);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let (stdin, stdin_gauge) = os::pipe_stdin(&mut command)?.unzip();
        let mut child = os::contain(CommandWrap::from(command)).spawn()?;
        RUNNING.fetch_add(1, Ordering::SeqCst);
        let (id, stdin) = (child.id().unwrap_or_default(), stdin.or_else(|| child.stdin().take()));
        Ok(Self { child, id, stdin, stdin_gauge, descendants: Vec::new(), inspector: Default::default(), container })
    }

    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.stdin.take(), self.child.stdout().take(), self.child.stderr().take())
    }

    /// Waits for the process itself, whatever its children do.
    pub async fn wait(&mut self) -> Exit {
        self.child.inner_mut().wait().await.map_or(Exit::Code(-1), Exit::from)
    }

    pub fn observe(&mut self) -> ProcessState {
        let read_request = self.stdin_gauge.as_ref().and_then(os::is_empty);
        ProcessState { read_request, ..self.inspector.look(self.id) }
    }

    /// Remembers the descendants while they can still be traced to the process. Some leave its group.
    pub fn note_descendants(&mut self) {
        self.descendants = inspect::descendants(self.id);
    }

    /// Asks the process and its group to end.
    pub fn terminate(&mut self) {
        os::terminate(self.child.as_mut());
    }

    /// Kills what is left, and waits until it is gone, so that the next copy finds its locks and ports free.
    pub async fn kill(mut self) {
        self.kill_all();
        _ = tokio::time::timeout(super::EXIT_GRACE, self.wait()).await;
        for _ in 0..200 {
            self.descendants.retain(|id| inspect::is_running(*id));
            if self.descendants.is_empty() {
                break;
            }
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
    }

    fn kill_all(&mut self) {
        if self.child.id().is_some() {
            self.descendants.extend(inspect::descendants(self.id));
        }
        // An orphan cannot be traced to its server, so orphans are killed along with the last one.
        if ADOPTS_ORPHANS.load(Ordering::SeqCst) && RUNNING.load(Ordering::SeqCst) == 1 {
            self.descendants.extend(inspect::descendants(std::process::id()).into_iter().filter(|id| *id != self.id));
        }
        _ = self.child.start_kill();
        self.descendants.iter().copied().for_each(os::kill);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_all();
        RUNNING.fetch_sub(1, Ordering::SeqCst);
        drop(self.container.take());
    }
}

#[cfg(unix)]
mod os {
    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    /// A session of its own also keeps the server away from our terminal, as under an editor.
    pub fn contain(mut command: CommandWrap) -> CommandWrap {
        command.wrap(process_wrap::tokio::ProcessSession);
        command
    }

    pub fn pipe_stdin(command: &mut Command) -> io::Result<Option<(ChildStdin, io::PipeReader)>> {
        let (reader, writer) = io::pipe()?;
        command.stdin(reader.try_clone()?);
        Ok(Some((ChildStdin::from_std(std::os::fd::OwnedFd::from(writer).into())?, reader)))
    }

    pub fn is_empty(pipe: &io::PipeReader) -> Option<bool> {
        rustix::io::ioctl_fionread(pipe).ok().map(|unread| unread == 0)
    }

    pub fn terminate(child: &mut dyn ChildWrapper) {
        _ = child.signal(Signal::TERM.as_raw());
    }

    pub fn kill(id: u32) {
        if let Some(id) = i32::try_from(id).ok().and_then(Pid::from_raw) {
            _ = kill_process(id, Signal::KILL);
        }
    }
}

/// A job object holds every descendant, so there are none to trace or to kill one by one.
#[cfg(windows)]
mod os {
    use super::*;

    pub fn contain(mut command: CommandWrap) -> CommandWrap {
        command.wrap(process_wrap::tokio::KillOnDrop).wrap(process_wrap::tokio::JobObject);
        command
    }

    pub fn pipe_stdin(command: &mut Command) -> io::Result<Option<(ChildStdin, io::PipeReader)>> {
        command.stdin(Stdio::piped());
        Ok(None)
    }

    pub fn is_empty(_: &io::PipeReader) -> Option<bool> {
        None
    }

    pub fn terminate(child: &mut dyn ChildWrapper) {
        _ = child.start_kill();
    }

    pub fn kill(_: u32) {}
}
