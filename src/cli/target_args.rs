//! The options that name a server and lift gates, for every command that talks to one.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use super::{
    Failure,
    config_args::ConfigArgs,
    login_args::LoginArgs,
    output_args,
    remote_args::{RemoteArgs, parse_url},
};
use crate::{
    base::Host,
    engine::Inputs,
    policy::{Options, Permissions},
    rules::Investigation,
    target::{Endpoint, Launch, Remote, Target},
};

#[derive(clap::Args)]
pub struct TargetArgs {
    /// The URL of an HTTP server
    url: Option<String>,
    /// The command that starts a stdio server
    #[arg(last = true, conflicts_with = "url")]
    command: Vec<String>,
    /// The longest wait for one answer [default: 30, or the client's own limit if that is longer, up to 120]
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

type Variables = Vec<(String, String)>;

#[derive(Default, clap::Args)]
pub struct ProcessArgs {
    /// Set a variable for the server; a name alone passes on this shell's value
    #[arg(long, short, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Read variables for the server from a .env file
    #[arg(long, value_name = "FILE")]
    env_file: Vec<PathBuf>,
    /// Each file is read once for all entries, since it may be a pipe.
    #[arg(skip)]
    read_from_files: OnceLock<Result<Vec<Variables>, Failure>>,
    /// The folder to start the server in
    #[arg(long, value_name = "DIR", overrides_with = "cwd")]
    cwd: Option<PathBuf>,
}

#[derive(Default, clap::Args)]
pub struct AllowArgs {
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
    pub fn set_url(&mut self, url: String) -> Result<(), Failure> {
        let is_second = self.url.replace(url).is_some() || !self.command.is_empty();
        if is_second { Err("give one server: a URL or a command".into()) } else { Ok(()) }
    }

    pub fn names_a_server(&self) -> bool {
        self.url.is_some() || !self.command.is_empty() || self.config.names_a_config()
    }

    pub fn options(&self) -> Options {
        Options { timeout: self.timeout, allow: self.allow.permissions(), ..Options::default() }
    }

    /// One starting point for each server that the options name.
    pub fn load(&self, host: &Host, options: &Options) -> Result<Vec<Investigation>, Failure> {
        let mut targets = match self.endpoint(host)? {
            Some(_) if self.config.names_a_config() => {
                return Err("give one of a command, a URL and a config, not two".into());
            }
            Some(endpoint) => {
                let target = Target { client: self.config.client(), ..Target::from_endpoint(endpoint, host.clone()) };
                vec![Investigation::of_target(target, options.clone())]
            }
            None => self.config.load(host, options)?,
        };
        self.refuse_idle_options(&targets)?;
        for investigation in &mut targets {
            let mut target = investigation.target.clone();
            match &mut target.endpoint {
                Endpoint::Command(launch) => self.process.apply(launch, host)?,
                Endpoint::Url(remote) => {
                    self.remote.apply(remote, host)?;
                    self.login.apply(remote, host)?;
                }
                Endpoint::Absent => {}
            }
            investigation.evidence = investigation.unstarted_for(target);
        }
        Ok(targets)
    }

    /// Fails if one of `outputs` cannot be written, or is a file that checking `targets` reads.
    pub fn check_outputs(&self, outputs: &[&Path], targets: &[Investigation]) -> Result<(), Failure> {
        if outputs.is_empty() {
            return Ok(());
        }
        let (configs, entries) = match targets.first() {
            Some(first) if first.config.is_some() => self.config.sources(&first.target.host)?,
            _ => Default::default(),
        };
        let files = [configs, self.process.env_file.clone(), self.remote.ca_cert.clone()].concat();
        let inputs = Inputs { files, servers: targets.iter().chain(&entries).map(|server| &server.evidence).collect() };
        outputs.iter().try_for_each(|output| output_args::check_output(output, &inputs))
    }

    /// An option that applies to none of the servers must not pass in silence.
    fn refuse_idle_options(&self, targets: &[Investigation]) -> Result<(), Failure> {
        let has_command = targets.iter().any(|investigation| investigation.target.launch().is_some());
        let has_url = targets.iter().any(|investigation| investigation.target.remote().is_some());
        // An entry that is broken now may be of either kind once it is fixed.
        let has_unknown = targets.iter().any(|investigation| matches!(investigation.target.endpoint, Endpoint::Absent));
        match (has_command, has_url) {
            _ if has_unknown => Ok(()),
            (false, true) if self.process.is_given() => {
                Err("--env, --env-file and --cwd are for a command, not a URL".into())
            }
            (true, false) if self.remote.is_given() || self.login.is_given() => {
                Err("headers, credentials and certificates are for a URL; a command takes --env".into())
            }
            _ => Ok(()),
        }
    }

    /// The words of this command line, without its command or URL.
    pub fn other_words(&self) -> Vec<String> {
        let words = super::words().into_iter().skip(1).map(|word| word.to_string_lossy().into_owned());
        let options = words.take_while(|word| word != "--").filter(|word| Some(word) != self.url.as_ref());
        ["mcptriage".to_owned()].into_iter().chain(options).collect()
    }

    fn endpoint(&self, host: &Host) -> Result<Option<Endpoint>, Failure> {
        match (&self.url, self.command.as_slice()) {
            (Some(word), _) if !word.contains(':') || word.contains('\\') => {
                // The word is not repeated: it may be the rest of a credential that lacks its quotes.
                Err("a word is neither an option nor a URL; a command goes after `--`, and a config after `--config`"
                    .into())
            }
            (Some(url), _) => Ok(Some(Endpoint::Url(Box::new(Remote::new(parse_url(url)?))))),
            (None, words) => Ok(command(words, host)),
        }
    }
}

/// A command as this shell would start it.
pub fn command(words: &[String], host: &Host) -> Option<Endpoint> {
    let (program, args) = words.split_first()?;
    let (env, cwd) = (host.env.clone(), host.cwd.clone());
    Some(Endpoint::Command(Launch { program: program.clone(), args: args.to_vec(), env, cwd, ..Launch::default() }))
}

impl ProcessArgs {
    pub fn apply(&self, launch: &mut Launch, host: &Host) -> Result<(), Failure> {
        let read = || self.env_file.iter().map(|file| crate::target::env_file::read(file)).collect();
        for (name, value) in self.read_from_files.get_or_init(read).as_ref()?.iter().flatten() {
            launch.declare(name, value);
        }
        for setting in &self.env {
            match (setting.split_once('='), host.env.get(setting)) {
                (Some(("", _)), _) => return Err("--env needs a name before the `=`".into()),
                (Some((name, value)), _) => launch.declare(name, value),
                (None, Some(value)) => launch.declare(setting, value),
                (None, None) if setting.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_') => {
                    return Err("--env takes NAME=VALUE, or the name of one of this shell's variables".into());
                }
                (None, None) => {
                    return Err(format!("--env {setting}: this shell has no such variable; give NAME=VALUE"));
                }
            }
        }
        if let Some(folder) = &self.cwd {
            launch.cwd = host.cwd.join(folder);
        }
        Ok(())
    }

    fn is_given(&self) -> bool {
        !self.env.is_empty() || !self.env_file.is_empty() || self.cwd.is_some()
    }
}

impl AllowArgs {
    pub fn permissions(&self) -> Permissions {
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

pub fn seconds(text: &str) -> Result<Duration, String> {
    const DAY: f64 = 86_400.0;
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0 && *seconds <= DAY);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "expected a number of seconds above 0, and at most a day".to_owned())
}
