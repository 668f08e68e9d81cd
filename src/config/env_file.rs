//! The file of variables that an entry names.

use std::path::{Path, PathBuf};

use super::{
    ConfigFile, Entry, Setting,
    file::{read_dotenv, read_values},
};
use crate::{
    base::Env,
    clients::{EnvFileStyle, Field},
};

/// Why a client cannot read an entry's `envFile`.
#[derive(Clone, Debug)]
pub(crate) enum EnvFileFault {
    Unreadable(String),
    /// The file is in the project, where the client does not look for it.
    Relative,
}

impl Entry {
    /// Its `envFile`, if the client would read that.
    pub(crate) fn env_file_setting(&self, file: &ConfigFile) -> Option<&Setting> {
        let setting = self
            .setting(Field::EnvFile)
            .filter(|path| !path.is_unquoted)?;
        (!setting.value.is_empty() && !self.is_remote(file.origin.dialect)).then_some(setting)
    }

    pub(crate) fn env_file_path(&self, file: &ConfigFile) -> Option<PathBuf> {
        Some(
            file.origin
                .project
                .join(&self.env_file_setting(file)?.value),
        )
    }

    pub(super) fn read_env_file(&self, file: &ConfigFile) -> Result<Env, EnvFileFault> {
        let Some(setting) = self.env_file_setting(file) else {
            return Ok(Env::new());
        };
        let style = file.origin.dialect.env_file;
        let path = file.origin.project.join(&setting.value);
        let variables = match style {
            EnvFileStyle::Dotenv => read_dotenv(&path),
            EnvFileStyle::LineByLine => read_values(&path).map(|text| line_by_line(&text)),
        };
        let variables = variables.map_err(|error| EnvFileFault::Unreadable(error.to_string()))?;
        if style == EnvFileStyle::LineByLine && Path::new(&setting.value).is_relative() {
            return Err(EnvFileFault::Relative);
        }
        Ok(variables)
    }
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

fn line_by_line(text: &str) -> Env {
    let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']);
    lines.filter_map(variable).collect()
}

/// `NAME=VALUE` or `NAME: VALUE`, perhaps between `export` and a comment.
fn variable(line: &str) -> Option<(String, String)> {
    let line = line.trim();
    let line = line.strip_prefix("export ").unwrap_or(line);
    let (name, rest) = split_outside_quotes(line, &['=', ':'])?;
    if name.is_empty() || name.starts_with('#') {
        return None;
    }
    let value = split_outside_quotes(rest, &['#']).map_or(rest, |(value, _)| value);
    Some((name.trim().to_owned(), unquoted(value.trim())))
}

/// The text before and after the first of `marks`. A quote that is never closed hides the rest.
fn split_outside_quotes<'a>(text: &'a str, marks: &[char]) -> Option<(&'a str, &'a str)> {
    let mut open = None;
    let mut previous = ' ';
    for (at, character) in text.char_indices() {
        match open {
            None if marks.contains(&character) => {
                return Some((text.get(..at)?, text.get(at + 1..)?));
            }
            None if QUOTES.contains(&character) => open = Some(character),
            Some(quote) if character == quote && previous != '\\' => open = None,
            _ => {}
        }
        previous = character;
    }
    None
}

fn unquoted(value: &str) -> String {
    let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    match inside('"') {
        Some(text) => text.replace("\\n", "\n").replace("\\r", "\r"),
        None => QUOTES
            .into_iter()
            .find_map(inside)
            .unwrap_or(value)
            .to_owned(),
    }
}
