//! A call that needs `--allow-write` reaches one entry, or none.
//!
//! Only a server's list shows whether it has the tool, and whether that writes. So every entry is checked without
//! the call first.

use crate::{
    mcp::Call,
    rules::{Investigation, View, call::why_call_may_write},
    target::Endpoint,
};

use crate::cli::Failure;

/// The call, if checking `targets` as they are could make it write more than once.
pub fn at_risk(targets: &[Investigation]) -> Option<Call> {
    let options = &targets.first()?.options;
    let servers = targets.iter().filter(|investigation| !matches!(investigation.target.endpoint, Endpoint::Absent));
    if !options.allow.write || servers.count() < 2 {
        return None;
    }
    options.call.clone()
}

/// Makes `call` in the entries that have its tool, by handing them to `check`. Fails if it would write in several.
pub fn check_and_call(
    mut targets: Vec<Investigation>,
    call: &Call,
    check: impl Fn(Vec<Investigation>) -> Result<Vec<Investigation>, Failure>,
) -> Result<Vec<Investigation>, Failure> {
    targets.iter_mut().for_each(|investigation| investigation.options.call = None);
    let mut checked = check(targets)?;
    checked.iter_mut().for_each(|investigation| investigation.options.call = Some(call.clone()));

    let reached: Vec<&mut Investigation> =
        checked.iter_mut().filter(|investigation| View::new(investigation).tool(&call.tool).is_some()).collect();
    let mut again: Vec<Investigation> = reached.iter().map(|investigation| investigation.unstarted()).collect();
    if reached.len() > 1 {
        if reached.iter().any(|investigation| why_call_may_write(&View::new(investigation)).is_some()) {
            return Err(refusal(&again, &call.tool));
        }
        // A server may describe the tool differently the next time.
        again.iter_mut().for_each(|investigation| investigation.options.allow.write = false);
    }
    for (investigation, called) in reached.into_iter().zip(check(again)?) {
        *investigation = called;
    }
    Ok(checked)
}

fn refusal(entries: &[Investigation], tool: &str) -> Failure {
    let mut text = format!(
        "`{tool}` may change something, and {} entries have it, so none was called. \
         Pick one with --server, --client or --config:",
        entries.len()
    );
    for target in entries.iter().map(|entry| &entry.target) {
        let (Some(client), Some(origin)) = (target.client, &target.origin) else { continue };
        let options = target.host.platform.command_line(["--server", &target.name, "--client", client.id]);
        text += &format!("\n  {options}  ({}:{})", origin.file.display(), origin.position().0);
    }
    text
}
