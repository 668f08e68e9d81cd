//! Several requests in flight in one conversation.
//!
//! Each [`Lane`] is a wire of its own to whoever uses it. What the server sends on a channel that
//! the lanes share, which is stdout or the stream of a GET, is read by the [`Switchboard`]. That
//! passes each event on to the lane that it belongs to.

mod routes;

use std::{cell::RefCell, convert::Infallible, future::pending, rc::Rc};

use routes::Routes;
use tokio::{
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
    time::{Instant, timeout_at},
};

use super::{Next, Recorder, RunClock, Wire, http::HttpWire};
use crate::{
    base::limits::LONGEST_WAIT,
    evidence::{Event, Run},
    mcp::Message,
};

pub(crate) struct Switchboard<'w> {
    wire: &'w mut Wire,
    routes: Rc<RefCell<Routes>>,
    /// What the lanes have for the server's stdin.
    outgoing: UnboundedReceiver<Message>,
}

pub(crate) struct Lane {
    number: usize,
    routes: Rc<RefCell<Routes>>,
    inbox: UnboundedReceiver<Event>,
    outlet: Outlet,
}

enum Outlet {
    Stdin(UnboundedSender<Message>),
    /// Over HTTP a lane has connections of its own, in the same session.
    Http(Box<HttpWire>),
}

impl<'w> Switchboard<'w> {
    /// Nothing reaches the lanes unless [`Self::operate`] is running.
    pub(crate) fn new(wire: &'w mut Wire, count: usize) -> (Self, Vec<Lane>) {
        let routes = Rc::<RefCell<Routes>>::default();
        let (stdin, outgoing) = mpsc::unbounded_channel();
        let lane = |number| Lane {
            number,
            routes: routes.clone(),
            inbox: routes.borrow_mut().add_lane(),
            outlet: match &*wire {
                Wire::Http(wire) => Outlet::Http(Box::new(wire.fork())),
                _ => Outlet::Stdin(stdin.clone()),
            },
        };
        let lanes = (0..count).map(lane).collect();
        let switchboard = Self {
            wire,
            routes,
            outgoing,
        };
        (switchboard, lanes)
    }

    /// Runs until it is dropped. The server's log belongs to no lane, so each piece of it is given
    /// to `take_log`, in a continuation of `blank`.
    pub(crate) async fn operate(
        &mut self,
        blank: &Run,
        clock: RunClock,
        mut take_log: impl FnMut(&mut Run),
    ) -> Infallible {
        loop {
            let mut record = blank.continuation();
            let is_open = self.advance(&mut Recorder::new(&mut record, clock)).await;
            take_log(&mut record);
            self.pass_on(record, is_open);
            if !is_open {
                return pending().await;
            }
        }
    }

    /// Waits for one thing to happen. Returns whether more can come.
    async fn advance(&mut self, record: &mut Recorder<'_>) -> bool {
        let deadline = Instant::now() + LONGEST_WAIT;
        match self.wire {
            Wire::Stdio(wire) => {
                while let Ok(message) = self.outgoing.try_recv() {
                    wire.send(&message);
                }
                tokio::select! {
                    biased;
                    Some(message) = self.outgoing.recv() => wire.send(&message),
                    () = wire.advance(record, deadline) => {}
                }
                wire.is_open()
            }
            Wire::Http(wire) => {
                wire.advance(record, deadline).await;
                wire.is_open(record.transport)
            }
            Wire::Lane(_) => false,
        }
    }

    fn pass_on(&self, record: Run, is_open: bool) {
        let mut routes = self.routes.borrow_mut();
        for event in record.into_events() {
            match event {
                Event::Received(_) | Event::Malformed(_) => routes.deliver(event),
                // Each lane's record has to show why its reply never came.
                _ if !is_open => routes.broadcast(&event),
                _ => routes.deliver(event),
            }
        }
        if !is_open {
            routes.close();
        }
    }
}

impl Drop for Switchboard<'_> {
    /// A lane's last message may be one that it did not wait on, such as a cancellation.
    fn drop(&mut self) {
        while let (Ok(message), Wire::Stdio(wire)) = (self.outgoing.try_recv(), &mut *self.wire) {
            wire.send(&message);
        }
    }
}

impl Lane {
    pub(crate) fn is_stdio(&self) -> bool {
        matches!(self.outlet, Outlet::Stdin(_))
    }

    pub(super) async fn send(
        &mut self,
        run: &mut Recorder<'_>,
        message: &Message,
        mirrored: &[(String, String)],
        deadline: Instant,
    ) {
        self.routes.borrow_mut().note_sent(self.number, message);
        match &mut self.outlet {
            Outlet::Stdin(stdin) => _ = stdin.send(message.clone()),
            Outlet::Http(wire) => wire.send(run, message, mirrored, deadline).await,
        }
    }

    pub(super) async fn next(&mut self, run: &mut Recorder<'_>, deadline: Instant) -> Next {
        loop {
            let event = match &mut self.outlet {
                Outlet::Stdin(_) => match timeout_at(deadline, self.inbox.recv()).await {
                    Ok(event) => event,
                    Err(_) => return Next::TimedOut,
                },
                Outlet::Http(wire) => tokio::select! {
                    biased;
                    next = wire.next(run, deadline) => return self.after_own_response(next),
                    event = self.inbox.recv() => event,
                },
            };
            if let Some(next) = record(event, run) {
                return next;
            }
        }
    }

    /// The next message on the shared channel, whatever has become of the latest request.
    pub(super) async fn next_unasked(&mut self, run: &mut Recorder<'_>, deadline: Instant) -> Next {
        while let Ok(event) = timeout_at(deadline, self.inbox.recv()).await {
            if let Some(next) = record(event, run) {
                return next;
            }
        }
        Next::TimedOut
    }

    /// Takes no more events, and returns those that it has not read.
    pub(crate) fn leave(&mut self) -> impl Iterator<Item = Event> {
        self.inbox.close();
        std::iter::from_fn(|| self.inbox.try_recv().ok())
    }

    fn after_own_response(&self, next: Next) -> Next {
        if let Next::Message(message) = &next {
            self.routes.borrow_mut().note_answered(message);
        }
        next
    }
}

/// Records what a lane's inbox gave, and says whether that ends a wait.
fn record(event: Option<Event>, run: &mut Recorder) -> Option<Next> {
    let Some(event) = event else {
        return Some(Next::Ended);
    };
    let next = match &event {
        Event::Received(message) => Some(Next::Message(message.clone())),
        _ => None,
    };
    run.push(event);
    next
}
