//! The options that choose servers from clients' configs.

use std::path::PathBuf;

use super::CommandError;
use crate::{
    base::{Env, Host},
    clients::{self, Profile},
    config::Selection,
};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Clients and their configs")]
pub(crate) struct ConfigArgs {
    /// Check the servers in this config, plugin, .mcpb bundle or server.json, in place of all that are found
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,

    /// Behave as this client, and look only in its configs
    #[arg(long, value_name = "NAME", value_parser = client_parser())]
    client: Option<&'static Profile>,

    /// Check only the entry with this name
    #[arg(long, value_name = "NAME")]
    server: Vec<String>,

    /// Read machine-wide configs too
    #[arg(long)]
    system: bool,

    /// Fill VS Code's ${input:ID}, or a package's setting, from a variable of this shell
    #[arg(long, value_name = "ID=VARIABLE")]
    input: Vec<String>,

    /// Let the current project's configs run their commands
    #[arg(long)]
    pub trust_project: bool,

    /// Show the proven fixes as a diff of the config, and apply them once you agree
    #[arg(long)]
    pub fix: bool,

    /// Start discovered entries and apply --fix without asking; it lifts no other gate
    #[arg(long, short)]
    pub yes: bool,

    #[arg(skip)]
    _scratch: ScratchRemoval,
}

/// Removes packages' temporary folders as the command ends, since it does not free its evidence.
#[derive(Default)]
struct ScratchRemoval;

impl Drop for ScratchRemoval {
    fn drop(&mut self) {
        crate::config::packages::scratch::remove_all();
    }
}

impl ConfigArgs {
    /// Whether an option was given that makes no sense beside a command or a URL.
    pub(crate) fn names_a_config(&self) -> bool {
        !(self.config.is_empty() && self.server.is_empty() && self.input.is_empty())
            || self.system
            || self.fix
    }

    pub(crate) fn selection(&self, host: &Host) -> Result<Selection, CommandError> {
        super::runtime::guard_scratch_folders();
        Ok(Selection {
            files: self.config.clone(),
            client: self.client,
            servers: self.server.clone(),
            system: self.system,
            inputs: self.inputs(host)?,
            trusts_project: self.trust_project,
        })
    }

    fn inputs(&self, host: &Host) -> Result<Env, CommandError> {
        self.input
            .iter()
            .map(|pair| read_input(pair, host))
            .collect()
    }
}

/// The full id and the value of one `--input`.
fn read_input(pair: &str, host: &Host) -> Result<(String, String), CommandError> {
    let (id, variable) = pair.rsplit_once('=').ok_or("--input takes ID=VARIABLE")?;
    let Some(value) = host.env.get(variable) else {
        // What follows the `=` is not repeated: it may be the value, typed by mistake.
        return Err(format!(
            "--input {id}: that variable is not set in this shell"
        ));
    };
    let id = if id.contains(':') {
        id.to_owned()
    } else {
        format!("input:{id}")
    };
    Ok((id, value.clone()))
}

fn client_parser() -> impl TypedValueParser<Value = &'static Profile> {
    let names = PossibleValuesParser::new(
        clients::selectable().map(|client| PossibleValue::new(client.id)),
    );
    names.try_map(|id| clients::parse(&id))
}
