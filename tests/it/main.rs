//! Tests through the real binary and the public library. They share one test program, which keeps
//! the build short.

#![allow(
    unreachable_pub,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod analyze;
mod auth;
mod call;
mod config;
mod conform;
mod editors;
mod evidence;
mod fetch;
mod formats;
mod harm;
mod inspect;
mod launch;
mod layers;
mod library;
mod load;
mod privacy;
mod protocol;
mod report;
mod robustness;
mod serve;
#[cfg(unix)]
mod snapshots;
mod stdio;
mod strictness;
mod support;
mod tap;
mod test_files;
mod tools;
mod usage;
mod web;
