//! Moves through a schema with the crate's own resolver, so that our bounds are on the schemas that
//! it will meet.

use referencing::{Draft, Resolver};
use serde_json::Value;

use crate::schema::{
    members,
    validate::{GaveUp, Judged},
};

pub(crate) struct Subschema<'r> {
    pub json: &'r Value,
    pub resolver: Resolver<'r>,
    draft: Draft,
}

impl<'r> Subschema<'r> {
    pub(crate) fn at(reference: &str, resolver: &Resolver<'r>) -> Judged<Self> {
        let (json, resolver, draft) = resolver
            .lookup(reference)
            .map_err(|_| GaveUp::BrokenSchema)?
            .into_inner();
        Ok(Self {
            json,
            resolver,
            draft,
        })
    }

    /// `json` is written inside this one.
    pub(crate) fn nested(&self, json: &'r Value) -> Judged<Self> {
        let draft = self.draft.detect(json);
        let resolver = self
            .resolver
            .descend_into(draft.create_resource_ref(json))
            .map_err(|_| GaveUp::BrokenSchema)?;
        Ok(Self {
            json,
            resolver,
            draft,
        })
    }

    /// What its references lead to. With at most one dynamic anchor, a dynamic reference resolves
    /// as any other.
    pub(crate) fn targets(&self) -> impl Iterator<Item = Judged<Self>> {
        members(self.json).filter_map(|(keyword, operand)| match keyword.as_str() {
            "$ref" | "$dynamicRef" | "$recursiveRef" => {
                Some(Self::at(operand.as_str()?, &self.resolver))
            }
            _ => None,
        })
    }

    /// The crate has the metaschemas built in, with dynamic anchors of their own.
    pub(crate) fn is_in_metaschema(&self) -> bool {
        self.resolver
            .base_uri()
            .as_str()
            .contains("//json-schema.org/")
    }
}
