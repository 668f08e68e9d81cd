//! The shape of every message that a server sends, with what each SDK adds to it or lets pass.
//!
//! The four legacy revisions share one description: each only added optional members, and the SDKs
//! read them all with the types of the newest. `tests/oracle/sdks/` holds this to the real SDKs.

mod common;
mod content;
mod envelope;
mod formats;
mod handshake;
mod lists;
mod results;
mod unasked;

pub(crate) use envelope::of_response;
pub(crate) use lists::ToolBreaches;
pub(crate) use results::of_result;
pub(crate) use unasked::of_unasked;
