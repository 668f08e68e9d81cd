//! Gives a new file the access rights of an old one, where that can be done.

use std::{fs::File, io};

/// Whether `new` now has the owner, mode, ACL and extended attributes of `old`, and no others.
#[cfg(target_os = "linux")]
pub(super) fn try_to_match(new: &File, old: &File) -> io::Result<bool> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let metadata = old.metadata()?;
    if fchown(new, Some(metadata.uid()), Some(metadata.gid())).is_err() {
        return Ok(false);
    }
    new.set_permissions(metadata.permissions())?;
    // An ACL is one of the attributes. The new file may have inherited one from its folder.
    match (attributes(new), attributes(old)) {
        (Ok(new), Ok(old)) => Ok(new == old),
        (_, Err(rustix::io::Errno::NOTSUP)) => Ok(true),
        _ => Ok(false),
    }
}

/// The standard library shows no ACL of macOS or Windows, so any file may have one.
#[cfg(not(target_os = "linux"))]
pub(super) fn try_to_match(_new: &File, _old: &File) -> io::Result<bool> {
    Ok(false)
}

#[cfg(target_os = "linux")]
fn attributes(file: &File) -> rustix::io::Result<std::collections::BTreeMap<Vec<u8>, Vec<u8>>> {
    /// The kernel's limit, both for the list of names and for a value.
    const LARGEST: usize = 64 * 1024;

    let mut names = vec![0; LARGEST];
    let length = rustix::fs::flistxattr(file, &mut names[..])?;
    let mut attributes = std::collections::BTreeMap::new();
    for name in names[..length]
        .split(|byte| *byte == 0)
        .filter(|name| !name.is_empty())
    {
        let mut value = vec![0; LARGEST];
        let length = rustix::fs::fgetxattr(file, name, &mut value[..])?;
        value.truncate(length);
        attributes.insert(name.to_vec(), value);
    }
    Ok(attributes)
}
