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
    #[arg(long, value_name = "FILE", requires = "print_config")]
    #[arg(conflicts_with_all = ["url", "command"])]
    config: Option<PathBuf>,
    /// The entry's name
    #[arg(long, value_name = "NAME", requires = "print_config")]
    #[arg(conflicts_with_all = ["url", "command"])]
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
    let entry = match (&investigation.config, args.entry.client) {
        (Some(facts), _) => rewrite::entry(facts, target, |address| {
            through_tap(address, target, &own, port)
        })
        .ok_or("the entry cannot be rewritten as it stands")?,
        (None, Some(client)) => {
            let address = through_tap(address_of(target), target, &own, port);
            rewrite::new_entry(client, &target.name, &address)
        }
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
    if let Some(remote) = target.remote() {
        let listen = [own, listen_words(&remote.url, port)].concat();
        say_command(
            "keep this running",
            &redactor.runnable(&listen, host.platform),
        );
    }
    let analyze = ["mcptriage".into(), "analyze".into(), file];
    say_command(
        "restart the client, use it, and run",
        &redactor.runnable(&analyze, host.platform),
    );
    Ok(ExitCode::SUCCESS)
}

/// What the client is given in place of `address`. `own` is the tap's command line.
fn through_tap(
    address: WrittenAddress,
    target: &Target,
    own: &[String],
    port: u16,
) -> WrittenAddress {
    match (address, target.remote()) {
        (WrittenAddress::Url(_), Some(remote)) => {
            WrittenAddress::Url(HttpTap::url_for(&remote.url, port))
        }
        (WrittenAddress::Command(words), _) => {
            WrittenAddress::Command([own.to_vec(), vec!["--".to_owned()], words].concat())
        }
        (address, _) => address,
    }
}

/// The end of the command line of a tap in front of `url`.
fn listen_words(url: &url::Url, port: u16) -> Vec<String> {
    let mut words = Vec::new();
    if let Some(name) = url.host_str()
        && !is_loopback(url)
    {
        words.extend(["--allow-host".to_owned(), name.to_owned()]);
    }
    words.extend(["--listen".to_owned(), port.to_string(), url.to_string()]);
    words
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
        let selection = Selection {
            files: Vec::from_iter(self.config.clone()),
            servers: Vec::from_iter(self.server.clone()),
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
        let Some(only) = found.pop() else {
            return Err(
                "no entry was found that the client would start; `mcptriage check` says why".into(),
            );
        };
        if !found.is_empty() {
            return Err(format!(
                "choose one entry with --server and --client: there are {names}"
            ));
        }
        if is_tapped(&only.target) {
            return Err(format!("{names} goes through the tap already"));
        }
        Ok(only)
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
    if args.payloads {
        words.push("--payloads".to_owned());
    }
    if args.max_size != DEFAULT_MAX_SIZE {
        words.push(format!("--max-size={}", args.max_size));
    }
    for file in &args.http.ca_cert {
        words.push(format!("--ca-cert={}", file.display()));
    }
    Ok(words)
}

fn address_of(target: &Target) -> WrittenAddress {
    if let Some(remote) = target.remote() {
        return WrittenAddress::Url(remote.url.to_string());
    }
    let words = match target.launch() {
        Some(launch) => launch.words().map(str::to_owned).collect(),
        None => Vec::new(),
    };
    WrittenAddress::Command(words)
}

fn is_tapped(target: &Target) -> bool {
    let Some(launch) = target.launch() else {
        return false;
    };
    launch.program_name() == "mcptriage" && launch.args.first().is_some_and(|arg| arg == "tap")
}

fn file_for(server: &str) -> PathBuf {
    let stem = server.replace(|c: char| !c.is_alphanumeric(), "-");
    format!("{stem}.tap.jsonl").into()
}
