//! The `formats` tests.
