//! Reports of progress that a client cannot tie to a request, or cannot show.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    evidence::{Conversation, Event, Sender},
    mcp::{self, Message},
    rules::{Finding, Findings, View},
};

rules! {
    /// A `notifications/progress` has a token that no open request gave, or its `progress` does not
    /// grow or passes its `total`. Clients drop such a report, log it as an error or show a bar
    /// that jumps back, and one with a wrong token does not keep a long call from timing out.
    ///
    /// Send the request's `_meta.progressToken` unchanged, with a larger `progress` each time, and
    /// await each report before the result.
    PROGRESS_INVALID = "progress-invalid", Call, "Progress is reported wrongly",
        spec!("basic/patterns/progress"),
        owner: Server;
}

/// What has come of a token that we gave.
#[derive(Clone, Copy)]
enum Token {
    /// With the latest value that was reported.
    Open(Option<f64>),
    Answered,
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    // `conform` has a rule of its own, and a recording keeps only the shape of a token.
    let mut ours = view.ordinary().filter(|conversation| {
        view.options.is_about_the_client() && conversation.run.sender == Sender::Mcptriage
    });
    found.extend(ours.find_map(first_fault));
}

fn first_fault(conversation: &Conversation) -> Option<Finding> {
    let run = conversation.run;
    // Of a long list only a sample is kept, so a report may belong to a request that is not here.
    let is_whole = run.listed_operations().count() as u64 == run.operation_count();
    let mut tokens: HashMap<&Value, Token> = HashMap::new();
    let mut token_by_id = HashMap::new();
    for event in run.iter() {
        match event {
            Event::Sent(request) => {
                if let Some(token) = request.params()["_meta"].get("progressToken") {
                    tokens.insert(token, Token::Open(None));
                    token_by_id.insert(request.id_key(), token);
                }
            }
            Event::Received(reply) if reply.is_response() && !starts_task(reply) => {
                if let Some(token) = token_by_id.get(&reply.id_key()) {
                    tokens.insert(token, Token::Answered);
                }
            }
            Event::Received(report) if report.method() == Some(mcp::PROGRESS) => {
                let params = report.params();
                // Any other is for the rule on the shapes of messages.
                let (Some(token), Some(progress)) =
                    (params.get("progressToken"), params["progress"].as_f64())
                else {
                    continue;
                };
                let fault = match tokens.get(token) {
                    Some(Token::Open(latest)) => misreported(*latest, progress, &params["total"]),
                    Some(Token::Answered) => Some(late(token)),
                    None if token.is_null() || token.is_number() && !is_whole => continue,
                    None => Some(unknown(token, &tokens)),
                };
                if fault.is_some() {
                    return fault;
                }
                tokens.insert(token, Token::Open(Some(progress)));
            }
            _ => {}
        }
    }
    None
}

/// A task goes on reporting with the token of the request that started it.
fn starts_task(reply: &Message) -> bool {
    let result = reply.result().unwrap_or(&Value::Null);
    result["resultType"] == "task" || mcp::result::is_legacy_task(result)
}

fn misreported(latest: Option<f64>, progress: f64, total: &Value) -> Option<Finding> {
    let finding = match (latest, total.as_f64()) {
        (Some(latest), _) if progress <= latest => PROGRESS_INVALID
            .warning("the server's progress does not grow from one report to the next")
            .evidence(format!("{}: {latest}, and then {progress}", mcp::PROGRESS))
            .fix("Count `progress` up through the whole call, also across its phases"),
        (_, Some(total)) if progress > total => PROGRESS_INVALID
            .warning("the server's progress passes its total")
            .evidence(format!("{}: {progress} of {total}", mcp::PROGRESS))
            .fix("Give both in one unit, or leave `total` out while it is not known"),
        _ => return None,
    };
    Some(finding)
}

fn late(token: &Value) -> Finding {
    PROGRESS_INVALID
        .warning("the server reports progress on a request that it has answered")
        .evidence(format!(
            "{}: the token {token}, after that request's reply",
            mcp::PROGRESS
        ))
        .fix("Await each report, and stop any timer that sends them, before returning the result")
}

fn unknown(token: &Value, given: &HashMap<&Value, Token>) -> Finding {
    let number = token.as_str().and_then(|text| text.parse::<i64>().ok());
    let fix = if number.is_some_and(|number| given.contains_key(&Value::from(number))) {
        "Send the token as it came: it was a number, and came back as a string"
    } else {
        "Use the request's `_meta.progressToken`, and report nothing for a request without one"
    };
    PROGRESS_INVALID
        .warning("the server reports progress with a token that it was not given")
        .evidence(format!("{}: the token {token}", mcp::PROGRESS))
        .fix(fix)
}
