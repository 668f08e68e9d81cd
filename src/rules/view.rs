//! What a rule looks at.

pub use crate::evidence::View;
