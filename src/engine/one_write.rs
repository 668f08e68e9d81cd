//! Checks several entries first, and then makes the call where [`one_write`] permits it.

use crate::{
    mcp::Operation,
    policy::{
        one_write::{self, CallReach},
        operations,
    },
    rules::Investigation,
};

/// Checks `targets` by handing them to `check_each`, in two rounds if one of their operations could
/// write in several. If it would, nothing is performed, and `refuse` makes the error from the
/// reason.
pub(crate) fn check<E>(
    targets: Vec<Investigation>,
    check_each: impl Fn(Vec<Investigation>) -> Result<Vec<Investigation>, E>,
    refuse: fn(String) -> E,
) -> Result<Vec<Investigation>, E> {
    match at_risk(&targets) {
        Some(list) => check_then_perform(targets, &list, check_each, refuse),
        None => check_each(targets),
    }
}

/// The operations, if checking `targets` as they are could make one of them write more than once.
fn at_risk(targets: &[Investigation]) -> Option<Vec<Operation>> {
    let options = &targets.first()?.options;
    if options.operations.is_empty()
        || !one_write::is_at_risk(targets.iter().map(|entry| &entry.target), &options.allow)
    {
        return None;
    }
    Some(options.operations.clone())
}

/// Performs `list` in the entries that have its tools, by handing them to `check`. Fails if it
/// would write in several.
fn check_then_perform<E>(
    mut targets: Vec<Investigation>,
    list: &[Operation],
    check: impl Fn(Vec<Investigation>) -> Result<Vec<Investigation>, E>,
    refuse: fn(String) -> E,
) -> Result<Vec<Investigation>, E> {
    for investigation in &mut targets {
        investigation.options.operations.clear();
    }
    let mut checked = check(targets)?;
    for investigation in &mut checked {
        investigation.options.operations = list.to_vec();
    }

    let reached: Vec<&mut Investigation> = checked
        .iter_mut()
        .filter(|investigation| has_called_tools(investigation))
        .collect();
    let mut again: Vec<Investigation> = reached
        .iter()
        .map(|investigation| investigation.unstarted())
        .collect();
    let writing: Vec<_> = reached
        .iter()
        .map(|investigation| operations::first_writing(&investigation.situation()))
        .collect();
    let suspicions: Vec<_> = writing
        .iter()
        .map(|call| Some(call.as_ref()?.suspicion.clone()))
        .collect();
    match one_write::reach(&suspicions) {
        CallReach::One => {}
        CallReach::SeveralReaders => {
            for investigation in &mut again {
                investigation.options.allow.write = false;
            }
        }
        CallReach::Refused => {
            let tool = writing.iter().flatten().next().map(|call| call.name());
            return Err(refuse(refusal(&again, tool.unwrap_or_default())));
        }
    }
    for (investigation, called) in reached.into_iter().zip(check(again)?) {
        *investigation = called;
    }
    Ok(checked)
}

fn has_called_tools(investigation: &Investigation) -> bool {
    let situation = investigation.situation();
    investigation
        .options
        .calls()
        .all(|call| situation.tool(&call.tool).is_some())
}

fn refusal(entries: &[Investigation], tool: &str) -> String {
    let mut text = format!(
        "`{tool}` may change something, and {} entries have it, so none was called. \
         Pick one with --server, --client or --config:",
        entries.len()
    );
    for target in entries.iter().map(|entry| &entry.target) {
        let (Some(client), Some(origin)) = (target.client, &target.origin) else {
            continue;
        };
        let words = ["--server", &target.name, "--client", client.id];
        let options = target.host.platform.command_line(words);
        text += &format!(
            "\n  {options}  ({}:{})",
            origin.file.display(),
            origin.position().0
        );
    }
    text
}
