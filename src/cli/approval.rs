//! The one question, at a terminal, about every gate that can be foreseen.

use mcptriage::evidence::Evidence;

#[derive(Default)]
pub struct Approval {}

impl Approval {
    pub fn settle(&mut self, _targets: &mut [Evidence]) {}
}
