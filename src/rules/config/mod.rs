//! Will the client read this entry as its author meant?

mod blame;

pub(crate) mod env_file;
pub(crate) mod fields;
pub(crate) mod file;
pub(crate) mod filters;
pub(crate) mod gates;
pub(crate) mod keys;
pub(crate) mod packages;
mod relative;
mod relocate;
mod remote;
pub(crate) mod samples;
pub(crate) mod shape;
mod spelling;
pub(crate) mod spoiled;
pub(crate) mod status;
pub(crate) mod strings;
pub(crate) mod surroundings;
pub(crate) mod trust;
pub(crate) mod unknown_client;
mod values;
pub(crate) mod variables;
pub(crate) mod words;

use std::ops::Deref;

use super::{RuleGroup, View};
use crate::{
    base::Location,
    config::{Setting, syntax::Span},
    evidence::entry::LiveEntry,
    target::config_change::KeyPath,
};

pub(crate) static GROUPS: &[RuleGroup] = groups![
    file,
    keys,
    status,
    packages,
    trust,
    spoiled,
    filters,
    shape,
    strings,
    words,
    variables,
    samples,
    env_file,
    fields,
    surroundings,
    unknown_client,
    gates
];

/// The source of a rule that rests on how clients differ.
const CLIENTS: &str = "https://modelcontextprotocol.io/docs/develop/connect-local-servers";
const DEBUGGING: &str = "https://modelcontextprotocol.io/docs/tools/debugging";

/// An entry that the client would use, with what the rules need around it.
#[derive(Clone, Copy)]
struct Subject<'a> {
    view: &'a View<'a>,
    live: LiveEntry<'a>,
}

impl<'a> Deref for Subject<'a> {
    type Target = LiveEntry<'a>;

    fn deref(&self) -> &LiveEntry<'a> {
        &self.live
    }
}

impl<'a> Subject<'a> {
    fn of(view: &'a View<'a>) -> Option<Self> {
        Some(Self {
            view,
            live: LiveEntry::of(view.evidence)?,
        })
    }

    fn at(&self, span: &Span) -> Location {
        self.file.location(span)
    }

    /// Where a string is in its entry: `env.TOKEN`, `args[2]`.
    fn label(&self, setting: &Setting) -> String {
        let steps = setting
            .path
            .0
            .get(self.entry.path.0.len()..)
            .unwrap_or_default();
        format!("`{}`", KeyPath(steps.to_vec()))
    }
}

/// `file:line`, to point at a place other than the finding's own.
fn reference(location: &Location) -> String {
    format!("{}:{}", location.file.display(), location.position().0)
}

fn quoted<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    crate::base::wording::list(names.into_iter().map(|name| format!("`{}`", name.as_ref())))
}
