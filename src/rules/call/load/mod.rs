//! Faults that need many calls, calls that overlap, or time.

pub(crate) mod circumstances;
pub(crate) mod crossed;
pub(crate) mod idle;
pub(crate) mod latency;
pub(crate) mod memory;
