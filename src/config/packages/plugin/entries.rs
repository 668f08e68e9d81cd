//! The entries in one of a plugin's files, as its client takes them.

use std::collections::BTreeSet;

use super::KEY;
use crate::{
    clients::{Dialect, PlaceholderForm},
    config::{
        ConfigFile, is_server,
        packages::{
            Obstacle, ObstacleKind, PackagedServer,
            document::{Made, members_of},
        },
        placeholder,
        syntax::{Member, Node, Value},
        typing::is_of_type,
    },
    target::config_change::KeyPath,
};

#[derive(Clone, Debug, Default)]
pub(in crate::config::packages) struct Entries {
    /// Where they are. With none, under the usual key or else at the top.
    pub(super) place: Option<KeyPath>,
    /// The pattern of their names.
    pub(super) server_name: &'static str,
    /// The keys of the manifest's `userConfig`, if the client has such a thing.
    pub(super) declared: Option<BTreeSet<String>>,
    /// The required ones that have no value.
    pub(super) lacking: BTreeSet<String>,
    /// Variables that the client adds to each entry, from the plugin's settings.
    pub(super) variables: Vec<String>,
}

impl Entries {
    pub(super) fn at(&self, place: Option<KeyPath>) -> Self {
        Self {
            place,
            ..self.clone()
        }
    }

    pub(in crate::config::packages) fn servers(
        &self,
        plugin: &str,
        file: &ConfigFile,
    ) -> Vec<PackagedServer> {
        let Ok(root) = &file.root else {
            return Vec::new();
        };
        let place = match &self.place {
            Some(place) => place.clone(),
            None if root.get(KEY).is_some() => KeyPath::from_iter([KEY]),
            None => KeyPath::default(),
        };
        let members = root.at(&place.0).map(Node::effective_members);
        let entries = members.into_iter().flatten();
        // At the top, a file also has members such as `$schema`.
        let entries = entries.filter(|member| member.node.is_map() || !place.0.is_empty());
        let server = |written: &Member| {
            let mut member = written.clone();
            member.key = self
                .server_name
                .replace("{plugin}", plugin)
                .replace("{server}", &written.key);
            self.add_variables(&mut member);
            PackagedServer {
                path: place.key(&written.key),
                obstacle: self.unusable_setting(&written.node, file),
                member,
            }
        };
        entries.map(server).collect()
    }

    /// They go in as placeholders, so that one which only the client can read is known as such.
    fn add_variables(&self, entry: &mut Member) {
        if self.variables.is_empty() || entry.node.get("command").is_none() {
            return;
        }
        let made = Made(&entry.key_span);
        let added = self.variables.iter();
        let added = added.map(|name| made.member(name, made.text(format!("${{{name}}}"))));
        let env = added.chain(members_of(&entry.node, "env").iter().cloned());
        let env = made.map(env.collect());
        let env = made.map(env.effective_members().into_iter().cloned().collect());
        if let Value::Map(fields, _) = &mut entry.node.value {
            fields.retain(|field| field.key != "env");
            fields.push(made.member("env", env));
        }
    }

    /// The client drops a server that refers to a setting for which it has no value.
    fn unusable_setting(&self, entry: &Node, file: &ConfigFile) -> Option<Obstacle> {
        let declared = self.declared.as_ref()?;
        let mut used = Vec::new();
        collect_settings(entry, &mut used);
        if let Some((key, node)) = used.iter().find(|(key, _)| !declared.contains(key)) {
            let kind = ObstacleKind::invalid(
                format!("the entry uses `${{user_config.{key}}}`, which the manifest lacks"),
                format!("Declare `{key}` under `userConfig` in the manifest"),
            );
            return Some(kind.at(file.location(&node.span)));
        }
        used.retain(|(key, _)| self.lacking.contains(key));
        let location = file.location(&used.first()?.1.span);
        let keys: BTreeSet<_> = used.into_iter().map(|(key, _)| key).collect();
        Some(ObstacleKind::Unconfigured(keys.into_iter().collect()).at(location))
    }
}

/// Adds each setting that a string in `node` refers to, with that string.
fn collect_settings<'a>(node: &'a Node, used: &mut Vec<(String, &'a Node)>) {
    let found = placeholder::find(node.text().unwrap_or_default()).into_iter();
    let settings = found.filter(|it| it.form == PlaceholderForm::Setting);
    used.extend(settings.map(|it| (it.name, node)));
    let members = node.members().iter().map(|member| &member.node);
    for inner in node.items().iter().chain(members) {
        collect_settings(inner, used);
    }
}

/// Whether `entry` names a server, with values of the types that the client wants.
pub(super) fn is_well_formed(entry: &Node, dialect: &Dialect) -> bool {
    let has_its_type = |field: &Member| {
        let mut rows = dialect.strictness.rows_for(&field.key).peekable();
        rows.peek().is_none() || rows.any(|row| is_of_type(&field.node, row.holds))
    };
    let has_endpoint = entry.get("command").or(entry.get("type")).is_some();
    is_server(entry) && has_endpoint && entry.members().iter().all(has_its_type)
}
