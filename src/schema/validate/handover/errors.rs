//! The crate's errors in our terms, so that a user reads the same whoever has judged the value.

use jsonschema::{
    error::{TypeKind, ValidationErrorKind as Kind},
    paths::LocationSegment,
};

use crate::schema::{
    Problem, ValidationError, kind_of,
    path::Path,
    validate::{GaveUp, Judged, explain},
};

pub(crate) fn translate(errors: &[jsonschema::ValidationError]) -> Judged<Vec<ValidationError>> {
    let mut kept = Vec::new();
    for error in errors {
        for error in translate_one(error)? {
            explain::keep(&mut kept, error);
        }
    }
    Ok(kept)
}

fn translate_one(error: &jsonschema::ValidationError) -> Judged<Vec<ValidationError>> {
    let path = path_of(error);
    let problem = match error.kind() {
        Kind::BacktrackLimitExceeded { .. } => return Err(GaveUp::TooCostly),
        Kind::Referencing(_) => return Err(GaveUp::BrokenSchema),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let failures = context
                .iter()
                .map(|branch| translate(branch))
                .collect::<Judged<_>>()?;
            return Ok(explain::nearest(failures, &path));
        }
        Kind::Required { property } => {
            return Ok(at_members(&path, property.as_str(), &Problem::Missing));
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            return Ok(at_members(
                &path,
                unexpected.iter().map(String::as_str),
                &Problem::Unexpected,
            ));
        }
        Kind::PropertyNames { error } => {
            return Ok(at_members(
                &path,
                error.instance().as_str(),
                &Problem::Unexpected,
            ));
        }
        Kind::Type { kind } => Problem::Type {
            expected: type_names(kind),
            found: kind_of(error.instance()),
        },
        Kind::FalseSchema => Problem::Unexpected,
        Kind::Not { .. } => Problem::Constraint(explain::RULED_OUT.to_owned()),
        Kind::OneOfMultipleValid { .. } => {
            Problem::Constraint(explain::SEVERAL_BRANCHES.to_owned())
        }
        Kind::Contains | Kind::MinContains { .. } | Kind::MaxContains { .. } => {
            Problem::Constraint(explain::CONTAINS.to_owned())
        }
        // The crate's error quotes the elements.
        Kind::AdditionalItems { .. } | Kind::UnevaluatedItems { .. } => {
            Problem::Constraint("the value has elements that the schema does not allow".to_owned())
        }
        _ => Problem::Constraint(explain::masked(error)),
    };
    Ok(vec![ValidationError { path, problem }])
}

fn path_of(error: &jsonschema::ValidationError) -> String {
    let mut path = String::new();
    for segment in error.instance_path().segments() {
        path = match segment {
            LocationSegment::Property(name) => Path::Root(&path).member(&name).to_string(),
            LocationSegment::Index(index) => Path::Root(&path).element(index).to_string(),
        };
    }
    path
}

fn at_members<'a>(
    path: &str,
    names: impl IntoIterator<Item = &'a str>,
    problem: &Problem,
) -> Vec<ValidationError> {
    let paths = names
        .into_iter()
        .map(|name| Path::Root(path).member(name).to_string());
    paths
        .map(|path| ValidationError {
            path,
            problem: problem.clone(),
        })
        .collect()
}

fn type_names(kind: &TypeKind) -> Vec<String> {
    match kind {
        TypeKind::Single(only) => vec![only.to_string()],
        TypeKind::Multiple(several) => several.iter().map(|each| each.to_string()).collect(),
    }
}
