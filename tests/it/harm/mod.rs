//! Harm that a diagnosis must not do.

mod files;
mod gates;
mod processes;
mod runners;
mod silence;
mod surroundings;
