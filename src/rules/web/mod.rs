//! Does the HTTP request reach MCP, and does the answer come back?

mod connection;
mod gate;
mod headers;
mod hitch;
mod old_sse;
mod other_clients;
mod path;
mod proxy;
mod redirect;
mod reply;
mod session;
mod status;
mod tls;

pub use gate::{REMOTE_NOT_ALLOWED, not_allowed};
pub use hitch::gist;

use super::{Group, View};
use crate::evidence::Carrier;

/// From the user's machine to the server's reply, and then what does not stop a check.
pub static GROUPS: &[Group] =
    groups![gate, proxy, connection, tls, redirect, headers, old_sse, session, path, status, reply, other_clients];

/// The transport and the route that was taken, as one line. `None` until a connection has been made.
pub fn route_summary(view: &View) -> Option<String> {
    let transport = if view.carrier()? == Carrier::OldSse { "HTTP+SSE" } else { "Streamable HTTP" };
    Some(format!("{transport} {}", hitch::route(view.connection()?)))
}
