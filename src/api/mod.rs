//! The public interface. It turns its own small types into the engine's, and the masked report into
//! plain data.

mod error;
mod operation;
mod options;
mod report;
mod server;
mod worker;

use std::path::Path;

pub use error::Error;
pub use operation::McpOperation;
pub use options::{AnalyzeOptions, CheckOptions, ConformOptions, Permission};
pub use report::{ReportedFinding, ReportedFix, ServerReport, TriageReport};
pub use server::McpServer;

use crate::{
    base::Host,
    engine::{self, analyze::HistoryInput},
};

/// Starts or contacts a server, performs the operations in `options`, and diagnoses what was seen.
///
/// A broken server is no error: it gives a report whose verdict is
/// [`Failed`](crate::Verdict::Failed). A gate that holds gives
/// [`Stopped`](crate::Verdict::Stopped).
///
/// The work is done on a thread of its own, so any executor can poll the future. Dropping the
/// future ends the server as a client would, and blocks until it is gone. That takes about 4
/// seconds if it ignores both the end of its input and SIGTERM.
///
/// # Errors
///
/// [`Error::Input`] if `server` or `options` cannot be used, and [`Error::System`] if this machine
/// runs short.
pub async fn check(server: McpServer, options: CheckOptions) -> Result<TriageReport, Error> {
    worker::spawn(move |worker| {
        let options = options.resolve()?;
        let targets = server.load(|setup| setup.load(&Host::current(), &options))?;
        let check_each = |targets| worker.run(engine::check_all(targets, 1, |_| ()));
        let checked = engine::one_write::check(targets, check_each, Error::input)?;
        Ok(TriageReport::new(&checked))
    })
    .await
}

/// Holds a server to the specification, in every revision that it speaks. It runs none of the
/// server's tools.
///
/// A MUST that is not met is an error in the report, and a SHOULD is a warning. An HTTP server is
/// probed only with [`Permission::RiskyProbes`]. The future behaves as that of [`check`] does.
///
/// # Errors
///
/// As for [`check`], and [`Error::Input`] if the config entry is switched off.
pub async fn conform(server: McpServer, options: ConformOptions) -> Result<TriageReport, Error> {
    worker::spawn(move |worker| {
        let options = options.resolve()?;
        let target = server.load(|setup| setup.load_one("conform", &Host::current(), &options))?;
        let examined = worker.run(engine::conform::examine(target, &()))?;
        Ok(TriageReport::new(&[examined]))
    })
    .await
}

/// Diagnoses a file: a recording made by `mcptriage tap`, a client's log, or a server's stderr. It
/// starts nothing.
///
/// # Errors
///
/// [`Error::Input`] if the file cannot be read, or does not hold what `options` asks about.
pub fn analyze(file: impl AsRef<Path>, options: AnalyzeOptions) -> Result<TriageReport, Error> {
    let input = HistoryInput::File(file.as_ref());
    let servers = engine::analyze::load(
        input,
        options.server.as_deref(),
        options.starts,
        &options.resolve()?,
    )
    .map_err(Error::input)?;
    Ok(TriageReport::new(&servers))
}
