//! From findings to a verdict.

use serde::{Deserialize, Serialize};

use crate::rules::Layer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Warned,
    Failed,
    Stopped,
    Blocked,
    Skipped,
}

impl Status {
    pub fn is_passed(self) -> bool {
        matches!(self, Self::Passed | Self::Warned)
    }
}

#[derive(Clone, Debug)]
pub struct Layers([Status; 7]);

impl Layers {
    pub fn get(&self, layer: Layer) -> Status {
        self.0[layer as usize]
    }
}

#[derive(Debug)]
pub struct Diagnosis {}
