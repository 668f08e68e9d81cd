//! Faults in the tools' definitions, as their lints found them.

use super::{examples, excuses::is_let_pass, label, listed, subject};
use crate::{
    clients::ProtocolBehavior,
    evidence::Transport,
    mcp::{Era, Revision, Sdks, TOOLS_LIST, Tool, shape::Breach},
    rules::{About, Findings, Rule, Severity, View, protocol::refusal},
    schema::{IssueKind, SchemaIssue, SchemaSide},
};

rules! {
    /// An entry of the tool list is not an object, has no name, or has a member of the wrong type,
    /// such as a `description` of `null`. Most clients check the list as a whole, so one bad entry
    /// hides every tool. A wrong member is an error if your client's SDK refuses it, or with no
    /// client if every TypeScript SDK of its era does.
    ///
    /// Give each entry a string `name`, and leave out optional members that have no value.
    TOOL_MALFORMED = "tool-malformed", Tools, "A tool's entry is malformed", spec!("schema#tool"),
        owner: Server, supersedes: [call::arguments::RULES];

    /// Every tool needs an `inputSchema`, even one that takes no arguments. It is often there under
    /// another API's name for it, such as `input_schema` or `parameters`. Clients refuse the whole
    /// list.
    ///
    /// Send it as `inputSchema`. For no arguments, use `{"type": "object", "properties": {}}`.
    INPUT_SCHEMA_MISSING = "input-schema-missing", Tools, "A tool has no `inputSchema`",
        spec!("server/tools#tool"),
        owner: Server, supersedes: [call::arguments::RULES];

    /// The top level of an `inputSchema` must say `"type": "object"`, as must that of an
    /// `outputSchema` before 2026-07-28. Clients refuse the whole list otherwise. The usual cause
    /// is a Zod schema that was not converted, or was converted by a library made for another
    /// version of Zod.
    ///
    /// Describe an object, with the parameters under `properties`.
    SCHEMA_ROOT_TYPE = "schema-root-type", Tools, "A schema does not describe an object",
        spec!("server/tools#tool"),
        owner: Server, supersedes: [call::arguments::RULES];

    /// A schema breaks the rules of its own dialect of JSON Schema, which is 2020-12 unless
    /// `$schema` names another. Clients drop the tool, and model APIs refuse every request that
    /// includes it.
    ///
    /// Change the keyword that the evidence points at. The types are `string`, `number`, `integer`,
    /// `boolean`, `array`, `object` and `null`.
    SCHEMA_INVALID = "schema-invalid", Tools, "A schema is not valid JSON Schema",
        spec!("basic#json-schema-usage"),
        owner: Server, supersedes: [tools::portable::SCHEMA_OLD_DRAFT, call::arguments::RULES];

    /// `required` names a parameter that the schema never defines. The model is not told about it
    /// and does not send it, so every call fails.
    ///
    /// Spell the name alike in `required` and `properties`, or remove it from `required`.
    REQUIRED_NOT_IN_PROPERTIES = "required-not-in-properties", Tools,
        "A required parameter is never defined",
        "https://json-schema.org/understanding-json-schema/reference/object",
        owner: Server, supersedes: [call::arguments::RULES];

    /// A `$ref` points at a definition that the schema lacks, or at another document. Clients fetch
    /// nothing, and those on the TypeScript SDK compile each `outputSchema` as they list, so one
    /// such reference hides every tool.
    ///
    /// Put the definition in the `$defs` of the same schema, or write it in place.
    SCHEMA_REF_UNRESOLVED = "schema-ref-unresolved", Tools, "A `$ref` leads nowhere",
        spec!("basic#json-schema-usage"),
        owner: Server, supersedes: [call::arguments::RULES];

    /// A chain of `$ref`s comes back to where it began without stepping into a property or an
    /// element, so a validator that follows it never finishes. Recursion through `properties` or
    /// `items` is fine.
    ///
    /// Make one of the definitions describe a value.
    SCHEMA_REF_LOOP = "schema-ref-loop", Tools, "A `$ref` refers to itself",
        "https://json-schema.org/draft/2020-12/json-schema-core#name-guarding-against-infinite-r",
        owner: Server, supersedes: [call::arguments::RULES];

    /// `x-mcp-header` asks HTTP clients to copy an argument into a header. They must drop a tool
    /// whose annotation is not a valid, unique header name on a string, integer or boolean that is
    /// reached through `properties` alone.
    ///
    /// Correct the annotation, or remove it.
    HEADER_ANNOTATION_INVALID = "header-annotation-invalid", Tools,
        "An `x-mcp-header` annotation is invalid", spec!("server/tools#x-mcp-header"),
        owner: Server, supersedes: [call::arguments::RULES];
}

/// Each rule, what a tool that breaks it has, and the fix for an issue that brings no advice of its
/// own.
static WORDING: [(&Rule, &str, &str); 8] = [
    (
        &TOOL_MALFORMED,
        "a malformed entry in the tool list",
        "Make each entry an object with `name` and `inputSchema`",
    ),
    (
        &INPUT_SCHEMA_MISSING,
        "no `inputSchema`",
        "Add an `inputSchema`; for no arguments, `{\"type\": \"object\", \"properties\": {}}`",
    ),
    (
        &SCHEMA_ROOT_TYPE,
        "a schema that does not describe an object",
        "Put `\"type\": \"object\"` at the schema's top level, with the fields under `properties`",
    ),
    (
        &SCHEMA_INVALID,
        "a schema that is not valid JSON Schema",
        "Correct that keyword in the tool's schema",
    ),
    (
        &REQUIRED_NOT_IN_PROPERTIES,
        "a required name that the schema never defines",
        "Define it under `properties`, or remove it from `required`",
    ),
    (
        &SCHEMA_REF_UNRESOLVED,
        "a `$ref` that leads nowhere",
        "Add the definition at that place in the same schema, or write it in place of the `$ref`",
    ),
    (
        &SCHEMA_REF_LOOP,
        "a `$ref` that validators follow for ever",
        "Make that definition describe a value",
    ),
    (
        &HEADER_ANNOTATION_INVALID,
        "an invalid `x-mcp-header`, so HTTP clients must leave the tool out",
        "Remove the annotation, or put a unique header name on a plain string, integer or boolean \
         property",
    ),
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(listing) = view.listing() else {
        return;
    };
    let mut faults: Vec<_> = faults_of(view, listing.era, listed(view)).collect();
    faults.extend(breaches_of(view, listing.era, listed(view)));
    faults.extend(legacy_only(view, listing.era));
    for (rule, has, usual_fix) in WORDING {
        let mut cases: Vec<_> = faults.iter().filter(|fault| fault.rule == rule).collect();
        cases.sort_by_key(|fault| fault.index);
        let subject = subject(cases.iter().map(|fault| fault.tool.name()));
        cases.sort_by_key(|fault| fault.severity);
        let Some(worst) = cases.first() else {
            continue;
        };
        let message = format!("{subject} {has}");
        let lines = cases.iter().map(|fault| match fault.tool.name() {
            "" => format!("tools[{}]: {}", fault.index, fault.flaw.what()),
            name => format!("{}: {}", label(name), fault.flaw.what()),
        });
        let mut advice: Vec<String> = Vec::new();
        for fault in cases.iter().take(3) {
            let next = fault.flaw.advice().unwrap_or_else(|| usual_fix.to_owned());
            if !advice.contains(&next) {
                advice.push(next);
            }
        }
        let refusers = cases.iter().filter_map(|fault| fault.refusers);
        let who = refusers.reduce(Sdks::and);
        let binding = |client: &ProtocolBehavior| {
            let refusers = cases.iter().filter_map(|fault| match fault.flaw {
                Flaw::Breach(breach) => Some(refusal::binding(Some(client), TOOLS_LIST, [breach])),
                Flaw::Issue(_) => fault.refusers,
            });
            refusers.fold(Sdks::NONE, Sdks::and)
        };
        found.push(
            rule.finding(worst.severity, message)
                .evidence_lines(examples(lines))
                .evidence_lines(
                    who.map(|who| refusal::describe(view, who, worst.severity, binding)),
                )
                .fix(advice.join(". "))
                .about(cases.iter().map(|fault| About::tool(fault.tool.name()))),
        );
    }
}

struct DefinitionFault<'a> {
    rule: &'static Rule,
    severity: Severity,
    tool: &'a Tool,
    index: usize,
    flaw: Flaw<'a>,
    /// Who refuses the whole list for it, if it is a breach of the entry's shape.
    refusers: Option<Sdks>,
}

enum Flaw<'a> {
    Issue(&'a SchemaIssue),
    Breach(&'a Breach),
}

impl Flaw<'_> {
    fn what(&self) -> String {
        match self {
            Self::Issue(issue) => issue.what.clone(),
            Self::Breach(breach) => breach.to_string(),
        }
    }

    fn advice(&self) -> Option<String> {
        match self {
            Self::Issue(issue) => issue.advice.clone(),
            Self::Breach(breach) => Some(format!("In the tool's entry, {}", breach.fix())),
        }
    }
}

/// The breaches of a tool's shape that its lint has no better words for.
pub(crate) fn unexplained(tool: &Tool, era: Era) -> impl Iterator<Item = &Breach> {
    let explains = |issue: &SchemaIssue, breach: &Breach| match issue.kind {
        IssueKind::Malformed => true,
        IssueKind::SchemaMissing => side_of(breach) == SchemaSide::Input,
        IssueKind::RootType
        | IssueKind::OutputNotObject
        | IssueKind::Invalid
        | IssueKind::BooleanProperty => side_of(breach) == issue.side,
        _ => false,
    };
    let issues = &tool.lint().issues;
    tool.breaches(era)
        .filter(move |breach| !issues.iter().any(|issue| explains(issue, breach)))
}

pub(super) fn side_of(breach: &Breach) -> SchemaSide {
    match breach.path.split('.').next() {
        Some("inputSchema") => SchemaSide::Input,
        Some("outputSchema") => SchemaSide::Output,
        _ => SchemaSide::Entry,
    }
}

/// Who refuses the list for what is at the top of one of a tool's schemas, if anyone does.
fn refusers_of(tool: &Tool, era: Era, side: SchemaSide) -> Option<Sdks> {
    let breaches = tool.breaches(era).filter(|breach| side_of(breach) == side);
    let refusers = breaches.map(|breach| breach.refused_by).reduce(Sdks::and);
    refusers.filter(|refusers| !refusers.is_empty())
}

/// An SDK refuses the list as a whole, so the breaches of all its tools count together.
fn breaches_of<'a>(view: &View, era: Era, tools: &[&'a Tool]) -> Vec<DefinitionFault<'a>> {
    let mut faults = Vec::new();
    let mut all = Sdks::NONE;
    for (index, &tool) in tools.iter().enumerate() {
        for breach in unexplained(tool, era) {
            let refusers = breach.refused_by.among(Sdks::speaking(era));
            let is_excused = refusal::is_excused(view, TOOLS_LIST, breach);
            let binding = if is_excused { Sdks::NONE } else { refusers };
            let is_new = !all.includes(binding);
            all = all.and(binding);
            let counted = if is_new { all } else { binding };
            faults.push(DefinitionFault {
                rule: &TOOL_MALFORMED,
                severity: refusal::severity(view, counted, Sdks::panel(era)),
                tool,
                index,
                flaw: Flaw::Breach(breach),
                refusers: Some(refusers),
            });
        }
    }
    faults
}

fn faults_of<'a>(
    view: &View,
    era: Era,
    tools: &[&'a Tool],
) -> impl Iterator<Item = DefinitionFault<'a>> {
    let assumes_2020 = view.revision() >= Some(Revision::V2025_11_25);
    let mirrors = era == Era::Modern && view.transport() == Some(Transport::StreamableHttp);

    let issues = tools.iter().enumerate().flat_map(|(at, &tool)| {
        tool.lint()
            .issues
            .iter()
            .map(move |issue| (at, tool, issue))
    });
    issues.filter_map(move |(index, tool, issue)| {
        let refusers = match issue.kind {
            IssueKind::RootType | IssueKind::OutputNotObject | IssueKind::Invalid => {
                refusers_of(tool, era, issue.side)
            }
            _ => None,
        };
        let by_refusers = refusers.map_or(Severity::Error, |refusers| {
            refusal::severity(view, refusers, Sdks::panel(era))
        });
        let (rule, severity) = match issue.kind {
            IssueKind::Malformed => (&TOOL_MALFORMED, Severity::Error),
            IssueKind::SchemaMissing => (&INPUT_SCHEMA_MISSING, Severity::Error),
            IssueKind::RootType => (&SCHEMA_ROOT_TYPE, by_refusers),
            IssueKind::OutputNotObject if era == Era::Legacy && !has_invalid_output(tool) => {
                (&SCHEMA_ROOT_TYPE, by_refusers)
            }
            IssueKind::Invalid => (&SCHEMA_INVALID, Severity::Error),
            IssueKind::UndeclaredOldDraft if assumes_2020 => (&SCHEMA_INVALID, Severity::Error),
            IssueKind::RequiredUndefined => (&REQUIRED_NOT_IN_PROPERTIES, Severity::Error),
            IssueKind::RefUnresolved => (&SCHEMA_REF_UNRESOLVED, Severity::Error),
            // Clients evaluate an outputSchema, but most only pass an inputSchema on.
            IssueKind::RefLoop => (&SCHEMA_REF_LOOP, error_if(issue.side == SchemaSide::Output)),
            IssueKind::HeaderAnnotation => (&HEADER_ANNOTATION_INVALID, error_if(mirrors)),
            _ => return None,
        };
        let severity = if is_let_pass(view, era, tool, issue) {
            Severity::Warning
        } else {
            severity
        };
        Some(DefinitionFault {
            rule,
            severity,
            tool,
            index,
            flaw: Flaw::Issue(issue),
            refusers,
        })
    })
}

fn has_invalid_output(tool: &Tool) -> bool {
    let mut issues = tool.lint().issues.iter();
    issues.any(|issue| issue.kind == IssueKind::Invalid && issue.side == SchemaSide::Output)
}

fn error_if(is_error: bool) -> Severity {
    if is_error {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// What only the modern era allows, such as an `outputSchema` that describes an array, must not be
/// given to legacy clients as well.
fn legacy_only<'a>(view: &View<'a>, judged: Era) -> Vec<DefinitionFault<'a>> {
    let differs = |tool: &Tool| {
        let refused = |era| tool.breaches(era).filter(|it| !it.refused_by.is_empty());
        refused(Era::Legacy).count() > refused(Era::Modern).count()
    };
    if judged != Era::Modern || !listed(view).iter().any(|tool| differs(tool)) {
        return Vec::new();
    }
    let legacy = view
        .listings
        .iter()
        .rfind(|listing| listing.era == Era::Legacy && listing.is_complete());
    let Some(legacy) = legacy else {
        return Vec::new();
    };
    let roots = faults_of(view, legacy.era, &legacy.tools).filter(
        |fault| matches!(fault.flaw, Flaw::Issue(issue) if issue.kind == IssueKind::OutputNotObject),
    );
    let breaches = breaches_of(view, legacy.era, &legacy.tools).into_iter();
    roots
        .chain(breaches.filter(|fault| differs(fault.tool)))
        .collect()
}
