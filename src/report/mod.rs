//! Reports, a file for each format. They accept only text that has been masked.
