//! Runs asynchronous work until it ends or the user interrupts it.

use std::{
    io::{self, Write},
    sync::{
        Mutex, MutexGuard, OnceLock, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use super::CommandError;
use crate::{
    base::shortage,
    config::packages::scratch,
    engine::runtime::{self, AwaitServers, cannot_start},
    wire::stdio,
};
use tokio::sync::Notify;

const SIGINT: i32 = 2;
/// A launcher such as `npx` passes on the Ctrl-C that the terminal has sent us too. So soon after,
/// it is the same one.
const SAME_KEY_PRESS: Duration = Duration::from_millis(250);

static STATE: Mutex<SignalState> = Mutex::new(SignalState::Idle);
static INTERRUPTION: Notify = Notify::const_new();
/// Held by work that must not be cut short, and taken before a signal ends the program.
static MAY_EXIT: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy)]
enum SignalState {
    /// No server is running, so a signal ends the program at once.
    Idle,
    Working,
    Interrupted {
        signal: i32,
        at: Instant,
    },
}

/// On Ctrl-C or a termination signal the work is dropped, every server gets its time to exit, and
/// the program exits.
pub(crate) fn until_interrupted<T>(work: impl Future<Output = T>) -> Result<T, CommandError> {
    // First of all, so that no signal can come between a spawn and its clean-up.
    catch_signals()?;
    stdio::adopt_orphans();
    let runtime = runtime::build()?;
    *state() = SignalState::Working;
    let servers = AwaitServers;
    let outcome = runtime.block_on(async {
        tokio::select! {
            biased;
            () = INTERRUPTION.notified() => None,
            outcome = work => Some(outcome),
        }
    });
    if outcome.is_none() {
        announce_wait();
    }
    drop(servers);
    become_idle();
    runtime.shutdown_background();
    match shortage::unresolved() {
        Some(shortage) => Err(shortage.to_string()),
        None => outcome.ok_or_else(|| "interrupted".to_owned()),
    }
}

/// Runs `work` to its end, and only then acts on a signal.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    _ = catch_signals();
    let held = MAY_EXIT.lock();
    let outcome = work();
    drop(held);
    // A signal that has been waiting holds the state, so nothing more is begun before it ends the
    // program.
    drop(state());
    outcome
}

/// The answer to a prompt. There is none if the user interrupts running work instead, which can
/// then be dropped. With no work running, an interruption ends the program, once `tidy` has run.
pub(crate) fn answer<T: Send + 'static>(
    prompt: impl FnOnce() -> io::Result<T> + Send + 'static,
    tidy: impl FnOnce(),
) -> Option<T> {
    catch_signals().ok()?;
    let was_idle = {
        let mut state = state();
        let is_idle = matches!(*state, SignalState::Idle);
        if is_idle {
            *state = SignalState::Working;
        }
        is_idle
    };
    let answer = await_answer(prompt);
    if answer.is_none() {
        tidy();
    }
    if was_idle {
        become_idle();
    }
    answer
}

fn await_answer<T: Send + 'static>(
    prompt: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    _ = thread::Builder::new().spawn(move || sender.send(prompt()));
    while !matches!(*state(), SignalState::Interrupted { .. }) {
        match receiver.recv_timeout(Duration::from_millis(20)) {
            Ok(Ok(answer)) => return Some(answer),
            // In raw mode, Ctrl-C is a key and no signal.
            Ok(Err(error)) if error.kind() == io::ErrorKind::Interrupted => on_signal(SIGINT),
            Err(RecvTimeoutError::Timeout) => {}
            Ok(Err(_)) | Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    None
}

/// Ends the program if a signal has come during the work.
fn become_idle() {
    if let SignalState::Interrupted { signal, .. } =
        std::mem::replace(&mut *state(), SignalState::Idle)
    {
        exit_for(signal);
    }
}

fn announce_wait() {
    let servers = match stdio::unfinished_endings() {
        0 => return,
        1 => "the server".to_owned(),
        count => format!("{count} servers"),
    };
    _ = writeln!(
        io::stderr(),
        "\nWaiting for {servers} to save and exit. Press Ctrl-C again to kill at once."
    );
}

/// Has signals caught as soon as there is a temporary folder, which they would leave behind.
pub(crate) fn guard_scratch_folders() {
    // If that fails, the check that follows reports it.
    scratch::before_creating(|| _ = catch_signals());
}

/// From here on a thread of its own acts on signals, whatever the main thread is blocked in.
fn catch_signals() -> Result<(), CommandError> {
    static CAUGHT: OnceLock<Result<(), CommandError>> = OnceLock::new();
    CAUGHT.get_or_init(start_signal_thread).clone()
}

fn start_signal_thread() -> Result<(), CommandError> {
    let runtime = runtime::build()?;
    let mut signals = runtime
        .block_on(async { os::Signals::catch() })
        .map_err(cannot_start)?;
    thread::Builder::new()
        .spawn(move || {
            loop {
                on_signal(runtime.block_on(signals.next()));
            }
        })
        .map_err(cannot_start)?;
    Ok(())
}

fn on_signal(signal: i32) {
    let mut state = state();
    match *state {
        SignalState::Idle => exit_for(signal),
        SignalState::Working => {
            *state = SignalState::Interrupted {
                signal,
                at: Instant::now(),
            };
            INTERRUPTION.notify_one();
        }
        // Only a person may cut the wait short. A closing terminal and `timeout` send their signals
        // twice.
        SignalState::Interrupted { at, .. }
            if signal == SIGINT && at.elapsed() > SAME_KEY_PRESS =>
        {
            stdio::hurry_endings()
        }
        SignalState::Interrupted { .. } => {}
    }
}

fn state() -> MutexGuard<'static, SignalState> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn exit_for(signal: i32) -> ! {
    let _held = MAY_EXIT.lock();
    scratch::remove_all();
    std::process::exit(128 + signal)
}

#[cfg(unix)]
mod os {
    use futures_util::future::select_all;
    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub(crate) struct Signals(Vec<(SignalKind, Signal)>);

    impl Signals {
        pub(crate) fn catch() -> std::io::Result<Self> {
            let kinds = [
                SignalKind::interrupt(),
                SignalKind::terminate(),
                SignalKind::hangup(),
                SignalKind::quit(),
            ];
            let mut streams = Vec::new();
            for kind in kinds {
                streams.push((kind, signal(kind)?));
            }
            Ok(Self(streams))
        }

        pub(crate) async fn next(&mut self) -> i32 {
            let arrivals = self.0.iter_mut().map(|(_, stream)| Box::pin(stream.recv()));
            let (_, index, _) = select_all(arrivals).await;
            self.0[index].0.as_raw_value()
        }
    }
}

#[cfg(windows)]
mod os {
    use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

    const SIGHUP: i32 = 1;

    pub(crate) struct Signals(CtrlC, CtrlBreak, CtrlClose);

    impl Signals {
        pub(crate) fn catch() -> std::io::Result<Self> {
            Ok(Self(ctrl_c()?, ctrl_break()?, ctrl_close()?))
        }

        pub(crate) async fn next(&mut self) -> i32 {
            tokio::select! {
                _ = self.0.recv() => super::SIGINT,
                _ = self.1.recv() => super::SIGINT,
                _ = self.2.recv() => SIGHUP,
            }
        }
    }
}
