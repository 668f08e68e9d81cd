//! Facts and runs: plain data, the same for a live check, a recording and an imported log.
//!
//! [`Evidence`] is only ever added to, and holds no verdict, option or clock. [`Observations`]
//! reads it as conversations.

mod announcement;
pub(crate) mod conform;
mod conversation;
pub(crate) mod entry;
mod exchange;
mod failures;
pub(crate) mod fetch;
pub(crate) mod flush;
mod handshake;
pub(crate) mod http;
pub(crate) mod idle;
mod intake;
pub(crate) mod launch;
pub(crate) mod list_changes;
mod listing;
pub(crate) mod load;
mod log;
mod lost_reply;
mod note;
pub(crate) mod oauth;
mod observations;
mod offers;
mod overdue;
mod prompt;
mod run;
pub(crate) mod silence;
pub(crate) mod step;
mod store;
pub(crate) mod summary;

pub(crate) use conversation::Conversation;
pub(crate) use exchange::Exchange;
pub(crate) use handshake::{Answer, Handshake};
pub(crate) use listing::Listing;
pub(crate) use log::Log;
pub(crate) use note::{Note, StartFailure};
pub(crate) use observations::Observations;
pub(crate) use run::*;
pub(crate) use store::{Evidence, Facts};
