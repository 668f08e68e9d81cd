//! What every other module may use: limits, platforms, layers, files and wording.

pub mod files;
mod host;
mod layer;
pub mod limits;
mod location;
mod platform;
pub mod shortage;
pub mod wording;

pub use host::{Env, Host, variable};
pub use layer::Layer;
pub use location::Location;
pub use platform::Platform;
