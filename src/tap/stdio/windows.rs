//! Windows has no signals to pass on. The console gives Ctrl-C to the server as well as to the tap.

use std::{
    ffi::{OsStr, OsString},
    io,
    process::{ExitCode, ExitStatus},
};

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};
use tokio::{process::Command, signal::windows};

use crate::{evidence::Exit, wire::stdio::GRACE};

const SIGINT: i32 = 2;

/// The server in a job object, which ends it and its children when the tap ends, however that
/// happens.
pub(crate) struct RelayedServer(Box<dyn ChildWrapper>);

impl RelayedServer {
    pub(crate) fn spawn(command: Command, _: &[OsString]) -> io::Result<Self> {
        CommandWrap::from(command)
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()
            .map(Self)
    }

    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    /// Once the server has exited, gives what it has left running as long as it would have before
    /// SIGKILL.
    pub(crate) async fn end_the_rest(&mut self) {
        _ = tokio::time::timeout(2 * GRACE, self.0.wait()).await;
        _ = self.0.start_kill();
    }

    pub(crate) fn signal(&mut self, _: i32) {}
}

/// The job object has done that.
pub(crate) fn end_group(_: i32) {}

pub(crate) struct Signals(windows::CtrlC);

impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        windows::ctrl_c().map(Self)
    }

    pub(crate) async fn next(&mut self) -> i32 {
        self.0.recv().await;
        SIGINT
    }
}

pub(crate) fn asks_to_end(_: i32) -> bool {
    true
}

/// Clients find `npx.cmd` for `npx`, and the standard library does not.
pub(crate) fn command(program: &OsStr) -> Command {
    Command::new(which::which(program).unwrap_or_else(|_| program.into()))
}

/// The handle cannot be closed without unsafe code, so the client sees the end when the tap exits.
pub(crate) fn close_stdout() {}

/// Ends this process with the server's status, which may not fit an `ExitCode`.
pub(crate) fn end_as(exit: Exit) -> ExitCode {
    match exit {
        Exit::Code(code) => std::process::exit(code),
        Exit::Signal(_) | Exit::Unknown => ExitCode::FAILURE,
    }
}
