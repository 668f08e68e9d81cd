//! The gates: what may be started, contacted, downloaded and called.

pub mod addresses;
mod baseline;
pub mod consent;
mod options;
mod situation;

pub use baseline::Baseline;
pub use options::{Mode, Options, Permissions};
pub use situation::Situation;
