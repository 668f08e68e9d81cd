//! Schemas that are legal, and that some client or model API refuses.

use super::{
    hazard::{self, Hit, ToolHazard},
    listed,
};
use crate::{
    clients::{
        Lapse,
        tool_limits::{Consumer, consumers},
    },
    rules::{Findings, Rule, View},
    schema::{IssueKind, SchemaSide},
};

rules! {
    /// An array does not say what its elements are. That is legal, but VS Code and the OpenAI API
    /// then fail every request, even one that does not use the tool.
    ///
    /// Add `items` with the elements' true type. A guess such as `string` makes the model send
    /// wrong data.
    ARRAY_WITHOUT_ITEMS = "array-without-items", Tools, "An array has no `items`",
        "https://github.com/microsoft/vscode/blob/main/extensions/copilot/src/extension/tools/common/toolSchemaNormalizer.ts",
        owner: Server;

    /// An `inputSchema` has `anyOf`, `oneOf`, `allOf`, `not`, `enum` or `const` at its top level,
    /// as a union type produces. Model APIs refuse every request that includes it, and clients that
    /// know this rewrite or drop the tool.
    ///
    /// Use one object with optional properties, and check their combination in the handler. Nested
    /// uses are fine.
    ROOT_COMBINATOR = "root-combinator", Tools, "A schema is a union at its top level",
        "https://code.claude.com/docs/en/mcp",
        owner: Server;

    /// A property's schema is `true` or `false`, which generators write for Rust's
    /// `serde_json::Value` and Go's `any`. Revisions before 2026-07-28 require an object there, and
    /// clients on the TypeScript SDK 1 show no tools.
    ///
    /// Write `{}` for a value of any type, or better, give the type.
    BOOLEAN_SCHEMA = "boolean-schema", Tools, "A property's schema is a boolean",
        spec!("2025-11-25", "schema#tool"),
        owner: Server;

    /// An `inputSchema` has a list under `items`, or a boolean `exclusiveMinimum` or
    /// `exclusiveMaximum`. Older drafts allow those, but the Anthropic API holds every schema to
    /// 2020-12, whatever `$schema` says.
    ///
    /// Use one `items` schema, and numeric bounds.
    SCHEMA_OLD_DRAFT = "schema-old-draft", Tools, "A schema uses a form that 2020-12 dropped",
        "https://code.claude.com/docs/en/mcp",
        owner: Server;

    /// `$schema` names a dialect that a client may not have. Only 2020-12 is guaranteed. The
    /// TypeScript SDK 1 stamps draft-07 on every schema, and some client builds of mid-2026 failed
    /// each call to a tool with such an `outputSchema`.
    ///
    /// Remove `$schema`, or update the client.
    SCHEMA_DIALECT = "schema-dialect", Tools, "A schema's dialect may be unsupported",
        spec!("basic#json-schema-usage"),
        owner: Server;

    /// The TypeScript SDKs compile each `outputSchema` with Ajv, which refuses `id`, an empty
    /// `enum`, and OpenAPI's `nullable` in a schema with no `type`. Version 1.x then refuses the
    /// whole list, and 2.x every call of that tool.
    ///
    /// Remove the keyword. For a value that may be null, use `anyOf` with `{"type": "null"}`.
    OUTPUT_SCHEMA_UNSUPPORTED = "output-schema-unsupported", Tools,
        "An `outputSchema` does not compile everywhere", "https://ajv.js.org/json-schema.html",
        owner: Server;

    /// The Anthropic API takes parameter names of 1 to 64 letters, digits, `_`, `.` and `-`. Names
    /// such as `filter[name]` or `$top` make it refuse every request, and Claude Code leaves the
    /// tool out.
    ///
    /// Rename the parameter, and map it back in the handler.
    PROPERTY_NAME_CHARACTERS = "property-name-characters", Tools,
        "A parameter's name is not portable", "https://code.claude.com/docs/en/mcp",
        owner: Server;

    /// A `pattern` is compiled by each client's own engine. JavaScript refuses Python's
    /// `(?P<name>...)`, `(?i)` and `\Z`, and needless escapes such as `\:`. Other engines refuse
    /// `\p{L}`, or a bare `[` in a class.
    ///
    /// Keep to plain classes and groups, or remove the pattern and check the value in the handler.
    PATTERN_NOT_PORTABLE = "pattern-not-portable", Tools, "A `pattern` does not compile everywhere",
        "https://json-schema.org/understanding-json-schema/reference/regular_expressions",
        owner: Server;

    /// Gemini's `parameters` field takes a subset of OpenAPI, without `const`, exclusive bounds,
    /// `propertyNames`, lists of types or enums of numbers. A client that passes schemas to it
    /// unchanged gets an error on every request. Gemini CLI uses another field, and is not
    /// affected.
    ///
    /// This matters only if requests fail with Gemini models. Then write `enum` for `const`,
    /// inclusive bounds, and one type.
    SCHEMA_OUTSIDE_GEMINI = "schema-outside-gemini", Tools,
        "A schema goes beyond Gemini's subset", "https://pypi.org/project/google-genai",
        owner: Server;

    /// A parameter is a number, boolean, array or object, but says so only behind `$ref`, `anyOf`
    /// or `oneOf`. Some clients then send it as a string, and the server refuses a call that looks
    /// right.
    ///
    /// Give the property a `type` of its own, or let the server accept the value as JSON text too.
    PARAMETER_WITHOUT_TYPE = "parameter-without-type", Tools,
        "A parameter has no `type` of its own",
        "https://json-schema.org/understanding-json-schema/reference/type",
        owner: Server;

    /// An `inputSchema` has no `properties`. That is the recommended form for a tool without
    /// arguments, but OpenAI models are reported to have refused it.
    ///
    /// Add `"properties": {}`.
    SCHEMA_WITHOUT_PROPERTIES = "schema-without-properties", Tools, "A schema has no `properties`",
        spec!("server/tools#tool"),
        owner: Server;
}

/// Each rule, what a tool that meets it has, and the fix.
static WORDING: [(&Rule, &str, &str); 11] = [
    (
        &OUTPUT_SCHEMA_UNSUPPORTED,
        "an `outputSchema` that not every validator compiles",
        "Remove that keyword",
    ),
    (
        &ARRAY_WITHOUT_ITEMS,
        "an array with no `items`",
        "Add `items` to the array, with the true type of its elements",
    ),
    (
        &ROOT_COMBINATOR,
        "a schema that is more than a plain object at its top level",
        "Use one object with optional properties, and check their combination in the handler",
    ),
    (
        &BOOLEAN_SCHEMA,
        "a property whose schema is a boolean",
        "Give the property a type, or write `{}` for any value",
    ),
    (
        &SCHEMA_OLD_DRAFT,
        "a schema in the form of an older draft",
        "Write the schema as JSON Schema 2020-12",
    ),
    (
        &PROPERTY_NAME_CHARACTERS,
        "a parameter with an unusual name",
        "Rename the parameter, with at most 64 letters, digits, `_`, `.` and `-`",
    ),
    (
        &PATTERN_NOT_PORTABLE,
        "a `pattern` that not every engine compiles",
        "Rewrite the pattern without that construct, or remove it and check the value in the \
         handler",
    ),
    (
        &SCHEMA_DIALECT,
        "a `$schema` other than 2020-12",
        "If calls fail with \"unsupported dialect\", update the client or remove `$schema`",
    ),
    (
        &SCHEMA_OUTSIDE_GEMINI,
        "a schema that Gemini models may refuse",
        "If requests fail with Gemini models, remove or rewrite that keyword; otherwise nothing \
         needs to change",
    ),
    (
        &PARAMETER_WITHOUT_TYPE,
        "a parameter with no `type` of its own",
        "If such arguments arrive as strings, put `type` directly on the property",
    ),
    (
        &SCHEMA_WITHOUT_PROPERTIES,
        "a schema with no `properties`",
        "Add `\"properties\": {}` to the schema",
    ),
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    let cases = cases(view);
    for wording in WORDING {
        found.extend(hazard::finding(view, &cases, wording));
    }
}

pub(crate) fn cases<'a>(view: &View<'a>) -> Vec<ToolHazard<'a>> {
    let mut cases = Vec::new();
    for &tool in listed(view) {
        for issue in &tool.lint().issues {
            let Some(rule) = rule_for(issue.kind) else {
                continue;
            };
            let mut hits = hits_of(issue.kind);
            if issue.side == SchemaSide::Output {
                hits.retain(|&(consumer, _)| minds_in_output(view, consumer, issue.kind));
            }
            cases.push(ToolHazard {
                rule,
                tool: tool.name(),
                what: issue.what.as_str().into(),
                advice: issue.advice.as_deref(),
                hits,
            });
        }
    }
    cases
}

/// The user's own client may be stricter with an `inputSchema` than with an `outputSchema`.
fn minds_in_output(view: &View, consumer: &Consumer, kind: IssueKind) -> bool {
    let lapse = match kind {
        IssueKind::TupleItems | IssueKind::BooleanBound => Lapse::InvalidOutputSchema,
        IssueKind::BooleanProperty => Lapse::MisshapenOutputSchema,
        _ => return true,
    };
    hazard::client_of(view) != Some(consumer) || !view.lets_pass(lapse)
}

/// The consumers that react to this kind of issue, and how.
fn hits_of(issue: IssueKind) -> Vec<Hit> {
    let mut hits = Vec::new();
    for consumer in consumers() {
        for (kind, reaction) in consumer.schemas {
            if *kind == issue {
                hits.push((consumer, *reaction));
            }
        }
    }
    hits
}

fn rule_for(kind: IssueKind) -> Option<&'static Rule> {
    let rule = match kind {
        IssueKind::ArrayWithoutItems | IssueKind::HiddenArrayWithoutItems => &ARRAY_WITHOUT_ITEMS,
        IssueKind::RootCombinator | IssueKind::RootConstraint => &ROOT_COMBINATOR,
        IssueKind::BooleanProperty => &BOOLEAN_SCHEMA,
        IssueKind::TupleItems | IssueKind::BooleanBound => &SCHEMA_OLD_DRAFT,
        IssueKind::OutputDialect | IssueKind::UnknownDialect => &SCHEMA_DIALECT,
        IssueKind::OutputKeywordUnsupported => &OUTPUT_SCHEMA_UNSUPPORTED,
        IssueKind::PropertyName => &PROPERTY_NAME_CHARACTERS,
        IssueKind::PatternInvalid
        | IssueKind::OutputPatternInvalid
        | IssueKind::PatternUnportable => &PATTERN_NOT_PORTABLE,
        IssueKind::OutsideOpenApi => &SCHEMA_OUTSIDE_GEMINI,
        IssueKind::UntypedParameter => &PARAMETER_WITHOUT_TYPE,
        IssueKind::NoProperties => &SCHEMA_WITHOUT_PROPERTIES,
        _ => return None,
    };
    Some(rule)
}
