//! HTTP, TLS and proxies.

pub mod mock;
