//! No package is downloaded without consent.
