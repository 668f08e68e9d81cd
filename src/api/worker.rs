//! Runs a check on a thread and a runtime of its own, so that it asks nothing of the caller's
//! executor.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::Instant,
};

use tokio::sync::{Notify, oneshot};

use super::Error;
use crate::{
    base::{limits, shortage},
    engine::runtime::{self, AwaitServers},
};

/// Does `job` on a new thread. Dropping the future cancels the job, and waits until its servers are
/// gone.
pub(super) async fn spawn<T: Send + 'static>(
    job: impl FnOnce(&Worker) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let cancellation = Arc::new(Notify::new());
    let worker = Worker {
        cancellation: Arc::clone(&cancellation),
    };
    let (sender, outcome) = oneshot::channel();
    let thread = thread::Builder::new()
        .name("mcptriage".to_owned())
        .stack_size(limits::STACK_BYTES)
        .spawn(move || _ = sender.send(job(&worker)))
        .map_err(|error| Error::System(runtime::cannot_start(error)))?;
    let _guard = CancelOnDrop {
        cancellation,
        thread: Some(thread),
    };
    outcome.await.unwrap_or_else(|_| {
        Err(Error::System(
            "the check ended on a fault of mcptriage itself".to_owned(),
        ))
    })
}

pub(super) struct Worker {
    cancellation: Arc<Notify>,
}

impl Worker {
    /// Runs `work` until it ends or is cancelled, and then waits until its servers are gone.
    pub(super) fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let started = Instant::now();
        let runtime = runtime::build().map_err(Error::System)?;
        let servers = AwaitServers;
        let outcome = runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.cancellation.notified() => {
                    Err(Error::System("the check was cancelled".to_owned()))
                }
                outcome = work => Ok(outcome),
            }
        });
        drop(servers);
        runtime.shutdown_background();
        match shortage::unresolved_since(started) {
            Some(shortage) => Err(Error::System(shortage.to_string())),
            None => outcome,
        }
    }
}

/// It blocks, since the caller may exit right afterwards, and a server that is still being ended
/// would then stay.
struct CancelOnDrop {
    cancellation: Arc<Notify>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.cancellation.notify_one();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}
