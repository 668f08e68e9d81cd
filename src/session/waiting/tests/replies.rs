//! Which message counts as the reply, and what follows when it has gone astray.

use serde_json::Value;

use super::simulation::*;
use crate::{
    base::limits::{self, Limit},
    evidence::{Event, FramingError, Malformed, Transport, Wait},
};

fn request() -> Scene {
    Scene::new(Asking::Request, Visibility::Full)
}

fn malformed(error: FramingError, text: &str) -> Event {
    Event::Malformed(Malformed {
        error,
        line: 1,
        text: text.to_owned(),
    })
}

#[test]
fn a_response_with_the_wrong_id_is_taken_only_if_no_better_one_follows() {
    let server = FakeServer::new(Doing::Reading).at(100, Act::Sends(response(42)));
    let waited = request().play(&server);
    waited.assert_gave_up(Wait::Short, 700..=700);
    assert_eq!(waited.reply.unwrap().id().unwrap(), 42);
    request()
        .play(&server.at(690, Act::Replies))
        .assert_undisturbed_reply();
}

#[test]
fn doubt_is_extended_once_unless_the_server_is_seen_idle() {
    let cases = [
        (Doing::Computing, Visibility::Full),
        (Doing::Reading, Visibility::PipeOnly),
    ];
    for (doing, visibility) in cases {
        let server = FakeServer::new(doing).every(100, Act::Sends(response(42)));
        Scene::new(Asking::Request, visibility)
            .play(&server)
            .assert_gave_up(Wait::Short, 1_800..=1_800);
    }
}

#[test]
fn a_reply_in_the_wrong_shape_costs_no_timeout_but_mere_noise_changes_nothing() {
    let strays = [
        malformed(FramingError::BrokenJson, "{'jsonrpc': '2.0'}"),
        malformed(FramingError::Noise, r#"{"content": []}"#),
    ];
    for stray in strays {
        let server = FakeServer::new(Doing::Reading).at(10, Act::Shows(stray));
        for scene in [request(), Scene::handshake(FIRST_RUN, Visibility::Full)] {
            scene.play(&server).assert_gave_up(Wait::Short, 610..=700);
        }
    }
    let noisy =
        FakeServer::new(Doing::Reading).at(10, Act::Shows(malformed(FramingError::Noise, "ready")));
    request()
        .play(&noisy.at(20_000, Act::Replies))
        .assert_undisturbed_reply();
}

#[test]
fn only_the_awaited_reply_on_stderr_is_a_reason_to_doubt() {
    let server = FakeServer::new(Doing::Reading).at(20_000, Act::Replies);
    let awaited = server
        .clone()
        .at(10, Act::Shows(Event::ReplyOnStderr(response(3))));
    request()
        .play(&awaited)
        .assert_gave_up(Wait::Short, 610..=700);
    request()
        .play(&server.at(10, Act::Shows(Event::ReplyOnStderr(response(2)))))
        .assert_undisturbed_reply();
}

#[test]
fn doubt_does_not_prolong_the_timeout() {
    let server = FakeServer::new(Doing::Computing).at(TIMEOUT - 100, Act::Sends(response(42)));
    request()
        .play(&server)
        .assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
}

#[test]
fn answers_to_earlier_messages_are_passed_over() {
    let server = FakeServer::new(Doing::Reading).at(20_000, Act::Replies);
    request()
        .play(&server.clone().at(10, Act::Sends(response(0))))
        .assert_undisturbed_reply();

    let without_id = server.at(10, Act::Sends(response(Value::Null)));
    let after_notification = Scene {
        follows_notification: true,
        ..request()
    };
    after_notification
        .play(&without_id)
        .assert_undisturbed_reply();
    request()
        .play(&without_id)
        .assert_gave_up(Wait::Short, 610..=610);
    let over_http = Scene {
        transport: Transport::StreamableHttp,
        ..after_notification
    };
    over_http
        .play(&without_id)
        .assert_gave_up(Wait::Short, 610..=610);
}

#[test]
fn id_zero_gets_more_time_only_from_a_server_that_may_be_at_work() {
    let scene = Scene::new(Asking::IdZero(400), Visibility::Full);
    scene
        .play(&FakeServer::new(Doing::Reading))
        .assert_gave_up(Wait::Short, 400..=400);
    let at_work = FakeServer::new(Doing::ReadingBesideTimer);
    scene
        .play(&at_work)
        .assert_gave_up(Wait::Short, 1_600..=1_600);
    scene
        .play(&at_work.at(1_500, Act::Replies))
        .assert_undisturbed_reply();
}

#[test]
fn an_http_server_is_neither_looked_at_nor_given_time_back() {
    let scene = Scene {
        transport: Transport::StreamableHttp,
        share_lost: 0.5,
        ..request()
    };
    let waited = scene.play(&FakeServer::new(Doing::Computing));
    waited.assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
    assert!(waited.looks == 0 && waited.run.observed().is_none());
}

#[test]
fn a_flood_ends_the_wait() {
    let mut server = FakeServer::new(Doing::Computing);
    for id in 0..=limits::SERVER_REQUESTS {
        server = server.at(10, Act::Shows(Event::Sent(response(id))));
    }
    let waited = request().play(&server);
    assert!(matches!(
        waited.run.iter().next_back(),
        Some(Event::LimitExceeded(Limit::UnaskedMessages))
    ));
    assert_eq!(waited.now, ms(100));
}
