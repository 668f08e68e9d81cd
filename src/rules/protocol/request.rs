//! The one request of `inspect`, when it is not about tools.

use crate::{
    mcp,
    rules::{Findings, View, launch::telling_lines},
};

rules! {
    /// The request that `inspect` sent got an error, or no answer.
    ///
    /// The evidence has the server's own words. Compare the URI, the name and the arguments with what it lists.
    REQUEST_FAILED = "request-failed", Call, "The inspected request failed", spec!("server");
}

pub fn check(view: &View, found: &mut Findings) {
    let is_ours = |method: &&str| !method.starts_with("tools/") && *method != mcp::INITIALIZE;
    let Some(method) = view.options.inspection.as_ref().map(|inspection| inspection.method.as_str()).filter(is_ours)
    else {
        return;
    };
    let Some(last) = view.exchanges().rfind(|exchange| exchange.method() == method) else { return };
    let is_unfinished = last
        .result()
        .is_some_and(|result| result["resultType"] == "input_required" || result["nextCursor"].is_string());
    if method == mcp::SET_LOG_LEVEL && !found.has_cause() && !declares_logging(view) {
        let finding = REQUEST_FAILED.error("the server does not declare `logging`, so clients will not set its level");
        return found.push(finding.evidence(last.describe()).fix("Add `logging` to the server's capabilities"));
    }
    if found.has_cause() || last.result().is_some() && !is_unfinished {
        return;
    }
    let fix = match method {
        _ if is_unfinished => "Use a client that can give the server its input, or make the server's cursor advance",
        "resources/read" => "Compare the URI with those that `--method resources/list` prints",
        "prompts/get" => "Compare the name and the arguments with those that `--method prompts/list` prints",
        _ => "Mend what the error names in the server's handler",
    };
    let finding =
        REQUEST_FAILED.error(format!("{method} {}", if is_unfinished { "never came to an end" } else { "failed" }));
    let stderr = if last.reply.is_none() { telling_lines(last.run) } else { Vec::new() };
    found.push(finding.evidence(last.describe()).evidence_lines(stderr).fix(fix));
}

fn declares_logging(view: &View) -> bool {
    view.openings.iter().any(|opening| !opening.capabilities()["logging"].is_null())
}
