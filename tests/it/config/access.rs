//! A fix lets nobody read a config, or its backup, who could not before.

use std::fs;

use super::stage::*;
use crate::support::Sandbox;

fn broken() -> Sandbox {
    let sandbox = stage();
    sandbox.write(CLAUDE, config(CLAUDE, r#""command": "notes -v""#));
    sandbox
}

fn fix(sandbox: &Sandbox) {
    sandbox
        .check(&["--quick", "--config", CLAUDE, "--fix", "--yes"])
        .assert_verdict("connected");
}

#[test]
fn git_ignores_a_backup_in_a_home_folder_that_is_a_repository() {
    let sandbox = broken();
    sandbox.write(".git/HEAD", "");
    fix(&sandbox);
    let folder = "home/.local/state/mcptriage/undo";
    assert!(sandbox.root.join(folder).join("1/journal.json").exists());
    assert_eq!(sandbox.read(&format!("{folder}/.gitignore")).trim(), "*");
}

#[cfg(target_os = "linux")]
mod attributes {
    use std::os::unix::fs::MetadataExt;

    use rustix::{
        fs::{XattrFlags, getxattr, setxattr},
        io::Errno,
    };

    use super::*;

    const ACCESS: &str = "system.posix_acl_access";

    /// `user::rwx user:ID:rw- group::--- mask::rw- other::---`, in the kernel's form.
    fn acl() -> Vec<u8> {
        let user = rustix::process::getuid().as_raw();
        let entries = [
            (1_u16, 7_u16, u32::MAX),
            (2, 6, user),
            (4, 0, u32::MAX),
            (16, 6, u32::MAX),
            (32, 0, u32::MAX),
        ];
        let mut bytes = 2_u32.to_le_bytes().to_vec();
        for (tag, rights, id) in entries {
            bytes.extend(
                [
                    &tag.to_le_bytes()[..],
                    &rights.to_le_bytes(),
                    &id.to_le_bytes(),
                ]
                .concat(),
            );
        }
        bytes
    }

    fn attribute(sandbox: &Sandbox, name: &str) -> Result<Vec<u8>, Errno> {
        let mut value = [0; 256];
        let length = getxattr(sandbox.path(CLAUDE), name, &mut value[..])?;
        Ok(value[..length].to_vec())
    }

    #[test]
    fn none_is_lost_and_none_is_inherited() {
        let cases = [
            (CLAUDE, ACCESS, acl(), ACCESS),
            (CLAUDE, "user.origin", b"dotfiles".to_vec(), "user.origin"),
            (".", "system.posix_acl_default", acl(), ACCESS),
        ];
        for (path, name, value, watched) in cases {
            let sandbox = broken();
            match setxattr(sandbox.path(path), name, &value, XattrFlags::empty()) {
                // This file system has none to lose.
                Err(Errno::NOTSUP) => continue,
                outcome => outcome.unwrap(),
            }
            let before = attribute(&sandbox, watched);
            fix(&sandbox);
            assert_eq!(attribute(&sandbox, watched), before, "{name}");
        }
    }

    #[test]
    fn a_file_that_has_none_is_replaced_in_one_step() {
        let sandbox = broken();
        let before = fs::metadata(sandbox.path(CLAUDE)).unwrap().ino();
        fix(&sandbox);
        assert_ne!(fs::metadata(sandbox.path(CLAUDE)).unwrap().ino(), before);
    }
}
