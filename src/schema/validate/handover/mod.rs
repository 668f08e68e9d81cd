//! Has the `jsonschema` crate judge a whole value. The crate cannot be interrupted, so its work is
//! bounded beforehand.

mod census;
mod errors;
mod guard;
mod routes;
mod subschema;

use std::ptr;

use census::Census;
use referencing::{Draft, Registry};
use serde_json::{Value, json};
use subschema::Subschema;

use super::{Formats, GaveUp, Judged, crate_options, draft_of};
use crate::schema::{ValidationError, dialect::SchemaDialect, elements, members};

/// The address that the schema is known by. Its references are resolved against it, and nothing is
/// fetched.
const SCHEMA_URI: &str = "https://schema.invalid/root";

#[derive(Debug)]
pub(crate) struct Handover {
    registry: Registry<'static>,
    /// A reference to the subschema that values are held to.
    reference: String,
    validator: jsonschema::Validator,
}

impl Handover {
    /// `part` is `root` or a subschema of it. `None` if the schema is broken, or may not be handed
    /// over.
    pub(crate) fn compile(root: &Value, part: &Value, formats: Formats) -> Option<Self> {
        let census = Census::of(root)?;
        let dialect = SchemaDialect::declared(root).unwrap_or_default();
        let registry = registry_of(root, draft_of(dialect))?;
        let reference = format!(
            "{SCHEMA_URI}{}",
            referencing::uri::pointer_reference(&pointer_to(part, root)?)
        );
        let nodes = routes::compiled_nodes(look_up(&reference, &registry).ok()?)?;
        if !census.allows_compiling(nodes) {
            return None;
        }
        let validator = crate_options(dialect, formats)
            .with_registry(&registry)
            // Older drafts let a validator decode strings, which no client's does.
            .without_content_encoding_support("base64")
            .without_content_media_type_support("application/json")
            .build(&json!({"$ref": reference}))
            .ok()?;
        Some(Self {
            registry,
            reference,
            validator,
        })
    }

    pub(crate) fn run(&self, value: &Value) -> Judged<Vec<ValidationError>> {
        guard::bound_work(&look_up(&self.reference, &self.registry)?, value)?;
        errors::translate(&self.validator.iter_errors(value).collect::<Vec<_>>())
    }
}

fn registry_of(root: &Value, draft: Draft) -> Option<Registry<'static>> {
    Registry::new()
        .draft(draft)
        .add(SCHEMA_URI, draft.create_resource(root.clone()))
        .ok()?
        .prepare()
        .ok()
}

fn look_up<'r>(reference: &str, registry: &'r Registry) -> Judged<Subschema<'r>> {
    let base = referencing::uri::from_str(SCHEMA_URI).map_err(|_| GaveUp::BrokenSchema)?;
    Subschema::at(reference, &registry.resolver(base))
}

/// The JSON pointer from `parent` to `part`, which is found by its address.
fn pointer_to(part: &Value, parent: &Value) -> Option<String> {
    if ptr::eq(part, parent) {
        return Some(String::new());
    }
    for (name, member) in members(parent) {
        if let Some(rest) = pointer_to(part, member) {
            return Some(format!(
                "/{}{rest}",
                name.replace('~', "~0").replace('/', "~1")
            ));
        }
    }
    for (index, element) in elements(parent).iter().enumerate() {
        if let Some(rest) = pointer_to(part, element) {
            return Some(format!("/{index}{rest}"));
        }
    }
    None
}
