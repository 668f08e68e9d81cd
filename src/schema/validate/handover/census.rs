//! Whether a schema may be handed over. The crate compiles all of it, whichever parts a value
//! reaches.

use serde_json::Value;

use crate::schema::{elements, members, validate::budget::size};

const MOST_NODES: usize = 5_000;
/// Each `unevaluated*` keyword compiles once more what it can reach, which may be everything.
const MOST_COMPILED_NODES: usize = 100_000;
const MOST_PATTERNS: usize = 256;

/// Members are counted wherever they stand, since a reference can make a schema of any object.
#[derive(Default)]
pub(crate) struct Census {
    unevaluated: usize,
    patterns: usize,
    dynamic_anchors: usize,
    nullable: usize,
}

impl Census {
    /// `None` if the counts alone rule the schema out.
    pub(crate) fn of(schema: &Value) -> Option<Self> {
        if size(schema) > MOST_NODES {
            return None;
        }
        let mut census = Self::default();
        census.count(schema);
        // With several dynamic anchors, a reference's target depends on the way to it.
        if census.patterns > MOST_PATTERNS || census.dynamic_anchors > 1 {
            return None;
        }
        // The crate does not know this keyword of OpenAPI, and would refuse a `null` that clients
        // accept.
        if census.nullable > 0 {
            return None;
        }
        Some(census)
    }

    pub(crate) fn allows_compiling(&self, nodes: usize) -> bool {
        nodes * (1 + self.unevaluated) <= MOST_COMPILED_NODES
    }

    fn count(&mut self, value: &Value) {
        for (name, member) in members(value) {
            match name.as_str() {
                "unevaluatedProperties" | "unevaluatedItems" => self.unevaluated += 1,
                "pattern" => self.patterns += 1,
                "patternProperties" => self.patterns += members(member).count(),
                "$dynamicAnchor" | "$recursiveAnchor" => self.dynamic_anchors += 1,
                "nullable" if *member == true => self.nullable += 1,
                _ => {}
            }
            self.count(member);
        }
        for element in elements(value) {
            self.count(element);
        }
    }
}
