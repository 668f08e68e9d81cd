//! The `call` tests.
