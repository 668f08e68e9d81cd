//! Whether a schema may be handed over. The crate compiles all of it, whichever parts a value reaches.

use serde_json::Value;

use crate::schema::{elements, members, validate::budget::size};

const MOST_NODES: usize = 5_000;
/// Each `unevaluated*` keyword compiles once more what it can reach, which may be the whole schema.
const MOST_COMPILED_NODES: usize = 100_000;
const MOST_PATTERNS: usize = 256;

pub fn admits(schema: &Value) -> bool {
    let nodes = size(schema);
    if nodes > MOST_NODES {
        return false;
    }
    let mut census = Census::default();
    census.count(schema);
    nodes * (1 + census.unevaluated) <= MOST_COMPILED_NODES
        && census.patterns <= MOST_PATTERNS
        // With several, a reference's target depends on the way to it, and the ways can be exponentially many.
        && census.dynamic_anchors <= 1
        // The crate does not know this keyword of OpenAPI, and would refuse a `null` that clients accept.
        && census.nullable == 0
}

/// Members are counted wherever they stand, since a reference can make a schema of any object.
#[derive(Default)]
struct Census {
    unevaluated: usize,
    patterns: usize,
    dynamic_anchors: usize,
    nullable: usize,
}

impl Census {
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
