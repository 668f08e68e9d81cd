//! No file is lost, spoilt or left behind.
