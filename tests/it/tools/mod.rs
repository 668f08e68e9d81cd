//! The `tools` tests.
