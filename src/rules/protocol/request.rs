//! An operation that is not the call of a tool, such as the request of `inspect`.

use crate::{
    evidence::{Conversation, Exchange, Performed, Sender, fetch::Subject},
    mcp::{self, Expectation, Operation},
    rules::{
        About, Finding, Findings, View, call::load::circumstances, complaint::Complaint,
        launch::telling_lines,
    },
};

rules! {
    /// The request of `inspect`, or a raw operation, got no answer or not the expected one, or the
    /// server broke off a read or a prompt. In a recording, the server refused a client's
    /// `resources/read` or `prompts/get`.
    ///
    /// The evidence has the server's own words. Compare the URI, the name and the arguments with
    /// what it lists.
    REQUEST_FAILED = "request-failed", Call, "A request other than a call failed", spec!("server"),
        owner: Server, rank: CatchAll, supersedes: [tools::listing::DECLARED_LIST_FAILED];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    found.extend(first_failure(view).or_else(|| recorded_failure(view)));
}

/// A client's latest read or prompt that the server refused. The client goes on without it.
fn recorded_failure(view: &View) -> Option<Finding> {
    let exchange = view.exchanges().rfind(|exchange| {
        exchange.run.sender != Sender::Mcptriage
            && [mcp::RESOURCES_READ, mcp::PROMPTS_GET].contains(&exchange.method())
            && exchange.reply.is_some_and(|reply| reply.error().is_some())
    })?;
    let method = exchange.method();
    let fix = match exchange.reply?.error_code() {
        Some(mcp::INVALID_PARAMS | mcp::RESOURCE_NOT_FOUND) => {
            "Compare what the client asks for with what the server lists".to_owned()
        }
        _ => format!(
            "Repeat it with the `inspect` command and `--method {method}`. If it fails there too, \
             the fault is in the server's handler, and otherwise in how the client starts the server"
        ),
    };
    let finding = REQUEST_FAILED.warning(format!("the server failed the client's {method}"));
    let finding = finding.about([About::exchange(exchange)]);
    Some(finding.evidence(exchange.describe()).fix(fix))
}

fn first_failure(view: &View) -> Option<Finding> {
    for conversation in view.ordinary() {
        let mut others = conversation
            .run
            .listed_operations()
            .filter(|performed| !has_own_rules(view, &performed.operation));
        if let Some(finding) = others.find_map(|performed| failure(view, conversation, performed)) {
            return Some(finding);
        }
    }
    None
}

fn has_own_rules(view: &View, operation: &Operation) -> bool {
    let is_fetch = Subject::of(operation).is_some() && view.options.is_about_the_client();
    is_fetch || operation.tool_call().is_some()
}

fn failure(view: &View, conversation: &Conversation, performed: &Performed) -> Option<Finding> {
    let last = conversation.exchanges_of(performed).last()?;
    let expectation = &performed.operation.expect;
    if last.method() == mcp::SET_LOG_LEVEL
        && *expectation == Expectation::Success
        && !declares_logging(view)
    {
        let finding = REQUEST_FAILED
            .error("the server does not declare `logging`, so clients will not set its level");
        return Some(
            finding
                .evidence(last.describe())
                .fix("Add `logging` to the server's capabilities"),
        );
    }
    if last.meets(expectation) {
        return None;
    }
    let finding = missed(last, expectation)
        .about([About::exchange(last)])
        .evidence(last.describe())
        .evidence_lines(circumstances::describe(view, last));
    match last.reply {
        Some(reply) if *expectation == Expectation::Success => {
            let complaint = reply
                .error_text()
                .and_then(|words| Complaint::read(view, &words));
            match complaint.filter(Complaint::is_of_setup) {
                Some(complaint) => Some(complaint.advise(finding)),
                None => Some(finding),
            }
        }
        Some(_) => Some(finding),
        None => Some(finding.evidence_lines(telling_lines(last.run))),
    }
}

fn missed(last: &Exchange, expectation: &Expectation) -> Finding {
    const EITHER: &str = "Correct the server's handler, or what is expected of it";
    let method = last.method();
    if last.has_next_page()
        || last
            .result()
            .is_some_and(|result| result["resultType"] == "input_required")
    {
        return REQUEST_FAILED
            .error(format!("{method} never came to an end"))
            .fix(
                "Use a client that can give the server its input, or make the server's cursor \
                 advance",
            );
    }
    let has_succeeded = last.meets(&Expectation::Success);
    match expectation {
        Expectation::Error(_) if has_succeeded => REQUEST_FAILED
            .error(format!("{method} succeeded, but an error was expected"))
            .fix(EITHER),
        Expectation::Error(Some(wanted)) if last.reply.is_some() => REQUEST_FAILED
            .error(format!("the error of {method} does not contain `{wanted}`"))
            .fix(EITHER),
        _ if has_succeeded => {
            let wanted = expectation.text().unwrap_or(mcp::ECHO_MARKER);
            REQUEST_FAILED
                .error(format!(
                    "the result of {method} does not contain `{wanted}`"
                ))
                .fix(EITHER)
        }
        _ => REQUEST_FAILED
            .error(format!("{method} failed"))
            .fix(fix_for(method)),
    }
}

fn fix_for(method: &str) -> &'static str {
    match method {
        mcp::RESOURCES_READ => "Compare the URI with those that `--method resources/list` prints",
        mcp::PROMPTS_GET => {
            "Compare the name and the arguments with those that `--method prompts/list` prints"
        }
        _ => "Run `mcptriage check` on the server. If that finds no fault, it is in this handler",
    }
}

fn declares_logging(view: &View) -> bool {
    view.handshakes
        .iter()
        .any(|handshake| !handshake.capabilities()["logging"].is_null())
}
