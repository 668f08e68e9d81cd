//! What every other module may use: limits, platforms, layers, files, wording, and what a secret
//! looks like.

pub(crate) mod files;
mod host;
mod layer;
pub(crate) mod limits;
mod location;
mod platform;
pub(crate) mod programs;
pub(crate) mod secrets;
mod shell;
pub(crate) mod shortage;
mod word_set;
pub(crate) mod wording;

pub(crate) use host::{Env, Host, variable};
pub use layer::Layer;
pub(crate) use location::Location;
pub(crate) use platform::Platform;
pub(crate) use shell::{ShellCommand, WordPiece};
pub(crate) use word_set::WordSet;
