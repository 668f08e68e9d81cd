//! Checks several entries first, and then makes the call where [`one_write`] permits it.

use crate::{
    cli::Failure,
    mcp::Call,
    policy::one_write::{self, CallReach},
    rules::{Investigation, View, call::why_call_may_write},
};

/// The call, if checking `targets` as they are could make it write more than once.
pub fn at_risk(targets: &[Investigation]) -> Option<Call> {
    let options = &targets.first()?.options;
    if !one_write::is_at_risk(targets.iter().map(|it| &it.target), &options.allow) {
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
    let suspicions: Vec<_> = reached.iter().map(|it| why_call_may_write(&View::new(it))).collect();
    match one_write::reach(&suspicions) {
        CallReach::One => {}
        CallReach::SeveralReaders => again.iter_mut().for_each(|it| it.options.allow.write = false),
        CallReach::Refused => return Err(refusal(&again, &call.tool)),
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
