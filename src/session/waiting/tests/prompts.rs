//! Servers that wait for a person, and healthy ones whose log only reads as if they did.

use super::simulation::*;
use crate::evidence::{Event, Wait};

fn questions() -> [Act; 7] {
    [
        Act::Prints("Passwort: "),
        Act::Prints("Continue connecting (yes/no)? "),
        Act::Prints("Continue? [y/N] "),
        Act::Prints("\x1b[1mPIN:\x1b[0m "),
        Act::Logs("Password: "),
        Act::Logs("Please enter your password\n"),
        Act::Logs("Enter passphrase for key 'id': "),
    ]
}

/// It asks, and asks again after each line that it reads.
fn asking_again(doing: Doing, question: Act) -> FakeServer {
    FakeServer::default()
        .at(0, question.clone())
        .at(5, Act::Starts(doing))
        .after_each_line(1, question)
        .after_end_of_input(5, Act::Exits(0))
}

#[track_caller]
fn assert_proved_early(waited: &Simulation) {
    assert!(
        waited.run.prompt().is_some() && waited.now < ms(5_000),
        "{}",
        waited.describe()
    );
}

#[test]
fn a_prompt_that_asks_again_costs_no_timeout() {
    for visibility in Visibility::ALL {
        for doing in [Doing::Reading, Doing::ReadingBesideTimer] {
            for question in questions() {
                assert_proved_early(
                    &Scene::handshake(FIRST_RUN, visibility).play(&asking_again(doing, question)),
                );
            }
        }
    }
}

#[test]
fn a_prompt_that_is_seen_asleep_on_its_input_need_not_ask_again() {
    let more = [
        Act::Logs("Enter your API key:\n"),
        Act::Logs("Please type the token\n"),
    ];
    for question in questions().into_iter().chain(more) {
        let server = FakeServer::new(Doing::Reading)
            .at(0, question)
            .after_end_of_input(0, Act::Exits(1));
        let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&server);
        assert_proved_early(&waited);
        assert!(!waited.has_sent_ahead());
    }
}

#[test]
fn a_prompt_that_pauses_to_check_the_answer_is_proved_by_its_coming_back() {
    let server = FakeServer::new(Doing::Reading)
        .at(0, Act::Logs("[sudo] password: "))
        .at(1, Act::Starts(Doing::Sleeping))
        .at(2_000, Act::Logs("Sorry.\n[sudo] password: "))
        .at(2_000, Act::Starts(Doing::Reading))
        .after_end_of_input(0, Act::Exits(1));
    for visibility in [Visibility::Full, Visibility::PipeOnly] {
        assert_proved_early(&Scene::handshake(FIRST_RUN, visibility).play(&server));
    }
}

#[test]
fn a_question_that_proves_nothing_is_kept_for_the_report() {
    let server = FakeServer::new(Doing::ReadingBesideTimer).at(0, Act::Logs("Password: "));
    let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&server);
    waited.assert_gave_up(Wait::Full, TIMEOUT..=TIMEOUT);
    assert!(
        waited
            .run
            .iter()
            .any(|event| matches!(event, Event::Asked(_)))
    );
    assert!(waited.run.prompt().is_none());
}

#[test]
fn a_slow_server_whose_log_asks_is_no_prompt_although_it_fails_when_stdin_ends() {
    let slow = FakeServer::new(Doing::ReadingBesideTimer)
        .at(4_000, Act::Replies)
        .after_end_of_input(0, Act::Exits(1));
    let servers = [
        slow.clone().at(0, Act::Logs("Continue? [y/N] ")),
        slow.clone()
            .every(700, Act::Logs("Enter your password in the dialog\n")),
        slow.at(0, Act::Logs("Password:\nPassword:\n")),
    ];
    for server in &servers {
        for visibility in Visibility::ALL {
            let waited = Scene::handshake(FIRST_RUN, visibility).play(server);
            assert!(waited.run.prompt().is_none(), "{}", waited.describe());
        }
        Scene::handshake(FIRST_RUN, Visibility::Full)
            .play(server)
            .assert_undisturbed_reply();
    }
}

#[test]
fn a_log_line_that_looks_like_a_prompt_cuts_no_slow_start_short() {
    let server = FakeServer::new(Doing::Sleeping)
        .at(0, Act::Logs("Password: "))
        .at(25_000, Act::Replies);
    for visibility in [Visibility::Full, Visibility::PipeOnly] {
        Scene::handshake(FIRST_RUN, visibility)
            .play(&server)
            .assert_undisturbed_reply();
    }
}

#[test]
fn the_prompt_of_a_command_loop_is_not_answered() {
    let server = asking_again(Doing::ReadingBesideTimer, Act::Logs("> ")).at(8_000, Act::Replies);
    let waited = Scene::handshake(FIRST_RUN, Visibility::Full).play(&server);
    waited.assert_undisturbed_reply();
    assert!(!waited.has_sent_ahead());
}
