//! Whether a value fits a schema, in bounded time and memory whatever the two hold.
//!
//! A [`direct`] walk judges the keywords that nearly all tools keep to. It needs no setup, and a
//! fault in one part of a schema costs no verdict on a value that does not reach it. Where it meets
//! any other keyword, there is a [`handover`] of the whole value to the `jsonschema` crate.

mod budget;
mod direct;
mod explain;
mod handover;

use std::sync::{Mutex, OnceLock, PoisonError};

use direct::{CompiledAssertions, Evaluation};
use handover::Handover;
use jsonschema::{Draft, PatternOptions, ValidationOptions};
use serde_json::Value;

use super::{Fit, ValidationError, dialect::SchemaDialect};

const BACKTRACK_LIMIT: usize = 10_000;
const REGEX_BYTES: usize = 1 << 20;

/// A schema, with what has been compiled of it so far. Keep it for as long as there are values to
/// judge.
#[derive(Debug)]
pub(crate) struct Validator {
    /// Boxed, since `assertions` knows its parts by their addresses.
    schema: Box<Value>,
    formats: Formats,
    assertions: Mutex<CompiledAssertions>,
    handover: OnceLock<Option<Handover>>,
}

/// What the keyword `format` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Formats {
    Ignored,
    Asserted,
}

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum GaveUp {
    TooCostly,
    BrokenSchema,
    /// It rests on `unevaluatedProperties`, `unevaluatedItems`, a dynamic reference or a nested
    /// `$id`.
    NeedsHandover,
}

type Judged<T = ()> = Result<T, GaveUp>;

impl Validator {
    /// `format` is only a hint in arguments, and the server may well accept more.
    pub(crate) fn for_arguments(schema: &Value) -> Self {
        Self::new(schema, Formats::Ignored)
    }

    /// Results are validated as clients do it, `format` included.
    pub(crate) fn for_results(schema: &Value) -> Self {
        Self::new(schema, Formats::Asserted)
    }

    pub(crate) fn validate(&self, value: &Value) -> Fit {
        let mut assertions = self
            .assertions
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let direct =
            Evaluation::new(&self.schema, self.formats, &mut assertions).run(&self.schema, value);
        assertions.limit_memory();
        if direct != Err(GaveUp::NeedsHandover) {
            return verdict(direct);
        }
        let handover = self
            .handover
            .get_or_init(|| Handover::compile(&self.schema, &self.schema, self.formats));
        handover
            .as_ref()
            .map_or(Fit::Unknown, |handover| verdict(handover.run(value)))
    }

    fn new(schema: &Value, formats: Formats) -> Self {
        Self {
            schema: Box::new(schema.clone()),
            formats,
            assertions: Mutex::default(),
            handover: OnceLock::new(),
        }
    }
}

/// Validates one argument against `part`, a subschema of `root`. Nothing is kept for a next time.
pub(crate) fn validate_part(root: &Value, part: &Value, value: &Value) -> Fit {
    let direct = Evaluation::new(root, Formats::Ignored, &mut CompiledAssertions::default())
        .run(part, value);
    if direct != Err(GaveUp::NeedsHandover) {
        return verdict(direct);
    }
    Handover::compile(root, part, Formats::Ignored)
        .map_or(Fit::Unknown, |handover| verdict(handover.run(value)))
}

fn verdict(outcome: Judged<Vec<ValidationError>>) -> Fit {
    match outcome {
        Ok(errors) if errors.is_empty() => Fit::Fits,
        Ok(errors) => Fit::Errors(errors),
        Err(_) => Fit::Unknown,
    }
}

/// How the crate is always set up: it fetches nothing, and bounds what a pattern may cost.
fn crate_options<'a>(dialect: SchemaDialect, formats: Formats) -> ValidationOptions<'a> {
    jsonschema::options()
        .offline()
        .with_draft(draft_of(dialect))
        .should_validate_formats(formats == Formats::Asserted)
        .with_pattern_options(
            PatternOptions::fancy_regex()
                .backtrack_limit(BACKTRACK_LIMIT)
                .size_limit(REGEX_BYTES),
        )
}

fn draft_of(dialect: SchemaDialect) -> Draft {
    match dialect {
        SchemaDialect::Draft4 => Draft::Draft4,
        SchemaDialect::Draft6 => Draft::Draft6,
        SchemaDialect::Draft7 => Draft::Draft7,
        SchemaDialect::Draft2019 => Draft::Draft201909,
        SchemaDialect::Draft2020 => Draft::Draft202012,
    }
}
