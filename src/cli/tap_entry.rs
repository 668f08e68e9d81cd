//! `tap --print-config`: a client's entry with the tap put in. No file is changed.

use std::{io::Write, path::PathBuf, process::ExitCode};

use super::{CommandError, DEFAULT_MAX_SIZE, say};
use crate::{
    base::{Host, wording::list},
    clients::{self, Profile},
    config::{
        Selection,
        rewrite::{self, WrittenAddress},
    },
    policy::Options,
    redact::Runnable,
    rules::Investigation,
    tap::HttpTap,
    target::{Endpoint, Target, is_loopback},
};

const USUAL_PORT: u16 = 6280;

#[derive(clap::Args)]
#[group(id = "entry")]
pub(crate) struct Args {
    /// Show the entry that puts the tap in a client's config, and start nothing
    #[arg(long)]
    pub print_config: bool,
    /// The client whose entry to show
    #[arg(long, value_name = "NAME", requires = "print_config", value_parser = clients::parse)]
    client: Option<&'static Profile>,
    /// The config that holds the entry [default: the client's own]
    #[arg(long, value_name = "FILE", requires = "print_config", conflicts_with_all = ["url", "command"])]
    config: Option<PathBuf>,
    /// The entry's name
    #[arg(long, value_name = "NAME", requires = "print_config", conflicts_with_all = ["url", "command"])]
    server: Option<String>,
}

pub(crate) fn print(args: &super::Args, host: &Host) -> Result<ExitCode, CommandError> {
    let investigation = match args.target(host)? {
        Some(target) => Investigation::of_target(target, Options::default()),
        None => args.entry.find(host)?,
    };
    let target = &investigation.target;
    let file = args
        .record
        .clone()
        .unwrap_or_else(|| file_for(&target.name));
    let file = host.cwd.join(file).display().to_string();
    let own = own_words(args, target, &file)?;
    let port = args
        .http
        .listen
        .filter(|port| *port != 0)
        .unwrap_or(USUAL_PORT);
    let tapped = |written| match (written, target.remote()) {
        (WrittenAddress::Url(_), Some(remote)) => {
            WrittenAddress::Url(HttpTap::url_for(&remote.url, port))
        }
        (WrittenAddress::Command(words), _) => {
            WrittenAddress::Command([own.clone(), vec!["--".to_owned()], words].concat())
        }
        (written, _) => written,
    };
    let entry = match (&investigation.config, args.entry.client) {
        (Some(facts), _) => rewrite::entry(facts, target, tapped)
            .ok_or("the entry cannot be rewritten as it stands")?,
        (None, Some(client)) => rewrite::new_entry(client, &target.name, &tapped(written(target))),
        (None, None) => {
            return Err("name the client with --client, since each has a syntax of its own".into());
        }
    };

    let redactor = investigation.redactor();
    let shown = redactor.clean(entry.trim_end());
    _ = writeln!(std::io::stdout(), "{shown}");
    if *shown != *entry.trim_end() {
        say(
            "where it shows <home>, <secret> or <hidden>, write the real path and keep your own \
             value",
        );
    }
    let suggest =
        |lead: &str, words: &[String]| say_command(lead, &redactor.runnable(words, host.platform));
    if let Some(url) = target.remote().map(|remote| &remote.url) {
        let allowed = url
            .host_str()
            .filter(|_| !is_loopback(url))
            .map(|name| ["--allow-host".into(), name.into()]);
        let listen = vec!["--listen".to_owned(), port.to_string(), url.to_string()];
        suggest(
            "keep this running",
            &[own, allowed.into_iter().flatten().collect(), listen].concat(),
        );
    }
    suggest(
        "restart the client, use it, and run",
        &["mcptriage".into(), "analyze".into(), file],
    );
    Ok(ExitCode::SUCCESS)
}

/// The command is not masked again, which could take its variables for the values that they stand
/// for.
fn say_command(lead: &str, command: &Runnable) {
    if !command.unset.is_empty() {
        say(&format!(
            "set {} in your shell to what you gave, which is not shown here",
            list(&command.unset)
        ));
    }
    _ = writeln!(std::io::stderr(), "mcptriage tap: {lead}: {}", command.line);
}

impl Args {
    fn find(&self, host: &Host) -> Result<Investigation, CommandError> {
        let (files, servers) = (
            Vec::from_iter(self.config.clone()),
            Vec::from_iter(self.server.clone()),
        );
        let selection = Selection {
            files,
            servers,
            client: self.client,
            ..Selection::default()
        };
        let mut found = crate::engine::load(&selection, host, &Options::default())?;
        found.retain(|investigation| !matches!(investigation.target.endpoint, Endpoint::Absent));
        let names = list(
            found
                .iter()
                .map(|investigation| format!("`{}`", investigation.target.name)),
        );
        match (found.pop(), found.is_empty()) {
            (None, _) => Err(
                "no entry was found that the client would start; `mcptriage check` says why".into(),
            ),
            (Some(_), false) => Err(format!(
                "choose one entry with --server and --client: there are {names}"
            )),
            (Some(only), true) if is_tapped(&only.target) => {
                Err(format!("{names} goes through the tap already"))
            }
            (Some(only), true) => Ok(only),
        }
    }
}

/// The tap's command line, up to what it stands in front of. Every path is absolute, as clients
/// need.
fn own_words(args: &super::Args, target: &Target, file: &str) -> Result<Vec<String>, CommandError> {
    let program = std::env::current_exe()
        .map_err(|error| format!("cannot find this program's path: {error}"))?;
    let name = args.name.as_ref().unwrap_or(&target.name);
    let mut words = vec![
        program.display().to_string(),
        "tap".into(),
        "--record".into(),
        file.into(),
    ];
    words.push(format!("--name={name}"));
    words.extend(args.payloads.then(|| "--payloads".to_owned()));
    words.extend(
        (args.max_size != DEFAULT_MAX_SIZE).then(|| format!("--max-size={}", args.max_size)),
    );
    words.extend(
        args.http
            .ca_cert
            .iter()
            .map(|file| format!("--ca-cert={}", file.display())),
    );
    Ok(words)
}

fn written(target: &Target) -> WrittenAddress {
    match target.remote() {
        Some(remote) => WrittenAddress::Url(remote.url.to_string()),
        None => WrittenAddress::Command(
            target
                .launch()
                .iter()
                .flat_map(|it| it.words())
                .map(str::to_owned)
                .collect(),
        ),
    }
}

fn is_tapped(target: &Target) -> bool {
    target.launch().is_some_and(|it| {
        it.program_name() == "mcptriage" && it.args.first().is_some_and(|arg| arg == "tap")
    })
}

fn file_for(server: &str) -> PathBuf {
    format!(
        "{}.tap.jsonl",
        server.replace(|c: char| !c.is_alphanumeric(), "-")
    )
    .into()
}
