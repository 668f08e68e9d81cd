//! What was read from a client's config.

#[derive(Clone, Debug)]
pub struct ConfigFacts {}
