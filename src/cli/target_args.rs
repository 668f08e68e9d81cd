//! The options that name a server and lift gates, for every command that talks to one.

use std::{path::PathBuf, time::Duration};

use super::{
    CommandError, config_args::ConfigArgs, login_args::LoginArgs, remote_args::RemoteArgs,
};
use crate::{
    base::{Host, limits::LONGEST_WAIT},
    engine::setup::{ProcessSetup, ServerChoice, ServerSetup, VariableSetting},
    policy::{Options, Permissions},
};

#[derive(clap::Args)]
pub(crate) struct TargetArgs {
    /// The URL of an HTTP server
    url: Option<String>,
    /// The command that starts a stdio server
    #[arg(last = true, conflicts_with = "url")]
    command: Vec<String>,
    /// The longest wait for one answer [default: 30, or the client's own limit if that is longer,
    /// up to 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten, next_help_heading = "A stdio server")]
    process: ProcessArgs,
    #[command(flatten, next_help_heading = "An HTTP server")]
    remote: RemoteArgs,
    #[command(flatten, next_help_heading = "Logging in")]
    login: LoginArgs,
    #[command(flatten, next_help_heading = "Clients' configs")]
    pub config: ConfigArgs,
    #[command(flatten, next_help_heading = "Permissions")]
    allow: AllowArgs,
}

#[derive(Default, clap::Args)]
pub(crate) struct ProcessArgs {
    /// Set a variable for the server; a name alone passes on this shell's value
    #[arg(long, short, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Read variables for the server from a .env file
    #[arg(long, value_name = "FILE")]
    env_file: Vec<PathBuf>,
    /// The folder to start the server in
    #[arg(long, value_name = "DIR", overrides_with = "cwd")]
    cwd: Option<PathBuf>,
}

#[derive(Default, clap::Args)]
pub(crate) struct AllowArgs {
    /// Contact this host, although it is not this machine
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Let npx, uvx and the like download an unpinned version
    #[arg(long)]
    allow_install: bool,
    /// Call the named tool although it writes, sends, deletes or executes
    #[arg(long)]
    allow_write: bool,
    /// Go on past an unstable tool list or a secret in the logs
    #[arg(long)]
    keep_going: bool,
    /// Let experiments pass on secrets from this shell that the client withholds
    #[arg(long)]
    share_env: bool,
}

impl TargetArgs {
    pub(crate) fn set_url(&mut self, url: String) -> Result<(), CommandError> {
        let is_second = self.url.replace(url).is_some() || !self.command.is_empty();
        if is_second {
            Err("give one server: a URL or a command".into())
        } else {
            Ok(())
        }
    }

    pub(crate) fn names_a_server(&self) -> bool {
        self.url.is_some() || !self.command.is_empty() || self.config.names_a_config()
    }

    pub(crate) fn options(&self) -> Options {
        let allow = Permissions {
            discovered: self.config.yes,
            project: self.config.trust_project,
            ..self.allow.permissions()
        };
        Options {
            timeout: self.timeout,
            allow,
            ..Options::default()
        }
    }

    pub(crate) fn setup(&self, host: &Host) -> Result<ServerSetup, CommandError> {
        let choice = self.choice()?;
        if !matches!(choice, ServerChoice::Configs) && self.config.names_a_config() {
            return Err("give one of a command, a URL and a config, not two".into());
        }
        Ok(ServerSetup {
            choice,
            selection: self.config.selection(host)?,
            process: self.process.setup(),
            http: self.remote.setup(self.login.setup()),
        })
    }

    /// The words of this command line, without its command or URL.
    pub(crate) fn other_words(&self) -> Vec<String> {
        let words = super::words()
            .into_iter()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned());
        let options = words
            .take_while(|word| word != "--")
            .filter(|word| Some(word) != self.url.as_ref());
        ["mcptriage".to_owned()]
            .into_iter()
            .chain(options)
            .collect()
    }

    fn choice(&self) -> Result<ServerChoice, CommandError> {
        match &self.url {
            Some(word) if !word.contains(':') || word.contains('\\') => {
                // The word is not repeated: it may be the rest of a credential that lacks its
                // quotes.
                Err(
                    "a word is neither an option nor a URL; a command goes after `--`, and a \
                     config after `--config`"
                        .into(),
                )
            }
            Some(url) => Ok(ServerChoice::Url(url.clone())),
            None if self.command.is_empty() => Ok(ServerChoice::Configs),
            None => Ok(ServerChoice::Command(self.command.clone())),
        }
    }
}

impl ProcessArgs {
    fn setup(&self) -> ProcessSetup {
        let variables = self.env.iter().map(|word| variable_setting(word)).collect();
        ProcessSetup::new(variables, self.env_file.clone(), self.cwd.clone())
    }
}

fn variable_setting(word: &str) -> VariableSetting {
    match word.split_once('=') {
        Some((name, value)) => VariableSetting::Set {
            name: name.to_owned(),
            value: value.to_owned(),
        },
        None => VariableSetting::Inherit(word.to_owned()),
    }
}

impl AllowArgs {
    pub(crate) fn permissions(&self) -> Permissions {
        Permissions {
            hosts: self.allow_host.clone(),
            install: self.allow_install,
            write: self.allow_write,
            keep_going: self.keep_going,
            share_env: self.share_env,
            ..Permissions::default()
        }
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 && seconds <= LONGEST_WAIT.as_secs_f64() => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err("expected a number of seconds above 0, and at most a day".to_owned()),
    }
}
