//! The gates: what may be started, contacted, downloaded and called.
//!
//! Each is decided here, in a file of its own, from the target, the permissions and the evidence. The engine obeys
//! the answer, and a rule puts it into words.

pub mod addresses;
mod baseline;
pub mod consent;
pub mod dead_end;
pub mod entry;
mod gate;
pub mod host;
pub mod install;
pub mod live_copy;
pub mod login;
pub mod offer;
pub mod one_write;
pub mod operations;
mod options;
pub mod probes;
pub mod secret_in_logs;
pub mod share;
mod situation;
pub mod unstable_tools;
pub mod write;

pub use baseline::Baseline;
pub use gate::{Gate, Halt, bar_to_operations, halt};
pub use options::{FixedHandshake, Mode, Options, Permissions};
pub use situation::Situation;
