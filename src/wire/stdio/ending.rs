//! Ends a server as its client would: end of input, time, SIGTERM, time, and only then SIGKILL.

use std::{
    cell::RefCell,
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering},
        mpsc,
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    container::StartedContainer,
    family::{Family, Remains},
};

/// How long a server gets to exit when its stdin closes, and again after SIGTERM, as with the
/// official SDK.
pub(crate) const GRACE: Duration = Duration::from_secs(2);
/// How often to look at processes whose exit we are not told of.
pub(crate) const POLL: Duration = Duration::from_millis(5);

/// The servers that a check is still working with.
static IN_USE: AtomicUsize = AtomicUsize::new(0);
/// The servers that are being ended on threads of their own.
static IN_BACKGROUND: AtomicUsize = AtomicUsize::new(0);
static IS_HURRIED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The threads that end the servers which this thread has dropped.
    static OWN_ENDINGS: RefCell<Vec<JoinHandle<()>>> = const { RefCell::new(Vec::new()) };
}

/// How many servers have been dropped and have yet to exit.
pub(crate) fn unfinished_endings() -> usize {
    IN_BACKGROUND.load(Ordering::SeqCst)
}

/// Blocks until every server that this thread has dropped is gone. A program calls this before it
/// exits.
pub(crate) fn finish_endings() {
    for ending in OWN_ENDINGS.take() {
        _ = ending.join();
    }
}

/// Waits for what earlier servers have left, so that the next one finds their locks and ports free.
/// Daemons stay for as long as any server is in use, so there is no waiting then.
pub(crate) async fn await_endings() {
    while unfinished_endings() > 0 && IN_USE.load(Ordering::SeqCst) == 0 {
        tokio::time::sleep(POLL).await;
    }
}

/// From now on, a server that is being ended is killed without any wait.
pub(crate) fn hurry_endings() {
    IS_HURRIED.store(true, Ordering::SeqCst);
}

pub(crate) fn is_hurried() -> bool {
    IS_HURRIED.load(Ordering::SeqCst)
}

/// Whether `wait` has passed since `start`, or is not to be waited out.
pub(crate) fn is_over(wait: Duration, start: Instant) -> bool {
    start.elapsed() >= wait || is_hurried()
}

/// All that was started for one server, and how far its ending has come.
pub(crate) struct StartedServer {
    pub family: Family,
    container: Option<StartedContainer>,
    stdin_closed: Option<Instant>,
    stage: EndingStage,
    /// `None` once it is in the background.
    in_use: Option<Counted>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum EndingStage {
    /// The process that was started is running, and has had no signal.
    Unsignalled,
    /// It has exited by itself. It may have told the rest to stop as it did, so their time counts
    /// from then.
    Left(Instant),
    /// All that it has left is known to do nothing with that time.
    LeftIdlers,
    /// SIGTERM is on its way down the family.
    Terminating,
    /// When the last process got it.
    Terminated(Instant),
    Killed(Instant),
    Gone,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Waiting,
    /// Only daemons are left, and they stay while other servers are in use, which may share them.
    Deferred,
    Done,
}

impl StartedServer {
    pub(crate) fn new(family: Family, container: Option<StartedContainer>) -> Self {
        let in_use = Some(Counted::among(&IN_USE));
        Self {
            family,
            container,
            stdin_closed: None,
            stage: EndingStage::Unsignalled,
            in_use,
        }
    }

    /// Starts the clock, unless it is running. Returns when it was started.
    pub(crate) fn note_end_of_input(&mut self) -> Instant {
        *self.stdin_closed.get_or_insert_with(Instant::now)
    }

    /// Takes the time after the end of input as spent.
    pub(crate) fn waive_grace(&mut self) {
        self.stdin_closed = Instant::now().checked_sub(GRACE);
    }

    /// Takes the step that is due, without blocking.
    pub(crate) fn advance(&mut self) -> Progress {
        let stdin_closed = self.note_end_of_input();
        if self.stage != EndingStage::Gone {
            let remains = self.family.remains();
            if remains != Remains::Nothing {
                self.note_exit_of_leader();
            }
            match remains {
                Remains::Nothing => self.stage = EndingStage::Gone,
                Remains::Daemons if self.must_spare_daemons(stdin_closed) => {
                    return Progress::Deferred;
                }
                Remains::Daemons | Remains::Server => self.escalate(stdin_closed),
            }
        }
        if self.stage != EndingStage::Gone {
            return Progress::Waiting;
        }
        match &mut self.container {
            Some(container) => container.remove(stdin_closed),
            None => Progress::Done,
        }
    }

    /// Carries the ending on, side by side with those of other servers.
    pub(crate) fn end_in_background(mut self) {
        self.in_use = None;
        let counted = Counted::among(&IN_BACKGROUND);
        let (sender, receiver) = mpsc::channel::<Self>();
        let ending = thread::Builder::new().spawn(move || {
            for server in receiver {
                server.end();
            }
            drop(counted);
        });
        OWN_ENDINGS.with_borrow_mut(|endings| {
            endings.retain(|earlier| !earlier.is_finished());
            endings.extend(ending);
        });
        // With no thread to be had, the server still gets its time. A deferral would never end,
        // though.
        if let Err(mpsc::SendError(mut server)) = sender.send(self) {
            while server.advance() == Progress::Waiting {
                thread::sleep(POLL);
            }
            server.family.terminate();
        }
    }

    fn end(mut self) {
        loop {
            match self.advance() {
                Progress::Waiting => thread::sleep(POLL),
                Progress::Deferred => thread::sleep(10 * POLL),
                Progress::Done => return,
            }
        }
    }

    fn note_exit_of_leader(&mut self) {
        if self.stage != EndingStage::Unsignalled || !self.family.has_leader_exited() {
            return;
        }
        self.stage = if self.family.has_only_known_idlers() {
            EndingStage::LeftIdlers
        } else {
            EndingStage::Left(Instant::now())
        };
    }

    fn is_first_signal_due(&self, stdin_closed: Instant) -> bool {
        match self.stage {
            EndingStage::Unsignalled => is_over(GRACE, stdin_closed),
            EndingStage::Left(at) => is_over(GRACE, at),
            EndingStage::LeftIdlers => true,
            EndingStage::Terminating
            | EndingStage::Terminated(_)
            | EndingStage::Killed(_)
            | EndingStage::Gone => false,
        }
    }

    fn escalate(&mut self, stdin_closed: Instant) {
        if self.is_first_signal_due(stdin_closed) {
            if let EndingStage::Left(_) = self.stage {
                self.family.remember_idlers();
            }
            self.stage = EndingStage::Terminating;
        }
        match self.stage {
            EndingStage::Terminating if is_hurried() => {
                self.stage = EndingStage::Terminated(Instant::now())
            }
            EndingStage::Terminating => {
                if let Some(last_sent) = self.family.terminate() {
                    self.stage = EndingStage::Terminated(last_sent);
                }
            }
            EndingStage::Terminated(at) if is_over(GRACE, at) => {
                self.family.kill();
                self.stage = EndingStage::Killed(Instant::now());
            }
            // Again, for what was forked in the meantime.
            EndingStage::Killed(at) if at.elapsed() < GRACE => self.family.kill(),
            // It is stuck in the kernel, or belongs to another user.
            EndingStage::Killed(_) => self.stage = EndingStage::Gone,
            EndingStage::Unsignalled
            | EndingStage::Left(_)
            | EndingStage::LeftIdlers
            | EndingStage::Terminated(_)
            | EndingStage::Gone => {}
        }
    }

    /// Whether their first signal is due while another server is in use.
    fn must_spare_daemons(&self, stdin_closed: Instant) -> bool {
        let has_company = IN_USE.load(Ordering::SeqCst) > usize::from(self.in_use.is_some());
        has_company && self.is_first_signal_due(stdin_closed)
    }
}

/// Adds one to a counter for as long as it lives.
struct Counted(&'static AtomicUsize);

impl Counted {
    fn among(counter: &'static AtomicUsize) -> Self {
        counter.fetch_add(1, Ordering::SeqCst);
        Self(counter)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}
