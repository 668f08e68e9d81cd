//! The `launch` tests.
