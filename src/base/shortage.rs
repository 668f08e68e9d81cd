//! This machine running out of file descriptors, processes or memory, which says nothing about a
//! server.

use std::{
    cell::Cell,
    fmt,
    future::poll_fn,
    io,
    pin::pin,
    sync::{Mutex, MutexGuard, PoisonError},
    task::Poll,
    time::Instant,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortage {
    /// Under the limit of this process.
    FileDescriptors,
    /// Under the limit of the whole system.
    SystemFiles,
    #[cfg_attr(windows, allow(dead_code))]
    Processes,
    Memory,
}

tokio::task_local! {
    /// What the work inside [`watch`] has run out of.
    static MET: Cell<Option<Shortage>>;
}

/// The latest shortage that no retry got round, and when it was met.
static UNRESOLVED: Mutex<Option<(Shortage, Instant)>> = Mutex::new(None);

/// A shortage that no retry has got round. Evidence that was gathered by this process is then not
/// to be judged.
pub(crate) fn unresolved() -> Option<Shortage> {
    latest_unresolved().map(|(shortage, _)| shortage)
}

/// As [`unresolved`], for a process that outlives a shortage and checks again.
pub(crate) fn unresolved_since(start: Instant) -> Option<Shortage> {
    match *latest_unresolved() {
        Some((shortage, met)) if met >= start => Some(shortage),
        _ => None,
    }
}

fn latest_unresolved() -> MutexGuard<'static, Option<(Shortage, Instant)>> {
    UNRESOLVED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// To be told of each failure to get a file, pipe, socket, process or thread. Other errors are
/// ignored.
pub(crate) fn note(error: &io::Error) {
    if let Some(shortage) = Shortage::of(error) {
        shortage.report();
    }
}

/// Runs `work`, and drops it as soon as it meets a shortage.
pub(crate) async fn watch<T>(work: impl Future<Output = T>) -> Result<T, Shortage> {
    let mut work = pin!(work);
    let watched = poll_fn(|context| {
        let outcome = work.as_mut().poll(context);
        match MET.with(Cell::get) {
            Some(shortage) => Poll::Ready(Err(shortage)),
            None => outcome.map(Ok),
        }
    });
    MET.scope(Cell::new(None), watched).await
}

impl Shortage {
    pub(crate) fn of(error: &io::Error) -> Option<Self> {
        match error.kind() {
            io::ErrorKind::OutOfMemory => Some(Self::Memory),
            _ => os::shortage(error),
        }
    }

    /// Inside [`watch`] it ends the work. Elsewhere nobody will try again, so it is [`unresolved`].
    pub(crate) fn report(self) {
        if MET.try_with(|met| met.set(Some(self))).is_err() {
            *latest_unresolved() = Some((self, Instant::now()));
        }
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = descriptor_limit()
            .map(|limit| format!(" (the limit here is {limit})"))
            .unwrap_or_default();
        let (cause, fix) = match self {
            Self::FileDescriptors => (
                format!("too many open files: mcptriage ran out of file descriptors{limit}"),
                "Raise the limit, as with `ulimit -n 1024`",
            ),
            Self::SystemFiles => (
                "too many open files in the whole system".to_owned(),
                "Quit programs that hold many files open",
            ),
            Self::Processes => (
                "no more processes or threads can be started".to_owned(),
                "End some, or raise `ulimit -u` or the container's limit on processes",
            ),
            Self::Memory => (
                "out of memory".to_owned(),
                "Free some, or raise `ulimit -v` or the container's limit",
            ),
        };
        write!(
            f,
            "{cause}. That is no fault of the server. {fix}, and run this again"
        )
    }
}

impl std::error::Error for Shortage {}

pub(crate) use os::descriptor_limit;

/// How many more files this process may open. `None` if there is no limit.
pub(crate) fn free_descriptors() -> Option<u64> {
    let limit = descriptor_limit()?;
    let open = match std::fs::read_dir("/dev/fd") {
        // The listing itself is one of them.
        Ok(listing) => (listing.count() as u64).saturating_sub(1),
        Err(error) if Shortage::of(&error).is_some() => limit,
        Err(_) => 3,
    };
    Some(limit.saturating_sub(open))
}

#[cfg(unix)]
mod os {
    use rustix::{
        io::Errno,
        process::{Resource, getrlimit},
    };

    use super::*;

    pub(crate) fn shortage(error: &io::Error) -> Option<Shortage> {
        match Errno::from_io_error(error)? {
            Errno::MFILE => Some(Shortage::FileDescriptors),
            Errno::NFILE => Some(Shortage::SystemFiles),
            Errno::AGAIN => Some(Shortage::Processes),
            Errno::NOBUFS => Some(Shortage::Memory),
            _ => None,
        }
    }

    pub(crate) fn descriptor_limit() -> Option<u64> {
        getrlimit(Resource::Nofile).current
    }
}

#[cfg(windows)]
mod os {
    use super::*;

    const ERROR_TOO_MANY_OPEN_FILES: i32 = 4;
    const ERROR_NO_SYSTEM_RESOURCES: i32 = 1450;
    const ERROR_COMMITMENT_LIMIT: i32 = 1455;
    const WSAEMFILE: i32 = 10024;
    const WSAENOBUFS: i32 = 10055;

    pub(crate) fn shortage(error: &io::Error) -> Option<Shortage> {
        match error.raw_os_error()? {
            ERROR_TOO_MANY_OPEN_FILES | WSAEMFILE => Some(Shortage::SystemFiles),
            ERROR_NO_SYSTEM_RESOURCES | ERROR_COMMITMENT_LIMIT | WSAENOBUFS => {
                Some(Shortage::Memory)
            }
            _ => None,
        }
    }

    pub(crate) fn descriptor_limit() -> Option<u64> {
        None
    }
}
