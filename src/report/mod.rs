//! Reports, a file for each format. They accept only text that has been masked.

mod build;
mod model;
mod next;
mod summary;
pub mod text;

pub use build::Context;
pub use model::*;
pub use next::Invocation;
