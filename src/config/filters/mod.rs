//! What a client's own allow and deny lists make of a server, and of its tools.

pub(super) mod agents;
mod servers;
mod tools;

use std::sync::Arc;

pub(crate) use self::{
    servers::{Ban, BanKind},
    tools::{ToolFilters, ToolList},
};
use super::{ConfigFile, syntax::Member};
use crate::{base::Location, clients::Filters, target::config_change::KeyPath};
pub(super) use servers::ban;

/// A filter as one file has it.
#[derive(Clone)]
pub(crate) struct Written<'a> {
    file: &'a ConfigFile,
    pub path: KeyPath,
    member: &'a Member,
}

impl Written<'_> {
    pub(crate) fn location(&self) -> Location {
        self.file.location(&self.member.key_span)
    }
}

/// What each of `files` has at `path`, in their order. A `*` there stands for any key.
fn settings<'a>(
    files: &'a [Arc<ConfigFile>],
    filters: &Filters,
    path: &[&str],
) -> Vec<Written<'a>> {
    let mut found = Vec::new();
    for file in files {
        let name = file.origin.path.file_name().unwrap_or_default();
        let Ok(root) = &file.root else { continue };
        if file.is_left_out() || !name.to_string_lossy().contains(filters.in_files) {
            continue;
        }
        let mut level = vec![(KeyPath::default(), root, None)];
        for step in path {
            let below = level.iter().flat_map(|(path, node, _)| {
                let members = node.effective_members().into_iter();
                members
                    .filter(|member| *step == "*" || member.key == *step)
                    .map(|member| (path.key(&member.key), &member.node, Some(member)))
            });
            level = below.collect();
        }
        found.extend(level.into_iter().filter_map(|(path, _, member)| {
            Some(Written {
                file,
                path,
                member: member?,
            })
        }));
    }
    found
}

/// Whether `text` fits `pattern`, in which a `*` stands for any text.
pub(super) fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inner) = text.strip_prefix(start).and_then(|it| it.strip_suffix(end)) else {
        return false;
    };
    middle
        .split('*')
        .try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))
        .is_some()
}
