//! The list of formats.

use std::{fmt, path::Path};

use super::{Reader, Report, html, junit, markdown, sarif, text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    Sarif,
}

/// Whether a warning fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warnings {
    Allowed,
    Denied,
}

impl Format {
    /// The format that a file's ending asks for.
    pub fn of_file(file: &Path) -> Self {
        match file.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("json") => Self::Json,
            Some("md") => Self::Markdown,
            Some("html" | "htm") => Self::Html,
            Some("xml") => Self::Junit,
            Some("sarif") => Self::Sarif,
            _ => Self::Text,
        }
    }

    pub fn reader(self) -> Reader {
        match self {
            Self::Text | Self::Junit => Reader::User,
            Self::Json => Reader::Program,
            Self::Markdown | Self::Html | Self::Sarif => Reader::Stranger,
        }
    }

    /// `report` should have been made for [`Self::reader`].
    pub fn render(self, report: &Report, warnings: Warnings) -> Result<String, Box<dyn std::error::Error>> {
        Ok(match self {
            Self::Text => text::render(report),
            Self::Json => serde_json::to_string_pretty(report)? + "\n",
            Self::Markdown => written(|out| markdown::write(out, report))?,
            Self::Html => written(|out| html::write(out, report))?,
            Self::Junit => junit::render(report, warnings).to_string()?,
            Self::Sarif => serde_json::to_string_pretty(&sarif::render(report))? + "\n",
        })
    }
}

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> Result<String, fmt::Error> {
    let mut out = String::new();
    write(&mut out).map(|()| out)
}
