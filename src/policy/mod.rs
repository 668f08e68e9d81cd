//! The gates: what may be started, contacted, downloaded and called.

pub mod consent;
