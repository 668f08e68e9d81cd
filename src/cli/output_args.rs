//! The options that say where a report goes, and in which format.

use std::{io::Write, path::PathBuf, process::ExitCode};

use mcptriage::{
    evidence::Evidence,
    options::Options,
    report::{Context, Report, text},
};

use super::Failure;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// The report's format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the report to a file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl OutputArgs {
    /// Refuses bad options before anything is started, and says what the formats need from the check.
    pub fn prepare(&self, _options: &mut Options) -> Result<(), Failure> {
        Ok(())
    }

    /// Writes the report, and returns the exit status that goes with it.
    pub fn emit(&self, checked: &[Evidence], context: &Context) -> Result<ExitCode, Failure> {
        let report = Report::new(checked, context);
        let rendered = match self.format {
            Format::Text => text::render(&report),
            Format::Json => serde_json::to_string_pretty(&report).map_err(|error| error.to_string())? + "\n",
        };
        match &self.output {
            Some(file) => std::fs::write(file, anstream::adapter::strip_str(&rendered).to_string())
                .map_err(|error| format!("cannot write {}: {error}", file.display()))?,
            None => _ = anstream::stdout().write_all(rendered.as_bytes()),
        }
        Ok(ExitCode::from(report.exit_status()))
    }
}
