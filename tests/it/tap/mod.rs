//! The `tap` tests.
