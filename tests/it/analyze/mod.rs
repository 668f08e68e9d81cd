//! The `analyze` tests.
