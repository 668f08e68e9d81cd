//! The `web` tests.
