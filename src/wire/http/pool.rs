//! A client's open connections, and which request may use one again.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::Instant;
use url::{Position, Url};

use super::{Request, connect::RequestSender};

/// No server closes a connection for being idle as soon as this.
const JUST_USED: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Pool(Mutex<Connections>);

#[derive(Default)]
struct Connections {
    open: Vec<Connection>,
    are_kept: bool,
}

struct Connection {
    /// The URL up to its path.
    site: String,
    sender: RequestSender,
    used_at: Instant,
}

impl Pool {
    /// A request that cannot be sent twice usually gets a new connection, since the server may be
    /// closing a used one. From here on it takes one that has only just been used, or a load test
    /// would measure connecting, and run out of ports.
    pub(super) fn keep_connections(&self) {
        self.lock().are_kept = true;
    }

    /// An idle connection for `request`.
    pub(super) async fn take(&self, request: &Request) -> Option<RequestSender> {
        let is_busy = |connection: &Connection| !connection.sender.is_ready();
        if self.lock().open.iter().any(is_busy) {
            // Lets a connection whose response has just ended notice that.
            tokio::task::yield_now().await;
        }
        let Connections { open, are_kept } = &mut *self.lock();
        open.retain(|connection| !connection.sender.is_closed());
        let site = &request.url[..Position::BeforePath];
        let is_idle = |connection: &Connection| connection.site == site && !is_busy(connection);
        let is_fresh = |connection: &Connection| connection.used_at.elapsed() < JUST_USED;
        if *are_kept
            && let Some(index) = open.iter().position(|open| is_idle(open) && is_fresh(open))
        {
            return Some(open.remove(index).sender);
        }
        // The other idle ones are closed: a server may serve one connection at a time.
        let latest = open.extract_if(.., |open| is_idle(open)).last()?;
        request.is_repeatable.then_some(latest.sender)
    }

    /// Takes back a connection on which the head of a response has come.
    pub(super) fn put(&self, url: &Url, sender: RequestSender) {
        self.lock().open.push(Connection {
            site: url[..Position::BeforePath].to_owned(),
            sender,
            used_at: Instant::now(),
        });
    }

    fn lock(&self) -> MutexGuard<'_, Connections> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
