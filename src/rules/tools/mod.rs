//! Is the capability declared, the list stable, each schema valid?

pub(crate) mod baseline;
pub(crate) mod catalogue;
pub(crate) mod definitions;
mod excuses;
mod hazard;
pub(crate) mod listing;
pub(crate) mod names;
pub(crate) mod null_cursor;
mod other_lists;
pub(crate) mod pages;
pub(crate) mod portable;
pub(crate) mod sizes;
pub(crate) mod stability;
mod table;
pub(crate) mod together;
pub(crate) mod visibility;

pub(crate) use hazard::{client_of, describe_limit};

pub(crate) use table::{EffectRow, portability};

pub(crate) use crate::clients::tool_limits::LimitEffect;

use super::{RuleGroup, View};
use crate::{
    base::wording::{count, list},
    mcp::Tool,
};

pub(crate) static GROUPS: &[RuleGroup] = groups![
    listing,
    null_cursor,
    stability,
    definitions,
    catalogue,
    portable,
    names,
    sizes,
    pages,
    visibility
];

/// The tools to judge. A list that never came to its end has a finding already, and may repeat
/// itself.
fn listed<'a, 'v>(view: &'v View<'a>) -> &'v [&'a Tool] {
    view.listing()
        .filter(|listing| listing.is_complete())
        .map_or(&[], |listing| &listing.tools)
}

/// The subject of a message about the named tools, and the verb that agrees with it:
/// `` `sum` has``.
fn subject<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.into_iter().collect();
    names.dedup();
    match names.as_slice() {
        [name] => format!("{} has", label(name)),
        [_, _] => format!("{} have", list(names.iter().map(|name| label(name)))),
        _ => format!("{} have", count(names.len(), "tool")),
    }
}

fn label(name: &str) -> String {
    if name.is_empty() {
        "an unnamed tool".to_owned()
    } else {
        format!("`{name}`")
    }
}

/// The first few of a finding's cases, and how many are left out.
pub(super) fn examples(mut cases: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = cases.by_ref().take(3).collect();
    match cases.len() {
        0 | 1 => lines.extend(cases),
        more => lines.push(format!("and {more} more")),
    }
    lines
}
