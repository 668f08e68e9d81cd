//! Turns a step into an operation, and refuses one that could not fail or would not do what it
//! says.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::{
    format::{self, Action, ExpectedError, OneOrMore, Text},
    mistake::Mistake,
    reader::one_or_more,
    references::{is_name, not_filled_in},
    span_of,
};
use crate::{
    base::{Location, wording::closest},
    config::syntax::Node,
    mcp::{
        self, Expectation, Operation, OperationKind, RawOperation, ToolArguments, ToolCall,
        step::{Answer, Assertion, Part, Question, Save, Selector, Step},
    },
};

/// Each kind of step, with the other keys that it takes.
const KINDS: [(&str, &[&str]); 5] = [
    (
        "call",
        &["with", "answers", "task", "cancel-after", "expect", "save"],
    ),
    ("read", &["answers", "cancel-after", "expect", "save"]),
    (
        "prompt",
        &["with", "answers", "cancel-after", "expect", "save"],
    ),
    ("request", &["with", "expect", "save"]),
    ("wait", &[]),
];

/// The operation, with its `${...}` still in it. `node` is where `step` was read from.
pub(super) fn operation(
    mut step: format::Step,
    node: &Node,
    place: Location,
) -> Result<Operation, Mistake> {
    check_keys(node)?;
    let expect = step.expect.take().unwrap_or_default();
    check_progress(&step, node)?;
    let is_error = expect.error_code.is_some()
        || !matches!(expect.error, None | Some(ExpectedError::Any(false)));
    if let Some(method) = &step.request
        && is_error
        && expect.error_code.is_none()
    {
        refuse_slip(method).map_err(|mistake| mistake.at(span_of(node, "request")))?;
    }
    let expectation = if is_error {
        Expectation::Error(None)
    } else {
        Expectation::Success
    };
    let details = Step {
        place,
        within: expect.within.map(|time| time.0),
        reports_progress: expect.progress,
        assertions: match node.get("expect") {
            Some(node) => assertions(expect, node)?,
            None => Vec::new(),
        },
        saves: saves(&mut step, node)?,
        answers: answers(&mut step, node)?,
        follows_task: step.task == Some(true),
        cancel_after: step.cancel_after.map(|time| time.0),
        unfilled: None,
        filled_with: Default::default(),
    };
    Ok(Operation {
        step: Some(Arc::new(details)),
        ..Operation::new(kind(step, node)?, expectation)
    })
}

fn check_keys(node: &Node) -> Result<(), Mistake> {
    let is_kind = |key: &str| KINDS.iter().any(|(kind, _)| *kind == key);
    let Some((kind, takes)) = KINDS.iter().find(|(kind, _)| node.get(kind).is_some()) else {
        return Err(Mistake::new("this step does nothing").advise(
            "Add `call`, `read`, `prompt`, `request` or `wait`. If these keys belong to the step \
             above, remove the `-` before them",
        ));
    };
    for member in node.members() {
        let key = member.key.as_str();
        let mistake = if key != *kind && is_kind(key) {
            Mistake::new(format!("one step has both `{kind}` and `{key}`"))
                .advise("Start each step with `- `")
        } else if key == *kind && member.node.text() == Some("") {
            Mistake::new(format!("`{kind}` is empty")).advise("Fill it in")
        } else if key != *kind && !takes.contains(&key) {
            Mistake::new(format!("`{kind}` does not take `{key}`")).advise("Remove it")
        } else if ["expect", "save"].contains(&key) && node.get("cancel-after").is_some() {
            Mistake::new(format!("a cancelled request has no result to `{key}`"))
                .advise("Check in a later step what has become of the server")
        } else {
            continue;
        };
        return Err(mistake.at(&member.key_span));
    }
    Ok(())
}

fn check_progress(step: &format::Step, node: &Node) -> Result<(), Mistake> {
    let progress = node.get("expect").and_then(|it| it.member("progress"));
    match progress {
        Some(progress) if step.call.is_none() || step.task == Some(true) => Err(Mistake::new(
            "`progress` can be expected only of a call that is no task",
        )
        .at(&progress.key_span)
        .advise("Remove it")),
        _ => Ok(()),
    }
}

/// A misspelt method would get the expected error for the wrong reason.
fn refuse_slip(method: &str) -> Result<(), Mistake> {
    let lists = mcp::List::OTHERS.map(|list| list.method);
    let others = [mcp::TOOLS_LIST, "completion/complete"];
    let known = lists.into_iter().chain(others).chain(mcp::LEGACY_ONLY);
    match closest(method, known).filter(|meant| *meant != method) {
        Some(meant) => Err(Mistake::new("MCP has no such method").advise(format!(
            "Did you mean `{meant}`? If not, say which `error-code` to expect"
        ))),
        None => Ok(()),
    }
}

fn kind(step: format::Step, node: &Node) -> Result<OperationKind, Mistake> {
    let arguments = step.with.unwrap_or_default();
    if let Some(tool) = step.call {
        let arguments = ToolArguments::Given {
            json: arguments,
            pairs: Vec::new(),
        };
        return Ok(OperationKind::CallTool(ToolCall { tool, arguments }));
    }
    if let Some(uri) = step.read {
        return Ok(OperationKind::ReadResource { uri });
    }
    if let Some(name) = step.prompt {
        let arguments = prompt_arguments(node)?;
        return Ok(OperationKind::GetPrompt { name, arguments });
    }
    if let Some(method) = step.request {
        check_method(&method).map_err(|mistake| mistake.at(span_of(node, "request")))?;
        if mcp::List::of(&method).is_some() && !arguments.is_empty() {
            return Err(Mistake::new("a list takes no `with`")
                .at(span_of(node, "with"))
                .advise("Remove it. All the pages are fetched, and judged as one result"));
        }
        let params = arguments.into();
        return Ok(OperationKind::Raw(RawOperation::Request { method, params }));
    }
    let time = step.wait.map(|time| time.0).unwrap_or_default();
    Ok(OperationKind::Wait(time))
}

fn prompt_arguments(step: &Node) -> Result<Map<String, Value>, Mistake> {
    let mut arguments = Map::new();
    for member in step.get("with").map(Node::members).unwrap_or_default() {
        let Some(text) = member.node.scalar() else {
            return Err(Mistake::new("a prompt's arguments are text")
                .at(&member.node.span)
                .advise("Put it in quotes"));
        };
        arguments.insert(member.key.clone(), text.into());
    }
    Ok(arguments)
}

fn check_method(method: &str) -> Result<(), Mistake> {
    let advice = match method {
        mcp::TOOLS_CALL => "Use `call`",
        mcp::RESOURCES_READ => "Use `read`",
        mcp::PROMPTS_GET => "Use `prompt`",
        mcp::INITIALIZE | mcp::DISCOVER => "Remove the step: each test begins with a handshake",
        _ if method == mcp::LISTEN || method.starts_with("notifications/") => {
            "Remove the step: this method gets no reply"
        }
        _ => return Ok(()),
    };
    Err(Mistake::new(format!("`request` cannot send {method}")).advise(advice))
}

fn assertions(expect: format::Expect, node: &Node) -> Result<Vec<Assertion>, Mistake> {
    refuse_empty(node)?;
    let texts = |given: Option<OneOrMore<Text>>| given.into_iter().flat_map(|all| all.0);
    let mut assertions = Vec::from_iter(expect.error_code.map(Assertion::Code));
    match expect.error {
        Some(ExpectedError::Saying(text)) => assertions.push(Assertion::Contains(text)),
        Some(ExpectedError::Any(false)) if expect.error_code.is_some() => {
            return Err(Mistake::new("`error: false` contradicts `error-code`")
                .at(span_of(node, "error"))
                .advise("Remove one of the two"));
        }
        _ => {}
    }
    assertions.extend(texts(expect.text).map(|text| Assertion::Contains(text.0)));
    assertions.extend(texts(expect.not_text).map(|text| Assertion::Lacks(text.0)));
    let patterns = expect.matches.into_iter().flat_map(|all| all.0);
    assertions.extend(patterns.map(|pattern| Assertion::Matches(pattern.0)));
    let values = [
        ("json", Part::Json, expect.json),
        ("result", Part::Result, expect.result),
    ];
    for (key, part, values) in values {
        for member in node.get(key).map(Node::members).unwrap_or_default() {
            check_pointer(&member.key).map_err(|mistake| mistake.at(&member.key_span))?;
        }
        let values = values.into_iter().flatten();
        assertions.extend(values.map(|(pointer, value)| Assertion::Equals {
            part,
            pointer,
            value,
        }));
    }
    Ok(assertions)
}

/// Every result has the empty text, and all of no values.
fn refuse_empty(expect: &Node) -> Result<(), Mistake> {
    let parts = expect.members().iter();
    let mut nodes = parts
        .flat_map(|member| one_or_more(&member.node))
        .chain([expect]);
    let is_empty =
        |node: &&Node| node.text() == Some("") || node.is_map() && node.members().is_empty();
    match nodes.find(is_empty) {
        Some(empty) => Err(Mistake::new("this is empty, so it expects nothing")
            .at(&empty.span)
            .advise("Fill it in or remove it. For an empty text, write `matches: ^$`")),
        None => Ok(()),
    }
}

fn check_pointer(pointer: &str) -> Result<(), Mistake> {
    if pointer.is_empty() || pointer.starts_with('/') {
        return Ok(());
    }
    let parts = pointer
        .split(['$', '.', '[', ']'])
        .filter(|part| !part.is_empty());
    let meant: String = parts.flat_map(|part| ["/", part]).collect();
    Err(Mistake::new("a JSON pointer starts with `/`").advise(format!("Did you mean `{meant}`?")))
}

fn saves(step: &mut format::Step, node: &Node) -> Result<Vec<Save>, Mistake> {
    let mut given = step.save.take().unwrap_or_default();
    let mut saves = Vec::new();
    for member in node.get("save").map(Node::members).unwrap_or_default() {
        if !is_name(&member.key) {
            return Err(
                Mistake::new("a name is made of letters, digits, `_` and `-`")
                    .at(&member.key_span)
                    .advise("Write the name first, as in `save: {id: /id}`"),
            );
        }
        if let Some((name, source)) = given.remove_entry(&member.key) {
            let selector = selector(source).map_err(|mistake| mistake.at(&member.node.span))?;
            saves.push(Save { name, selector });
        }
    }
    Ok(saves)
}

fn selector(source: format::Save) -> Result<Selector, Mistake> {
    let (part, pointer) = match source {
        format::Save::Json(pointer) => (Part::Json, pointer),
        format::Save::Result { result } => (Part::Result, result),
        format::Save::Match { matches } => {
            return format::parse_pattern(&matches)
                .map(Selector::Match)
                .map_err(Mistake::new);
        }
    };
    if pointer.contains("${") {
        return Err(not_filled_in("a pointer"));
    }
    check_pointer(&pointer)?;
    Ok(Selector::Pointer(part, pointer))
}

fn answers(step: &mut format::Step, node: &Node) -> Result<Vec<Answer>, Mistake> {
    let given = step.answers.take().into_iter().flat_map(|all| all.0);
    let nodes = node.get("answers").map(one_or_more).unwrap_or_default();
    given
        .zip(nodes)
        .map(|(given, node)| answer(given).map_err(|mistake| mistake.at(&node.span)))
        .collect()
}

fn answer(given: format::Answer) -> Result<Answer, Mistake> {
    let (question, result) = match (given.elicit, given.sample, given.with) {
        (Some(Action::Accept), None, Some(content)) => (
            Question::Elicitation,
            json!({"action": Action::Accept, "content": content}),
        ),
        (Some(action), None, None) => (Question::Elicitation, json!({"action": action})),
        (Some(_), None, Some(_)) => {
            return Err(Mistake::new("only a form that is accepted has fields")
                .advise("Write `elicit: accept`, or remove `with`"));
        }
        (None, Some(Text(text)), members) => (Question::Sampling, completion(&text, members)),
        _ => {
            return Err(Mistake::new("an answer has either `elicit` or `sample`")
                .advise("Start each answer with `- elicit:` or `- sample:`"));
        }
    };
    Ok(Answer {
        question,
        asks: given.asks.map(|text| text.0),
        result,
    })
}

fn completion(text: &str, members: Option<Map<String, Value>>) -> Value {
    let mut result = json!({
        "role": "assistant",
        "content": {"type": "text", "text": text},
        "model": "mcptriage-test",
        "stopReason": "endTurn",
    });
    for (name, value) in members.into_iter().flatten() {
        result[name] = value;
    }
    result
}
