//! The `list` command. It reads configs, and starts and contacts nothing.

mod model;
mod text;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use terminal_size::Width;

use self::model::Listing;
use super::{CommandError, output_args, own_redactor};
use crate::{
    base::Host,
    clients::{self, Profile},
    config::{self, Selection},
};

/// Show the servers in your clients' configs, and start none
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the entries with these names
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// List the servers in this config, in place of all that are found
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
    /// Look only in this client's configs
    #[arg(long, value_name = "NAME", value_parser = clients::parse)]
    client: Option<&'static Profile>,
    /// Read machine-wide configs too
    #[arg(long)]
    system: bool,
    /// The form of the list
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    let host = Host::current();
    let selection = Selection {
        files: args.config,
        client: args.client,
        servers: args.names,
        system: args.system,
        ..Selection::default()
    };
    let entries = match config::load(&selection, &host) {
        Ok(entries) => entries,
        // With no names, discovery fails only by finding nothing. It says where it has looked.
        Err(places) if selection.files.is_empty() && selection.servers.is_empty() => {
            _ = writeln!(io::stderr(), "{}", own_redactor().clean(&places));
            Vec::new()
        }
        Err(error) => return Err(error),
    };
    let listing = Listing::new(&entries, &selection, &host);
    let rendered = match args.format {
        Format::Text => text::render(&listing, &selection, terminal_width()),
        Format::Json => serde_json::to_string_pretty(&listing).map_err(|it| it.to_string())? + "\n",
    };
    output_args::print(io::stdout(), &rendered)?;
    Ok(ExitCode::SUCCESS)
}

fn terminal_width() -> Option<usize> {
    let (Width(columns), _) = terminal_size::terminal_size_of(io::stdout())?;
    Some(columns.into())
}
