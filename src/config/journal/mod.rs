//! The one way in which the user's files are changed, and the record that lets `undo` take it back.
//!
//! A change is recorded before it is made, so a run that is killed half-way can be undone too.
//! [`store`] keeps a folder for each run, with its [`record`] and the copies that this names.

mod mode;
mod record;
mod store;
mod take_back;
mod undo;

use std::{
    io,
    path::{Path, PathBuf},
};

pub(crate) use record::Cause;
use record::{Alteration, Move, Record, Step};
use store::{RunFolder, Store};
pub(crate) use store::{create_private, state_folder};
pub(crate) use undo::{Fate, FileOutcome, History, Run};

use super::save::{self, SaveError};
use crate::{base::Host, clients::Syntax};

/// The changes of one command, which are undone together. Each one fails, with the file untouched,
/// if the file is no longer as `old` says.
pub(crate) struct Journal {
    store: Store,
    record: Record,
    /// There is none until a file is changed, so a run that changes nothing hides no earlier one.
    folder: Option<RunFolder>,
}

impl Journal {
    pub(crate) fn new(host: &Host, cause: Cause) -> Self {
        Self {
            store: Store::of(host),
            record: Record::new(cause),
            folder: None,
        }
    }

    /// Notes which configs give up a server to which, so that `undo` never takes it out of both.
    pub(crate) fn with_moves<'a>(
        mut self,
        moves: impl Iterator<Item = (&'a Path, &'a Path)>,
    ) -> Self {
        self.record.moves = moves.map(|(from, to)| Move::new(from, to)).collect();
        self
    }

    pub(crate) fn has_changes(&self) -> bool {
        !self.record.steps.is_empty()
    }

    /// Returns where the old text now is.
    pub(crate) fn replace_config(
        &mut self,
        path: &Path,
        syntax: Syntax,
        old: &str,
        new: &str,
    ) -> io::Result<PathBuf> {
        self.replace(path, Some(syntax), old.as_bytes(), new.as_bytes())
    }

    /// For a file that is no config. Returns where the old bytes now are.
    pub(crate) fn replace_bytes(
        &mut self,
        path: &Path,
        old: &[u8],
        new: &[u8],
    ) -> io::Result<PathBuf> {
        self.replace(path, None, old, new)
    }

    /// Makes a file that does not exist, for its owner alone.
    pub(crate) fn create(&mut self, path: &Path, content: &str) -> io::Result<()> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        let real = folder.canonicalize()?.join(name);
        let _turn = self.store.wait_for_turn()?;
        let alteration = Alteration::Creation {
            content: store::copy_name(&real, content.as_bytes()),
        };
        let created = self
            .announce(Step::new(path, &real, alteration), &[])
            .and_then(|_| save::create(&real, content.as_bytes()));
        self.conclude(created.is_ok());
        created
    }

    pub(crate) fn set_mode(&mut self, path: &Path, old: u32, new: u32) -> io::Result<()> {
        let real = path.canonicalize()?;
        let _turn = self.store.wait_for_turn()?;
        if mode::of(&real)? != old {
            return Err(io::Error::other(
                "its mode has changed since it was checked; run the command again",
            ));
        }
        let alteration = Alteration::Mode {
            before: old,
            after: new,
        };
        let changed = self
            .announce(Step::new(path, &real, alteration), &[])
            .and_then(|_| mode::set(&real, new));
        self.conclude(changed.is_ok());
        changed
    }

    fn replace(
        &mut self,
        path: &Path,
        syntax: Option<Syntax>,
        old: &[u8],
        new: &[u8],
    ) -> io::Result<PathBuf> {
        let real = path.canonicalize()?;
        let _turn = self.store.wait_for_turn()?;
        save::require_writable(&real, old, new)?;
        let before = store::copy_name(&real, old);
        let after = store::copy_name(&real, new);
        let alteration = Alteration::Content {
            before: before.clone(),
            after: after.clone(),
            syntax,
        };
        let step = Step::new(path, &real, alteration);
        let backup = match self.announce(step, &[(&before, old), (&after, new)]) {
            Ok(folder) => folder.join(before),
            Err(error) => {
                self.conclude(false);
                return Err(error);
            }
        };
        match save::save(&real, old, new) {
            Ok(()) => {
                self.conclude(true);
                Ok(backup)
            }
            Err(SaveError::Untouched(error)) => {
                self.conclude(false);
                Err(error)
            }
            // The step stays unfinished, which lets `undo` repair the file.
            Err(SaveError::Damaged(error)) => Err(damaged(&error, &backup)),
        }
    }

    /// Puts `step` on record, with the named `copies`. Returns their folder.
    fn announce(&mut self, step: Step, copies: &[(&str, &[u8])]) -> io::Result<PathBuf> {
        self.record.steps.push(step);
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(self.store.begin_run()?),
        };
        folder.write_record(&self.record)?;
        for (name, content) in copies {
            folder.write_copy(name, content)?;
        }
        Ok(folder.path.clone())
    }

    /// Marks the announced step as made, or strikes it out. If the record cannot be written, it
    /// still has the step as unfinished, which `undo` copes with.
    fn conclude(&mut self, is_made: bool) {
        match self.record.steps.last_mut() {
            Some(step) if is_made => step.is_finished = true,
            _ => drop(self.record.steps.pop()),
        }
        if !self.has_changes() {
            if let Some(folder) = self.folder.take() {
                _ = folder.remove();
            }
            return;
        }
        if let Some(folder) = &self.folder {
            _ = folder.write_record(&self.record);
        }
        self.store.prune();
    }
}

fn damaged(error: &io::Error, backup: &Path) -> io::Error {
    io::Error::other(format!(
        "{error}. It may be damaged, and its old content is at {}",
        backup.display()
    ))
}
