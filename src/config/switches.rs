//! The servers that a client's files switch off by name.

use std::{collections::HashMap, sync::Arc};

use super::{
    ConfigFile,
    syntax::{Node, Value},
};
use crate::{
    base::Location,
    clients::{PlaceRole, Scope},
    target::config_change::KeyPath,
};

#[derive(Default)]
pub(super) struct Switches<'a> {
    anywhere: HashMap<&'a str, Location>,
    in_projects: HashMap<&'a str, Location>,
}

impl<'a> Switches<'a> {
    pub(super) fn of(files: &'a [Arc<ConfigFile>]) -> Self {
        let mut switches = Self::default();
        for file in files.iter().filter(|file| !file.is_left_out()) {
            let dialect = file.origin.dialect;
            for (_, section) in file.sections() {
                switches
                    .anywhere
                    .extend(listed(file, section, dialect.off_lists));
                switches
                    .in_projects
                    .extend(listed(file, section, dialect.project_off_lists));
                if file.origin.role == PlaceRole::Switches {
                    switches.anywhere.extend(not_enabled(file, section));
                }
            }
        }
        switches
    }

    /// Where the entry called `name`, in a file of `scope`, is switched off.
    pub(super) fn off(&self, name: &str, scope: Scope) -> Option<&Location> {
        let in_project = self
            .in_projects
            .get(name)
            .filter(|_| scope == Scope::Project);
        self.anywhere.get(name).or(in_project)
    }
}

fn listed<'a>(file: &ConfigFile, section: &'a Node, lists: &[&[&str]]) -> Vec<(&'a str, Location)> {
    let lists = lists.iter().filter_map(|keys| {
        let path: KeyPath = keys.iter().copied().collect();
        section.at(&path.0)
    });
    lists
        .flat_map(Node::items)
        .filter_map(|item| Some((item.text()?, file.location(&item.span))))
        .collect()
}

fn not_enabled<'a>(file: &ConfigFile, section: &'a Node) -> Vec<(&'a str, Location)> {
    let off = section.members().iter().filter(|switch| {
        let enabled = switch.node.get("enabled");
        enabled.is_some_and(|enabled| enabled.value == Value::Bool(false))
    });
    off.map(|switch| (switch.key.as_str(), file.location(&switch.key_span)))
        .collect()
}
