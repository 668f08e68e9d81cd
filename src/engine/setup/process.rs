//! What the user gives a stdio server: variables, and a working directory.

use std::{path::PathBuf, sync::OnceLock};

use crate::{
    base::Host,
    target::{Endpoint, Launch, env_file},
};

type VariableList = Vec<(String, String)>;

#[derive(Clone, Default)]
pub(crate) struct ProcessSetup {
    /// These outrank the files' variables.
    pub variables: Vec<VariableSetting>,
    pub env_files: Vec<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// Each file is read once for all entries, since it may be a pipe.
    read_from_files: OnceLock<Result<Vec<VariableList>, String>>,
}

#[derive(Clone)]
pub(crate) enum VariableSetting {
    Set {
        name: String,
        value: String,
    },
    /// Pass on our own value of the variable with this name.
    Inherit(String),
}

impl ProcessSetup {
    pub(crate) fn new(
        variables: Vec<VariableSetting>,
        env_files: Vec<PathBuf>,
        cwd: Option<PathBuf>,
    ) -> Self {
        Self {
            variables,
            env_files,
            cwd,
            read_from_files: OnceLock::new(),
        }
    }

    pub(super) fn apply(&self, launch: &mut Launch, host: &Host) -> Result<(), String> {
        let files = self
            .read_from_files
            .get_or_init(|| self.read_files())
            .as_ref()?;
        for (name, value) in files.iter().flatten() {
            launch.declare(name, value);
        }
        for setting in &self.variables {
            let (name, value) = setting.resolve(host)?;
            launch.declare(name, value);
        }
        if let Some(folder) = &self.cwd {
            launch.cwd = host.cwd.join(folder);
        }
        Ok(())
    }

    pub(super) fn is_given(&self) -> bool {
        !self.variables.is_empty() || !self.env_files.is_empty() || self.cwd.is_some()
    }

    fn read_files(&self) -> Result<Vec<VariableList>, String> {
        self.env_files
            .iter()
            .map(|file| env_file::read(file))
            .collect()
    }
}

impl VariableSetting {
    fn resolve<'a>(&'a self, host: &'a Host) -> Result<(&'a str, &'a str), String> {
        match self {
            Self::Set { name, .. } if name.is_empty() => {
                Err("--env needs a name before the `=`".into())
            }
            Self::Set { name, .. } if name.contains('=') => {
                Err("a variable's name cannot hold `=`".into())
            }
            Self::Set { name, value } => Ok((name, value)),
            Self::Inherit(name) => match host.env.get(name) {
                Some(value) => Ok((name, value)),
                None if name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_') => Err(
                    "--env takes NAME=VALUE, or the name of one of this shell's variables".into(),
                ),
                None => Err(format!(
                    "--env {name}: this shell has no such variable; give NAME=VALUE"
                )),
            },
        }
    }
}

/// A command as this shell would start it. `None` if there are no words.
pub(crate) fn command(words: &[String], host: &Host) -> Option<Endpoint> {
    let (program, args) = words.split_first()?;
    Some(Endpoint::Command(Launch {
        program: program.clone(),
        args: args.to_vec(),
        env: host.env.clone(),
        cwd: host.cwd.clone(),
        ..Launch::default()
    }))
}
