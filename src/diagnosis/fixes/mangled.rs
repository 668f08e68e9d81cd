//! Fixes that would name a path which is not UTF-8.

use crate::{
    base::Layer,
    rules::{Finding, launch::encoding::is_mangled},
    target::Change,
};

/// Keeps a fix from naming, trying or writing a path that has lost bytes on its way into text.
pub(crate) fn withdraw(finding: &mut Finding) {
    if !matches!(finding.layer, Layer::Config | Layer::Launch) {
        return;
    }
    let Some(fix) = &mut finding.fix else {
        return;
    };
    if !is_mangled(&fix.summary) && !fix.change.as_ref().is_some_and(writes_mangled_text) {
        return;
    }
    let advice = with_new_names(&fix.summary);
    fix.summary = format!(
        "Part of the path is not UTF-8, so no config can spell it. Rename that part first. {advice}"
    );
    fix.change = None;
}

fn writes_mangled_text(change: &Change) -> bool {
    match change {
        Change::Cwd(directory) => directory.to_str().is_none(),
        Change::SetEnv(pairs) => pairs.iter().any(|(_, value)| is_mangled(value)),
        Change::Command { program, args } => {
            is_mangled(program) || args.iter().any(|arg| is_mangled(arg))
        }
        Change::Config(change) => is_mangled(&format!("{:?}", change.edits)),
        Change::Script(fix) => fix.path.to_str().is_none(),
        Change::InheritEnv(_) | Change::Remote(_) => false,
    }
}

/// `text` with a stand-in for each mangled part of a path.
fn with_new_names(text: &str) -> String {
    const SEPARATORS: [char; 4] = ['/', '\\', '`', '\''];
    let mut renamed = String::new();
    for part in text.split_inclusive(SEPARATORS) {
        let name = part.trim_end_matches(SEPARATORS);
        renamed.push_str(if is_mangled(name) { "NEW_NAME" } else { name });
        renamed.push_str(&part[name.len()..]);
    }
    renamed
}
