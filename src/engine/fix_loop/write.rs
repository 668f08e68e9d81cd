//! Puts one file of a draft on the disk.

use std::{io, path::Path, sync::Arc};

use crate::{
    base::{files, limits::CONFIG_BYTES},
    config::{ConfigFile, from_utf16, journal::Journal},
    target::script_fix::ScriptEdit,
};

pub(crate) enum FileChange<'a> {
    Config {
        file: &'a ConfigFile,
        text: &'a Arc<str>,
    },
    Script {
        path: &'a Path,
        edits: Vec<ScriptEdit>,
    },
}

impl FileChange<'_> {
    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::Config { file, .. } => &file.origin.path,
            Self::Script { path, .. } => path,
        }
    }

    pub(crate) fn write(&self, journal: &mut Journal) -> io::Result<()> {
        match self {
            Self::Config { file, text } if file.is_utf16() => {
                let old = files::read_regular(self.path(), CONFIG_BYTES as u64)?;
                if from_utf16(&old).as_deref() != Some(&*file.text) {
                    return Err(io::Error::other(
                        "it has changed since it was checked; run the command again",
                    ));
                }
                journal.replace_bytes(self.path(), &old, text.as_bytes())?;
            }
            Self::Config { file, text } => {
                if !self.path().exists() && file.is_blank() {
                    journal.create(self.path(), &file.text)?;
                }
                let syntax = file.origin.dialect.syntax;
                journal.replace_config(self.path(), syntax, &file.text, text)?;
            }
            Self::Script { path, edits } => {
                if edits.iter().any(|edit| *edit != ScriptEdit::MakeExecutable) {
                    rewrite(path, edits, journal)?;
                }
                if edits.contains(&ScriptEdit::MakeExecutable) {
                    make_executable(path, journal)?;
                }
            }
        }
        Ok(())
    }
}

fn rewrite(path: &Path, edits: &[ScriptEdit], journal: &mut Journal) -> io::Result<()> {
    let old = files::read_regular(path, CONFIG_BYTES as u64)?;
    let new = edits
        .iter()
        .fold(old.clone(), |text, edit| edit.apply(text));
    if new != old {
        journal.replace_bytes(path, &old, &new)?;
    }
    Ok(())
}

/// For those who may read it.
#[cfg(unix)]
fn make_executable(path: &Path, journal: &mut Journal) -> io::Result<()> {
    let old = std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o7777;
    let new = old | (old & 0o444) >> 2;
    if new == old {
        return Ok(());
    }
    journal.set_mode(path, old, new)
}

#[cfg(not(unix))]
fn make_executable(_path: &Path, _journal: &mut Journal) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
