//! A client's entry with the tap put in, and `tap --print-config`, which shows it.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::{CommandError, DEFAULT_MAX_SIZE, say};
use crate::{
    base::{Host, wording::list},
    clients::{self, Profile},
    config::{
        Selection,
        rewrite::{self, WrittenAddress},
    },
    policy::Options,
    redact::{Redactor, Runnable},
    rules::Investigation,
    tap::HttpTap,
    target::{Endpoint, Launch, Target, is_loopback},
};

const USUAL_PORT: u16 = 6280;

#[derive(clap::Args)]
#[group(id = "entry")]
#[command(group = clap::ArgGroup::new("entry_action"))]
pub(crate) struct Args {
    /// Put the tap into the entry with this name; `mcptriage undo` takes it out
    #[arg(long, value_name = "NAME", group = "entry_action")]
    #[arg(conflicts_with_all = ["url", "command", "server"])]
    pub wrap: Option<String>,
    /// Apply --wrap without asking
    #[arg(long, short, requires = "wrap")]
    pub yes: bool,
    /// Show the entry that puts the tap in a client's config, and start nothing
    #[arg(long, group = "entry_action")]
    pub print_config: bool,
    /// The client whose entry it is
    #[arg(long, value_name = "NAME", requires = "entry_action", value_parser = clients::parse)]
    client: Option<&'static Profile>,
    /// The config that holds the entry [default: the client's own]
    #[arg(long, value_name = "FILE", requires = "entry_action")]
    #[arg(conflicts_with_all = ["url", "command"])]
    config: Option<PathBuf>,
    /// The entry's name, for --print-config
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
    let tapping = Tapping::new(args, target, &host.cwd.join(file))?;
    let entry = match (&investigation.config, args.entry.client) {
        (Some(facts), _) => rewrite::entry(facts, target, |address| tapping.in_front_of(address))
            .ok_or("the entry cannot be rewritten as it stands")?,
        (None, Some(client)) => {
            let address = tapping.in_front_of(address_of(target));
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
    tapping.say_what_is_next(&redactor);
    Ok(ExitCode::SUCCESS)
}

/// How the tap is to stand in front of one server.
pub(super) struct Tapping<'a> {
    target: &'a Target,
    /// The tap's command line, up to what it stands in front of.
    pub own: Vec<String>,
    recording: String,
    port: u16,
}

impl<'a> Tapping<'a> {
    pub(super) fn new(
        args: &super::Args,
        target: &'a Target,
        recording: &Path,
    ) -> Result<Self, CommandError> {
        let recording = recording.display().to_string();
        let port = args.http.listen.filter(|port| *port != 0);
        Ok(Self {
            target,
            own: own_words(args, target, &recording)?,
            recording,
            port: port.unwrap_or(USUAL_PORT),
        })
    }

    /// What the client is given in place of `address`.
    pub(super) fn in_front_of(&self, address: WrittenAddress) -> WrittenAddress {
        match (address, self.target.remote()) {
            (WrittenAddress::Url(_), Some(remote)) => {
                WrittenAddress::Url(HttpTap::url_for(&remote.url, self.port))
            }
            (WrittenAddress::Command(words), _) => {
                WrittenAddress::Command([self.own.clone(), vec!["--".to_owned()], words].concat())
            }
            (address, _) => address,
        }
    }

    pub(super) fn say_what_is_next(&self, redactor: &Redactor) {
        let platform = self.target.host.platform;
        if let Some(remote) = self.target.remote() {
            let listen = [self.own.clone(), listen_words(&remote.url, self.port)].concat();
            say_command("keep this running", &redactor.runnable(&listen, platform));
        }
        let analyze = ["mcptriage".into(), "analyze".into(), self.recording.clone()];
        say_command(
            "restart the client, use it, and run",
            &redactor.runnable(&analyze, platform),
        );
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
    pub(super) fn find(&self, host: &Host) -> Result<Investigation, CommandError> {
        let selection = Selection {
            files: Vec::from_iter(self.config.clone()),
            servers: Vec::from_iter(self.server.clone().or(self.wrap.clone())),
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
        if !found.is_empty() && self.wrap.is_some() {
            let all = found.iter().chain([&only]);
            let origins = all.filter_map(|it| Some(&it.config.as_ref()?.file.origin));
            let places =
                origins.map(|it| format!("\n  {:14}  {}", it.client.id, it.path.display()));
            return Err(format!(
                "choose one entry with --client or --config: the name is in{}",
                places.collect::<String>()
            ));
        }
        if !found.is_empty() {
            return Err(format!(
                "choose one entry with --server and --client: there are {names}"
            ));
        }
        if only.target.launch().is_some_and(Launch::is_tap) {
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

pub(super) fn file_for(server: &str) -> PathBuf {
    let stem = server.replace(|c: char| !c.is_alphanumeric(), "-");
    format!("{stem}.tap.jsonl").into()
}
