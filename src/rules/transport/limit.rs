//! Input past what is read.

use crate::{
    base::limits::Limit,
    rules::{Findings, View},
};

rules! {
    /// The input is past a limit: 64 MiB for one message or one config file, 50,000 tools, 2,000
    /// pages, 128 levels of JSON, 3,000,000 values in one message, or 100,000 messages or 1,000
    /// requests from the server before one reply.
    ///
    /// A message that never ends usually lacks its newline, and output that never ends is usually a
    /// loop.
    LIMIT_EXCEEDED = "limit-exceeded", Transport, "The input is past a limit",
        spec!("basic/transports"),
        owner: Server, supersedes: [transport::silence::RULES];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some((exchange, limit)) = view.exceeded_limit() else {
        return;
    };
    let fix = match limit {
        Limit::Tools => "List fewer tools, or split them over several servers",
        Limit::Pages => "Put more entries on a page, and leave `nextCursor` out of the last one",
        Limit::MessageValues => "Return large data in pages, or as a resource link",
        Limit::JsonDepth => "Flatten the data, and write a recursive schema with `$ref`",
        Limit::UnaskedMessages => "Stop the loop that writes this output, and send logs to stderr",
        _ => {
            "End each message with a newline, and return large data in pages or as a resource link"
        }
    };
    let mut finding = LIMIT_EXCEEDED
        .error(limit.to_string())
        .evidence(format!("reading stopped during {}", exchange.method()));
    if limit == Limit::UnaskedMessages
        && let Some(sample) = exchange.run.malformed().next()
    {
        finding = finding.evidence(format!("stdout, line {}: {}", sample.line, sample.text));
    }
    found.push(finding.fix(fix).in_layer(limit.layer()));
}
