//! The user's state folder: a numbered folder for each run, which only the user can read.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use ring::digest::{SHA256, digest};
use tempfile::NamedTempFile;

use super::record::{Cause, Record, Step};
use crate::{
    base::{Host, Platform},
    config::file,
    target::tapped,
};

/// Older runs go when there are more than this, or when they take more than [`MOST_BYTES`].
const MOST_RUNS: usize = 10;
const MOST_BYTES: u64 = 512 << 20;

const RECORD: &str = "journal.json";
const LOCK: &str = "lock";
/// The mark of a run that `undo` passes over.
const SKIPPED: &str = "skipped";

pub(super) struct Store {
    /// `None` for a user with no home folder.
    folder: Option<PathBuf>,
}

/// The folder of one run, which no other process uses or removes meanwhile.
pub(super) struct RunFolder {
    pub path: PathBuf,
    lock: File,
}

impl Store {
    pub(super) fn of(host: &Host) -> Self {
        Self {
            folder: state_folder(host).map(|state| state.join("undo")),
        }
    }

    /// Until the returned file is closed, no other run changes a file or undoes a change.
    pub(super) fn wait_for_turn(&self) -> io::Result<File> {
        let folder = self.folder()?;
        let open = || {
            create_private(folder)?;
            let lock = File::create(folder.join(LOCK))?;
            // Some network file systems have no locks. A write still checks what it replaces.
            _ = lock.lock();
            Ok(lock)
        };
        open().map_err(|error| no_backup(folder, &error))
    }

    pub(super) fn begin_run(&self) -> io::Result<RunFolder> {
        let newest = self.numbered().first().map_or(0, |(number, _)| *number);
        let path = self.folder()?.join(newest.saturating_add(1).to_string());
        create_private(&path)
            .and_then(|()| RunFolder::open(&path))
            .map_err(|error| no_backup(&path, &error))
    }

    /// The folders of the runs that can be undone, the latest first.
    pub(super) fn runs(&self) -> Vec<PathBuf> {
        let folders = self.numbered().into_iter().map(|(_, path)| path);
        // A run that was killed before it had written anything has changed nothing either.
        let is_used = |path: &Path| {
            files_in(path).any(|file| {
                file.ends_with(RECORD) || file.extension().is_some_and(|end| end == "bak")
            })
        };
        folders
            .filter(|path| is_used(path) && !path.join(SKIPPED).exists())
            .collect()
    }

    /// Removes the oldest runs, but never the latest, nor one whose tap is still in its entry.
    pub(super) fn prune(&self) {
        let mut bytes = 0;
        for (newer, (_, path)) in self.numbered().iter().enumerate() {
            let sizes = files_in(path).filter_map(|file| Some(file.metadata().ok()?.len()));
            bytes += sizes.sum::<u64>();
            if newer >= MOST_RUNS || newer > 0 && bytes > MOST_BYTES {
                let folder = RunFolder::open(path).ok();
                _ = folder
                    .filter(|it| !it.has_standing_tap())
                    .map(RunFolder::remove);
            }
        }
    }

    fn numbered(&self) -> Vec<(u64, PathBuf)> {
        let paths = self.folder.iter().flat_map(|folder| files_in(folder));
        let mut numbered: Vec<_> = paths
            .filter_map(|path| Some((path.file_name()?.to_str()?.parse().ok()?, path)))
            .collect();
        numbered.sort_by(|one: &(u64, _), other| other.cmp(one));
        numbered
    }

    fn folder(&self) -> io::Result<&Path> {
        let folder = self.folder.as_deref();
        folder.ok_or_else(|| io::Error::other("there is no home folder to keep its backup in"))
    }
}

impl RunFolder {
    /// Fails with [`io::ErrorKind::WouldBlock`] while the run is still going on.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let lock = File::create(path.join(LOCK))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        Ok(Self {
            path: path.to_owned(),
            lock,
        })
    }

    /// The error is a sentence about the journal.
    pub(super) fn read_record(&self) -> Result<Record, String> {
        let path = self.path.join(RECORD);
        file::read(&path)
            .map_err(|error| format!("cannot be read: {}", error.kind()))
            .and_then(|bytes| Record::parse(&bytes))
            .map_err(|fault| format!("the journal {} {fault}", path.display()))
    }

    /// Whether this is a `tap --wrap` whose file may still have the tap. The copy is then the only
    /// way back to the entry as it was written.
    fn has_standing_tap(&self) -> bool {
        let may_have_tap = |step: &Step| match file::read(&step.real) {
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes);
                text.contains(tapped::MARK) || text.contains("--record")
            }
            Err(error) => error.kind() != io::ErrorKind::NotFound,
        };
        self.read_record().is_ok_and(|record| {
            record.cause == Cause::Wrap && record.steps.iter().any(may_have_tap)
        })
    }

    pub(super) fn write_record(&self, record: &Record) -> io::Result<()> {
        self.write(RECORD, &serde_json::to_vec_pretty(record)?)
    }

    /// `name` is that of [`copy_name`], so a copy that is there has this content already.
    pub(super) fn write_copy(&self, name: &str, content: &[u8]) -> io::Result<()> {
        if self.path.join(name).exists() {
            return Ok(());
        }
        self.write(name, content)
    }

    /// `None` if the copy is missing or damaged.
    pub(super) fn read_copy(&self, name: &str) -> Option<Vec<u8>> {
        let content = file::read(&self.path.join(name)).ok()?;
        Fingerprint::of(&content).is_in(name).then_some(content)
    }

    /// Keeps the copies, and lets `undo` go on to the run before.
    pub(super) fn skip(&self) -> io::Result<()> {
        self.write(SKIPPED, b"")
    }

    pub(super) fn remove(self) -> io::Result<()> {
        // Windows removes no file that is open.
        drop(self.lock);
        fs::remove_dir_all(self.path)
    }

    /// In one step, and with a mode that only the user can read.
    fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let write = || {
            let mut draft = NamedTempFile::new_in(&self.path)?;
            draft.write_all(content)?;
            draft.as_file().sync_all()?;
            draft.persist(self.path.join(name))?;
            Ok(())
        };
        write().map_err(|error| no_backup(&self.path, &error))
    }
}

/// What identifies a content. The name of a copy ends with it.
#[derive(PartialEq, Eq)]
pub(super) struct Fingerprint(String);

impl Fingerprint {
    pub(super) fn of(content: &[u8]) -> Self {
        let digest = digest(&SHA256, content);
        let bytes = digest.as_ref().iter().take(8);
        let digits: String = bytes.map(|byte| format!("{byte:02x}")).collect();
        Self(format!(".{digits}.bak"))
    }

    pub(super) fn is_in(&self, copy_name: &str) -> bool {
        copy_name.ends_with(&self.0)
    }
}

/// The name under which `content` of the file at `real` is kept.
pub(super) fn copy_name(real: &Path, content: &[u8]) -> String {
    const LONGEST_STEM: usize = 200;

    let stem = real.file_name().unwrap_or_default().to_string_lossy();
    let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
    format!("{stem}{}", Fingerprint::of(content).0)
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// Where this program keeps files for the user. `None` for a user with no home folder.
pub(crate) fn state_folder(host: &Host) -> Option<PathBuf> {
    let variable = match host.platform {
        Platform::Windows => "LOCALAPPDATA",
        Platform::Linux | Platform::MacOs => "XDG_STATE_HOME",
    };
    let chosen = host.variable(variable).map(PathBuf::from);
    let usual = || Some(host.home.as_ref()?.join(".local").join("state"));
    let state = chosen.filter(|path| path.is_absolute()).or_else(usual)?;
    Some(state.join("mcptriage"))
}

/// A folder that only the user can read, and that Git ignores: the home folder may be a repository.
pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    const IGNORE_ALL: &[u8] = b"*\n";

    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let list = folder.join(".gitignore");
    if fs::read(&list).is_ok_and(|patterns| patterns == IGNORE_ALL) {
        return Ok(());
    }
    fs::write(list, IGNORE_ALL)
}

fn no_backup(folder: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!(
        "its backup cannot be written in {}: {}",
        folder.display(),
        error.kind()
    ))
}
