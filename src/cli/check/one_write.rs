//! A call that needs `--allow-write` reaches one entry, or none.
//!
//! Only a server's list shows whether it has the tool, and whether that writes. So every entry is checked without
//! the call first.

use crate::{
    evidence::{Evidence, View},
    options::Call,
    rules::call::why_call_may_write,
    target::Endpoint,
};

use crate::cli::Failure;

/// The call, if checking `targets` as they are could make it write more than once.
pub fn at_risk(targets: &[Evidence]) -> Option<Call> {
    let options = &targets.first()?.options;
    let servers = targets.iter().filter(|evidence| !matches!(evidence.target.endpoint, Endpoint::Absent));
    if !options.allow.write || servers.count() < 2 {
        return None;
    }
    options.call.clone()
}

/// Makes `call` in the entries that have its tool, by handing them to `check`. Fails if it would write in several.
pub fn check_and_call(
    mut targets: Vec<Evidence>,
    call: &Call,
    check: impl Fn(Vec<Evidence>) -> Result<Vec<Evidence>, Failure>,
) -> Result<Vec<Evidence>, Failure> {
    targets.iter_mut().for_each(|evidence| evidence.options.call = None);
    let mut checked = check(targets)?;
    checked.iter_mut().for_each(|evidence| evidence.options.call = Some(call.clone()));

    let reached: Vec<&mut Evidence> =
        checked.iter_mut().filter(|evidence| View::new(evidence).tool(&call.tool).is_some()).collect();
    let mut again: Vec<Evidence> = reached.iter().map(|evidence| evidence.unstarted()).collect();
    if reached.len() > 1 {
        if reached.iter().any(|evidence| why_call_may_write(&View::new(evidence)).is_some()) {
            return Err(refusal(&again, &call.tool));
        }
        // A server may describe the tool differently the next time.
        again.iter_mut().for_each(|evidence| evidence.options.allow.write = false);
    }
    for (evidence, called) in reached.into_iter().zip(check(again)?) {
        *evidence = called;
    }
    Ok(checked)
}

fn refusal(entries: &[Evidence], tool: &str) -> Failure {
    let mut text = format!(
        "`{tool}` may change something, and {} entries have it, so none was called. \
         Pick one with --server, --client or --config:",
        entries.len()
    );
    for Evidence { target, .. } in entries {
        let (Some(client), Some(origin)) = (target.client, &target.origin) else { continue };
        let options = target.host.platform.command_line(["--server", &target.name, "--client", client.id]);
        text += &format!("\n  {options}  ({}:{})", origin.file.display(), origin.position().0);
    }
    text
}
