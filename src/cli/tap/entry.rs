//! A client's entry with the tap put in, and `tap --print-config`, which shows it.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use url::Url;

use super::{CommandError, DEFAULT_MAX_SIZE, port, say};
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
    target::{Endpoint, Target, tapped},
};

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
    let tapping = Tapping::new(args, &investigation, &host.cwd.join(file))?;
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
    /// For a URL.
    http: Option<Listening>,
}

struct Listening {
    port: u16,
    /// What the client is given.
    url: String,
    /// What the tap is given.
    server: Url,
}

impl<'a> Tapping<'a> {
    pub(super) fn new(
        args: &super::Args,
        investigation: &'a Investigation,
        recording: &Path,
    ) -> Result<Self, CommandError> {
        let recording = recording.display().to_string();
        let target = &investigation.target;
        let http = target
            .remote()
            .map(|remote| Listening::new(args, investigation, &remote.url));
        Ok(Self {
            target,
            own: own_words(args, target, &recording)?,
            recording,
            http: http.transpose()?,
        })
    }

    /// What the client is given in place of `address`.
    pub(super) fn in_front_of(&self, address: WrittenAddress) -> WrittenAddress {
        match (address, &self.http) {
            (WrittenAddress::Url(_), Some(http)) => WrittenAddress::Url(http.url.clone()),
            (WrittenAddress::Command(words), _) => {
                WrittenAddress::Command([self.own.clone(), vec!["--".to_owned()], words].concat())
            }
            (address, _) => address,
        }
    }

    pub(super) fn say_what_is_next(&self, redactor: &Redactor) {
        let platform = self.target.host.platform;
        if let Some(http) = &self.http {
            let listen = [
                self.own.clone(),
                tapped::listen_words(&http.server, http.port),
            ]
            .concat();
            say_command("keep this running", &redactor.runnable(&listen, platform));
        }
        let analyze = ["mcptriage".into(), "analyze".into(), self.recording.clone()];
        say_command(
            "restart the client, use it, and run",
            &redactor.runnable(&analyze, platform),
        );
    }
}

impl Listening {
    fn new(
        args: &super::Args,
        investigation: &Investigation,
        url: &Url,
    ) -> Result<Self, CommandError> {
        let port = port::choose(args.http.listen, investigation)?;
        let facts = investigation.config.as_ref();
        let setting = facts.and_then(|facts| facts.entry.as_ref()?.url());
        let written = setting.map_or(url.as_str(), |setting| &setting.written);
        let path = url.path();
        let is_from_variable = setting.is_some_and(|it| !it.uses.is_empty());
        let mut server = url.clone();
        // The client goes on sending what stays in its entry.
        _ = server.set_username("");
        _ = server.set_password(None);
        let url = tapped::url(written, url, port);
        let spells_out_path = is_from_variable && url.contains(path) && !written.contains(path);
        if spells_out_path && *investigation.redactor().clean(path) != *path {
            return Err(
                "the URL comes from a variable, and its path has a secret that would be \
                        written into the file"
                    .into(),
            );
        }
        if url.contains(&format!("&{}=", tapped::MARK)) {
            server.set_query(None);
        }
        Ok(Self { port, url, server })
    }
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
        let is_tapped = match &only.target.endpoint {
            Endpoint::Command(launch) => launch.is_tap() || !launch.tap.is_empty(),
            Endpoint::Url(remote) => tapped::server(&remote.url).is_some(),
            Endpoint::Absent => false,
        };
        if is_tapped {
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
