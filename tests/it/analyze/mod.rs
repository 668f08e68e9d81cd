//! The `analyze` command, on recordings and on logs.

#[cfg(target_os = "linux")]
mod beside_check;
mod client_rules;
mod earlier;
mod format;
#[cfg(target_os = "linux")]
mod log_doubts;
mod logs;
mod real_logs;
mod several;
