//! A family on Unix: a process group, and on Linux also those that have left it.

use std::io;

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{
    Pid, Signal, WaitOptions, getpgid, kill_process, kill_process_group, test_kill_process_group, waitpgid,
};
use tokio::process::Command;

use super::{
    Remains,
    lineage::{self, Identity, Mark},
};
use crate::evidence::Exit;

pub struct Family {
    leader: Box<dyn ChildWrapper>,
    /// `None` once it has been seen empty, since its number may then be given to another process.
    group: Option<Pid>,
    mark: Mark,
    /// The leader's descendants when its stdin was closed.
    traced: Vec<Identity>,
}

impl Family {
    /// A session of its own also keeps the server away from our terminal and its Ctrl-C, as under an editor.
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        let mark = Mark::unique();
        let leader = mark.pass_on(|| command.wrap(ProcessSession).spawn())?;
        let group = pid_of(leader.as_ref());
        Ok(Self { leader, group, mark, traced: Vec::new() })
    }

    pub fn leader(&mut self) -> &mut dyn ChildWrapper {
        self.leader.inner_mut()
    }

    /// Waits for the leader, whatever its children do.
    pub async fn wait(&mut self) -> Exit {
        let exit = self.leader().wait().await.map_or(Exit::Code(-1), Exit::from);
        self.forget_empty_group();
        exit
    }

    /// Remembers the descendants while they can still be traced to the leader.
    pub fn trace(&mut self) {
        let descendants = lineage::with_descendants(pid_of(self.leader.as_ref()));
        self.traced = descendants.into_iter().skip(1).filter_map(Identity::of).collect();
    }

    pub fn remains(&mut self) -> Remains {
        if matches!(self.leader().try_wait(), Ok(None)) {
            return Remains::Server;
        }
        let orphans = self.mark.living_orphans();
        self.forget_empty_group();
        self.traced.retain(Identity::is_running);
        if self.group.is_some() || !self.traced.is_empty() {
            Remains::Server
        } else if orphans.is_empty() {
            Remains::Nothing
        } else {
            Remains::Daemons
        }
    }

    pub fn terminate(&mut self) {
        self.signal(Signal::TERM);
    }

    pub fn kill(&mut self) {
        self.signal(Signal::KILL);
    }

    /// Each process gets the signal once: many take a second SIGTERM as an order to stop saving.
    fn signal(&mut self, signal: Signal) {
        let mut roots = self.mark.orphans();
        roots.extend(pid_of(self.leader.as_ref()));
        roots.extend(self.traced.iter().filter(|traced| traced.is_running()).map(|traced| traced.pid));
        let mut strays = lineage::with_descendants(roots);
        strays.retain(|pid| getpgid(Some(*pid)).is_ok_and(|group| Some(group) != self.group));
        if let Some(group) = self.group {
            _ = kill_process_group(group, signal);
        }
        for pid in strays {
            _ = kill_process(pid, signal);
        }
    }

    /// Only for when the leader has been reaped, or its exit status would be lost.
    fn forget_empty_group(&mut self) {
        let Some(group) = self.group else { return };
        // An orphan that we have adopted stays in the group until it is reaped.
        while let Ok(Some(_)) = waitpgid(group, WaitOptions::NOHANG) {}
        if test_kill_process_group(group).is_err() {
            self.group = None;
        }
    }
}

/// `None` once the child has been reaped.
fn pid_of(child: &dyn ChildWrapper) -> Option<Pid> {
    Pid::from_raw(child.id()?.try_into().ok()?)
}
