//! Messages that are there, but not as one line of UTF-8 on stdout.

use super::is_python;
use crate::{
    clients::Lapse,
    evidence::{FramingError, Malformed, Sender},
    mcp::{self, Era},
    rules::{Finding, Findings, View, protocol::INVALID_JSONRPC},
    target::Change,
};

rules! {
    /// The server frames messages with a `Content-Length` header, as language servers do. MCP has
    /// no headers on stdio: a message is one line of JSON. A server that waits for a header never
    /// sees the client's request, so the client hangs with no error.
    ///
    /// Read stdin line by line, and write each message as compact JSON followed by `\n`.
    CONTENT_LENGTH_FRAMING = "content-length-framing", Transport,
        "Messages are framed with Content-Length",
        STDIO,
        owner: Server, supersedes: [transport::noise::STDOUT_NOISE, transport::silence::RULES];

    /// A message is spread over several lines, usually by pretty-printing. Clients read one line at
    /// a time, and none of the lines is valid JSON.
    ///
    /// Serialize without indentation.
    MULTILINE_JSON = "multiline-json", Transport, "A message spans several lines", STDIO,
        owner: Server, supersedes: [transport::silence::RULES];

    /// A message is not followed by a newline. Clients wait for the end of the line, so they never
    /// see it.
    ///
    /// Write `\n` after each message, and flush.
    MISSING_NEWLINE = "missing-newline", Transport, "A message has no newline after it", STDIO,
        owner: Server, supersedes: [transport::silence::RULES];

    /// Stdout is not plain UTF-8: it uses a Windows code page or UTF-16, or starts with a byte
    /// order mark. Clients show garbled text or drop the message.
    ///
    /// Set the stream's encoding to UTF-8 without a mark, or write the encoded bytes yourself.
    NOT_UTF8 = "not-utf8", Transport, "The output is not UTF-8", STDIO,
        owner: Server, supersedes: [transport::silence::RULES];

    /// A line sets out as a JSON-RPC message but is not valid JSON: it has single quotes, `NaN` or
    /// an unescaped character, or was cut off. Clients drop it and go on waiting.
    ///
    /// Build each message with a JSON serializer, and write it in one piece.
    INVALID_JSON = "invalid-json", Transport, "A message is not valid JSON", STDIO,
        owner: Server, supersedes: [transport::silence::RULES];

    /// A reply is written inside an array, as a JSON-RPC batch. That is the answer only to a batch
    /// of requests, which no client sends, and MCP has had no batches since 2025-06-18. Most
    /// clients drop the line and go on waiting.
    ///
    /// Write each reply as one object.
    BATCH_REPLY = "batch-reply", Transport, "A reply is inside an array", STDIO,
        owner: Server;

    /// The server writes its replies to stderr, which clients treat as a log.
    ///
    /// Write messages to stdout. If stdout was redirected to keep logs off it, keep a handle to the
    /// real one.
    REPLY_ON_STDERR = "reply-on-stderr", Transport, "Replies go to stderr", STDIO,
        owner: Server, supersedes: [transport::silence::RULES];
}

const STDIO: &str = spec!("basic/transports/stdio");

const UTF8_MODE: &str = "Set PYTHONUTF8=1 and PYTHONIOENCODING=utf-8 in the server's env";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let rules = [
        length_header,
        reply_on_stderr,
        byte_order_mark,
        encoding,
        unencodable,
        multiline,
        invalid_json,
        bare_result,
        missing_newline,
        batch,
    ];
    let findings = rules.into_iter().filter_map(|rule| rule(view));
    found.extend(findings.min_by_key(|finding| finding.severity));
}

/// For an `error` that makes the client lose a reply, which may be only that to its probe.
pub(super) fn weigh_lost_reply(view: &View, error: FramingError, finding: Finding) -> Finding {
    if view.spoils_only_first_replies(error) {
        let loses_era =
            view.agreed_in(Era::Modern).is_some() && view.target.fails_on(Lapse::DiscoverySpoilt);
        let lapse = if loses_era {
            Lapse::DiscoverySpoilt
        } else {
            Lapse::FirstReplySpoilt
        };
        return view.weigh(finding, lapse);
    }
    finding
}

fn batch(view: &View) -> Option<Finding> {
    // Another sender may have asked with a batch.
    let mut ours = view
        .stdio_runs()
        .flat_map(|conversation| &conversation.exchanges)
        .filter(|exchange| {
            exchange.run.sender == Sender::Mcptriage && exchange.request.is_request()
        });
    let (exchange, array) = ours.find_map(|exchange| {
        let line = exchange
            .stray()
            .find(|line| line.error == FramingError::Batch)?;
        Some((exchange, line))
    })?;
    let finding = BATCH_REPLY
        .error("the server writes its replies inside an array, which most clients drop")
        .evidence(format!(
            "stdout, line {}: the reply to {} is in `[...]`",
            array.line,
            exchange.method()
        ))
        .fix("Write the reply to a single request as one object, with no array around it");
    Some(view.weigh(finding, Lapse::Batch))
}

fn quote(malformed: &Malformed) -> String {
    let words: Vec<&str> = malformed.text.split_whitespace().collect();
    format!("stdout, line {}: {}", malformed.line, words.join(" "))
}

fn length_header(view: &View) -> Option<Finding> {
    let evidence = if view.answers_framed() {
        vec![
            "a request sent as one line got no answer".to_owned(),
            "a fresh process answered the same request behind a `Content-Length` header".to_owned(),
        ]
    } else {
        vec![quote(view.length_header()?)]
    };
    let finding = CONTENT_LENGTH_FRAMING
        .error("the server frames messages with Content-Length headers, which MCP does not use");
    let fix = "Read stdin line by line, and write each message as one line of JSON with no header";
    Some(finding.evidence_lines(evidence).fix(fix))
}

fn reply_on_stderr(view: &View) -> Option<Finding> {
    let exchange = view.answered_on_stderr()?;
    let finding = REPLY_ON_STDERR
        .error("the server writes its replies to stderr, where clients only look for logs")
        .evidence(format!(
            "the reply to {} appeared on stderr, and never on stdout",
            exchange.method()
        ));
    Some(finding.fix("Write JSON-RPC messages to stdout, and only logs to stderr"))
}

fn byte_order_mark(view: &View) -> Option<Finding> {
    let mark = view.output_with(FramingError::ByteOrderMark).next()?;
    let finding = NOT_UTF8
        .error("stdout starts with a byte order mark, which makes the first message invalid JSON");
    let fix = "Write UTF-8 without a mark: `new UTF8Encoding(false)` in .NET, `utf-8` and not \
                   `utf-8-sig` in Python";
    let finding = finding
        .evidence(format!(
            "stdout, line {}: it begins with the bytes EF BB BF",
            mark.line
        ))
        .fix(fix);
    if view.target.puts_up_with(Lapse::ByteOrderMark) {
        return Some(view.weigh(finding, Lapse::ByteOrderMark));
    }
    Some(weigh_lost_reply(view, mark.error, finding))
}

fn encoding(view: &View) -> Option<Finding> {
    let garbled = view.output_with(FramingError::NotUtf8).next()?;
    let finding = NOT_UTF8
        .error("the server's output is not UTF-8, as with a Windows code page")
        .evidence(format!(
            "stdout, line {}: a message holds bytes that are not UTF-8",
            garbled.line
        ));
    let finding = with_utf8_mode(view, finding);
    // UTF-16 leaves no such character, and nothing that a client can read.
    if garbled.text.contains(char::REPLACEMENT_CHARACTER) {
        return Some(view.weigh(finding, Lapse::NotUtf8));
    }
    Some(finding)
}

/// Python refuses to write a character that its code page lacks, so the reply never comes.
fn unencodable(view: &View) -> Option<Finding> {
    let (exchange, error) = view.unencodable_reply()?;
    let finding = NOT_UTF8
        .error(format!(
            "the server cannot write its reply to {}, since its output is not UTF-8",
            exchange.method()
        ))
        .evidence(exchange.describe())
        .evidence(format!("stderr: {error}"));
    // A trial makes no call, so it could prove nothing about one.
    if exchange.method() == mcp::TOOLS_CALL {
        return Some(finding.fix(UTF8_MODE));
    }
    Some(with_utf8_mode(view, finding))
}

fn with_utf8_mode(view: &View, finding: Finding) -> Finding {
    let utf8_mode = Change::SetEnv(vec![
        ("PYTHONUTF8".into(), "1".into()),
        ("PYTHONIOENCODING".into(), "utf-8".into()),
    ]);
    if is_python(view)
        && let Some(change) = view.attempt([utf8_mode], finding.layer).change()
    {
        return finding.fix(UTF8_MODE).change(change);
    }
    finding.fix("Make the server encode what it writes to stdout as UTF-8")
}

fn multiline(view: &View) -> Option<Finding> {
    let spread = view.output_with(FramingError::Multiline).next()?;
    let lines = spread.text.lines().count().max(2);
    let finding = MULTILINE_JSON
        .error("a message is spread over several lines, and clients read one line as one message")
        .evidence(format!(
            "stdout, lines {} to {}: together they are one message",
            spread.line,
            spread.line + lines - 1
        ));
    Some(finding.fix(
        "Serialize without indentation: `JSON.stringify(message)` or `json.dumps(message)`, then \
         one newline",
    ))
}

fn invalid_json(view: &View) -> Option<Finding> {
    let (exchange, broken) = view.broken_reply()?;
    let method = exchange.method();
    let mut finding = INVALID_JSON.error(format!("the reply to {method} is not valid JSON"));
    // The reply to a call holds the tool's content, which reports never show.
    if method != mcp::TOOLS_CALL {
        finding = finding.evidence(quote(broken));
    }
    let (error, fix) = json_error_and_fix(&broken.text);
    Some(
        finding
            .evidence(format!("stdout, line {}: {error}", broken.line))
            .fix(fix),
    )
}

fn json_error_and_fix(text: &str) -> (String, &'static str) {
    if text.starts_with('"') {
        let error = "the whole message is one quoted string".to_owned();
        return (error, "Serialize each message once, not twice");
    }
    if text.starts_with("b'") {
        let error = "these are bytes, as Python prints them".to_owned();
        return (
            error,
            "Write bytes with `sys.stdout.buffer.write`, not `print`",
        );
    }
    let error = match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Ok(_) => "it cannot be parsed".to_owned(),
        Err(error) => error.to_string(),
    };
    let fix = "Build the message with a JSON serializer: `JSON.stringify`, or `json.dumps` with \
               `allow_nan=False`";
    (error, fix)
}

fn bare_result(view: &View) -> Option<Finding> {
    let (exchange, bare) = view.bare_reply()?;
    let finding = INVALID_JSONRPC
        .error("the server writes its answer with no JSON-RPC envelope around it")
        .ranked_as(&CONTENT_LENGTH_FRAMING);
    let fix =
        "Send `{\"jsonrpc\": \"2.0\", \"id\": ID, \"result\": ANSWER}`, with the request's own id";
    Some(
        finding
            .evidence(format!(
                "stdout, line {}: the bare result of {}",
                bare.line,
                exchange.method()
            ))
            .fix(fix),
    )
}

fn missing_newline(view: &View) -> Option<Finding> {
    let unterminated = *view.unterminated_messages().first()?;
    let finding = MISSING_NEWLINE
        .error(
            "the server writes no newline after its messages, so clients wait for the line to end",
        )
        .evidence(format!(
            "stdout, line {}: a whole message, with no newline after it",
            unterminated.line
        ))
        .fix("Write a real newline (`\\n`, byte 0x0A) after each message, then flush");
    Some(finding)
}
