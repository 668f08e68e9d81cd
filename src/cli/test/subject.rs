//! The server that a test file is run against: the command line's, or else the file's own.

use super::Args;
use crate::{
    base::{Host, files},
    cli::{CommandError, approval::Approval, output_args},
    engine::{
        setup::{ProcessSetup, ServerChoice, ServerSetup, VariableSetting},
        suite::Subject,
    },
    policy::Options,
    rules::Investigation,
    testfile::{Process, Server, TestFile},
};

pub(super) fn load(
    args: &Args,
    file: &TestFile,
    host: &Host,
    options: &Options,
) -> Result<Subject, CommandError> {
    let outputs = args.output.files();
    if outputs
        .iter()
        .any(|output| files::is_same(output, &args.file))
    {
        return Err("the report would overwrite the test file".into());
    }
    let mut setup = args.target.setup(host)?;
    let mut start = None;
    match &file.server {
        None if args.target.names_a_server() => {}
        None => {
            return Err(
                "the file has no `server`; add one, or name a URL or `-- COMMAND` after \
                        the file"
                    .into(),
            );
        }
        Some(Server::Command(process)) => setup = running(process, setup),
        Some(Server::Url {
            url,
            headers,
            start: process,
        }) => {
            if let Some(process) = process {
                let own = ServerSetup {
                    process: std::mem::take(&mut setup.process),
                    ..ServerSetup::default()
                };
                // It is never spoken to, so nothing that is asked of the server applies to it.
                let options = Options {
                    timeout: options.timeout,
                    allow: options.allow.clone(),
                    ..Options::default()
                };
                start = Some(one_server(args, &running(process, own), host, &options)?);
            }
            setup.choice = ServerChoice::Url(url.to_string());
            setup.http.headers.clone_from(headers);
        }
    }
    Ok(Subject {
        server: one_server(args, &setup, host, options)?,
        start,
    })
}

pub(super) fn one_server(
    args: &Args,
    setup: &ServerSetup,
    host: &Host,
    options: &Options,
) -> Result<Investigation, CommandError> {
    let mut targets = [setup.load_one("test", host, options)?];
    output_args::check_outputs(&args.output.files(), setup, &targets)?;
    Approval::default().settle(&mut targets);
    let [investigation] = targets;
    Ok(investigation)
}

/// `setup` with the file's command. What the command line sets outranks the file.
fn running(process: &Process, setup: ServerSetup) -> ServerSetup {
    let from_file = process.env.iter().cloned();
    let from_file = from_file.map(|(name, value)| VariableSetting::Set { name, value });
    let given = setup.process;
    ServerSetup {
        choice: ServerChoice::Command(process.words.clone()),
        process: ProcessSetup::new(
            from_file.chain(given.variables).collect(),
            given.env_files,
            given.cwd.or_else(|| Some(process.cwd.clone())),
        ),
        ..setup
    }
}
