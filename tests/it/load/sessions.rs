//! Sessions that expire, or live in one replica.

use std::{sync::Mutex, time::Instant};

use super::*;

/// A server that forgets a session which has been idle for two seconds.
fn expiring(status: u16) -> Mock {
    let last_seen = Mutex::new(Instant::now());
    Mock::start(move |asked| {
        let mut last_seen = last_seen.lock().unwrap();
        if asked.header("mcp-session-id").is_some() && last_seen.elapsed().as_secs() >= 2 {
            return rpc_error(status, "Session not found");
        }
        *last_seen = Instant::now();
        with_sessions(asked)
    })
}

#[test]
fn the_hold_is_made_in_the_era_that_has_sessions() {
    check(&expiring(404), "--echo --hold 2.2")
        .assert_cause("session-expired")
        .assert_says("after 2.2 s idle");
    check(&expiring(404), "--echo --hold 0.1").assert_clean();
}

#[test]
fn an_expired_session_should_get_a_404() {
    check(&expiring(400), "--hold 2.2")
        .assert_cause("session-expired")
        .assert_says("with 404");
}

#[test]
fn each_required_revision_is_held_once() {
    let mock = Mock::start(with_sessions);
    let flags = format!("--hold 0.3 --protocol {LEGACY} --protocol {MODERN}");
    let outcome = check(&mock, &flags);

    let runs = outcome.assert_clean().server()["runs"].as_array().unwrap();
    let is_late = |step: &&Value| step["sent_at"].as_f64().unwrap() >= 300.0;
    let last_steps = runs
        .iter()
        .filter_map(|run| run["steps"].as_array()?.last());
    assert!(last_steps.filter(is_late).count() >= 2);
    assert_eq!(runs.len(), 3);
}

#[test]
fn a_session_that_only_some_connections_reach_lives_in_one_replica() {
    let mock = Mock::start(|asked| {
        let is_other_replica = asked.connection > 2 && asked.connection % 2 == 1;
        if is_other_replica && asked.header("mcp-session-id").is_some() {
            return rpc_error(400, "Bad Request: No valid session ID provided");
        }
        with_sessions(asked)
    });
    let flags = format!("--echo --quick --protocol {LEGACY} --repeat 100 --parallel 4");
    check(&mock, &flags)
        .assert_cause("session-lost")
        .assert_says("one replica")
        .assert_says("was answered");
}

#[test]
fn a_session_that_ends_while_it_is_in_use_has_expired() {
    let calls = AtomicUsize::new(0);
    let mock = Mock::start(move |asked| {
        if calls.fetch_add(usize::from(is_call(asked)), SeqCst) >= 25 {
            return rpc_error(404, "Session not found");
        }
        with_sessions(asked)
    });
    check(&mock, &format!("--echo --protocol {LEGACY} --repeat 100"))
        .assert_cause("session-expired")
        .assert_says("although it was in use");
}
