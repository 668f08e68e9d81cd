//! The list of formats.

use std::{fmt, path::Path};

use super::{Audience, Report, html, junit, markdown, sarif, text};

/// A way to write a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// For a person at a terminal.
    #[default]
    Text,
    /// For programs. `mcptriage schema` prints its schema.
    Json,
    /// For handing over, as in an issue. It hides the project's folder too.
    Markdown,
    /// One page, for handing over. It hides the project's folder too.
    Html,
    /// JUnit XML, for CI.
    Junit,
    /// For code scanning. It hides the project's folder too.
    Sarif,
}

/// Whether a warning fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Warnings {
    Allowed,
    Denied,
}

impl Format {
    /// The format that a file's extension asks for.
    pub(crate) fn of_file(file: &Path) -> Self {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        match extension.to_lowercase().as_str() {
            "json" => Self::Json,
            "md" => Self::Markdown,
            "html" | "htm" => Self::Html,
            "xml" => Self::Junit,
            "sarif" => Self::Sarif,
            _ => Self::Text,
        }
    }

    pub(crate) fn reader(self) -> Audience {
        match self {
            Self::Text | Self::Junit => Audience::User,
            Self::Json => Audience::Program,
            Self::Markdown | Self::Html | Self::Sarif => Audience::Stranger,
        }
    }

    /// `report` should have been made for [`Self::reader`].
    pub(crate) fn render(self, report: &Report, warnings: Warnings) -> Result<String, String> {
        self.write(report, warnings)
            .map_err(|error| format!("cannot make the report: {error}"))
    }

    /// As [`Self::render`], without a terminal's colours.
    pub(crate) fn render_plain(
        self,
        report: &Report,
        warnings: Warnings,
    ) -> Result<String, String> {
        let rendered = self.render(report, warnings)?;
        if self == Self::Text {
            return Ok(text::plain(&rendered));
        }
        Ok(rendered)
    }

    fn write(
        self,
        report: &Report,
        warnings: Warnings,
    ) -> Result<String, Box<dyn std::error::Error>> {
        let rendered = match self {
            Self::Text => text::render(report, text::Layout::default()),
            Self::Json => serde_json::to_string_pretty(report)? + "\n",
            Self::Markdown => written(|out| markdown::write(out, report))?,
            Self::Html => written(|out| html::write(out, report))?,
            Self::Junit => junit::render(report, warnings).to_string()?,
            Self::Sarif => serde_json::to_string_pretty(&sarif::render(report))? + "\n",
        };
        Ok(rendered)
    }
}

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> Result<String, fmt::Error> {
    let mut out = String::new();
    write(&mut out)?;
    Ok(out)
}
