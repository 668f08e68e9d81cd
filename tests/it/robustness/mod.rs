//! Input that is damaged, endless or hostile.

mod floods;
#[cfg(target_os = "linux")]
mod processes;
