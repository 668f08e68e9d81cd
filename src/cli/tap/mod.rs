//! The `tap` command.

mod entry;
mod port;
mod wrap;

use std::{
    ffi::OsString,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::{CommandError, runtime};
use crate::{
    base::{Host, shortage::Shortage},
    engine::{
        self, Inputs,
        setup::{self, parse_url, read_authorities},
    },
    evidence::Evidence,
    policy::host::may_contact,
    recording::RecordFile,
    redact::Redactor,
    report::is_report,
    tap::{self, HttpTap, Recording},
    target::{Endpoint, Launch, Remote, Target},
};

const USAGE: &str = "mcptriage tap --wrap NAME
       mcptriage tap --record FILE -- COMMAND...
       mcptriage tap --record FILE --listen PORT URL
       mcptriage tap --print-config --client NAME [--server NAME | URL | -- COMMAND...]";
const DEFAULT_MAX_SIZE: u32 = 64;

/// Stand between a client and a server, and record what passes
///
/// `--wrap` puts it in your client's config, in front of the server's command or URL. Use the client
/// as usual, and then run `mcptriage analyze FILE`.
#[derive(clap::Args)]
#[command(override_usage = USAGE)]
pub(crate) struct Args {
    /// The URL of an HTTP server
    url: Option<String>,
    /// The command that starts a stdio server
    #[arg(last = true, conflicts_with_all = ["url", "listen"])]
    command: Vec<OsString>,
    /// The file to append to; in a client's config, give an absolute path
    #[arg(long, value_name = "FILE", required_unless_present_any = ["wrap", "print_config", "end_group"])]
    record: Option<PathBuf>,
    /// Keep arguments and results, masked, and not only their shapes
    #[arg(long)]
    payloads: bool,
    /// The server's name in the recording [default: from its command or URL]
    #[arg(long)]
    name: Option<String>,
    /// The size at which FILE is moved to FILE.1, and begun again
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_MAX_SIZE)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_size: u32,
    /// What a tap's guard runs when the tap has been killed
    #[arg(long, hide = true, exclusive = true)]
    end_group: Option<i32>,
    #[command(flatten, next_help_heading = "For a URL")]
    http: HttpArgs,
    #[command(flatten, next_help_heading = "A client's entry")]
    entry: entry::Args,
}

#[derive(clap::Args)]
struct HttpArgs {
    /// The loopback port for the client to connect to; 0 takes a free one
    #[arg(long, value_name = "PORT")]
    listen: Option<u16>,
    /// Contact this host, although it is not this machine
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_cert: Vec<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    if let Some(group) = args.end_group {
        tap::end_group(group);
        return Ok(ExitCode::SUCCESS);
    }
    let host = Host::current();
    if args.entry.wrap.is_some() {
        return wrap::run(&args, &host);
    }
    let file = match &args.record {
        Some(file) if !args.entry.print_config => file,
        _ => return entry::print(&args, &host),
    };
    let target = args
        .target(&host)?
        .ok_or("give the server's command after `--`, or its URL and --listen PORT")?;
    args.refuse_to_record_over_input(file, &target)?;
    match target.remote() {
        Some(remote) => relay_http(&args, &target, remote, file),
        None => relay_stdio(&args.command, &target, args.recording(file)?),
    }
}

fn relay_http(
    args: &Args,
    target: &Target,
    remote: &Remote,
    file: &Path,
) -> Result<ExitCode, CommandError> {
    let port = args
        .http
        .listen
        .ok_or("a URL needs --listen PORT, for the client to connect to")?;
    if !may_contact(&remote.url, &args.http.allow_host) {
        let name = remote.url.host_str().unwrap_or_default();
        say(&format!(
            "stopped (remote-not-allowed): {name} is not this machine; add --allow-host {name}"
        ));
        return Ok(ExitCode::from(3));
    }
    let recording = args.recording(file)?;
    runtime::until_interrupted(async {
        let bound = HttpTap::bind(port, target, remote, &args.http.allow_host, recording).await;
        let tap = bound.map_err(|error| format!("cannot listen on port {port}: {error}"))?;
        let mut redactor = Redactor::default();
        redactor.learn_target(target);
        say(&format!(
            "point the client at {}",
            redactor.clean(&HttpTap::url_for(&remote.url, tap.port()))
        ));
        match tap.run().await {}
    })?
}

fn relay_stdio(
    command: &[OsString],
    target: &Target,
    recording: Recording,
) -> Result<ExitCode, CommandError> {
    let runtime = engine::runtime::build()?;
    let ender = match std::env::current_exe() {
        Ok(program) => vec![program.into(), "tap".into(), "--end-group".into()],
        Err(_) => Vec::new(),
    };
    let error = match runtime.block_on(tap::relay_stdio(command, &ender, target, recording)) {
        Ok(exit) => return Ok(tap::end_as(exit)),
        Err(error) => error,
    };
    if let Some(shortage) = Shortage::of(&error) {
        return Err(shortage.to_string());
    }
    let program = target.launch().map_or("", |launch| &launch.program);
    say(&format!("cannot start {program}: {error}"));
    // The statuses with which a shell says the same.
    let status = if error.kind() == ErrorKind::NotFound {
        127
    } else {
        126
    };
    Ok(ExitCode::from(status))
}

impl Args {
    /// `None` if neither a command nor a URL was given.
    fn target(&self, host: &Host) -> Result<Option<Target>, CommandError> {
        let words: Vec<String> = self
            .command
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        let endpoint = match &self.url {
            Some(url) => Some(Endpoint::Url(Box::new(self.http.remote(url)?))),
            None => setup::command(&words, host),
        };
        let Some(endpoint) = endpoint else {
            return Ok(None);
        };
        let mut target = Target::from_endpoint(endpoint, host.clone());
        if let Some(name) = &self.name {
            target.name = name.clone();
        }
        Ok(Some(target))
    }

    fn refuse_to_record_over_input(
        &self,
        file: &Path,
        target: &Target,
    ) -> Result<(), CommandError> {
        let server = Evidence::new(target.clone(), None);
        let inputs = Inputs {
            files: self.http.ca_cert.clone(),
            servers: vec![&server],
        };
        match inputs.at(file, is_report) {
            Some(input) => Err(format!(
                "cannot record to {}: the tap or its server reads that file",
                input.display()
            )),
            None => Ok(()),
        }
    }

    fn recording(&self, path: &Path) -> Result<Recording, CommandError> {
        let mut file = RecordFile::open(path, u64::from(self.max_size) << 20).map_err(|error| {
            format!(
                "cannot record to {}: {error}",
                std::path::absolute(path).unwrap_or_default().display()
            )
        })?;
        if std::env::var_os(Launch::UNRECORDED).is_some() {
            file.mute();
        }
        Ok(Recording {
            file,
            payloads: self.payloads,
            on_failure: say_write_failed,
        })
    }
}

impl HttpArgs {
    fn remote(&self, url: &str) -> Result<Remote, CommandError> {
        let mut remote = Remote::new(parse_url(url)?);
        if !remote.url.username().is_empty() || remote.url.password().is_some() {
            return Err(
                "tap adds no credential: take it out of the URL, and let the client send \
                 its header"
                    .into(),
            );
        }
        remote.route.authorities = self
            .ca_cert
            .iter()
            .cloned()
            .map(read_authorities)
            .collect::<Result<_, _>>()?;
        Ok(remote)
    }
}

fn say_write_failed(error: &io::Error) {
    say(&format!(
        "the recording cannot be written ({error}); still relaying"
    ));
}

/// The tap's own words go to stderr, which is the client's log.
fn say(text: &str) {
    _ = writeln!(
        io::stderr(),
        "mcptriage tap: {}",
        super::own_redactor().clean(text)
    );
}
