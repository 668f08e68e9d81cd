//! Does the HTTP request reach MCP, and does the answer come back?

pub(crate) mod buffering;
pub(crate) mod compression;
pub(crate) mod connection;
mod failed;
pub(crate) mod gate;
pub(crate) mod headers;
pub(crate) mod library;
pub(crate) mod old_sse;
pub(crate) mod other_clients;
pub(crate) mod path;
pub(crate) mod proxy;
pub(crate) mod quota;
pub(crate) mod redirect;
pub(crate) mod reply;
pub(crate) mod session;
pub(crate) mod status;
pub(crate) mod tap;
pub(crate) mod tls;

pub(crate) use failed::{address, gist};
pub(crate) use gate::not_allowed;

use crate::{
    evidence::Transport,
    rules::{RuleGroup, RuleSet, View},
};

/// From the user's machine to the server's reply, and then what does not stop a check.
pub(crate) static GROUPS: &[RuleGroup] = groups![
    library,
    gate,
    proxy,
    tap,
    connection,
    tls,
    redirect,
    headers,
    old_sse,
    buffering,
    session,
    path,
    quota,
    status,
    compression,
    reply,
    other_clients
];

/// The rules about the server's end of the connection, which a request that stops at a proxy never
/// reaches.
pub(crate) static BEYOND_PROXY: &[&dyn RuleSet] = &[
    &connection::RULES,
    &tls::RULES,
    &redirect::RULES,
    &headers::RULES,
    &old_sse::RULES,
    &buffering::RULES,
    &compression::RULES,
    &session::RULES,
    &path::RULES,
    &reply::RULES,
];

/// The transport and the route that was taken, as one line. `None` until a connection has been
/// made.
pub(crate) fn route_summary(view: &View) -> Option<String> {
    let transport = if view.transport()? == Transport::OldSse {
        "HTTP+SSE"
    } else {
        "Streamable HTTP"
    };
    Some(format!("{transport} {}", failed::route(view.connection()?)))
}
