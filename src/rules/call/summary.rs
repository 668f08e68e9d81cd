pub use crate::evidence::summary::{CHECKED, Checked, shape};
