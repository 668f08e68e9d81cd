//! From the servers that the user named, and what they gave them, to one investigation for each.
//!
//! The command line and the library both start here. A refusal names the command line's option.

mod criteria;
mod http;
mod login;
mod process;

use std::{collections::HashMap, path::PathBuf};

pub(crate) use criteria::{parse_code, read_baseline};
pub(crate) use http::{HttpSetup, parse_url, read_authorities};
pub(crate) use login::LoginSetup;
pub(crate) use process::{ProcessSetup, VariableSetting, command};

use super::launch::installed_release;
use crate::{
    base::Host,
    config::{self, Selection},
    diagnosis::Diagnosis,
    policy::Options,
    rules::{Investigation, config::status::DISABLED},
    target::{Endpoint, Remote, Target},
};

#[derive(Clone, Default)]
pub(crate) struct ServerSetup {
    pub choice: ServerChoice,
    /// The entries, for [`ServerChoice::Configs`]. Its client applies to a command or a URL too.
    pub selection: Selection,
    pub process: ProcessSetup,
    pub http: HttpSetup,
}

#[derive(Clone, Default)]
pub(crate) enum ServerChoice {
    /// The program and its arguments.
    Command(Vec<String>),
    Url(String),
    #[default]
    Configs,
}

impl ServerSetup {
    /// One starting point for each server. Nothing is started or contacted.
    pub(crate) fn load(
        &self,
        host: &Host,
        options: &Options,
    ) -> Result<Vec<Investigation>, String> {
        let mut targets = match &self.choice {
            ServerChoice::Command(words) => {
                let endpoint = command(words, host).ok_or("the command is empty")?;
                vec![self.without_config(endpoint, host, options)]
            }
            ServerChoice::Url(url) => {
                let endpoint = Endpoint::Url(Box::new(Remote::new(parse_url(url)?)));
                vec![self.without_config(endpoint, host, options)]
            }
            ServerChoice::Configs => self.entries(host, options)?,
        };
        self.refuse_idle_settings(&targets)?;
        let mut releases = HashMap::new();
        for investigation in &mut targets {
            let mut target = investigation.target.clone();
            target.client_release = *releases
                .entry(target.client.map(|client| client.id))
                .or_insert_with(|| installed_release(&target));
            match &mut target.endpoint {
                Endpoint::Command(launch) => self.process.apply(launch, host)?,
                Endpoint::Url(remote) => self.http.apply(remote, host)?,
                Endpoint::Absent => {}
            }
            investigation.evidence = investigation.unstarted_for(target);
            if investigation.config.is_none() {
                let file = super::launch::source_file(&investigation.target);
                investigation.evidence.record_file(file);
            }
        }
        Ok(targets)
    }

    /// The server of a `command` that takes only one.
    pub(crate) fn load_one(
        &self,
        command: &str,
        host: &Host,
        options: &Options,
    ) -> Result<Investigation, String> {
        let Ok([investigation]) = <[Investigation; 1]>::try_from(self.load(host, options)?) else {
            return Err(format!(
                "{command} checks one server: give a URL, a command after `--`, or an entry's \
                 name with --server"
            ));
        };
        // Such an entry would pass, although nothing was started.
        let is_absent = matches!(investigation.target.endpoint, Endpoint::Absent);
        if is_absent && !has_fault(&investigation) {
            return Err(
                "that entry is switched off or cannot be checked; `mcptriage check` says why"
                    .into(),
            );
        }
        Ok(investigation)
    }

    /// The files that loading reads, and all the entries in them, those that the selection leaves
    /// out included.
    pub(crate) fn sources(
        &self,
        host: &Host,
    ) -> Result<(Vec<PathBuf>, Vec<Investigation>), String> {
        let mut files = [self.process.env_files.clone(), self.http.ca_files.clone()].concat();
        let ServerChoice::Configs = self.choice else {
            return Ok((files, Vec::new()));
        };
        let selection = Selection {
            servers: Vec::new(),
            ..self.selection.clone()
        };
        files.extend(config::files(&selection, host));
        Ok((files, super::load(&selection, host, &Options::default())?))
    }

    fn without_config(&self, endpoint: Endpoint, host: &Host, options: &Options) -> Investigation {
        let target = Target {
            client: self.selection.client,
            ..Target::from_endpoint(endpoint, host.clone())
        };
        Investigation::of_target(target, options.clone())
    }

    fn entries(&self, host: &Host, options: &Options) -> Result<Vec<Investigation>, String> {
        let mut options = options.clone();
        options.is_entry_named = !self.selection.servers.is_empty();
        // Whoever names an entry has approved it.
        options.allow.discovered |= options.is_entry_named;
        super::load(&self.selection, host, &options)
    }

    /// A setting that applies to none of the servers must not pass in silence.
    fn refuse_idle_settings(&self, targets: &[Investigation]) -> Result<(), String> {
        // An entry that is broken may be of either kind once it is fixed.
        let has_broken = targets
            .iter()
            .any(|investigation| matches!(investigation.target.endpoint, Endpoint::Absent));
        if has_broken {
            return Ok(());
        }
        let has_command = targets
            .iter()
            .any(|investigation| investigation.target.launch().is_some());
        let has_url = targets
            .iter()
            .any(|investigation| investigation.target.remote().is_some());
        if has_url && !has_command && self.process.is_given() {
            return Err("--env, --env-file and --cwd are for a command, not a URL".into());
        }
        if has_command && !has_url && self.http.is_given() {
            return Err(
                "headers, credentials and certificates are for a URL; a command takes --env".into(),
            );
        }
        Ok(())
    }
}

/// Whether more is wrong with an entry than that it is switched off.
fn has_fault(investigation: &Investigation) -> bool {
    Diagnosis::new(investigation)
        .root_cause()
        .is_some_and(|cause| cause.rule != &DISABLED)
}
