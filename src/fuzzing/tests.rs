//! Each parser's properties, on seeded damage to sound input.

use std::{fs, path::Path};

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner},
};

/// What is put in: values of each type, and whatever has a meaning in one of the syntaxes.
const PIECES: &str = "|null|true|-1|1e999|18446744073709551615|0.5|[]|{}|[[1]]|\"\"|\"é😀\"|\
                      \"\\u001b\\u0000\"|\"\\ud800\"|\"#\"|\"$SECRET\"|$SECRET|\"|\\|{|}|[|]|,|:|\
                      =|%|${|\n|\r|\n\n| |é|\u{feff}|\u{1b}|\0";

/// Runs `property` on `cases` files from `folder`, in each of which a few words have been replaced.
fn holds(property: fn(&[u8]), folder: &str, cases: u32) {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it");
    let files = fs::read_dir(tests.join(folder)).unwrap();
    let mut seeds: Vec<_> = files
        .map(|file| String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).into_owned())
        .collect();
    seeds.sort();
    let slips = prop::collection::vec(
        (
            any::<Index>(),
            select(PIECES.split('|').collect::<Vec<_>>()),
        ),
        0..4,
    );
    let word = regex_lite::Regex::new(r#""[^"\n]*"|\w+"#).unwrap();
    let damaged = (select(seeds), slips).prop_map(|(mut text, slips)| {
        for (which, piece) in slips {
            let words: Vec<_> = word.find_iter(&text).map(|word| word.range()).collect();
            text.replace_range(which.get(&words).clone(), piece);
        }
        text
    });
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&damaged, |text| {
        property(text.as_bytes());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn stdout_is_framed_alike_however_it_is_cut() {
    holds(super::stdio, "robustness/seeds/stdio", 500);
}

#[test]
fn a_body_is_decoded_alike_however_it_is_cut() {
    holds(super::body, "robustness/seeds/body", 500);
    super::body(("\n".repeat(100) + r#"{"jsonrpc":"2.0"}"#).as_bytes());
}

#[test]
fn any_challenge_or_token_is_read() {
    holds(super::challenge, "robustness/seeds/challenge", 300);
}

#[test]
fn any_config_is_reported() {
    holds(super::config, "robustness/seeds/config", 60);
}

#[test]
fn any_test_file_is_read_or_refused_at_a_place() {
    holds(super::test_file, "test_files/samples", 500);
}

#[test]
fn any_manifest_index_or_listing_is_reported() {
    holds(super::package, "robustness/seeds/package", 30);
}

#[test]
fn any_archive_is_unpacked_or_refused() {
    holds(super::archive, "robustness/seeds/archive", 40);
}

#[test]
fn undo_keeps_a_later_edit_or_leaves_the_file() {
    holds(super::undo, "robustness/seeds/undo", 80);
}

#[test]
fn bulk_changes_no_server() {
    holds(super::bulk, "robustness/seeds/bulk", 20);
}

#[test]
fn any_recording_or_log_is_reported() {
    holds(super::history, "analyze/samples", 40);
    holds(super::history, "analyze/real_samples", 40);
}

#[test]
fn any_schema_is_linted_and_applied() {
    holds(super::schema, "robustness/seeds/schema", 500);
}

#[test]
fn no_surroundings_let_a_secret_out() {
    holds(super::redactor, "robustness/seeds/redactor", 200);
}

#[test]
fn anything_that_a_server_sends_is_reported() {
    holds(super::server, "robustness/seeds/server", 200);
}
