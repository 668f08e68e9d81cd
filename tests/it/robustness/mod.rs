//! Input that is damaged, endless or hostile.

mod configs;
mod floods;
mod parsers;
#[cfg(target_os = "linux")]
mod processes;
mod properties;
