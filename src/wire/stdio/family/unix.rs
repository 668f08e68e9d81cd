//! A family on Unix: a process group, and on Linux also those that have left it.

use std::{io, time::Instant};

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{
    Pid, Signal, WaitOptions, kill_process, kill_process_group, test_kill_process_group, waitpgid,
};
use tokio::process::Command;

use super::{
    Cascade, Remains,
    idlers::Sleepers,
    lineage::{self, FamilyMark, Identity},
    pid::pid_from,
    table,
};
use crate::evidence::Exit;

pub(crate) struct Family {
    leader: Box<dyn ChildWrapper>,
    /// `None` once it has been seen empty, since its number may then be given to another process.
    group: Option<Pid>,
    mark: FamilyMark,
    /// The leader's descendants when its stdin was closed.
    traced: Vec<Identity>,
    sleepers: Sleepers,
    termination: Option<Cascade>,
}

impl Family {
    /// A session of its own also keeps the server away from our terminal and its Ctrl-C, as under
    /// an editor.
    pub(crate) fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        let mark = FamilyMark::unique();
        let leader = mark.pass_on(|| command.wrap(ProcessSession).spawn())?;
        let group = pid_of(leader.as_ref());
        Ok(Self {
            leader,
            group,
            mark,
            traced: Vec::new(),
            sleepers: Sleepers::default(),
            termination: None,
        })
    }

    pub(crate) fn leader(&mut self) -> &mut dyn ChildWrapper {
        self.leader.inner_mut()
    }

    /// Waits for the leader, whatever its children do.
    pub(crate) async fn wait(&mut self) -> Exit {
        let exit = self
            .leader()
            .wait()
            .await
            .map_or(Exit::Code(-1), Exit::from);
        self.forget_empty_group();
        exit
    }

    /// Remembers the descendants while they can still be traced to the leader.
    pub(crate) fn trace(&mut self) {
        let leader = pid_of(self.leader.as_ref());
        let descendants = lineage::with_descendants(leader);
        self.traced = descendants
            .into_iter()
            .skip(1)
            .filter_map(Identity::of)
            .collect();
        let mut others = self.traceable();
        others.retain(|pid| Some(*pid) != leader);
        self.sleepers = Sleepers::among(&others);
    }

    pub(crate) fn has_leader_exited(&mut self) -> bool {
        !matches!(self.leader().try_wait(), Ok(None))
    }

    /// Whether all that the leader has left has been waited for in vain before.
    pub(crate) fn has_only_known_idlers(&self) -> bool {
        self.sleepers.are_known_idlers(&self.leftovers())
    }

    /// For when what the leader has left has had its whole time.
    pub(crate) fn remember_idlers(&self) {
        self.sleepers.remember_if_idle(&self.leftovers());
    }

    pub(crate) fn remains(&mut self) -> Remains {
        if !self.has_leader_exited() {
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

    /// Sends the SIGTERMs that are due. Once every process has had one, returns when the last was
    /// sent.
    pub(crate) fn terminate(&mut self) -> Option<Instant> {
        if self.termination.is_none() {
            let leader = pid_of(self.leader.as_ref());
            self.termination = Some(Cascade::new(
                Signal::TERM,
                leader,
                self.group,
                &self.traceable(),
            ));
        }
        self.termination.as_mut()?.advance()
    }

    pub(crate) fn kill(&mut self) {
        let traceable = self.traceable();
        if let Some(group) = self.group {
            _ = kill_process_group(group, Signal::KILL);
        }
        for pid in traceable {
            _ = kill_process(pid, Signal::KILL);
        }
    }

    /// The leader, and what is known to come from it, whether in its group or not.
    fn traceable(&self) -> Vec<Pid> {
        let mut roots = self.mark.orphans();
        roots.extend(pid_of(self.leader.as_ref()));
        roots.extend(
            self.traced
                .iter()
                .filter(|traced| traced.is_running())
                .map(|traced| traced.pid),
        );
        lineage::with_descendants(roots)
    }

    /// Listing them may take a run of `ps`, which is spared if none was seen asleep, and so none
    /// can be an idler.
    fn leftovers(&self) -> Vec<Pid> {
        if self.sleepers.is_empty() {
            return Vec::new();
        }
        table::select(self.group, &self.traceable())
            .into_iter()
            .flatten()
            .map(|row| row.pid)
            .collect()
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
    pid_from(child.id()?)
}
