//! Finds out why an MCP server does not work: the broken layer, the evidence and the smallest fix.
//!
//! [`check`] starts or contacts a server and diagnoses it, [`conform`] holds it to the
//! specification, and [`analyze`] diagnoses a recording or a log. Each gives the masked report that
//! the `mcptriage` command prints.
//!
//! The command's gates hold here too. No tool is called unless an operation names it, and calling
//! one that may write, contacting another machine and downloading an unpinned package each need a
//! [`Permission`]. Nothing is printed and nobody is asked.
//!
//! # Example
//!
//! In your server's own tests, `my_server` would be `env!("CARGO_BIN_EXE_my-server")`.
//!
//! ```standalone_crate
//! use mcptriage::{CheckOptions, McpOperation, McpServer, Verdict};
//! use serde_json::json;
//!
//! # fn main() -> Result<std::process::ExitCode, Box<dyn std::error::Error>> {
//! # // With arguments, this program is the server: `mcptriage serve`.
//! # if std::env::args().len() > 1 {
//! #     return Ok(mcptriage::run_command_line());
//! # }
//! # let my_server = &std::env::current_exe()?.display().to_string();
//! # tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
//! let server = McpServer::command(my_server).args(["serve"]);
//! let options = CheckOptions::new()
//!     .expect_tool("echo")
//!     .operation(McpOperation::call("echo", json!({"text": "hello"})).expect_text("hello"));
//!
//! let report = mcptriage::check(server, options).await?;
//! assert_eq!(report.verdict(), Verdict::Accepted, "{report}");
//!
//! // A broken server gives a report too, with the cause.
//! let noisy = McpServer::command(my_server).args(["serve", "--fault", "stdout-noise"]);
//! let report = mcptriage::check(noisy, CheckOptions::new()).await?;
//! assert_eq!(report.root_cause().map(|cause| cause.code()), Some("stdout-noise"));
//! # Ok(std::process::ExitCode::SUCCESS)
//! # })
//! # }
//! ```

#![warn(missing_docs)]

mod api;
mod base;
mod cli;
mod clients;
mod config;
mod diagnosis;
mod engine;
mod evidence;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod mcp;
mod policy;
mod recording;
mod redact;
mod report;
mod rules;
mod schema;
mod serve;
mod session;
mod tap;
mod target;
mod testfile;
mod wire;

pub use api::{
    AnalyzeOptions, CheckOptions, ConformOptions, Error, McpOperation, McpServer, Permission,
    ReportedFinding, ReportedFix, ServerReport, TriageReport, analyze, check, conform,
};
pub use base::Layer;
#[doc(hidden)]
pub use cli::main as run_command_line;
/// How one layer did.
pub use diagnosis::Status;
/// How far a server got.
pub use diagnosis::Verdict;
pub use report::Format;
pub use rules::Severity;
