//! Unpacks an `.mcpb` or `.dxt` file, which is a ZIP archive, into a temporary folder.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    path::{Component, Path},
};

use zip::ZipArchive;

use super::{ObstacleKind, bundle::MANIFEST, scratch::Scratch};

const MOST_FILES: usize = 100_000;
const MOST_BYTES: u64 = 2 << 30;
const PACK_AGAIN: &str = "Download the bundle again, or pack it again with `mcpb pack`";

type Archive = ZipArchive<BufReader<File>>;

/// The outer error is this machine's, and the inner the archive's.
pub(super) fn unpack(path: &Path) -> io::Result<Result<Scratch, ObstacleKind>> {
    let mut archive = match ZipArchive::new(BufReader::new(File::open(path)?)) {
        Ok(archive) => archive,
        Err(error) => return Ok(Err(damaged(error))),
    };
    if let Err(obstacle) = inspect(&mut archive) {
        return Ok(Err(obstacle));
    }
    let folder = Scratch::new()?;
    for index in 0..archive.len() {
        match extract(&mut archive, index, &folder) {
            Ok(()) => {}
            Err(error) if is_our_trouble(&error) => return Err(error),
            Err(error) => return Ok(Err(damaged(error))),
        }
    }
    Ok(Ok(folder))
}

/// Refuses what its directory shows to be unsafe or useless, before anything is written.
fn inspect(archive: &mut Archive) -> Result<(), ObstacleKind> {
    if archive.len() > MOST_FILES {
        return Err(too_large(format!("it has more than {MOST_FILES} files")));
    }
    let mut bytes: u64 = 0;
    let mut has_manifest = false;
    let mut nested_manifest = None;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw());
        if !is_inside(&name) {
            let problem = format!("`{name}` would be unpacked outside the bundle's folder");
            return Err(ObstacleKind::invalid(problem, PACK_AGAIN));
        }
        bytes = bytes.saturating_add(entry.size());
        match name.trim_start_matches("./").split_once('/') {
            Some((_, MANIFEST)) => nested_manifest = Some(name.to_string()),
            Some(_) => {}
            None => has_manifest |= name.trim_start_matches("./") == MANIFEST,
        }
    }
    if bytes > MOST_BYTES {
        let gibibytes = MOST_BYTES >> 30;
        return Err(too_large(format!(
            "it unpacks to more than {gibibytes} GiB"
        )));
    }
    match nested_manifest {
        _ if has_manifest => Ok(()),
        Some(name) => Err(ObstacleKind::invalid(
            format!("the archive has `{name}`, and no `{MANIFEST}` at its top"),
            "Pack the folder's content, and not the folder, as `mcpb pack` does",
        )),
        None => Err(ObstacleKind::invalid(
            format!("the archive has no `{MANIFEST}`"),
            PACK_AGAIN,
        )),
    }
}

/// Whether `name` stays inside the folder, whichever slash divides paths.
fn is_inside(name: &str) -> bool {
    let name = name.replace('\\', "/");
    let mut steps = Path::new(&name).components();
    steps.all(|step| matches!(step, Component::Normal(_) | Component::CurDir))
}

/// A symbolic link becomes a plain file, as it does with `mcpb unpack`, so no later file can be
/// written through one.
fn extract(archive: &mut Archive, index: usize, folder: &Scratch) -> io::Result<()> {
    let mut entry = archive.by_index(index).map_err(io::Error::other)?;
    let path = folder
        .path()
        .join(&*String::from_utf8_lossy(entry.name_raw()));
    if entry.is_dir() {
        return folder.add(|| fs::create_dir_all(&path));
    }
    let mut file = folder.add(|| {
        fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        File::create(&path)
    })?;
    // The limit was held against the sizes that the directory states.
    let size = entry.size();
    if io::copy(&mut entry.by_ref().take(size + 1), &mut file)? > size {
        return Err(io::Error::other("a file is larger than the archive says"));
    }
    #[cfg(unix)]
    if let Some(mode) = entry.unix_mode() {
        use std::os::unix::fs::PermissionsExt;
        file.set_permissions(fs::Permissions::from_mode(mode & 0o755 | 0o600))?;
    }
    Ok(())
}

fn is_our_trouble(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(
        error.kind(),
        StorageFull | QuotaExceeded | PermissionDenied | ReadOnlyFilesystem | Interrupted
    )
}

fn damaged(error: impl std::fmt::Display) -> ObstacleKind {
    let problem = format!("it cannot be unpacked as a ZIP archive: {error}");
    ObstacleKind::invalid(problem, PACK_AGAIN)
}

fn too_large(problem: String) -> ObstacleKind {
    ObstacleKind::TooLarge { problem }
}
