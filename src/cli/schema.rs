//! The `schema` command.

use std::process::ExitCode;

use crate::{report::Report, testfile};
use schemars::generate::SchemaSettings;

use super::{CommandError, output_args::print};

/// Print the JSON Schema of the JSON report, or of a test file
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What the schema describes
    #[arg(value_enum, default_value = "report")]
    of: Document,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Document {
    Report,
    Test,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    let schema = match args.of {
        Document::Report => SchemaSettings::draft2020_12()
            .for_serialize()
            .into_generator()
            .into_root_schema_for::<Report>(),
        Document::Test => testfile::schema(),
    };
    print(std::io::stdout(), &format!("{:#}\n", schema.as_value()))?;
    Ok(ExitCode::SUCCESS)
}
