//! The options that say what `inspect` prints, and where.

use std::{
    fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use crate::{
    mcp,
    redact::Redactor,
    report::inspection::{self, StrictReport, load::LoadSummary},
    rules::View,
};
use clap::ValueEnum;
use serde_json::{Value, json};

use super::{InspectOutcome, request::RequestArgs, say};
use crate::cli::{CommandError, output_args};

#[derive(clap::Args)]
pub(crate) struct InspectOutputArgs {
    /// `json` prints one line, with the result under `result` [default: text]
    #[arg(long)]
    format: Option<InspectFormat>,
    /// Write the result to this file, and not to stdout
    #[arg(long, value_name = "FILE", conflicts_with = "app_info")]
    pub output: Option<PathBuf>,
    /// `raw` writes the result's text, or the bytes of its one binary block [default: json]
    #[arg(
        long,
        value_name = "FORMAT",
        requires = "output",
        conflicts_with = "app_info"
    )]
    output_format: Option<FileFormat>,
    /// With tools/list, report the schemas that some clients cannot take, and exit 6 if one is an
    /// error
    #[arg(long, conflicts_with = "app_info")]
    strict: bool,
    /// Print no warning and no diagnosis, unless the request fails
    #[arg(long, short)]
    pub quiet: bool,
    /// Show what the server wrote on stderr, masked, once it has ended
    #[arg(long, conflicts_with = "quiet")]
    pub stderr: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum InspectFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FileFormat {
    Json,
    Raw,
}

impl InspectOutputArgs {
    pub(crate) fn format(&self) -> InspectFormat {
        self.format.unwrap_or(InspectFormat::Text)
    }

    /// Refuses an option that would have no effect with the method.
    pub(crate) fn validate(&self, method: &str) -> Result<(), CommandError> {
        if self.strict && method != mcp::TOOLS_LIST {
            return Err("--strict needs --method tools/list".into());
        }
        if self.output_format == Some(FileFormat::Raw)
            && ![mcp::TOOLS_CALL, mcp::RESOURCES_READ].contains(&method)
        {
            return Err(
                "--output-format raw needs --method tools/call or resources/read; use json".into(),
            );
        }
        Ok(())
    }

    pub(crate) fn emit(
        &self,
        request: &RequestArgs,
        view: &View,
        redactor: &Redactor,
    ) -> Result<InspectOutcome, CommandError> {
        // `--app-info` lists the tool that it is asked about, and never calls it.
        let method = if request.app_info {
            mcp::TOOLS_LIST
        } else {
            &request.method
        };
        let Some(result) = inspection::result(view, method) else {
            return Ok(InspectOutcome::Failed);
        };
        match &request.tool_name {
            Some(tool) if request.app_info => self.emit_app(tool, view, redactor),
            None if request.app_info => emit_every_app(view, redactor),
            _ => self.emit_result(result, request, view, redactor),
        }
    }

    /// As in the Inspector, a pipe gets indented JSON unless a format is named.
    pub(crate) fn emit_load(
        &self,
        summary: &LoadSummary,
        redactor: &Redactor,
    ) -> Result<(), CommandError> {
        print(&match self.format {
            Some(InspectFormat::Json) => inspection::line(json!({"result": summary}), redactor),
            None if !io::stdout().is_terminal() => inspection::pretty(json!(summary), redactor),
            _ => summary.text(),
        })
    }

    fn emit_app(
        &self,
        tool: &str,
        view: &View,
        redactor: &Redactor,
    ) -> Result<InspectOutcome, CommandError> {
        let Some(tool) = view.tool(tool) else {
            return Ok(InspectOutcome::Failed);
        };
        let info = inspection::app_info(view, tool);
        let has_app = info["hasApp"] == true;
        let line = if self.format() == InspectFormat::Json {
            json!({"appInfo": info})
        } else {
            info
        };
        print(&inspection::line(line, redactor))?;
        if has_app {
            return Ok(InspectOutcome::Answered);
        }
        say(
            redactor,
            "error: the tool has no MCP App: its `_meta.ui.resourceUri` names no ui:// resource",
        );
        Ok(InspectOutcome::NoApp)
    }

    fn emit_result(
        &self,
        result: Value,
        request: &RequestArgs,
        view: &View,
        redactor: &Redactor,
    ) -> Result<InspectOutcome, CommandError> {
        let portability = if self.strict {
            StrictReport::of(&result)
        } else {
            StrictReport::default()
        };
        let outcome = if result["isError"] == true {
            InspectOutcome::Failed
        } else if portability.errors() > 0 {
            InspectOutcome::Unportable
        } else {
            InspectOutcome::Answered
        };
        let (member, value) = match &self.output {
            Some(file) => (
                "output",
                self.write(file, result, &request.method, redactor)?,
            ),
            None => ("result", result),
        };
        match self.format() {
            InspectFormat::Text if self.output.is_some() => {}
            InspectFormat::Text => print(&inspection::pretty(value, redactor))?,
            InspectFormat::Json => {
                let mut envelope = Value::from_iter([(member, value)]);
                let tool = request.tool_name.as_ref().and_then(|name| view.tool(name));
                if let Some(info) = tool.map(|tool| inspection::app_info(view, tool))
                    && info["hasApp"] == true
                {
                    envelope["appInfo"] = info;
                }
                if !portability.is_empty() {
                    envelope["schemaFindings"] = portability.json();
                }
                print(&inspection::line(envelope, redactor))?;
            }
        }
        for line in portability.lines() {
            say(redactor, &line);
        }
        Ok(outcome)
    }

    /// Returns what the JSON envelope says of the file.
    fn write(
        &self,
        file: &Path,
        result: Value,
        method: &str,
        redactor: &Redactor,
    ) -> Result<Value, CommandError> {
        let (format, bytes) = match self.output_format {
            Some(FileFormat::Raw) => {
                let raw = inspection::raw(result, method, redactor)
                    .map_err(|why| format!("{why}; use --output-format json"))?;
                ("raw", raw)
            }
            _ => ("json", inspection::pretty(result, redactor).into_bytes()),
        };
        let path = file.display().to_string();
        fs::write(file, &bytes).map_err(|error| format!("cannot write {path}: {error}"))?;
        if self.format() == InspectFormat::Text && !self.quiet {
            say(
                redactor,
                &format!("wrote {} bytes of {format} to {path}", bytes.len()),
            );
        }
        Ok(json!({"path": path, "format": format, "bytes": bytes.len()}))
    }
}

fn emit_every_app(view: &View, redactor: &Redactor) -> Result<InspectOutcome, CommandError> {
    let lines = view
        .tools()
        .iter()
        .map(|tool| inspection::line(inspection::app_info(view, tool), redactor));
    print(&lines.collect::<String>())?;
    Ok(InspectOutcome::Answered)
}

fn print(text: &str) -> Result<(), CommandError> {
    output_args::print(io::stdout(), text)
}
