//! Constructs that are legal in a schema, and that some client or model API refuses.

use serde_json::Value;

use super::{
    IssueKind, SchemaSide, dialect::SchemaDialect, elements, issue::Notes, members, path::Path,
    refs::Refs, strings,
};

/// The hazards of one keyword of the subschema at `path`.
pub(crate) fn of_keyword(keyword: &str, value: &Value, path: &Path, notes: &mut Notes) {
    let here = path.member(keyword);
    match (keyword, value) {
        ("pattern", Value::String(pattern)) => of_pattern(pattern, &here, notes),
        ("patternProperties", _) => {
            for (pattern, _) in members(value) {
                of_pattern(pattern, &here, notes);
            }
        }
        // Only inputSchema is sent to the model.
        _ if notes.side != SchemaSide::Input => {}
        ("type", Value::Array(_)) => {
            notes.add(IssueKind::OutsideOpenApi, &here, "is a list of types")
        }
        ("const" | "exclusiveMinimum" | "exclusiveMaximum" | "propertyNames", _) => {
            notes.add(
                IssueKind::OutsideOpenApi,
                path,
                format_args!("uses `{keyword}`"),
            );
        }
        ("enum", _) if !elements(value).iter().all(Value::is_string) => {
            notes.add(
                IssueKind::OutsideOpenApi,
                &here,
                "has values that are not strings",
            );
        }
        _ => {}
    }
}

/// The hazards of a subschema that clients compile, to validate results with it.
pub(crate) fn of_compiled(schema: &Value, path: &Path, notes: &mut Notes) {
    if notes.side != SchemaSide::Output {
        return;
    }
    for (keyword, value) in members(schema) {
        let (what, advice) = match keyword.as_str() {
            "id" => ("has the keyword `id`", "Remove `id`, or rename it to `$id`"),
            "nullable" if schema.get("type").is_none() => (
                "has `nullable`, but no `type`",
                "Replace `nullable` with an `anyOf` that includes `{\"type\": \"null\"}`",
            ),
            "enum" if value.as_array().is_some_and(Vec::is_empty) => {
                ("has an empty `enum`", "Remove `enum` when it has no values")
            }
            _ => continue,
        };
        let kind = IssueKind::OutputKeywordUnsupported;
        notes.advise(kind, path, what, Some(advice.to_owned()));
    }
}

/// The hazards of a subschema whose `type` is `types`. One that `is_inline` is not inside a
/// definition.
pub(crate) fn of_array(
    schema: &Value,
    types: &Value,
    is_inline: bool,
    path: &Path,
    notes: &mut Notes,
) {
    if notes.side != SchemaSide::Input || strings(types).all(|name| name != "array") {
        return;
    }
    let is_in_plain_sight = is_inline && types.is_string();
    let (kind, what) = match schema.get("items") {
        None if is_in_plain_sight => (IssueKind::ArrayWithoutItems, "is an array with no `items`"),
        None => (
            IssueKind::HiddenArrayWithoutItems,
            "can be an array, and has no `items`",
        ),
        Some(Value::Bool(false)) if is_in_plain_sight => {
            (IssueKind::ArrayWithoutItems, "has `false` for its `items`")
        }
        Some(_) => return,
    };
    notes.add(kind, path, what);
}

pub(crate) fn of_root(refs: &Refs, path: &Path, notes: &mut Notes) {
    let is_input = notes.side == SchemaSide::Input;
    for (keyword, value) in members(refs.root) {
        let here = path.member(keyword);
        match (keyword.as_str(), value) {
            ("$schema", Value::String(uri)) => match SchemaDialect::declared(refs.root) {
                None => notes.add(IssueKind::UnknownDialect, &here, format_args!("is `{uri}`")),
                Some(SchemaDialect::Draft4) if !is_input => {
                    notes.add(IssueKind::UnknownDialect, &here, format_args!("is `{uri}`"));
                }
                Some(dialect) if dialect == SchemaDialect::Draft2020 || is_input => {}
                Some(_) => notes.add(IssueKind::OutputDialect, &here, format_args!("is `{uri}`")),
            },
            ("properties", _) => {
                for (name, property) in members(value) {
                    of_property(refs, name, property, &here, notes);
                }
            }
            ("anyOf" | "oneOf" | "allOf", _) if is_input => {
                notes.add(
                    IssueKind::RootCombinator,
                    path,
                    format_args!("has `{keyword}` at its top level"),
                );
            }
            ("enum" | "const" | "not", _) if is_input => {
                notes.add(
                    IssueKind::RootConstraint,
                    path,
                    format_args!("has `{keyword}` at its top level"),
                );
            }
            _ => {}
        }
    }
    if is_input && refs.root.get("properties").is_none() {
        notes.add(IssueKind::NoProperties, path, "has no `properties`");
    }
}

fn of_property<'a>(
    refs: &Refs<'a>,
    name: &str,
    schema: &'a Value,
    parent: &Path,
    notes: &mut Notes,
) {
    let path = parent.member(name);
    if let Value::Bool(flag) = schema {
        notes.add(
            IssueKind::BooleanProperty,
            &path,
            format_args!("is `{flag}`, not a schema object"),
        );
    }
    if notes.side != SchemaSide::Input {
        return;
    }
    if !is_portable_name(name) {
        notes.add(
            IssueKind::PropertyName,
            parent,
            format_args!("has the key `{name}`"),
        );
    }
    if !members(schema).any(|(keyword, _)| keyword == "type") && is_never_a_string(refs, schema) {
        notes.add(
            IssueKind::UntypedParameter,
            &path,
            "has its type only behind a `$ref` or a combinator",
        );
    }
}

fn is_portable_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

/// Looks one step deep only, which covers what generators write and keeps the lint linear.
fn is_never_a_string<'a>(refs: &Refs<'a>, schema: &'a Value) -> bool {
    let branches = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .flat_map(|keyword| elements(&schema[keyword]));
    let mut parts = branches
        .map(|part| referent(refs, part).unwrap_or(part))
        .chain(referent(refs, schema))
        .peekable();
    parts.peek().is_some()
        && parts.all(|part| part["type"].as_str().is_some_and(|name| name != "string"))
}

/// What the `$ref` of `schema` leads to.
fn referent<'a>(refs: &Refs<'a>, schema: &Value) -> Option<&'a Value> {
    refs.resolve(refs.root, schema["$ref"].as_str()?).ok()
}

fn of_pattern(pattern: &str, path: &Path, notes: &mut Notes) {
    let invalid = if notes.side == SchemaSide::Input {
        IssueKind::PatternInvalid
    } else {
        IssueKind::OutputPatternInvalid
    };
    let (kind, why) = match first_quirk(pattern) {
        _ if !jsonschema::formats::is_valid_regex(pattern) => {
            if notes.side == SchemaSide::Output && is_broken_everywhere(pattern) {
                (IssueKind::Invalid, "is not a regular expression".to_owned())
            } else {
                (invalid, "is not a JavaScript regular expression".to_owned())
            }
        }
        Some(PatternQuirk::NeedlessEscape(escaped)) => (
            invalid,
            format!("escapes `{escaped}`, which JavaScript's Unicode mode forbids"),
        ),
        _ if notes.side != SchemaSide::Input => return,
        Some(PatternQuirk::UnicodeClass) => (
            IssueKind::PatternUnportable,
            "uses a Unicode class, `\\p{...}`".to_owned(),
        ),
        Some(PatternQuirk::BracketInClass) => (
            IssueKind::PatternUnportable,
            "has an unescaped `[` inside a class".to_owned(),
        ),
        None => return,
    };
    notes.add(kind, path, format_args!("{why}: `{pattern}`"));
}

/// Whether it is wrong in the syntax that all engines share, as the glob `*.txt` is.
fn is_broken_everywhere(pattern: &str) -> bool {
    let has_dialect = pattern.contains("(?") || pattern.contains(['\\', '{', '}']);
    !has_dialect && regex_lite::Regex::new(pattern).is_err()
}

enum PatternQuirk {
    NeedlessEscape(char),
    UnicodeClass,
    BracketInClass,
}

/// A needless escape if there is one, since that breaks most, and else the first other quirk.
fn first_quirk(pattern: &str) -> Option<PatternQuirk> {
    let mut chars = pattern.chars();
    let mut in_class = false;
    let mut quirk = None;
    while let Some(current) = chars.next() {
        match current {
            '\\' => match chars.next()? {
                'p' | 'P' => quirk = quirk.or(Some(PatternQuirk::UnicodeClass)),
                '-' if in_class => {}
                escaped if escaped.is_alphanumeric() || "^$\\.*+?()[]{}|/".contains(escaped) => {}
                escaped => return Some(PatternQuirk::NeedlessEscape(escaped)),
            },
            '[' if in_class => quirk = quirk.or(Some(PatternQuirk::BracketInClass)),
            '[' | ']' => in_class = current == '[',
            _ => {}
        }
    }
    quirk
}
