//! Servers that will never answer in time: deaf, hung, unflushed, locked out, or listening on a
//! port.

use super::simulation::*;
use crate::{
    evidence::{
        Conversation, Event, HolderKind, LockHolder, Run, Wait, WantedLock,
        flush::{Flush, LateReplies},
    },
    session::{WaitPolicy, wait_policy::WINDOW},
};

fn deaf() -> FakeServer {
    FakeServer::new(Doing::Reading)
}

fn unflushed(doing: Doing) -> FakeServer {
    FakeServer::new(doing).after_end_of_input(2, Act::Replies)
}

fn is_proved_unflushed(runs: &[Run]) -> bool {
    let conversations: Vec<Conversation> = runs.iter().map(Conversation::new).collect();
    matches!(
        LateReplies::read(&Vec::from_iter(&conversations)).judge(),
        Flush::Missing
    )
}

fn lock(kind: HolderKind, is_idle: bool) -> Act {
    let holder = LockHolder {
        pid: 1,
        name: "other".to_owned(),
        kind,
        is_idle,
    };
    Act::WaitsFor(WantedLock {
        path: "db".into(),
        is_queued: true,
        holder,
    })
}

#[test]
fn a_server_that_is_seen_asleep_on_its_input_costs_a_second() {
    let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&deaf());
    waited.assert_gave_up(Wait::Short, 880..=1_100);
    assert!(waited.stdin_closed_at().is_some_and(|at| at >= ms(480)));
    assert!(waited.run.went_idle() && !waited.has_sent_ahead());
}

#[test]
fn an_unseen_deaf_server_is_sent_more_before_its_stdin_is_closed_at_the_moment_drawn() {
    let server = deaf().after_end_of_input(0, Act::Exits(0));
    for (visibility, quiet) in [(Visibility::PipeOnly, 500), (Visibility::Nothing, 1_500)] {
        for draw in [0.0, 0.3, 1.0] {
            let waited = Scene {
                closing_draw: Some(draw),
                ..Scene::handshake(FIRST_RUN, visibility)
            }
            .play(&server);
            let sent_at = waited
                .run
                .time_of(|event| matches!(event, Event::SentAhead(_)))
                .unwrap();
            let drawn_at = waited
                .run
                .time_of(|event| matches!(event, Event::ClosingDrawn { .. }))
                .unwrap();
            assert!(
                sent_at >= ms(quiet) && drawn_at >= sent_at + ms(200),
                "{}",
                waited.describe()
            );
            assert_eq!(
                waited.stdin_closed_at(),
                Some(drawn_at + WINDOW.mul_f64(draw))
            );
            assert!(waited.now < ms(quiet + 1_700));
        }
    }
}

#[test]
fn with_no_random_number_stdin_stays_open_until_the_timeout() {
    let waited = Scene {
        closing_draw: None,
        ..Scene::handshake(FIRST_RUN, Visibility::PipeOnly)
    }
    .play(&deaf());
    waited.assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
}

#[test]
fn a_server_whose_stdin_was_closed_has_not_had_its_full_time() {
    let server = deaf().after_end_of_input(0, Act::Starts(Doing::Computing));
    Scene::handshake(FIRST_RUN, Visibility::Full)
        .play(&server)
        .assert_gave_up(Wait::Short, TIMEOUT..=TIMEOUT);
    Scene::handshake(FIRST_RUN, Visibility::PipeOnly)
        .play(&server)
        .assert_gave_up(Wait::Short, 11_000..=11_700);
}

#[test]
fn a_hung_server_gets_the_whole_timeout_and_its_last_output_is_dated() {
    for visibility in [Visibility::Full, Visibility::PipeOnly] {
        for doing in [Doing::Sleeping, Doing::Computing] {
            let server = FakeServer::new(doing).at(1_234, Act::Logs("waiting for the queue\n"));
            let waited = Scene::handshake(FIRST_RUN, visibility).play(&server);
            waited.assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
            assert!(
                waited
                    .run
                    .iter()
                    .any(|event| matches!(event, Event::FellSilent(at) if *at == ms(1_234)))
            );
            assert_eq!(waited.run.observed().unwrap().read_request, Some(false));
            assert_eq!(waited.stdin_closed_at(), None);
        }
    }
}

#[test]
fn each_wait_policy_gives_a_deaf_server_its_own_time() {
    let cases = [
        (
            WaitPolicy::UnlessIdleAfter(ms(3_000)),
            Visibility::Full,
            Wait::Short,
            3_000..=3_200,
        ),
        (
            WaitPolicy::UnlessIdleAfter(ms(3_000)),
            Visibility::PipeOnly,
            Wait::Full,
            TIMEOUT..=TIMEOUT,
        ),
        (
            WaitPolicy::GiveUpAfter(ms(3_000)),
            Visibility::Full,
            Wait::Short,
            3_000..=3_200,
        ),
        (
            WaitPolicy::GiveUpAfter(ms(3_000)),
            Visibility::PipeOnly,
            Wait::Short,
            10_200..=10_600,
        ),
        (
            WaitPolicy::Brief(ms(3_000)),
            Visibility::Full,
            Wait::Short,
            480..=600,
        ),
        (
            WaitPolicy::Brief(ms(3_000)),
            Visibility::Nothing,
            Wait::Short,
            1_500..=1_700,
        ),
        (
            WaitPolicy::Brief(ms(1_000)),
            Visibility::Nothing,
            Wait::Short,
            1_000..=1_000,
        ),
        (
            WaitPolicy::Full,
            Visibility::Full,
            Wait::Full,
            TIMEOUT..=TIMEOUT,
        ),
    ];
    for (wait_policy, visibility, wait, between) in cases {
        Scene::handshake(wait_policy, visibility)
            .play(&deaf())
            .assert_gave_up(wait, between);
    }
}

#[test]
fn an_unflushed_reply_is_proved_by_further_runs_and_never_by_one() {
    let server = unflushed(Doing::Reading);
    for (visibility, needed) in [
        (Visibility::Full, 2),
        (Visibility::PipeOnly, 3),
        (Visibility::Nothing, 3),
    ] {
        let mut runs = Vec::new();
        for _ in 0..needed {
            assert!(!is_proved_unflushed(&runs));
            runs.push(Scene::handshake(FIRST_RUN, visibility).play(&server).run);
        }
        assert!(is_proved_unflushed(&runs), "{visibility:?}");
    }
}

#[test]
fn an_unflushed_server_with_a_timer_has_its_stdin_closed_only_at_the_timeout() {
    let waited =
        Scene::handshake(FIRST_RUN, Visibility::Full).play(&unflushed(Doing::ReadingBesideTimer));
    waited.assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
    assert_eq!(waited.stdin_closed_at(), Some(ms(TIMEOUT)));
}

#[test]
fn the_window_for_closing_opens_only_once_the_request_has_been_held() {
    let server = unflushed(Doing::Sleeping).at(5_000, Act::Starts(Doing::ReadingBesideTimer));
    let wait_policy = WaitPolicy::CloseStdinAtRandom {
        hold: ms(2_000),
        window: ms(4_000),
    };
    let scene = Scene {
        closing_draw: Some(0.25),
        ..Scene::handshake(wait_policy, Visibility::Full)
    };
    let waited = scene.play(&server);
    assert!(waited.is_answered());
    assert!(
        (ms(7_800)..=ms(8_200)).contains(&waited.stdin_closed_at().unwrap()),
        "{}",
        waited.describe()
    );
}

#[test]
fn a_reply_that_stays_on_stderr_costs_no_timeout() {
    let server = deaf().at(2, Act::Shows(Event::ReplyOnStderr(response(1))));
    for visibility in Visibility::ALL {
        let waited = Scene::handshake(WaitPolicy::Full, visibility).play(&server);
        waited.assert_gave_up(Wait::Short, 480..=1_000);
        assert_eq!(waited.stdin_closed_at(), None);
    }
}

#[test]
fn a_lock_ends_the_wait_only_if_its_holder_is_a_stranger_that_will_never_let_go() {
    let scene = Scene::handshake(WaitPolicy::Full, Visibility::Full);
    let blocked = FakeServer::new(Doing::Sleeping).at(20_000, Act::Replies);
    scene
        .play(&blocked.clone().at(0, lock(HolderKind::Other, true)))
        .assert_gave_up(Wait::Short, 1_080..=1_300);
    scene
        .play(&blocked.clone().at(0, lock(HolderKind::Other, false)))
        .assert_undisturbed_reply();
    scene
        .play(&blocked.at(0, lock(HolderKind::Ours, true)))
        .assert_undisturbed_reply();
}

#[test]
fn a_server_in_http_mode_is_found_on_its_own_port() {
    let server = FakeServer::new(Doing::Sleeping)
        .at(100, Act::ListensOn(8123))
        .serving("http://localhost:8123/sse");
    let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&server);
    assert_eq!(
        waited.urls_tried,
        ["http://localhost:8123/mcp", "http://localhost:8123/sse"]
    );
    assert!(
        waited
            .run
            .iter()
            .any(|event| matches!(event, Event::ServesHttp(url) if url.ends_with("/sse")))
    );
    waited.assert_gave_up(Wait::Short, 3_500..=3_700);
}

#[test]
fn an_announced_port_is_tried_only_where_ports_cannot_be_seen() {
    let server = FakeServer::new(Doing::Sleeping)
        .at(100, Act::Logs("listening on http://127.0.0.1:8123/rpc\n"))
        .serving("http://localhost:8123/rpc");
    for visibility in [Visibility::PipeOnly, Visibility::Nothing] {
        assert_eq!(
            Scene::handshake(FIRST_RUN, visibility)
                .play(&server)
                .urls_tried,
            ["http://localhost:8123/rpc"]
        );
    }
    assert!(
        Scene::handshake(FIRST_RUN, Visibility::Full)
            .play(&server)
            .urls_tried
            .is_empty()
    );
}

#[test]
fn a_server_that_serves_both_transports_may_still_answer_on_stdio() {
    let server = FakeServer::new(Doing::Sleeping)
        .at(100, Act::ListensOn(8123))
        .serving("http://localhost:8123/mcp");
    Scene::handshake(FIRST_RUN, Visibility::Full)
        .play(&server.at(3_400, Act::Replies))
        .assert_undisturbed_reply();
}

#[test]
fn ports_are_tried_sparingly_and_not_at_all_on_a_server_that_attends_to_stdio() {
    let cases = [
        (Doing::Sleeping, 9),
        (Doing::Computing, 0),
        (Doing::ReadingBesideTimer, 0),
    ];
    for (doing, tries) in cases {
        let mut server = FakeServer::new(doing);
        for port in 8000..8010 {
            server = server.at(0, Act::ListensOn(port));
        }
        let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&server);
        assert_eq!(waited.urls_tried.len(), tries);
        waited.assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
    }
}

#[test]
fn a_crash_shows_whether_the_request_was_read() {
    for (doing, was_read) in [(Doing::Computing, false), (Doing::Reading, true)] {
        let server = FakeServer::new(doing).at(20, Act::Exits(1));
        let waited = Scene::handshake(FIRST_RUN, Visibility::PipeOnly).play(&server);
        assert_eq!(waited.run.observed().unwrap().read_request, Some(was_read));
        assert_eq!(waited.gave_up(), None);
    }
}
