//! The `serve` command.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use crate::serve::{Eras, Fault, HttpServer, Settings, serve_stdio};

use super::CommandError;

/// Run a correct echo server, to test a client against
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Listen on this loopback port instead of stdio; 0 takes a free one
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// The protocol era to speak
    #[arg(long, value_enum, default_value_t)]
    era: Eras,
    /// Break the server on purpose
    #[arg(long, value_enum, value_name = "NAME")]
    fault: Option<Fault>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    if args.http.is_some() && args.fault.is_some_and(Fault::needs_stdio) {
        return Err("this fault happens on stdout, so it cannot be combined with --http".into());
    }
    let settings = Settings {
        eras: args.era,
        fault: args.fault,
    };
    if let Some(last_words) = settings.crash() {
        _ = writeln!(io::stderr(), "{last_words}");
        return Ok(ExitCode::FAILURE);
    }
    let runtime = crate::engine::runtime::build()?;
    let outcome = match args.http {
        Some(port) => runtime.block_on(serve_http(port, settings)),
        None => runtime.block_on(serve_stdio(settings)).map_err(stopped),
    };
    // A read of stdin cannot be cancelled, so waiting for it could take for ever.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn serve_http(port: u16, settings: Settings) -> Result<(), CommandError> {
    let server = HttpServer::bind(port, settings)
        .await
        .map_err(|error| format!("cannot listen on port {port}: {error}"))?;
    _ = writeln!(
        io::stderr(),
        "listening on {}",
        server.url().map_err(stopped)?
    );
    server.run().await.map_err(stopped)
}

fn stopped(error: io::Error) -> CommandError {
    format!("the echo server stopped: {error}")
}
