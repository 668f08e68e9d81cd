//! What load or idle time adds to a failure that another rule reports.

use crate::{
    base::wording::{duration, grouped, rate},
    evidence::{Exchange, Occasion, load::Load},
    rules::View,
};

/// What an error's text gives away about a call under load, in lower case, and the fix.
const WORN_OUT: [(&[&str], &str); 4] = [
    (
        &["too many open files", "emfile"],
        "Close each file, socket and child process that a call opens: the server has run out of \
         descriptors",
    ),
    (
        &["too many connections", "too many clients", "pool"],
        "Give each connection back to its pool when the call ends, after an error too. If they all \
         come back, the pool is too small for this load",
    ),
    (
        &[
            "is locked",
            "deadlock",
            "resource busy",
            "in progress",
            "same thread",
        ],
        "Give each call a connection of its own, or let calls take turns behind a lock",
    ),
    (
        &["closed", "disposed", "not connected"],
        "Do not close a shared connection or client at the end of a call: keep it for the server's \
         lifetime, or open one for each call",
    ),
];

/// The load test that `exchange` is part of.
pub(crate) fn load_of<'a>(exchange: &Exchange<'a>) -> Option<&'a Load> {
    match exchange.performed()?.occasion {
        Occasion::Listed { .. } => exchange.run.load(),
        _ => None,
    }
}

/// Whether other calls were in flight beside `exchange`.
pub(crate) fn has_overlapped(view: &View, exchange: &Exchange) -> bool {
    view.options.lanes() > 1 && load_of(exchange).is_some()
}

/// Whether the same operation has succeeded in another round.
pub(crate) fn works_at_times(view: &View, exchange: &Exchange) -> bool {
    // Each lane may have got through the steps before this one, and no further.
    let earlier_steps = (view.options.operations.len() as u64).saturating_sub(1);
    load_of(exchange)
        .is_some_and(|load| load.calls() - load.errors > earlier_steps * view.options.lanes())
}

/// A line of evidence on what `exchange` came after, if that was load or a pause.
pub(crate) fn describe(view: &View, exchange: &Exchange) -> Option<String> {
    if let Some(pause) = view.pause_before(exchange) {
        let idle = duration(pause.length);
        return Some(format!("this was the first request after {idle} idle"));
    }
    let load = load_of(exchange).filter(|load| load.errors > 0 && load.calls() > 1)?;
    let manner = match view.options.lanes() {
        1 => "one at a time".to_owned(),
        lanes => format!("{lanes} at a time"),
    };
    Some(format!(
        "{} of the first {} calls failed, made {manner} over {} ({})",
        grouped(load.errors),
        grouped(load.calls()),
        duration(load.elapsed),
        rate(load.per_second())
    ))
}

/// The fix for a call that the load has made fail. `words` is its error, in lower case.
pub(crate) fn advice(view: &View, call: &Exchange, words: &str) -> Option<&'static str> {
    let is_overlapped = has_overlapped(view, call);
    if !is_overlapped && !works_at_times(view, call) {
        return None;
    }
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    if let Some((_, fix)) = WORN_OUT.iter().find(|(phrases, _)| says(phrases)) {
        return Some(fix);
    }
    if is_overlapped {
        return Some(
            "Run it again without `--parallel`. If it passes then, the calls share something that \
             only one can use at a time, such as a variable, a connection or a file",
        );
    }
    Some(
        "The same call worked before. Look for something that a call uses up, closes or changes, \
         and that the next one needs",
    )
}
