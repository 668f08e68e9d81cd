//! The `tap` command: what passes through it, and what it records.

pub mod client;
mod entry;
mod file;
mod http;
mod privacy;
#[cfg(unix)]
mod process;
mod wrap;
