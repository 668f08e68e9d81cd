//! What every other module may use: limits, platforms, layers, files, wording, and what a secret looks like.

pub mod files;
mod host;
mod layer;
pub mod limits;
mod location;
mod platform;
pub mod programs;
pub mod secrets;
pub mod shortage;
mod word_set;
pub mod wording;

pub use host::{Env, Host, variable};
pub use layer::Layer;
pub use location::Location;
pub use platform::Platform;
pub use word_set::WordSet;
