//! The `serve` tests.
