//! Facts and runs: plain data, the same for a live check, a recording and an imported log.
//!
//! [`Evidence`] is only ever added to, and holds no verdict, option or clock. [`Observations`] reads it as conversations.

mod announcement;
pub mod conform;
mod conversation;
pub mod entry;
pub mod flush;
pub mod http;
mod intake;
pub mod launch;
pub mod list_changes;
mod log;
mod lost_reply;
mod note;
pub mod oauth;
mod observations;
mod overdue;
mod prompt;
mod run;
pub mod silence;
mod store;
pub mod summary;

pub use conversation::{Answer, Conversation, Exchange, Handshake, Listing};
pub use log::Log;
pub use note::{Note, StartFailure};
pub use observations::Observations;
pub use run::*;
pub use store::{Evidence, Facts};
