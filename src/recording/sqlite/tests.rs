//! A damaged file ends the rows, and neither panics nor hangs.

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner},
};

use super::{INTERIOR, LEAF, Row, last_rows, pages::u16_at};

const DATABASE: &[u8] = include_bytes!("../../../tests/it/analyze/real_samples/codex.sqlite");
const WAL: &[u8] = include_bytes!("../../../tests/it/analyze/real_samples/codex.sqlite-wal");
const BYTES: u64 = 1 << 16;

fn rows(database: &[u8], wal: &[u8]) -> Vec<Row> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("db"), database).unwrap();
    std::fs::write(folder.path().join("db-wal"), wal).unwrap();
    last_rows(&folder.path().join("db"), "logs", BYTES).unwrap_or_default()
}

fn page_size() -> usize {
    u16_at(DATABASE, 16).unwrap()
}

/// A few bytes are replaced, often in the header of a page, and the end may be cut off.
fn damaged(sound: &'static [u8]) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![
        any::<u8>(),
        select(vec![0, 1, 2, INTERIOR, LEAF, 0x80, 0xff])
    ];
    let slips = prop::collection::vec((any::<Index>(), any::<bool>(), byte), 0..8);
    let end = prop::option::weighted(0.2, any::<Index>());
    (slips, end).prop_map(move |(slips, end)| {
        let mut bytes = sound.to_vec();
        for (at, is_in_header, byte) in slips {
            let at = at.index(sound.len());
            let in_header = at - at % page_size() + at % 24;
            bytes[if is_in_header { in_header.min(at) } else { at }] = byte;
        }
        bytes.truncate(end.map_or(sound.len(), |end| end.index(sound.len())));
        bytes
    })
}

#[test]
fn any_damage_gives_no_more_than_was_asked_for() {
    let config = Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let files = (damaged(DATABASE), damaged(WAL));
    let outcome = TestRunner::new(config).run(&files, |(database, wal)| {
        let rows = rows(&database, &wal);
        prop_assert!(rows.iter().map(|row| row.0.len() as u64).sum::<u64>() <= 2 * BYTES);
        for row in &rows {
            prop_assert!((0..12).all(|column| row.text(column).zip(row.integer(column)).is_none()));
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn pages_that_lead_to_themselves_give_no_rows() {
    let mut database = DATABASE.to_vec();
    for (page, number) in database.chunks_mut(page_size()).zip(1_u32..).skip(1) {
        page.fill(0);
        page[0] = INTERIOR;
        page[8..12].copy_from_slice(&number.to_be_bytes());
    }
    assert!(rows(&database, &[]).is_empty());
}

#[test]
fn a_write_ahead_log_counts_only_as_far_as_it_is_committed() {
    let before = rows(DATABASE, &[]).len();
    assert!(before > 0);
    assert!(rows(DATABASE, WAL).len() > before);
    for end in (0..WAL.len()).step_by(7) {
        assert!(rows(DATABASE, &WAL[..end]).len() >= before, "cut at {end}");
    }
}
