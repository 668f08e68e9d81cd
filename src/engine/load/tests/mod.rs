//! Configs that are loaded, judged and edited for a host that is made up.

mod edits;
mod platforms;
mod trials;
