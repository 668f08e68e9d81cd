//! The `privacy` tests.
