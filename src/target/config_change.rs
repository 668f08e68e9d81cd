//! An edit of a config, as the one thing that a trial or a fix changes. Making it is the job of
//! `config`.

use std::{fmt, path::PathBuf};

use serde_json::Value as Json;

use super::{Change, script_fix::ScriptFix};

/// Each edit costs a parse of the file.
const MOST_EDITS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ConfigChange {
    /// Edits of the file's text, made one after the other.
    pub edits: Vec<Edit>,
    /// What is done to the file that the entry starts.
    pub scripts: Vec<ScriptFix>,
    /// Where the entry goes that `edits` take out.
    pub transfer: Option<Box<Transfer>>,
    pub depth: Depth,
}

/// An entry's arrival in another config, which may not exist yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Transfer {
    pub file: PathBuf,
    pub to: KeyPath,
    pub entry: Clipping,
}

impl Transfer {
    pub(crate) fn edit(&self) -> Edit {
        Edit::Paste(self.to.clone(), self.entry.clone())
    }
}

/// How far the trial of a change goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// It shows whether the entry now works.
    Try,
    /// If the entry still fails, the trial finds out why and tries fixes of its own, as a check
    /// does.
    Diagnose,
}

impl ConfigChange {
    pub(crate) fn new(edits: Vec<Edit>) -> Self {
        Self {
            edits,
            scripts: Vec::new(),
            transfer: None,
            depth: Depth::Try,
        }
    }

    /// The change that makes `edits`, if there are any and not too many.
    pub(crate) fn of(edits: impl IntoIterator<Item = Edit>) -> Option<Change> {
        let edits: Vec<_> = edits.into_iter().collect();
        (1..=MOST_EDITS)
            .contains(&edits.len())
            .then(|| Change::Config(Self::new(edits)))
    }

    /// This change, followed by `next`. `None` if it ends with that already, or grows too long.
    pub(crate) fn then(&self, next: &Self) -> Option<Self> {
        let is_repeat = self.edits.ends_with(&next.edits) && self.scripts.ends_with(&next.scripts);
        // What follows a transfer concerns another file.
        let has_transfer = self.transfer.is_some() || next.transfer.is_some();
        if is_repeat || has_transfer || self.edits.len() + next.edits.len() > MOST_EDITS {
            return None;
        }
        Some(Self {
            edits: [&self.edits[..], &next.edits].concat(),
            scripts: [&self.scripts[..], &next.scripts].concat(),
            transfer: None,
            depth: self.depth,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Edit {
    /// Replaces a value, or adds it with the objects that lead to it.
    Set(KeyPath, Json),
    /// Puts an item in a list, at the index that ends the path.
    Insert(KeyPath, Json),
    /// Puts a value at a free place, as it was written at another.
    Paste(KeyPath, Clipping),
    Remove(KeyPath),
    Rename(KeyPath, String),
    /// Takes a member to a free place, as it is written.
    Move(KeyPath, KeyPath),
    /// Makes one object of all that have this key. The tables of a TOML array go under their `name`.
    Merge(KeyPath),
    /// Fixes the faults that keep the text from parsing.
    Repair,
    RemoveByteOrderMark,
    /// Changes no text, but has it saved as UTF-8.
    Reencode,
}

/// A JSON value with its layout and its comments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clipping {
    pub value: Json,
    pub text: String,
    /// That of the line on which it began.
    pub indentation: String,
}

impl Edit {
    pub(crate) fn path(&self) -> Option<&KeyPath> {
        match self {
            Self::Set(path, _)
            | Self::Insert(path, _)
            | Self::Paste(path, _)
            | Self::Remove(path)
            | Self::Rename(path, _)
            | Self::Move(path, _)
            | Self::Merge(path) => Some(path),
            Self::Repair | Self::RemoveByteOrderMark | Self::Reencode => None,
        }
    }

    /// Where the member is afterwards, if it gets another key or place.
    pub(crate) fn destination(&self) -> Option<KeyPath> {
        match self {
            Self::Rename(path, key) => Some(path.parent().key(key)),
            Self::Move(_, to) => Some(to.clone()),
            _ => None,
        }
    }
}

/// The way from the root of a config to one value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KeyPath(pub Vec<PathStep>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PathStep {
    Key(String),
    Index(usize),
}

impl KeyPath {
    pub(crate) fn key(&self, key: &str) -> Self {
        self.join(PathStep::Key(key.to_owned()))
    }

    pub(crate) fn index(&self, index: usize) -> Self {
        self.join(PathStep::Index(index))
    }

    pub(crate) fn parent(&self) -> Self {
        match self.0.split_last() {
            Some((_, parent)) => Self(parent.to_vec()),
            None => Self::default(),
        }
    }

    fn join(&self, step: PathStep) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

impl<'a> FromIterator<&'a str> for KeyPath {
    fn from_iter<I: IntoIterator<Item = &'a str>>(keys: I) -> Self {
        let steps = keys.into_iter().map(|key| PathStep::Key(key.to_owned()));
        Self(steps.collect())
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                PathStep::Key(key) if position == 0 => f.write_str(key)?,
                PathStep::Key(key) => write!(f, ".{key}")?,
                PathStep::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
