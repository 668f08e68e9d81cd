//! The options that say where a report goes, in which formats, and what makes the run fail.

pub(super) mod layout;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::CommandError;
use crate::{
    base::{
        files::{self, FileId},
        wording,
    },
    engine::{
        Inputs,
        setup::{ServerSetup, parse_code, read_baseline},
    },
    policy::Options,
    report::{
        Audience, Format, Report, ReportContext, Warnings, brief, is_report,
        text::{self, Layout},
    },
    rules::Investigation,
};
use clap::ValueEnum;

#[derive(clap::Args)]
pub(crate) struct OutputArgs {
    /// text, json, markdown, html, junit or sarif; repeat it with =FILE to write several
    #[arg(long, value_name = "FORMAT[=FILE]", value_parser = parse_format)]
    format: Vec<Destination>,
    /// Write the report to a file, in the format that its ending names unless --format is given
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write JSON with only the verdicts, the findings and their fixes, as an agent needs them
    #[arg(long)]
    brief: bool,
    /// With several servers, show the layers and the evidence of each
    #[arg(long, short)]
    verbose: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out the findings with this code; a stop is never left out
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = parse_code)]
    ignore: Vec<String>,
    /// Compare tools, prompts and resources with an earlier JSON report, and fail if callers would break
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,
}

#[derive(Clone)]
struct Destination {
    format: Format,
    /// Stdout if there is none.
    file: Option<PathBuf>,
    is_brief: bool,
}

impl OutputArgs {
    /// Refuses bad options before anything is started, and says what the formats need from the
    /// check.
    pub(crate) fn prepare(&self, options: &mut Options) -> Result<(), CommandError> {
        let destinations = self.destinations()?;
        let baseline = Inputs {
            files: Vec::from_iter(self.baseline.clone()),
            ..Inputs::default()
        };
        for file in self.files() {
            check_output(file, &baseline)?;
        }
        refuse_shared_file(&destinations)?;
        options.learn_versions = destinations
            .iter()
            .any(|destination| matches!(destination.format, Format::Markdown | Format::Html));
        options.ignore.clone_from(&self.ignore);
        options.baseline = match &self.baseline {
            Some(file) => Some(read_baseline(file)?.into()),
            None => None,
        };
        Ok(())
    }

    /// The files that reports go to.
    pub(crate) fn files(&self) -> Vec<&Path> {
        self.format
            .iter()
            .flat_map(|destination| &destination.file)
            .chain(&self.output)
            .map(Path::new)
            .collect()
    }

    /// Writes the report, and returns the exit status that goes with it.
    pub(crate) fn emit(
        &self,
        checked: &[Investigation],
        context: &ReportContext,
    ) -> Result<ExitCode, CommandError> {
        let warnings = if self.deny_warnings {
            Warnings::Denied
        } else {
            Warnings::Allowed
        };
        let destinations = self.destinations()?;
        let mut status = 0;
        let mut warned = 0;
        // One report that cannot be written does not cost the others.
        let mut failures = Vec::new();
        for audience in [Audience::User, Audience::Program, Audience::Stranger] {
            let wanted: Vec<&Destination> = destinations
                .iter()
                .filter(|destination| destination.format.reader() == audience)
                .collect();
            if wanted.is_empty() {
                continue;
            }
            let report = Report::for_reader(audience, checked, context);
            for destination in wanted {
                if let Err(failure) = destination.write(&report, warnings, self.verbose) {
                    failures.push(failure);
                }
            }
            status = report.exit_status();
            warned = report.warnings();
        }
        if !failures.is_empty() {
            return Err(failures.join("; "));
        }
        if warnings == Warnings::Denied && warned > 0 && status != 1 {
            _ = writeln!(
                io::stderr(),
                "error: {} with --deny-warnings",
                wording::count(warned, "warning")
            );
            status = 1;
        }
        Ok(ExitCode::from(status))
    }

    fn destinations(&self) -> Result<Vec<Destination>, CommandError> {
        let (mut all, unplaced): (Vec<_>, Vec<_>) = self
            .format
            .iter()
            .cloned()
            .partition(|destination| destination.file.is_some());
        let format = match unplaced.as_slice() {
            [] => self.implied_format(),
            [only] => only.format,
            _ => {
                return Err(
                    "only one format can go without a file; give the others one, as in \
                     --format junit=report.xml"
                        .into(),
                );
            }
        };
        if self.brief && format != Format::Json {
            return Err(
                "--brief writes JSON; for another format beside it, give that one a file, as in \
                 --format markdown=report.md"
                    .into(),
            );
        }
        all.push(Destination {
            format,
            file: self.output.clone(),
            is_brief: self.brief,
        });
        Ok(all)
    }

    /// The format of the main report, when --format names none for it.
    fn implied_format(&self) -> Format {
        let format = self.output.as_deref().map(Format::of_file);
        match format.unwrap_or_default() {
            Format::Text if self.brief => Format::Json,
            format => format,
        }
    }
}

/// Fails if one of `outputs` cannot be written, or is a file that checking `targets` reads.
pub(crate) fn check_outputs(
    outputs: &[&Path],
    setup: &ServerSetup,
    targets: &[Investigation],
) -> Result<(), CommandError> {
    if outputs.is_empty() {
        return Ok(());
    }
    let Some(first) = targets.first() else {
        return Ok(());
    };
    let (files, entries) = setup.sources(&first.target.host)?;
    let inputs = Inputs {
        files,
        servers: targets
            .iter()
            .chain(&entries)
            .map(|server| &server.evidence)
            .collect(),
    };
    for output in outputs {
        check_output(output, &inputs)?;
    }
    Ok(())
}

/// Fails if a report cannot go to `file`, or would replace one of the files that it is made from.
fn check_output(file: &Path, inputs: &Inputs) -> Result<(), CommandError> {
    if file.is_dir() {
        return Err(format!("cannot write {}: it is a folder", file.display()));
    }
    let has_directory = file
        .parent()
        .is_some_and(|directory| directory.as_os_str().is_empty() || directory.is_dir());
    if !has_directory {
        return Err(format!(
            "cannot write {}: its folder does not exist",
            file.display()
        ));
    }
    match inputs.at(file, is_report) {
        Some(input) => Err(format!(
            "the report would overwrite {}, which this run reads",
            input.display()
        )),
        None => Ok(()),
    }
}

fn refuse_shared_file(destinations: &[Destination]) -> Result<(), CommandError> {
    let has_stdout = destinations
        .iter()
        .any(|destination| destination.file.is_none());
    let files: Vec<_> = destinations
        .iter()
        .flat_map(|destination| &destination.file)
        .collect();
    for (index, file) in files.iter().enumerate() {
        let is_stdout = has_stdout
            && FileId::of_stdout().is_some_and(|stdout| Some(stdout) == FileId::of(file));
        if is_stdout
            || files[..index]
                .iter()
                .any(|earlier| files::is_same(earlier, file))
        {
            return Err(format!(
                "two reports would be written to {}",
                file.display()
            ));
        }
    }
    Ok(())
}

impl Destination {
    fn write(
        &self,
        report: &Report,
        warnings: Warnings,
        is_verbose: bool,
    ) -> Result<(), CommandError> {
        let text = |layout| {
            text::render(
                report,
                Layout {
                    is_verbose,
                    ..layout
                },
            )
        };
        let rendered = match (self.format, &self.file) {
            _ if self.is_brief => brief::render(report)?,
            (Format::Text, None) => {
                return print(anstream::stdout(), &text(layout::of(io::stdout())));
            }
            (Format::Text, Some(_)) => text::plain(&text(Layout::default())),
            (format, _) => format.render(report, warnings)?,
        };
        let Some(file) = &self.file else {
            return print(io::stdout(), &rendered);
        };
        fs::write(file, rendered)
            .map_err(|error| format!("cannot write {}: {error}", file.display()))
    }
}

/// A reader that has seen enough, such as `head`, is no fault. A full disk is.
pub(crate) fn print(mut stdout: impl Write, text: &str) -> Result<(), CommandError> {
    let written = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to stdout: {error}"))
        }
        _ => Ok(()),
    }
}

fn parse_format(text: &str) -> Result<Destination, CommandError> {
    let (name, file) = match text.split_once('=') {
        Some((name, file)) => (name, Some(file)),
        None => (text, None),
    };
    let format = Format::from_str(name, true)
        .map_err(|_| "the formats are text, json, markdown, html, junit and sarif")?;
    if file == Some("") {
        return Err("a file's name must follow the `=`".into());
    }
    Ok(Destination {
        format,
        file: file.map(PathBuf::from),
        is_brief: false,
    })
}
