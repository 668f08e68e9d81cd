//! The `config` tests.
