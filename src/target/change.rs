//! The one thing that an experiment or a fix changes.

use std::path::PathBuf;

use super::{Endpoint, RemoteChange, Target, config_change::ConfigChange, script_fix::ScriptFix};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    /// Sets variables to values that are written out.
    SetEnv(Vec<(String, String)>),
    /// Passes on variables from the user's shell. Their values are never shown or written.
    InheritEnv(Vec<String>),
    Command {
        program: String,
        args: Vec<String>,
    },
    Cwd(PathBuf),
    Remote(RemoteChange),
    /// A trial leaves the file alone, and starts it as if it were fixed.
    Script(ScriptFix),
    /// An edit of the config file's text.
    Config(ConfigChange),
}

impl Change {
    pub(crate) fn set_env(name: &str, value: &str) -> Self {
        Self::SetEnv(vec![(name.to_owned(), value.to_owned())])
    }

    /// Changes `target`. An edit of a config does nothing here: the target has to be read again
    /// from the edited text.
    pub(crate) fn apply(&self, target: &mut Target) {
        match (self, &mut target.endpoint) {
            (Self::SetEnv(pairs), Endpoint::Command(launch)) => {
                for (name, value) in pairs {
                    launch.declare(name, value);
                }
            }
            (Self::InheritEnv(names), Endpoint::Command(launch)) => {
                for name in names {
                    if let Some((name, value)) = target.host.env.get_key_value(name) {
                        launch.declare(name, value);
                    }
                }
            }
            (Self::Command { program, args }, Endpoint::Command(launch)) => {
                launch.program = program.clone();
                launch.args = args.clone();
            }
            (Self::Cwd(folder), Endpoint::Command(launch)) => launch.cwd = folder.clone(),
            (Self::Script(fix), Endpoint::Command(launch)) => launch.script_fixes.push(fix.clone()),
            (Self::Remote(change), Endpoint::Url(remote)) => change.apply(remote),
            _ => {}
        }
    }
}
