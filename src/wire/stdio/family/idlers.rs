//! Recognises a child that a server leaves behind at every start, and that waiting for has already
//! proved useless.
//!
//! A child that merely sleeps may be about to save, so it gets its whole time once. It is known as
//! an idler only if it did not run at all between the end of the server's input and its own
//! SIGTERM.

use std::{
    ffi::OsString,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use rustix::process::Pid;

use super::pid::id_of;
use crate::wire::system::{self, Sleep};

static KNOWN: Mutex<Vec<Idler>> = Mutex::new(Vec::new());

/// The processes that were asleep when a server's stdin was closed.
#[derive(Default)]
pub(crate) struct Sleepers(Vec<(Pid, Sleep)>);

#[derive(PartialEq, Eq)]
struct Idler {
    arguments: Vec<OsString>,
    working_directory: PathBuf,
}

impl Sleepers {
    pub(crate) fn among(pids: &[Pid]) -> Self {
        Self(
            pids.iter()
                .filter_map(|pid| Some((*pid, system::current().sleep(id_of(*pid))?)))
                .collect(),
        )
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For when `leftovers` have had their whole time.
    pub(crate) fn remember_if_idle(&self, leftovers: &[Pid]) {
        let Some(idlers) = self.still_asleep(leftovers) else {
            return;
        };
        KNOWN
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(idlers);
    }

    pub(crate) fn are_known_idlers(&self, leftovers: &[Pid]) -> bool {
        let Some(idlers) = self.still_asleep(leftovers) else {
            return false;
        };
        let known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        !idlers.is_empty() && idlers.iter().all(|idler| known.contains(idler))
    }

    /// `None` if any of them has run, or is new.
    fn still_asleep(&self, leftovers: &[Pid]) -> Option<Vec<Idler>> {
        let system = system::current();
        let mut idlers = Vec::new();
        for &pid in leftovers {
            let id = id_of(pid);
            if !self.0.contains(&(pid, system.sleep(id)?)) {
                return None;
            }
            idlers.push(Idler {
                arguments: system.arguments(id)?,
                working_directory: system.working_directory(id)?,
            });
        }
        Some(idlers)
    }
}
