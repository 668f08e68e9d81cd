//! Takes back the changes of a run, file by file. A file is restored wholly or left as it is.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::{
    Cause, damaged, mode,
    record::{Alteration, Record, Step},
    store::{self, Fingerprint, RunFolder, Store},
    take_back::{TakenBack, take_back},
};
use crate::{
    base::{Host, files},
    clients::Syntax,
    config::{
        file,
        save::{self, SaveError},
    },
};

/// The runs that can be undone. No other run changes a file while this is open.
pub(crate) struct History {
    store: Store,
    _turn: Option<File>,
}

/// One run of `--fix` or `tap --wrap`.
pub(crate) struct Run {
    folder: RunFolder,
    record: Record,
}

pub(crate) struct FileOutcome {
    pub path: PathBuf,
    pub fate: Fate,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Restored,
    /// The run's edit was taken out, and what else has changed since was kept.
    Merged {
        keeps_repair: bool,
    },
    /// The run had made it.
    Removed,
    /// It is already as it was before the run.
    Unchanged,
    Left {
        reason: String,
        /// Where its content from before the run is.
        backup: Option<PathBuf>,
    },
}

impl History {
    pub(crate) fn open(host: &Host) -> io::Result<Self> {
        let store = Store::of(host);
        // With nothing to undo, not even the folder is made.
        let turn = if store.runs().is_empty() {
            None
        } else {
            Some(store.wait_for_turn()?)
        };
        Ok(Self { store, _turn: turn })
    }

    pub(crate) fn latest(&self) -> Result<Option<Run>, String> {
        let Some(folder) = self.latest_folder()? else {
            return Ok(None);
        };
        let record = folder.read_record().map_err(|fault| {
            format!(
                "{fault}. Nothing was changed. The copies of the files are beside it, and \
                 `mcptriage undo --skip` passes over this run"
            )
        })?;
        Ok(Some(Run { folder, record }))
    }

    /// Leaves the changes of the latest run as they are. Returns where its copies stay.
    pub(crate) fn skip_latest(&self) -> Result<Option<PathBuf>, String> {
        let Some(folder) = self.latest_folder()? else {
            return Ok(None);
        };
        folder.skip().map_err(|error| error.to_string())?;
        Ok(Some(folder.path))
    }

    fn latest_folder(&self) -> Result<Option<RunFolder>, String> {
        let Some(path) = self.store.runs().into_iter().next() else {
            return Ok(None);
        };
        match RunFolder::open(&path) {
            Ok(folder) => Ok(Some(folder)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                Err("the latest `--fix` is still running; let it end first".into())
            }
            Err(error) => Err(format!("cannot open {}: {error}", path.display())),
        }
    }
}

impl Run {
    pub(crate) fn cause(&self) -> Cause {
        self.record.cause
    }

    pub(crate) fn time(&self) -> Timestamp {
        self.record.time
    }

    /// What [`Self::undo`] would do.
    pub(crate) fn preview(&self) -> Vec<FileOutcome> {
        self.for_each_file(|_, plan| Ok(plan.fate())).0
    }

    /// The files that are left stay on record, for another try.
    pub(crate) fn undo(mut self) -> Vec<FileOutcome> {
        let (outcomes, left) = self.for_each_file(|file, plan| file.restore(plan));
        // If either fails, the next `undo` finds these files as they were before the run.
        if left.is_empty() {
            _ = self.folder.remove();
        } else {
            self.record.steps = left;
            _ = self.folder.write_record(&self.record);
        }
        outcomes
    }

    /// Also returns the steps of the files that are left. A server is back in its old file before
    /// it leaves the new one.
    fn for_each_file(
        &self,
        carry_out: impl Fn(&ChangedFile, Plan) -> io::Result<Fate>,
    ) -> (Vec<FileOutcome>, Vec<Step>) {
        let mut pending = self.files();
        let mut outcomes = Vec::new();
        let mut left = Vec::new();
        while !pending.is_empty() {
            let mut files = pending.iter();
            let next = files.position(|file| self.source_of(file, &pending).is_none());
            let file = pending.remove(next.unwrap_or(0));
            let fate = match self.source_of(&file, &left) {
                Some(source) => Err(io::Error::other(format!(
                    "it has a server that cannot be put back in {}",
                    source.path.display()
                ))),
                None => file.plan().and_then(|plan| carry_out(&file, plan)),
            };
            let is_left = fate.is_err();
            outcomes.push(file.outcome(fate));
            if is_left {
                left.push(file);
            }
        }
        let steps = left.into_iter().flat_map(|file| file.steps);
        (outcomes, steps.cloned().collect())
    }

    /// The one of `others` that gave up a server to `file`.
    fn source_of<'a>(
        &self,
        file: &ChangedFile,
        others: &'a [ChangedFile<'a>],
    ) -> Option<&'a ChangedFile<'a>> {
        let mut arrivals = self.record.moves.iter().filter(|it| file.is_at(&it.to));
        arrivals.find_map(|arrival| others.iter().find(|other| other.is_at(&arrival.from)))
    }

    fn files(&self) -> Vec<ChangedFile<'_>> {
        let mut changed: Vec<ChangedFile> = Vec::new();
        for step in &self.record.steps {
            let mut known = changed.iter_mut();
            match known.find(|file| files::is_same(file.real, &step.real)) {
                Some(file) => file.steps.push(step),
                None => changed.push(ChangedFile {
                    path: &step.path,
                    real: &step.real,
                    steps: vec![step],
                    folder: &self.folder,
                }),
            }
        }
        changed
    }
}

/// One file, with all that a run did to it.
struct ChangedFile<'a> {
    path: &'a Path,
    real: &'a Path,
    steps: Vec<&'a Step>,
    folder: &'a RunFolder,
}

/// One change of a file's content, by the names of the copies.
#[derive(Clone, Copy)]
struct Rewrite<'a> {
    before: &'a str,
    after: &'a str,
    syntax: Option<Syntax>,
    is_finished: bool,
}

/// What is to be put back.
#[derive(Default)]
struct Plan {
    /// Whether the run made the file, and nothing has been put in it since.
    removes: bool,
    content: Option<Restoration>,
    mode: Option<u32>,
}

struct Restoration {
    current: Vec<u8>,
    restored: Vec<u8>,
    keeps_later_edits: bool,
    keeps_repair: bool,
}

impl Plan {
    fn fate(&self) -> Fate {
        match (&self.content, self.mode) {
            _ if self.removes => Fate::Removed,
            (Some(content), _) if content.keeps_later_edits => Fate::Merged {
                keeps_repair: content.keeps_repair,
            },
            (None, None) => Fate::Unchanged,
            _ => Fate::Restored,
        }
    }
}

impl ChangedFile<'_> {
    fn is_at(&self, path: &Path) -> bool {
        self.path == path || self.real == path || files::is_same(self.real, path)
    }

    fn outcome(&self, fate: io::Result<Fate>) -> FileOutcome {
        let original = self.rewrites().first().map(|first| first.before);
        let backup = original.map(|name| self.folder.path.join(name));
        FileOutcome {
            path: self.path.to_owned(),
            fate: fate.unwrap_or_else(|error| Fate::Left {
                reason: error.to_string(),
                backup: backup.filter(|path| path.exists()),
            }),
        }
    }

    fn plan(&self) -> io::Result<Plan> {
        if !self.path.try_exists()? {
            return match self.first_content() {
                Some(_) => Ok(Plan::default()),
                None => Err(io::Error::other("it no longer exists")),
            };
        }
        if self.path.canonicalize()? != self.real {
            return Err(io::Error::other("its name now leads to another file"));
        }
        let content = self.plan_content()?;
        let removes = match (self.first_content(), &content) {
            (Some(first), Some(content)) => Fingerprint::of(&content.restored).is_in(first),
            (Some(first), None) => Fingerprint::of(&file::read(self.real)?).is_in(first),
            (None, _) => false,
        };
        Ok(Plan {
            removes,
            content,
            mode: self.plan_mode()?,
        })
    }

    /// The name of what the run made the file with, if it did not exist before.
    fn first_content(&self) -> Option<&str> {
        self.steps.iter().find_map(|step| match &step.alteration {
            Alteration::Creation { content } => Some(content.as_str()),
            _ => None,
        })
    }

    fn plan_mode(&self) -> io::Result<Option<u32>> {
        let changes = self.steps.iter().filter_map(|step| match step.alteration {
            Alteration::Mode { before, after } => Some((before, after)),
            Alteration::Content { .. } | Alteration::Creation { .. } => None,
        });
        let changes: Vec<_> = changes.collect();
        let Some(&(original, _)) = changes.first() else {
            return Ok(None);
        };
        match mode::of(self.real)? {
            current if current == original => Ok(None),
            current if changes.iter().any(|(_, after)| *after == current) => Ok(Some(original)),
            _ => Err(io::Error::other("its mode has been changed since")),
        }
    }

    fn plan_content(&self) -> io::Result<Option<Restoration>> {
        let rewrites = self.rewrites();
        let Some(first) = rewrites.first() else {
            return Ok(None);
        };
        let current = file::read(self.real)?;
        let fingerprint = Fingerprint::of(&current);
        if fingerprint.is_in(first.before) {
            return Ok(None);
        }
        let mut restored = current;
        let mut keeps_repair = false;
        for rewrite in rewrites.iter().rev() {
            let taken_back = self.without(*rewrite, restored)?;
            keeps_repair |= taken_back.keeps_repair;
            restored = taken_back.content;
        }
        // It is read anew, and not kept, since it may be large.
        let current = file::read(self.real)?;
        if Fingerprint::of(&current) != fingerprint {
            return Err(io::Error::other("it is being written; try again"));
        }
        Ok((current != restored).then(|| Restoration {
            keeps_later_edits: !Fingerprint::of(&restored).is_in(first.before),
            keeps_repair,
            current,
            restored,
        }))
    }

    /// `content` without one change.
    fn without(&self, rewrite: Rewrite, content: Vec<u8>) -> io::Result<TakenBack> {
        let fingerprint = Fingerprint::of(&content);
        if fingerprint.is_in(rewrite.before) {
            return Ok(TakenBack::exactly(content));
        }
        let before = self.copy(rewrite.before)?;
        if fingerprint.is_in(rewrite.after) {
            return Ok(TakenBack::exactly(before));
        }
        let after = self.copy(rewrite.after)?;
        if !rewrite.is_finished && is_torn(&content, &before, &after) {
            return Ok(TakenBack::exactly(before));
        }
        let texts = [before, after, content].map(String::from_utf8);
        let (Some(syntax), [Ok(before), Ok(after), Ok(current)]) = (rewrite.syntax, texts) else {
            return Err(io::Error::other("it has been edited since"));
        };
        take_back(before, after, current, syntax).map_err(io::Error::other)
    }

    fn restore(&self, plan: Plan) -> io::Result<Fate> {
        if self.steps.iter().any(|step| !step.is_finished) {
            save::remove_drafts(self.real);
        }
        if plan.removes {
            std::fs::remove_file(self.real)?;
        } else if let Some(content) = &plan.content {
            self.write(&content.current, &content.restored)?;
        }
        if let Some(original) = plan.mode {
            mode::set(self.real, original)?;
        }
        Ok(plan.fate())
    }

    fn write(&self, current: &[u8], restored: &[u8]) -> io::Result<()> {
        save::require_writable(self.real, current, restored)?;
        // This write too may be cut short, and later edits are in no copy yet.
        let name = store::copy_name(self.real, current);
        self.folder.write_copy(&name, current)?;
        save::save(self.real, current, restored).map_err(|error| match error {
            SaveError::Untouched(error) => error,
            SaveError::Damaged(error) => damaged(&error, &self.folder.path.join(name)),
        })
    }

    fn copy(&self, name: &str) -> io::Result<Vec<u8>> {
        let copy = self.folder.read_copy(name);
        copy.ok_or_else(|| io::Error::other("its backup is missing or damaged"))
    }

    fn rewrites(&self) -> Vec<Rewrite<'_>> {
        let rewrites = self.steps.iter().filter_map(|step| match &step.alteration {
            Alteration::Content {
                before,
                after,
                syntax,
            } => Some(Rewrite {
                before,
                after,
                syntax: *syntax,
                is_finished: step.is_finished,
            }),
            Alteration::Mode { .. } | Alteration::Creation { .. } => None,
        });
        rewrites.collect()
    }
}

/// Whether `content` is what a write in place leaves when it is cut short.
fn is_torn(content: &[u8], before: &[u8], after: &[u8]) -> bool {
    let mut bytes = content.iter().enumerate();
    content.len() >= before.len().min(after.len())
        && bytes.all(|(at, byte)| before.get(at) == Some(byte) || after.get(at) == Some(byte))
}
