//! What reads tools behind a client: the model APIs, and the SDK that many clients are built on. As
//! of 2027-01-02.

use super::tool_limits::{Basis, Consumer, LimitEffect, Naming, Reaction};
use crate::schema;

/// For a client that lets the user choose the model.
pub(crate) const ALL: &[&Consumer] = &[&ANTHROPIC, &OPENAI, &GEMINI];

pub(crate) static ANTHROPIC: Consumer = Consumer {
    source: "https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools",
    naming: Naming::strict(128, Basis::Documented),
    schemas: &[
        (
            schema::IssueKind::RootCombinator,
            Reaction::refuses(Basis::Documented),
        ),
        (
            schema::IssueKind::PropertyName,
            Reaction::refuses(Basis::Documented),
        ),
        (
            schema::IssueKind::TupleItems,
            Reaction::refuses(Basis::Documented),
        ),
        (
            schema::IssueKind::BooleanBound,
            Reaction::refuses(Basis::Documented),
        ),
    ],
    ..Consumer::unlimited("Anthropic API")
};

pub(crate) static OPENAI: Consumer = Consumer {
    source: "https://pypi.org/project/openai: types/shared_params/function_definition.py (3.77.0)",
    // The limits of Chat Completions. Responses takes names of 128 characters.
    naming: Naming::strict(64, Basis::Documented),
    schemas: &[
        (
            schema::IssueKind::ArrayWithoutItems,
            Reaction::refuses(Basis::Observed),
        ),
        (
            schema::IssueKind::HiddenArrayWithoutItems,
            Reaction::refuses(Basis::Observed),
        ),
        (
            schema::IssueKind::RootCombinator,
            Reaction::refuses(Basis::Observed),
        ),
        (
            schema::IssueKind::RootConstraint,
            Reaction::refuses(Basis::Observed),
        ),
        (
            schema::IssueKind::PatternUnportable,
            Reaction::refuses(Basis::Observed),
        ),
        (
            schema::IssueKind::NoProperties,
            Reaction::new(
                LimitEffect::Fails,
                Basis::Unconfirmed,
                "has refused it with GPT-5",
            ),
        ),
    ],
    tools: Some((128, Reaction::refuses(Basis::Observed))),
    ..Consumer::unlimited("OpenAI API")
};

pub(crate) static GEMINI: Consumer = Consumer {
    source: "https://pypi.org/project/google-genai: google/genai/types.py (3.12.0)",
    naming: Naming {
        punctuation: "_-.:",
        odd_start: Some(Reaction::refuses(Basis::Documented)),
        ..Naming::strict(128, Basis::Documented)
    },
    schemas: &[(
        schema::IssueKind::OutsideOpenApi,
        Reaction::new(
            LimitEffect::Fails,
            Basis::Occasional,
            "refuses it when a client passes it on as `parameters`",
        ),
    )],
    tools: Some((512, Reaction::refuses(Basis::Documented))),
    ..Consumer::unlimited("Gemini API")
};

pub(crate) static TYPESCRIPT_SDK: Consumer = Consumer {
    source: "https://github.com/modelcontextprotocol/typescript-sdk: types.ts, client/index.ts",
    schemas: &[
        (
            schema::IssueKind::BooleanProperty,
            Reaction::new(
                LimitEffect::Fails,
                Basis::Documented,
                "1.x, on which many clients are built, refuses the whole list",
            ),
        ),
        (
            schema::IssueKind::OutputPatternInvalid,
            Reaction::new(
                LimitEffect::Fails,
                Basis::Documented,
                "1.x, on which many clients are built, refuses the whole list",
            ),
        ),
        (
            schema::IssueKind::OutputKeywordUnsupported,
            Reaction::new(
                LimitEffect::Fails,
                Basis::Documented,
                "1.x refuses the whole list, and 2.x every call of the tool",
            ),
        ),
        (
            schema::IssueKind::PatternInvalid,
            Reaction::new(
                LimitEffect::Uncallable,
                Basis::Observed,
                "clients that check arguments cannot compile the schema",
            ),
        ),
        (
            schema::IssueKind::UnknownDialect,
            Reaction::new(
                LimitEffect::Uncallable,
                Basis::Observed,
                "2.x clients cannot compile the schema",
            ),
        ),
    ],
    call_seconds: Some(60),
    ..Consumer::unlimited("TypeScript SDK")
};
