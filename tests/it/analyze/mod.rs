//! The `analyze` command, on recordings and on logs.

mod client_rules;
mod format;
mod logs;
