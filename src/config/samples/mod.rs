//! Values that are still those of a README, such as `<YOUR_TOKEN>` and `/path/to/folder`. The user
//! knows them as placeholders. Here that word is kept for those that a client fills in.

mod brackets;
mod credentials;
mod parts;
#[cfg(test)]
mod tests;
mod words;

use self::parts::{Part, Reader, option};
use super::{ConfigFile, Entry, Fate, Setting};
use crate::{base::Host, clients::Field, target::Launch};

/// No more of an entry's samples are looked for.
const MOST: usize = 20;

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

impl Entry {
    /// A path that exists is no sample, so they are looked for as the entry is read.
    pub(super) fn find_samples(&self, file: &ConfigFile, host: &Host) -> Vec<SampleUse> {
        let folder = self.cwd(file, host);
        let reader = Reader {
            exists: &|path| match (path.strip_prefix("~/"), &host.home) {
                (Some(rest), Some(home)) => home.join(rest).exists(),
                _ => folder.join(path).exists(),
            },
        };
        let values = self.values();
        let found = values.into_iter().filter_map(|(setting, name, value)| {
            let own_name = match setting.field {
                Field::Env | Field::Headers => &setting.name,
                _ if setting.names_a_variable() => &setting.written,
                _ => "",
            };
            Some(SampleUse {
                sample: reader.find(Part::new(name.unwrap_or(own_name), value))?,
                setting: setting.clone(),
                name: name.map(str::to_owned),
            })
        });
        found.take(MOST).collect()
    }

    pub(crate) fn has_sample_credential(&self, setting: &Setting) -> bool {
        self.samples.iter().any(
            |SampleUse {
                 sample,
                 setting: own,
                 ..
             }| {
                own.path == setting.path && *sample == Sample::sure(SampleKind::Credential)
            },
        )
    }

    /// Each value that the server gets, with its setting and any name that it has beside that's.
    fn values(&self) -> Vec<(&Setting, Option<&str>, &str)> {
        let mut values = Vec::new();
        let mut previous = "";
        for setting in &self.settings {
            let name = match setting.field {
                Field::Args => Some(option(previous, &setting.value)).filter(|it| !it.is_empty()),
                _ => None,
            };
            previous = &setting.value;
            if !has_gap(setting) {
                values.push((setting, name, setting.value.as_str()));
            }
            if setting.field == Field::EnvFile {
                let variables = self.env_file.iter().flatten();
                values.extend(variables.map(|(name, value)| (setting, Some(&**name), &**value)));
            }
        }
        values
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

/// A variable that was not filled in is the better explanation.
fn has_gap(setting: &Setting) -> bool {
    setting.uses.iter().any(|used| {
        used.placeholder.is_variable()
            && used.placeholder.is_deliberate
            && !matches!(used.fate, Fate::Expanded(_))
    })
}
