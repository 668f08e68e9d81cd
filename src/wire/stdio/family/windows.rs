//! A family on Windows: a job object, which holds every descendant.

use std::{io, time::Instant};

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::Command;

use super::Remains;
use crate::evidence::Exit;

/// Keeps the console's Ctrl-C from the server, so that it is ended by the end of its input.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub(crate) struct Family(Box<dyn ChildWrapper>);

impl Family {
    pub(crate) fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        command
            .wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP))
            .wrap(KillOnDrop)
            .wrap(JobObject);
        command.spawn().map(Self)
    }

    pub(crate) fn leader(&mut self) -> &mut dyn ChildWrapper {
        self.0.inner_mut()
    }

    /// Waits for the leader, whatever its children do.
    pub(crate) async fn wait(&mut self) -> Exit {
        self.leader()
            .wait()
            .await
            .map_or(Exit::Code(-1), Exit::from)
    }

    pub(crate) fn trace(&mut self) {}

    pub(crate) fn has_leader_exited(&mut self) -> bool {
        !matches!(self.leader().try_wait(), Ok(None))
    }

    pub(crate) fn has_only_known_idlers(&self) -> bool {
        false
    }

    pub(crate) fn remember_idlers(&self) {}

    pub(crate) fn remains(&mut self) -> Remains {
        match self.0.try_wait() {
            Ok(Some(_)) => Remains::Nothing,
            Ok(None) | Err(_) => Remains::Server,
        }
    }

    /// Windows has no SIGTERM, so the server only gets the time that would follow one.
    pub(crate) fn terminate(&mut self) -> Option<Instant> {
        Some(Instant::now())
    }

    pub(crate) fn kill(&mut self) {
        _ = self.0.start_kill();
    }
}
