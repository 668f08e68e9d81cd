//! The Git repository that a folder is in.

use std::path::{Component, Path, PathBuf};

use super::discover::is_same;
use crate::base::files;

/// More than the one line in a worktree's `.git`.
const POINTER_BYTES: u64 = 8192;

pub(super) struct Repository {
    root: PathBuf,
    /// For a linked worktree, the root of the main one.
    main: Option<PathBuf>,
}

pub(super) fn repository_of(folder: &Path) -> Option<Repository> {
    let root = folder.ancestors().find(|each| is_root(each))?;
    Some(Repository {
        root: root.to_owned(),
        main: main_worktree(root),
    })
}

pub(super) fn is_root(folder: &Path) -> bool {
    folder.join(".git").exists()
}

impl Repository {
    pub(super) fn main_root(&self) -> &Path {
        self.main.as_deref().unwrap_or(&self.root)
    }

    /// Whether `folder` is the root of this worktree or of the main one.
    pub(super) fn is_at(&self, folder: &Path) -> bool {
        self.root == folder || is_same(self.main_root(), folder)
    }
}

/// A linked worktree's `.git` is a file that names `MAIN/.git/worktrees/NAME`.
fn main_worktree(root: &Path) -> Option<PathBuf> {
    let bytes = files::read_regular(&root.join(".git"), POINTER_BYTES).ok()?;
    let text = String::from_utf8(bytes).ok()?;
    let own = root.join(text.strip_prefix("gitdir:")?.trim());
    let worktrees = own.parent().filter(|each| each.ends_with("worktrees"))?;
    let main = worktrees.ancestors().nth(2)?;
    // Git writes an absolute path unless it is told otherwise.
    if main.components().any(|part| part == Component::ParentDir) {
        main.canonicalize().ok()
    } else {
        Some(main.to_owned())
    }
}
