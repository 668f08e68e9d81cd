//! The limits, as of 2027-01-02. They change from month to month.

use super::{Basis, Basis::*, Consumer, Effect, Effect::*, Naming, Odd, Overflow, Reaction};
use crate::schema::Kind::*;

const fn it(effect: Effect, basis: Basis, does: &'static str) -> Reaction {
    Reaction { effect, basis, does }
}

const fn refuses(basis: Basis) -> Reaction {
    it(Fails, basis, "refuses every request")
}

const fn drops(basis: Basis) -> Reaction {
    it(Dropped, basis, "leaves the tool out")
}

const fn prefixed(prefix: &'static str, separator: &'static str, limit: Option<(usize, Overflow)>) -> Naming {
    Naming { affixes: Some((prefix, separator)), odd: Odd::Replaced, limit, ..Naming::BARE }
}

const fn strict(length: usize, basis: Basis) -> Naming {
    let limit = Some((length, Overflow::Refused(refuses(basis))));
    Naming { odd: Odd::Refused(refuses(basis)), limit, ..Naming::BARE }
}

const fn refuses_list(basis: Basis) -> Reaction {
    it(Fails, basis, "refuses the whole tool list")
}

const OLD_OUTPUT_DIALECT: Reaction = it(Uncallable, Occasional, "failed every call in builds of mid-2026");
const ANY_API: &[&str] = &["anthropic", "openai", "gemini"];

const UNKNOWN: Consumer = Consumer {
    id: "",
    name: "",
    source: "",
    apis: &[],
    naming: Naming::BARE,
    schemas: &[],
    tools: None,
    pages: None,
    description_chars: None,
    schema_bytes: None,
    result_chars: None,
    call_seconds: None,
};

pub static CONSUMERS: &[Consumer] = &[
    Consumer {
        id: "claude-desktop",
        name: "Claude Desktop",
        source: "https://claude.com/docs/connectors/building",
        apis: &["anthropic"],
        naming: strict(64, Observed),
        schemas: &[(OutputDialect, OLD_OUTPUT_DIALECT)],
        result_chars: Some((150_000, it(Degraded, Documented, "does not pass it all to the model"))),
        // Its chat waits for 240 s, but its Code tab and older builds do not.
        call_seconds: Some(60),
        ..UNKNOWN
    },
    Consumer {
        id: "claude-code",
        name: "Claude Code",
        source: "https://code.claude.com/docs/en/mcp",
        apis: &["anthropic"],
        naming: prefixed("mcp__", "__", Some((128, Overflow::Refused(drops(Documented))))),
        schemas: &[
            (RootCombinator, it(Degraded, Documented, "flattens the schema, and leaves the tool out if it cannot")),
            (PropertyName, drops(Documented)),
            (TupleItems, it(Degraded, Documented, "leaves out the tool or its parameters")),
            (BooleanBound, it(Degraded, Documented, "leaves out the tool or its parameters")),
            (OutputDialect, OLD_OUTPUT_DIALECT),
            (UntypedParameter, it(Uncallable, Occasional, "can send such a value as a string")),
        ],
        description_chars: Some((4096, it(Degraded, Documented, "cuts it short"))),
        result_chars: Some((50_000, it(Degraded, Documented, "hands the model a file in its place"))),
        ..UNKNOWN
    },
    Consumer {
        id: "cursor",
        name: "Cursor",
        source: "https://forum.cursor.com/t/155408",
        naming: Naming {
            odd: Odd::Unknown,
            ..prefixed("", "", Some((60, Overflow::Refused(it(Dropped, Observed, "may leave the tool out")))))
        },
        ..UNKNOWN
    },
    Consumer {
        id: "vscode",
        name: "VS Code",
        source: "https://github.com/microsoft/vscode: mcpServer.ts, toolSchemaNormalizer.ts",
        apis: ANY_API,
        naming: Naming { server_chars: Some(13), ..prefixed("mcp_", "_", Some((64, Overflow::Cut))) },
        schemas: &[
            (ArrayWithoutItems, it(Fails, Documented, "fails every chat request")),
            (BooleanBound, drops(Documented)),
            (RootCombinator, it(Degraded, Documented, "removes that keyword")),
        ],
        // Grouping tools, or searching for them, gets round the cap.
        tools: Some((128, it(Fails, Observed, "can refuse chat requests"))),
        ..UNKNOWN
    },
    Consumer {
        id: "codex",
        name: "Codex",
        source: "https://github.com/openai/codex: codex-mcp/src/tools.rs, pagination.rs, json_schema/compaction.rs",
        apis: &["openai"],
        // Newer builds are reported to allow 128 characters and 2,048 tools.
        naming: prefixed("mcp__", "__", Some((64, Overflow::Hashed(12)))),
        tools: Some((1024, refuses_list(Observed))),
        pages: Some((100, refuses_list(Documented))),
        schema_bytes: Some((5000, it(Degraded, Documented, "strips descriptions and then structure until it fits"))),
        call_seconds: Some(300),
        ..UNKNOWN
    },
    Consumer {
        id: "gemini-cli",
        name: "Gemini CLI",
        source: "https://github.com/google-gemini/gemini-cli: mcp-client.ts, mcp-tool.ts (0.61.0)",
        apis: &["gemini"],
        naming: Naming { punctuation: "_-.:", ..prefixed("mcp_", "_", Some((63, Overflow::Elided))) },
        pages: Some((1, it(Dropped, Documented, "never sees the rest"))),
        result_chars: Some((40_000, it(Degraded, Documented, "cuts it short"))),
        call_seconds: Some(600),
        ..UNKNOWN
    },
    Consumer {
        id: "windsurf",
        name: "Windsurf",
        source: "https://docs.windsurf.com/windsurf/cascade/mcp",
        tools: Some((100, it(Dropped, Documented, "cannot use the rest"))),
        ..UNKNOWN
    },
    Consumer {
        id: "zed",
        name: "Zed",
        source: "https://github.com/zed-industries/zed: assets/settings/default.json",
        pages: Some((1, it(Dropped, Unconfirmed, "is said never to see the rest"))),
        call_seconds: Some(60),
        ..UNKNOWN
    },
    Consumer {
        id: "cline",
        name: "Cline",
        source: "https://github.com/cline/cline: name-transform.ts, schemas.ts",
        apis: ANY_API,
        naming: prefixed("", "__", Some((64, Overflow::Hashed(8)))),
        // Its extension is built on the TypeScript SDK 1, but its command line is not.
        schemas: &[(BooleanProperty, refuses_list(Observed))],
        call_seconds: Some(60),
        ..UNKNOWN
    },
    Consumer {
        id: "opencode",
        name: "OpenCode",
        source: "https://github.com/anomalyco/opencode: packages/opencode/src/mcp/catalog.ts",
        apis: ANY_API,
        naming: prefixed("", "_", None),
        schemas: &[(OutputDialect, OLD_OUTPUT_DIALECT)],
        call_seconds: Some(60),
        ..UNKNOWN
    },
    Consumer {
        id: "goose",
        name: "Goose",
        source: "https://github.com/block/goose: DEFAULT_EXTENSION_TIMEOUT",
        call_seconds: Some(300),
        ..UNKNOWN
    },
    Consumer {
        id: "typescript-sdk",
        name: "TypeScript SDK",
        source: "https://github.com/modelcontextprotocol/typescript-sdk: types.ts, client/index.ts",
        schemas: &[
            (BooleanProperty, it(Fails, Documented, "1.x, on which many clients are built, refuses the whole list")),
            (
                OutputPatternInvalid,
                it(Fails, Documented, "1.x, on which many clients are built, refuses the whole list"),
            ),
            (PatternInvalid, it(Uncallable, Observed, "clients that check arguments cannot compile the schema")),
            (UnknownDialect, it(Uncallable, Observed, "2.x clients cannot compile the schema")),
        ],
        call_seconds: Some(60),
        ..UNKNOWN
    },
    Consumer {
        id: "anthropic",
        name: "Anthropic API",
        source: "https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools",
        naming: strict(128, Documented),
        schemas: &[
            (RootCombinator, refuses(Documented)),
            (PropertyName, refuses(Documented)),
            (TupleItems, refuses(Documented)),
            (BooleanBound, refuses(Documented)),
        ],
        ..UNKNOWN
    },
    Consumer {
        id: "openai",
        name: "OpenAI API",
        source: "https://pypi.org/project/openai: types/shared_params/function_definition.py (3.77.0)",
        // The limits of Chat Completions. Responses takes names of 128 characters.
        naming: strict(64, Documented),
        schemas: &[
            (ArrayWithoutItems, refuses(Observed)),
            (HiddenArrayWithoutItems, refuses(Observed)),
            (RootCombinator, refuses(Observed)),
            (RootConstraint, refuses(Observed)),
            (PatternUnportable, refuses(Observed)),
            (NoProperties, it(Fails, Unconfirmed, "has refused it with GPT-5")),
        ],
        tools: Some((128, refuses(Observed))),
        ..UNKNOWN
    },
    Consumer {
        id: "gemini",
        name: "Gemini API",
        source: "https://pypi.org/project/google-genai: google/genai/types.py (3.12.0)",
        naming: Naming { punctuation: "_-.:", odd_start: Some(refuses(Documented)), ..strict(128, Documented) },
        schemas: &[(OutsideOpenApi, it(Fails, Occasional, "refuses it when a client passes it on as `parameters`"))],
        tools: Some((512, refuses(Documented))),
        ..UNKNOWN
    },
];
