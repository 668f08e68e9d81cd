//! The `auth` tests.
