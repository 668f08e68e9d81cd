//! How long the caller will wait for a process's first answer, and what may be done when it seems
//! that none will come.

use std::time::Duration;

/// The span from which the moment to close stdin is drawn, unless the caller names another.
pub(crate) const WINDOW: Duration = Duration::from_secs(1);

/// Each duration counts from the start of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WaitPolicy {
    /// The whole timeout.
    Full,
    /// The whole timeout, unless this time has passed and the server waits for nothing but more
    /// input.
    UnlessIdleAfter(Duration),
    /// Close stdin once this time has passed and the server looks deaf, and go on listening.
    CloseStdinAfter(Duration),
    /// Close stdin at a random moment of `window`, which opens once the server has had the request
    /// for `hold`.
    CloseStdinAtRandom { hold: Duration, window: Duration },
    /// Give up once this time has passed and the server looks deaf.
    GiveUpAfter(Duration),
    /// Give up as soon as the server falls quiet, and at this time in any case.
    Brief(Duration),
}
