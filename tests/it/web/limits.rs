//! Responses that never end, or would not fit.

use std::{thread, time::Duration};

use super::*;

fn endless(start: &'static str, unit: &'static str) -> Outcome {
    check(&["--timeout", "120"], move |_| {
        Reply::stream(move |out| {
            let block = unit.repeat(65_536 / unit.len());
            out.write_all(start.as_bytes())?;
            std::iter::repeat(()).try_for_each(|()| out.write_all(block.as_bytes()))
        })
    })
}

#[test]
fn an_endless_response_meets_a_limit() {
    const COMMENT: &str = concat!(
        ": ................................................................",
        "\n\n"
    );
    let notification = "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\"}\n\n";
    for (start, unit) in [
        ("{\"a\": \"", "x"),
        ("data: ", "x"),
        ("", COMMENT),
        ("", notification),
        ("", "data: x\n\n"),
    ] {
        endless(start, unit).assert_cause("limit-exceeded");
    }
}

#[test]
fn an_endless_page_is_judged_by_its_start() {
    endless("<html><title>Feed</title>", "<p>more</p>\n")
        .assert_cause("html-response")
        .assert_says("Feed");
}

#[test]
fn deep_nesting_meets_a_limit() {
    let body = format!(
        r#"{{"jsonrpc":"2.0","id":1,"result":{}{}}}"#,
        "[".repeat(5000),
        "]".repeat(5000)
    );
    check(&[], move |_| {
        Reply::bytes(200, "application/json", body.clone())
    })
    .assert_cause("limit-exceeded");
}

#[test]
fn a_dripping_stream_does_not_put_off_the_timeout() {
    let outcome = check(&["--timeout", "1"], |_| {
        Reply::stream(|out| {
            std::iter::repeat(Duration::from_millis(50))
                .map(thread::sleep)
                .try_for_each(|()| out.write_all(b": wait\n\n"))
        })
    });
    outcome.assert_cause("no-response");
}
