//! Runs asynchronous work until it ends or the user interrupts it.

use std::sync::{
    Mutex,
    atomic::{AtomicBool, Ordering},
};

use super::Failure;

/// While servers may be running, only the work's own handler may end the program.
static IS_WORKING: AtomicBool = AtomicBool::new(false);
/// Held by work that must not be cut short, and taken before a signal ends the program.
static MAY_EXIT: Mutex<()> = Mutex::new(());

/// On Ctrl-C or a termination signal the work is dropped, which ends every server, and the program exits.
pub fn until_interrupted<T>(work: impl Future<Output = T>) -> Result<T, Failure> {
    mcptriage::wire::stdio::adopt_orphans();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| format!("cannot start: {error}"))?;
    IS_WORKING.store(true, Ordering::SeqCst);
    let outcome = runtime.block_on(async {
        // The handlers are installed first, so that no signal can come between a spawn and its clean-up.
        tokio::select! {
            biased;
            Ok(signal) = interruption() => Err(signal),
            outcome = work => Ok(outcome),
        }
    });
    IS_WORKING.store(false, Ordering::SeqCst);
    match outcome {
        Ok(outcome) => {
            // Signals stay caught for good, so someone must still act on them, at a prompt for example.
            std::thread::spawn(move || {
                while let Ok(signal) = runtime.block_on(interruption()) {
                    if !IS_WORKING.load(Ordering::SeqCst) {
                        exit_for(signal);
                    }
                }
            });
            Ok(outcome)
        }
        Err(signal) => exit_for(signal),
    }
}

/// Runs `work` to its end, and only then acts on a signal. Signals are caught from the first check on.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _held = MAY_EXIT.lock();
    work()
}

fn exit_for(signal: i32) -> ! {
    let _held = MAY_EXIT.lock();
    std::process::exit(128 + signal)
}

#[cfg(unix)]
async fn interruption() -> std::io::Result<i32> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup(), SignalKind::quit()];
    let mut waits = Vec::new();
    for kind in kinds {
        let mut stream = signal(kind)?;
        waits.push(Box::pin(async move { stream.recv().await.map_or(0, |()| kind.as_raw_value()) }));
    }
    Ok(futures_util::future::select_all(waits).await.0)
}

#[cfg(not(unix))]
async fn interruption() -> std::io::Result<i32> {
    const SIGINT: i32 = 2;
    tokio::signal::ctrl_c().await.map(|()| SIGINT)
}

/// Runs a blocking read of the terminal, during which the work's own handler cannot run.
pub fn while_blocked(read: impl FnOnce() + Send) {
    if !IS_WORKING.load(Ordering::SeqCst) {
        return read();
    }
    let (done, is_done) = tokio::sync::oneshot::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build() else { return };
            runtime.block_on(async {
                tokio::select! {
                    Ok(signal) = interruption() => {
                        mcptriage::wire::stdio::kill_descendants();
                        exit_for(signal);
                    }
                    _ = is_done => {}
                }
            });
        });
        read();
        drop(done);
    });
}
