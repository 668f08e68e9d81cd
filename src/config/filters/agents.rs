//! Agents that are defined in Markdown files. People switch a server's tools off in the config, and
//! on again for the one agent that needs them.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::Written;
use crate::{
    clients::{FilterPlace, Syntax, ToolFilterKind},
    config::{
        ConfigFile, FileOrigin,
        file::read_values,
        syntax::{self, BYTE_ORDER_MARK, Node},
    },
};

/// No more files and folders are looked at, which also ends a loop of links.
const MOST: usize = 1000;

/// The agents' front matter. Nothing is read unless `root` has switches that they could undo.
pub(in crate::config) fn read(origin: &FileOrigin, root: &Node) -> Vec<ConfigFile> {
    let mut has_switches = false;
    let mut folders = BTreeSet::new();
    for filter in origin.dialect.filters.tools {
        match (filter.place, filter.kind) {
            (FilterPlace::Settings([key, ..]), ToolFilterKind::Switches) => {
                has_switches |= root.get(key).is_some();
            }
            (FilterPlace::Agents { folders: names, .. }, _) => {
                for base in origin.path.parent().into_iter().chain([&*origin.project]) {
                    folders.extend(names.iter().map(|name| base.join(name)));
                }
            }
            _ => {}
        }
    }
    if !has_switches {
        return Vec::new();
    }
    let paths = markdown_files(folders.into_iter().collect());
    paths.filter_map(|path| agent(origin, path)).collect()
}

/// What each agent of `file` has under `key`.
pub(super) fn settings<'a>(file: &'a ConfigFile, key: &str) -> impl Iterator<Item = Written<'a>> {
    file.agents.iter().filter_map(move |agent| {
        Some(Written {
            file: agent,
            path: [key].into_iter().collect(),
            member: agent.root.as_ref().ok()?.member(key)?,
        })
    })
}

fn markdown_files(mut pending: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let all = std::iter::from_fn(move || {
        let path = pending.pop()?;
        let inside = fs::read_dir(&path).into_iter().flatten().flatten();
        pending.extend(inside.take(MOST).map(|entry| entry.path()));
        Some(path)
    });
    all.take(MOST).filter(|path| is_markdown(path))
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn agent(origin: &FileOrigin, path: PathBuf) -> Option<ConfigFile> {
    let text = read_values(&path).ok()?;
    let opened = text
        .trim_start_matches(BYTE_ORDER_MARK)
        .strip_prefix("---")?;
    let (front_matter, _) = opened.split_once("\n---")?;
    Some(ConfigFile {
        origin: FileOrigin {
            path,
            ..origin.clone()
        },
        text: front_matter.into(),
        root: syntax::parse(front_matter, Syntax::Yaml),
        is_edited: false,
        agents: Vec::new(),
        packaged: Vec::new(),
        destination: None,
    })
}
