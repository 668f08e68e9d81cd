//! The `schema` command.

use std::process::ExitCode;

use crate::report::Report;
use schemars::generate::SchemaSettings;

use super::{CommandError, output_args::print};

/// Print the JSON Schema of the JSON report
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<ExitCode, CommandError> {
    let schema = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Report>();
    print(std::io::stdout(), &format!("{:#}\n", schema.as_value()))?;
    Ok(ExitCode::SUCCESS)
}
