//! Servers that are slow but healthy.

use super::simulation::*;
use crate::{
    evidence::{
        Conversation, Event, Wait,
        flush::{Flush, LateReplies},
    },
    mcp::{Era, requests},
    session::WaitPolicy,
};

/// From 0.1 s to just under the timeout.
fn latencies() -> impl Iterator<Item = u64> {
    (100..6_000).step_by(100).chain([9_900, 10_100, 29_900])
}

/// It reads the request and then blocks, and would lose its reply if stdin were closed.
fn synchronous(work: Doing, latency: u64) -> FakeServer {
    FakeServer::new(Doing::Reading)
        .at(1, Act::Starts(work))
        .at(latency, Act::Replies)
        .after_end_of_input(0, Act::Exits(0))
}

/// It goes on reading while it works on the reply.
fn asynchronous(latency: u64) -> FakeServer {
    FakeServer::new(Doing::ReadingBesideTimer).at(latency, Act::Replies)
}

#[test]
fn a_quick_server_is_never_looked_at() {
    let server = FakeServer::new(Doing::Reading).at(79, Act::Replies);
    let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&server);
    waited.assert_undisturbed_reply();
    assert_eq!(waited.looks, 0);
}

#[test]
fn a_server_that_has_yet_to_read_its_input_is_left_alone() {
    for visibility in [Visibility::Full, Visibility::PipeOnly] {
        for work in [Doing::Sleeping, Doing::Computing] {
            for latency in latencies() {
                let server = FakeServer::new(work).at(latency, Act::Replies);
                let waited = Scene::handshake(FIRST_RUN, visibility).play(&server);
                waited.assert_undisturbed_reply();
                assert!(!waited.has_sent_ahead());
            }
        }
    }
}

#[test]
fn a_synchronous_server_is_left_alone_whatever_its_latency_and_our_own_lag() {
    for visibility in [Visibility::Full, Visibility::PipeOnly] {
        for work in [Doing::Sleeping, Doing::Computing] {
            for lag in [0, 700] {
                for latency in latencies() {
                    let scene = Scene {
                        lag,
                        ..Scene::handshake(FIRST_RUN, visibility)
                    };
                    scene
                        .play(&synchronous(work, latency))
                        .assert_undisturbed_reply();
                }
            }
        }
    }
}

#[test]
fn a_server_that_is_seen_waiting_on_a_timer_is_sent_nothing_more() {
    for latency in latencies() {
        let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&asynchronous(latency));
        waited.assert_undisturbed_reply();
        assert!(!waited.has_sent_ahead());
    }
}

#[test]
fn a_moment_of_idleness_is_not_deafness() {
    let server = FakeServer::new(Doing::Computing)
        .at(1_000, Act::Starts(Doing::Reading))
        .at(1_390, Act::Replies);
    Scene::handshake(FIRST_RUN, Visibility::Full)
        .play(&server)
        .assert_undisturbed_reply();
}

#[test]
fn a_server_that_keeps_logging_is_not_deaf() {
    let server = FakeServer::new(Doing::Reading)
        .every(300, Act::Logs("loading\n"))
        .at(20_000, Act::Replies);
    for visibility in Visibility::ALL {
        Scene::handshake(FIRST_RUN, visibility)
            .play(&server)
            .assert_undisturbed_reply();
    }
}

#[test]
fn a_launcher_that_reads_for_its_server_keeps_its_stdin() {
    for visibility in Visibility::ALL {
        let scene = Scene {
            is_behind_launcher: true,
            ..Scene::handshake(FIRST_RUN, visibility)
        };
        scene.play(&asynchronous(25_000)).assert_undisturbed_reply();
    }
}

#[test]
fn a_server_that_answers_later_requests_first_keeps_its_stdin() {
    let first_look_after_sending = [(Visibility::PipeOnly, 600), (Visibility::Nothing, 1_700)];
    for (visibility, time) in first_look_after_sending {
        let server = asynchronous(20_000).at(time, Act::Sends(response(Simulation::ID_AHEAD)));
        let waited = Scene::handshake(FIRST_RUN, visibility).play(&server);
        waited.assert_undisturbed_reply();
        assert!(waited.run.has_answered_ahead());
    }
}

#[test]
fn an_unseen_server_that_reads_ahead_may_still_reply_after_its_stdin_is_closed() {
    for visibility in [Visibility::PipeOnly, Visibility::Nothing] {
        let waited = Scene::handshake(FIRST_RUN, visibility).play(&asynchronous(6_000));
        assert!(
            waited.is_answered() && waited.stdin_closed_at().is_some(),
            "{}",
            waited.describe()
        );
        let late = LateReplies::read(&[&Conversation::new(&waited.run)]);
        assert!(matches!(late.judge(), Flush::OnlySlow));
    }
}

#[test]
fn a_reply_that_is_logged_long_before_it_is_sent_is_waited_for() {
    let server =
        synchronous(Doing::Sleeping, 25_000).at(2, Act::Shows(Event::ReplyOnStderr(response(1))));
    for visibility in [Visibility::Full, Visibility::PipeOnly] {
        Scene::handshake(FIRST_RUN, visibility)
            .play(&server)
            .assert_undisturbed_reply();
    }
}

#[test]
fn full_wait_policy_disturbs_no_server() {
    let server = FakeServer::new(Doing::Reading).at(TIMEOUT - 1, Act::Replies);
    for visibility in Visibility::ALL {
        let waited = Scene::handshake(WaitPolicy::Full, visibility).play(&server);
        waited.assert_undisturbed_reply();
        assert!(!waited.has_sent_ahead());
    }
}

#[test]
fn a_slow_answer_to_discover_gets_as_long_as_clients_give_it() {
    let scene = Scene {
        era: Era::Modern,
        ..Scene::handshake(FIRST_RUN, Visibility::Full)
    };
    scene.play(&asynchronous(9_900)).assert_undisturbed_reply();
    scene
        .play(&asynchronous(11_000))
        .assert_gave_up(Wait::Short, 10_000..=10_200);
}

#[test]
fn time_that_other_servers_take_is_given_back_to_one_at_work() {
    let server = FakeServer::new(Doing::Computing).at(50_000, Act::Replies);
    for visibility in Visibility::ALL {
        for asking in [Asking::Handshake(WaitPolicy::Full), Asking::Request] {
            let alone = Scene::new(asking, visibility);
            alone
                .play(&server)
                .assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
            Scene {
                share_lost: 0.5,
                ..alone
            }
            .play(&server)
            .assert_undisturbed_reply();
        }
    }
}

#[test]
fn a_server_that_is_seen_asleep_has_lost_no_time() {
    let scene = Scene {
        share_lost: 0.5,
        ..Scene::handshake(WaitPolicy::Full, Visibility::Full)
    };
    scene
        .play(&FakeServer::new(Doing::Sleeping))
        .assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT + 100);
}

#[test]
fn notifications_do_not_put_off_the_timeout() {
    let chatter = Act::Sends(requests::notification("notifications/message"));
    let server = FakeServer::new(Doing::ReadingBesideTimer).every(20, chatter);
    for asking in [Asking::Handshake(FIRST_RUN), Asking::Request] {
        let waited = Scene::new(asking, Visibility::Full).play(&server);
        waited.assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
        assert_eq!(waited.stdin_closed_at(), None);
    }
}
