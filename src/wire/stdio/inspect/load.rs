//! How many cores the servers of this program are asking for.

use std::{collections::HashMap, process::Stdio, time::Duration};

use super::{
    has_proc,
    process::{Stat, threads},
};
use crate::wire::stdio::descendants;

const PS_LIMIT: Duration = Duration::from_secs(5);

/// How many threads of our descendants are running or ready to. `None` if the system does not say.
pub async fn runnable_descendants() -> Option<usize> {
    if !has_proc() {
        return ask_ps().await;
    }
    let in_process = |id: u32| {
        let stats = threads(id).into_iter().filter_map(|thread| Stat::of_thread(id, thread));
        stats.filter(|stat| stat.state == 'R').count()
    };
    Some(descendants(std::process::id()).into_iter().map(in_process).sum())
}

/// `ps` shows processes only, so each counts as one thread.
async fn ask_ps() -> Option<usize> {
    let mut command = tokio::process::Command::new("/bin/ps");
    command.args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "state="]);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let child = command.spawn().ok()?;
    let ps = child.id()?;
    let output = tokio::time::timeout(PS_LIMIT, child.wait_with_output()).await.ok()?.ok()?;
    output.status.success().then(|| count_runnable(&String::from_utf8_lossy(&output.stdout), std::process::id(), ps))
}

fn count_runnable(table: &str, us: u32, ps: u32) -> usize {
    let rows: Vec<(u32, u32, &str)> = table.lines().filter_map(read_row).collect();
    let parents: HashMap<u32, u32> = rows.iter().map(|&(id, parent, _)| (id, parent)).collect();
    let is_ours = |parent: u32| {
        let ancestors = std::iter::successors(Some(parent), |id| parents.get(id).copied());
        ancestors.take(rows.len()).any(|id| id == us)
    };
    rows.iter().filter(|&&(id, parent, state)| state.starts_with('R') && id != ps && is_ours(parent)).count()
}

fn read_row(row: &str) -> Option<(u32, u32, &str)> {
    let mut words = row.split_whitespace();
    Some((words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?))
}

#[test]
fn only_our_own_descendants_count() {
    let table = "1 0 Ss\n10 1 R+\n11 10 S\n12 11 Rs\n13 10 R\n14 10 R\n20 1 R\n";
    assert_eq!(count_runnable(table, 10, 14), 2);
}
