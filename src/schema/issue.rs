//! What linting a tool finds. How much each kind matters is for the rules to say.

use super::path::Path;

/// What is wrong with one tool's definition, or legal but known to trouble some client.
#[derive(Debug, Default)]
pub(crate) struct ToolLint {
    pub issues: Vec<SchemaIssue>,
}

#[derive(Debug)]
pub(crate) struct SchemaIssue {
    pub kind: IssueKind,
    pub side: SchemaSide,
    /// The place and what is there: ``inputSchema.properties.count.type is `"int"` ``.
    pub what: String,
    /// The exact change, where this case calls for more than its kind's usual fix.
    pub advice: Option<String>,
}

/// The part of a tool's definition that an issue is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SchemaSide {
    Entry,
    Input,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IssueKind {
    Malformed,
    SchemaMissing,
    RootType,
    /// Its dialect's metaschema refuses it.
    Invalid,
    /// A form of an older draft in a schema that names no dialect. Only the newer revisions of MCP
    /// forbid that.
    UndeclaredOldDraft,
    RequiredUndefined,
    RefUnresolved,
    RefLoop,
    HeaderAnnotation,
    // The rest are legal.
    ArrayWithoutItems,
    /// The same, but in a list of types or in a definition, where fewer validators look.
    HiddenArrayWithoutItems,
    BooleanBound,
    BooleanProperty,
    /// `inputSchema` has no `properties`.
    NoProperties,
    /// `outputSchema` names a dialect other than 2020-12.
    OutputDialect,
    /// `outputSchema` describes something other than an object, which only the modern era allows.
    OutputNotObject,
    /// A keyword in `outputSchema` that the TypeScript SDKs' validator, Ajv, cannot compile.
    OutputKeywordUnsupported,
    /// A pattern in `outputSchema` that JavaScript cannot compile.
    OutputPatternInvalid,
    OutsideOpenApi,
    /// A pattern in `inputSchema` that JavaScript cannot compile.
    PatternInvalid,
    /// A pattern that JavaScript compiles, and other engines do not.
    PatternUnportable,
    PropertyName,
    RootCombinator,
    /// `enum`, `const` or `not` at the root.
    RootConstraint,
    TupleItems,
    UnknownDialect,
    /// A parameter that cannot be a string, and does not say so in a `type` of its own.
    UntypedParameter,
}

/// Collects the issues of one side.
pub(super) struct Notes<'a> {
    pub lint: &'a mut ToolLint,
    pub side: SchemaSide,
}

impl Notes<'_> {
    /// A few examples make the point, and keep the lint small whatever the schema's size.
    const PER_KIND: usize = 3;

    /// Whether another issue of this kind would be kept. Ask before working out costly advice.
    pub(crate) fn wants(&self, kind: IssueKind) -> bool {
        let alike = self
            .lint
            .issues
            .iter()
            .filter(|issue| issue.kind == kind && issue.side == self.side);
        alike.count() < Self::PER_KIND
    }

    pub(crate) fn add(&mut self, kind: IssueKind, path: &Path, what: impl std::fmt::Display) {
        self.advise(kind, path, what, None);
    }

    pub(crate) fn advise(
        &mut self,
        kind: IssueKind,
        path: &Path,
        what: impl std::fmt::Display,
        advice: Option<String>,
    ) {
        if self.wants(kind) {
            self.lint.issues.push(SchemaIssue {
                kind,
                side: self.side,
                what: format!("{path} {what}"),
                advice,
            });
        }
    }
}
