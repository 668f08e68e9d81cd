//! Values that are still those of a README, such as `<YOUR_TOKEN>` and `/path/to/folder`. The user
//! knows them as placeholders. Here that word is kept for those that a client fills in.

mod brackets;
mod credentials;
mod entry;
mod mounts;
mod parts;
#[cfg(test)]
mod tests;
mod words;

use self::parts::{Part, Reader, option};
use super::Setting;
use crate::target::Launch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sample {
    pub kind: SampleKind,
    /// A doubtful one is also what some people really use, as `changeme` is.
    pub is_sure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SampleKind {
    Credential,
    Path,
    Value,
}

/// A sample, and where an entry has it.
#[derive(Clone, Debug)]
pub(crate) struct SampleUse {
    pub sample: Sample,
    /// The string that holds it, or that names the variable or the file that does.
    pub setting: Setting,
    /// The option whose value it is, or the variable of the `envFile`.
    pub name: Option<String>,
}

impl Sample {
    fn sure(kind: SampleKind) -> Self {
        Self {
            kind,
            is_sure: true,
        }
    }

    fn doubtful(kind: SampleKind) -> Self {
        Self {
            kind,
            is_sure: false,
        }
    }
}

pub(crate) fn is_sample_credential(text: &str) -> bool {
    let reader = Reader { exists: &|_| false };
    let found = reader.find(Part::new("token", text));
    found.is_some_and(|sample| sample.is_sure)
}

/// The first option or variable of `launch` that surely has a sample. The disk is not looked at, so
/// any path counts as real.
pub(crate) fn sample_in_command(launch: &Launch) -> Option<&str> {
    let reader = Reader {
        exists: &|text| text.contains(['/', '\\']) && !text.contains("://"),
    };
    let options = launch.words().zip(&launch.args).map(|(previous, word)| {
        let inline = word.split_once('=').filter(|_| word.starts_with("--"));
        inline.unwrap_or((option(previous, word), word))
    });
    let variables = launch.declared.iter().filter_map(|name| {
        let value = launch.env.get(name)?;
        Some((name.as_str(), value.as_str()))
    });
    let is_sample = |&(name, value): &(&str, &str)| {
        let found = reader.find(Part::new(name, value));
        found.is_some_and(|sample| sample.is_sure && sample.kind != SampleKind::Path)
    };
    // What follows `-c` or `-e` may be a program's text.
    let named = options.filter(|(name, _)| name.starts_with("--"));
    named.chain(variables).find(is_sample).map(|(name, _)| name)
}
