//! A server whose memory grows with each call.

use crate::{
    base::wording::{grouped, size},
    evidence::load::Load,
    rules::{Finding, Findings, View},
};

rules! {
    /// The server's memory rose at a steady pace from early in the load test to its end, by more
    /// than its runtime takes to warm up. A server that runs for days is in the end killed for it.
    ///
    /// Look for a list, a map, a cache or a listener that each call adds to and nothing empties.
    /// From outside, a leak cannot be told from a large cache that is still filling, so this is a
    /// warning. A run ten times as long tells them apart.
    MEMORY_GROWS = "memory-grows", Call, "The server's memory grows with each call",
        spec!("server/tools"),
        owner: Server, rank: Aside;
}

const MEGABYTE: u64 = 1 << 20;
/// The calls are cut into this many parts. The first is the warm-up, and is left out.
const PARTS: u64 = 5;

#[derive(Clone, Copy, Debug)]
struct Reading {
    calls: u64,
    bytes: u64,
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    found.extend(view.loads().find_map(grows));
}

fn grows(load: &Load) -> Option<Finding> {
    let readings: Vec<Reading> = load
        .memory()
        .map(|(calls, memory)| Reading {
            calls,
            bytes: memory.bytes,
        })
        .collect();
    let (_, latest) = load.memory().next_back()?;
    let floors = floors(&readings)?;
    let per_call = steady_growth(&floors, allowance(&latest.program))?;
    let course: Vec<String> = floors
        .iter()
        .map(|floor| format!("{} at call {}", size(floor.bytes), grouped(floor.calls)))
        .collect();
    let finding = MEMORY_GROWS
        .warning(format!(
            "the server's memory grows by about {} with each call, and does not level off",
            size(per_call)
        ))
        .evidence(format!("{} held {}", latest.program, course.join(", ")));
    Some(finding.fix(
        "Look for a list, a map, a cache or a listener that each call adds to, and give it a limit",
    ))
}

/// How much a healthy program may grow by after its first calls. A tracing collector lets garbage
/// pile up, and the program looks like a leak until that has run.
fn allowance(program: &str) -> u64 {
    match program {
        // It counts references, and frees most garbage at once.
        _ if program.starts_with("python") => 8 * MEGABYTE,
        // Their young generations grow with the machine's memory or cache.
        "java" | "dotnet" => 1024 * MEGABYTE,
        _ => 96 * MEGABYTE,
    }
}

/// The lowest reading in each part after the warm-up, since garbage comes and goes above that.
/// `None` if a part has no reading.
fn floors(readings: &[Reading]) -> Option<Vec<Reading>> {
    let total = readings.last()?.calls;
    let floor = |part: u64| {
        let calls = total * part / PARTS + 1..=total * (part + 1) / PARTS;
        let within = readings
            .iter()
            .filter(|reading| calls.contains(&reading.calls));
        within.min_by_key(|reading| reading.bytes).copied()
    };
    (1..PARTS).map(floor).collect()
}

/// The bytes that each call adds, if the floors rise by more than `allowance`, and each by at least
/// half of the mean pace. A warm-up slows down, and a leak does not.
fn steady_growth(floors: &[Reading], allowance: u64) -> Option<u64> {
    let pace = |from: &Reading, to: &Reading| {
        (to.bytes.saturating_sub(from.bytes)).checked_div(to.calls - from.calls)
    };
    let (first, last) = (floors.first()?, floors.last()?);
    let mean = pace(first, last)?;
    let is_steady = (floors.windows(2)).all(|pair| pace(&pair[0], &pair[1]) >= Some(mean / 2));
    (is_steady && last.bytes > first.bytes + allowance).then_some(mean)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For 10,000 calls, after each of which a program holds this many megabytes.
    fn growth(program: &str, megabytes: impl Fn(u64) -> u64) -> Option<u64> {
        let reading = |calls| Reading {
            calls,
            bytes: megabytes(calls) * MEGABYTE,
        };
        let readings: Vec<Reading> = (100..=10_000).step_by(100).map(reading).collect();
        steady_growth(&floors(&readings)?, allowance(program))
    }

    #[test]
    fn a_leak_shows_under_the_garbage_that_comes_and_goes() {
        let per_call = growth("node", |calls| 60 + calls / 20 + calls % 700 / 10).unwrap();
        assert!((45_000..60_000).contains(&per_call), "{per_call}");
    }

    #[test]
    fn a_heap_that_levels_off_or_is_collected_is_no_leak() {
        assert_eq!(growth("node", |calls| 60 + calls.min(6_500) / 20), None);
        assert_eq!(growth("node", |calls| 60 + calls % 4_500 / 10), None);
        assert_eq!(
            growth("node", |calls| if calls < 5_000 { 60 } else { 600 }),
            None
        );
    }

    #[test]
    fn what_counts_as_warming_up_depends_on_the_runtime() {
        let slowly = |calls| 30 + calls / 100;
        assert!(growth("python3.12", slowly).is_some());
        assert_eq!(growth("node", slowly), None);
        assert_eq!(growth("java", |calls| 200 + calls / 10), None);
    }
}
