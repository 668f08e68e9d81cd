//! The gates: what may be started, contacted, downloaded and called.
//!
//! Each is decided here, in a file of its own, from the target, the permissions and the evidence.
//! The engine obeys the answer, and a rule puts it into words.

pub(crate) mod addresses;
pub(crate) mod baseline;
pub(crate) mod consent;
pub(crate) mod dead_end;
pub(crate) mod entry;
mod gate;
pub(crate) mod host;
pub(crate) mod install;
pub(crate) mod live_copy;
pub(crate) mod load;
pub(crate) mod login;
pub(crate) mod offer;
pub(crate) mod one_write;
pub(crate) mod operations;
mod options;
pub(crate) mod probes;
pub(crate) mod prompts;
pub(crate) mod quota;
pub(crate) mod relisting;
pub(crate) mod secret_in_logs;
pub(crate) mod share;
mod situation;
pub(crate) mod trial;
pub(crate) mod unstable_tools;
pub(crate) mod write;

pub(crate) use baseline::Baseline;
pub(crate) use gate::{Gate, Halt, bar_to_operations, halt};
pub(crate) use options::{FixedHandshake, Mode, Options, Permissions};
pub(crate) use situation::Situation;
