//! Starts a process, and makes sure that neither it nor anything that it started outlives us.

use std::{fs::File, io, process::Stdio, thread};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::{
    container::StartedContainer,
    ending::{Progress, StartedServer},
    family::Family,
    inspect,
};
use crate::{
    base::shortage,
    evidence::{Exit, ProcessState},
    target::{Launch, bytes},
};

/// Dropping it ends the process and its descendants in the background: see
/// [`super::finish_endings`].
pub(crate) struct ServerProcess {
    /// `None` once nothing is left of it.
    server: Option<StartedServer>,
    /// How it ended, once nothing is left of it.
    exit: Exit,
    id: u32,
    pipes: Pipes,
    /// Our copy of the end of stdin that the server reads, which tells how much it has left unread.
    stdin_gauge: Option<io::PipeReader>,
    inspector: inspect::Inspector,
}

#[derive(Default)]
pub(crate) struct Pipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

impl ServerProcess {
    pub(crate) fn spawn(launch: &Launch) -> io::Result<Self> {
        Self::start(launch).inspect_err(shortage::note)
    }

    fn start(launch: &Launch) -> io::Result<Self> {
        let (container, tracked) = StartedContainer::track(launch).unzip();
        let launch = tracked.as_ref().unwrap_or(launch);
        let mut command = Command::new(&launch.program);
        command
            .args(&launch.args)
            .env_clear()
            .envs(bytes::environment(&launch.env))
            .current_dir(&launch.cwd);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let (stdin, stdin_gauge) = os::pipe_stdin(&mut command)?.unzip();
        let mut family = Family::spawn(command)?;
        let leader = family.leader();
        let id = leader.id().unwrap_or_default();
        let pipes = Pipes {
            stdin: stdin.or_else(|| leader.stdin().take()),
            stdout: leader.stdout().take(),
            stderr: leader.stderr().take(),
        };
        let server = Some(StartedServer::new(family, container));
        Ok(Self {
            server,
            exit: Exit::Unknown,
            id,
            pipes,
            stdin_gauge,
            inspector: Default::default(),
        })
    }

    pub(super) fn id(&self) -> u32 {
        self.id
    }

    pub(crate) fn take_pipes(&mut self) -> Pipes {
        std::mem::take(&mut self.pipes)
    }

    /// Waits for the process itself, whatever its children do.
    pub(crate) async fn wait(&mut self) -> Exit {
        match &mut self.server {
            Some(server) => server.family.wait().await,
            None => self.exit,
        }
    }

    pub(crate) fn observe(&mut self) -> ProcessState {
        let read_request = self.stdin_gauge.as_ref().and_then(os::is_empty);
        ProcessState {
            read_request,
            ..self.inspector.look(self.id)
        }
    }

    /// The time that the server gets to exit counts from here.
    pub(super) fn close_stdin(&mut self, stdin: ChildStdin) {
        if let Some(server) = &mut self.server {
            server.family.trace();
            server.note_end_of_input();
        }
        drop(stdin);
    }

    /// For a server whose ending begins with SIGTERM, since its input is nothing to it.
    pub(crate) fn signal_without_waiting(&mut self) {
        if let Some(server) = &mut self.server {
            server.family.trace();
            server.waive_grace();
        }
    }

    /// Takes the step of the ending that is due.
    pub(super) fn advance_ending(&mut self) -> Progress {
        let progress = self
            .server
            .as_mut()
            .map_or(Progress::Done, StartedServer::advance);
        if progress == Progress::Done
            && let Some(mut server) = self.server.take()
            && let Ok(Some(status)) = server.family.leader().try_wait()
        {
            self.exit = status.into();
        }
        progress
    }

    /// Goes on reading the pipes of a server that has yet to exit, so that a write neither blocks
    /// nor fails.
    pub(super) fn discard_output(&self, stdout: Option<ChildStdout>, stderr: Option<ChildStderr>) {
        if self.server.is_none() {
            return;
        }
        for mut pipe in os::into_files(stdout, stderr).into_iter().flatten() {
            _ = thread::Builder::new().spawn(move || io::copy(&mut pipe, &mut io::sink()));
        }
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        self.pipes.stdin = None;
        self.advance_ending();
        if let Some(server) = self.server.take() {
            server.end_in_background();
        }
    }
}

#[cfg(unix)]
mod os {
    use super::*;

    pub(crate) fn pipe_stdin(
        command: &mut Command,
    ) -> io::Result<Option<(ChildStdin, io::PipeReader)>> {
        let (reader, writer) = io::pipe()?;
        command.stdin(reader.try_clone()?);
        let stdin = ChildStdin::from_std(std::os::fd::OwnedFd::from(writer).into())?;
        Ok(Some((stdin, reader)))
    }

    pub(crate) fn is_empty(pipe: &io::PipeReader) -> Option<bool> {
        rustix::io::ioctl_fionread(pipe)
            .ok()
            .map(|unread| unread == 0)
    }

    pub(crate) fn into_files(
        stdout: Option<ChildStdout>,
        stderr: Option<ChildStderr>,
    ) -> [Option<File>; 2] {
        let pipes = [
            stdout.map(ChildStdout::into_owned_fd),
            stderr.map(ChildStderr::into_owned_fd),
        ];
        pipes.map(|pipe| pipe?.ok().map(File::from))
    }
}

#[cfg(windows)]
mod os {
    use super::*;

    pub(crate) fn pipe_stdin(
        command: &mut Command,
    ) -> io::Result<Option<(ChildStdin, io::PipeReader)>> {
        command.stdin(Stdio::piped());
        Ok(None)
    }

    pub(crate) fn is_empty(_: &io::PipeReader) -> Option<bool> {
        None
    }

    pub(crate) fn into_files(
        stdout: Option<ChildStdout>,
        stderr: Option<ChildStderr>,
    ) -> [Option<File>; 2] {
        let pipes = [
            stdout.map(ChildStdout::into_owned_handle),
            stderr.map(ChildStderr::into_owned_handle),
        ];
        pipes.map(|pipe| pipe?.ok().map(File::from))
    }
}
