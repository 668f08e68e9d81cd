//! Runs no more checks at once than this process has file descriptors for, and retries one that ran
//! short.

use std::{sync::LazyLock, time::Duration};

use tokio::sync::Semaphore;

use super::Console;
use crate::{
    base::shortage::{self, Shortage},
    evidence::Run,
    rules::{Investigation, View},
    wire::stdio,
};

/// The most that one check holds at a time: nine while it starts a server, and a few to read files
/// with.
const DESCRIPTORS_PER_CHECK: u64 = 12;
const MOST_CHECKS: u64 = 4096;
/// Time for whatever else has used up the machine to let go.
const PAUSE: Duration = Duration::from_millis(250);
/// The lowest limit on open files that any system gives a program by default.
const USUAL_DESCRIPTOR_LIMIT: u64 = 256;

static CAPACITY: LazyLock<u32> = LazyLock::new(|| {
    let checks =
        shortage::free_descriptors().map_or(MOST_CHECKS, |free| free / DESCRIPTORS_PER_CHECK);
    checks.clamp(1, MOST_CHECKS) as u32
});
static SLOTS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(*CAPACITY as usize));

/// Runs `check` when there is room for it. A shortage that a second try meets too is left
/// [`shortage::unresolved`].
pub(crate) async fn within_capacity(
    investigation: &mut Investigation,
    console: &dyn Console,
    check: impl AsyncFn(&mut Investigation),
) {
    console.progress("other checks to end");
    let slot = SLOTS.acquire().await;
    let mut outcome = shortage::watch(check(investigation)).await;
    drop(slot);

    // A tool is called only once.
    if outcome.is_err()
        && View::new(investigation).calls().next().is_none()
        && shortage::unresolved().is_none()
    {
        console.progress("other checks to end");
        let _all_slots = SLOTS.acquire_many(*CAPACITY).await;
        stdio::await_endings().await;
        tokio::time::sleep(PAUSE).await;
        *investigation = investigation.unstarted();
        outcome = shortage::watch(check(investigation)).await;
    }
    match outcome {
        Err(shortage) => shortage.report(),
        Ok(()) if investigation.runs.iter().any(died_of_our_limit) => {
            Shortage::FileDescriptors.report()
        }
        Ok(()) => {}
    }
}

/// A server inherits our limit on open files. One that is lower than any client would give it is
/// not its fault.
fn died_of_our_limit(run: &Run) -> bool {
    if run.death().is_none()
        || shortage::descriptor_limit().is_none_or(|limit| limit >= USUAL_DESCRIPTOR_LIMIT)
    {
        return false;
    }
    let log = run.stderr.text().to_lowercase();
    [
        "too many open files",
        "emfile",
        "no file descriptors available",
    ]
    .iter()
    .any(|words| log.contains(words))
}
