//! The variables that a client reads from files into its own environment.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use super::{FileOrigin, discover::folders_in_reach, file, places, syntax};
use crate::{
    base::{Env, Host},
    clients::{Scope, VariableFiles, VariableFormat},
};

/// What a client adds to the shell's variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct OwnVariables {
    /// Those that it has as it reads its config, and so fills placeholders with.
    pub for_itself: Env,
    /// Those that it has as it starts a server.
    pub for_servers: Env,
}

impl OwnVariables {
    /// The hosts that they exempt from a proxy. A proxy that they name is left out, since a
    /// project's file must not decide where a credential goes.
    pub(super) fn proxy_exemptions(&self) -> impl Iterator<Item = (String, String)> {
        let all = self.for_servers.iter();
        all.filter(|(name, _)| name.eq_ignore_ascii_case("no_proxy"))
            .map(|(name, value)| (name.clone(), value.clone()))
    }
}

impl FileOrigin {
    /// A project's files feed the user's own entries only if the project is trusted, since a
    /// variable can make a server run other code.
    pub(super) fn read_own_variables(&self, trusts_project: bool, host: &Host) -> OwnVariables {
        let Some(rules) = &self.client.launcher.variable_files else {
            return OwnVariables::default();
        };
        let with_project = trusts_project || self.scope == Scope::Project;
        let for_servers = self.read_variables(rules, with_project, host);
        let for_itself = if with_project && rules.reads_project_late {
            self.read_variables(rules, false, host)
        } else {
            for_servers.clone()
        };
        OwnVariables {
            for_itself,
            for_servers,
        }
    }

    fn read_variables(&self, rules: &VariableFiles, with_project: bool, host: &Host) -> Env {
        let paths = self.variable_paths(rules, with_project, host);
        let mut files = paths.iter().filter_map(|path| match rules.format {
            VariableFormat::Settings(key) if !path.ends_with(".env") => {
                self.variables_under(key, path)
            }
            _ => file::read_dotenv(path).ok(),
        });
        let mut variables: Env = match rules.format {
            VariableFormat::FirstDotenv => files.next().unwrap_or_default(),
            _ => files.rev().flatten().collect(),
        };
        variables.retain(|name, _| {
            !rules.skips.contains(&name.as_str())
                && (rules.beats_shell || host.variable(name).is_none())
        });
        variables
    }

    /// Every file that [`Self::read_own_variables`] may read.
    pub(super) fn variable_files(&self, host: &Host) -> Vec<PathBuf> {
        let rules = self.client.launcher.variable_files.as_ref();
        rules.map_or_else(Vec::new, |rules| self.variable_paths(rules, true, host))
    }

    /// The files that exist, from the highest precedence to the lowest.
    fn variable_paths(
        &self,
        rules: &VariableFiles,
        with_project: bool,
        host: &Host,
    ) -> Vec<PathBuf> {
        let current = self.client_folder(host);
        let mut found = Vec::new();
        for place in rules.places {
            if place.scope() != Scope::Project {
                found.extend(
                    places::paths(place, host, &[])
                        .into_iter()
                        .map(|path| (0, path)),
                );
            } else if with_project {
                for folder in folders_in_reach(place.reach, current, host) {
                    let depth = folder.components().count();
                    let paths = places::paths(place, host, &[folder]).into_iter();
                    found.extend(paths.map(|path| (depth, path)));
                }
            }
        }
        found.sort_by_key(|(depth, _)| Reverse(*depth));
        let mut paths: Vec<_> = found.into_iter().map(|(_, path)| path).collect();
        paths.retain(|path| path.exists());
        paths
    }

    fn variables_under(&self, key: &str, path: &Path) -> Option<Env> {
        let text = String::from_utf8(file::read(path).ok()?).ok()?;
        let root = syntax::parse(&text, self.dialect.syntax).ok()?;
        let members = key
            .split('.')
            .try_fold(&root, |node, key| node.get(key))?
            .members()
            .iter();
        let pairs = members.filter_map(|each| Some((each.key.clone(), each.node.scalar()?.into())));
        Some(pairs.collect())
    }
}
