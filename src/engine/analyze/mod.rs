//! From a recording, a client's log or pasted stderr to one investigation for each server in it.

mod files;
mod merge;
mod several;

use std::{collections::BTreeSet, fmt::Display, io::Read, path::Path};

pub(crate) use files::RECENT_DAYS;
pub(crate) use several::{Analysis, Inputs};

use crate::{
    base::{self, Host, wording},
    diagnosis::Diagnosis,
    evidence::Evidence,
    policy::{Mode, Options},
    recording::{self, DatedStart, ReadError, Starts},
    rules::{Investigation, View},
};

pub(crate) enum HistoryInput<'a> {
    File(&'a Path),
    /// `name` stands for it in a refusal.
    Stream {
        name: &'a str,
        bytes: &'a mut dyn Read,
    },
}

/// The servers in `input`, or those with the name `only`. Nothing is started or contacted.
pub(crate) fn load(
    input: HistoryInput,
    only: Option<&str>,
    starts: Starts,
    options: &Options,
) -> Result<Vec<Investigation>, String> {
    let name = input.name();
    let starts = input.read(starts).map_err(|error| refusal(name, error))?;
    let servers = starts
        .into_iter()
        .map(|start| investigation(start.evidence, options));
    select(servers.collect(), only, options)
}

/// Those of `servers` with the name `only`, if they can show what `options` asks about.
pub(crate) fn select(
    mut servers: Vec<Investigation>,
    only: Option<&str>,
    options: &Options,
) -> Result<Vec<Investigation>, String> {
    if let Some(only) = only {
        keep_named(&mut servers, only)?;
    }
    let asks_about_tools = !options.expect_tools.is_empty() || options.baseline.is_some();
    if asks_about_tools && servers.iter().all(passes_without_tools) {
        return Err(
            "it holds no list of tools, so --expect-tool and --baseline cannot be checked".into(),
        );
    }
    Ok(servers)
}

fn investigation(evidence: Evidence, options: &Options) -> Investigation {
    let options = Options {
        mode: Mode::Analyze,
        ..options.clone()
    };
    Investigation::new(evidence, options)
}

fn refusal(input: impl Display, why: impl Display) -> String {
    format!("cannot analyze {input}: {why}")
}

impl HistoryInput<'_> {
    fn name(&self) -> String {
        match self {
            Self::File(file) => file.display().to_string(),
            Self::Stream { name, .. } => (*name).to_owned(),
        }
    }

    fn read(self, starts: Starts) -> Result<Vec<DatedStart>, ReadError> {
        match self {
            Self::File(file) => {
                let mut servers = match recording::read_database(file, &Host::current()) {
                    Some(servers) => servers,
                    None => decode(&mut base::files::open(file)?, Some(file), starts)?,
                };
                for server in &mut servers {
                    server.evidence.record_file(Some(file.to_owned()));
                }
                Ok(servers)
            }
            Self::Stream { bytes, .. } => decode(bytes, None, starts),
        }
    }
}

fn decode(
    bytes: &mut dyn Read,
    file: Option<&Path>,
    starts: Starts,
) -> Result<Vec<DatedStart>, ReadError> {
    recording::read(
        recording::lines::decoded(bytes),
        file,
        &Host::current(),
        starts,
    )
}

fn keep_named(servers: &mut Vec<Investigation>, name: &str) -> Result<(), String> {
    let names = servers.iter().map(|server| &server.target.name);
    let names: BTreeSet<_> = names.collect();
    let names = wording::list(names.iter().map(|name| format!("`{name}`")));
    servers.retain(|server| server.target.name == name);
    if servers.is_empty() {
        return Err(format!("it holds no server named `{name}`, only {names}"));
    }
    Ok(())
}

fn passes_without_tools(server: &Investigation) -> bool {
    let view = View::new(server);
    view.listing().is_none() && Diagnosis::of(&view).root_cause().is_none()
}
