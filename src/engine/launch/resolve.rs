//! Works out what starting the command would do, so that "no such file" can be traced to the file
//! that is missing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Search,
    entry::{self, read_bytes},
    lost,
};
use crate::{
    base::{Platform, limits::CONFIG_BYTES, programs::Language},
    evidence::launch::{Obstacle, Program},
    target::{program_name, script_fix::ScriptEdit},
};

/// Enough of a program for its `#!` line or its binary format.
const HEAD_BYTES: u64 = 512;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub(crate) fn resolve(search: &Search) -> Result<Program, Obstacle> {
    if !search.launch.cwd.is_dir() {
        let meant = lost::meant(search, &search.launch.cwd.to_string_lossy());
        return Err(Obstacle::NoWorkingDirectory { meant });
    }
    let path = search
        .find(&search.launch.program)
        .ok_or_else(|| why_not_found(search))?;
    let mut program = Program {
        path,
        interpreter: None,
        built_for: None,
    };
    // A program may be executable without being readable.
    let Some(head) = head_as_fixed(search, &program.path) else {
        return Ok(program);
    };
    if search.platform() == Platform::Windows {
        return Ok(program);
    }
    if head.starts_with(b"#!") {
        program.interpreter = Some(interpreter(search, &program.path, &head)?);
    } else if head.contains(&0) {
        program.built_for = foreign_format(&head, search.platform(), std::env::consts::ARCH);
    } else {
        return Err(no_shebang(program.path, &head));
    }
    Ok(program)
}

/// The start of the file at `path`, as its fixes would leave it. One of them depends on the rest.
fn head_as_fixed(search: &Search, path: &Path) -> Option<Vec<u8>> {
    let mut edits = search.launch.fixes_of(path);
    let length = if edits.any(|edit| edit == ScriptEdit::RemoveCarriageReturns) {
        CONFIG_BYTES as u64
    } else {
        HEAD_BYTES
    };
    let mut head = search.launch.as_fixed(path, read_bytes(path, length)?);
    head.truncate(HEAD_BYTES as usize);
    Some(head)
}

fn why_not_found(search: &Search) -> Obstacle {
    let name = &search.launch.program;
    for path in search.candidates(name) {
        if path.is_file() && search.platform() == Platform::Windows {
            let head = read_bytes(&path, HEAD_BYTES).unwrap_or_default();
            return no_shebang(path, &head);
        } else if path.is_file() {
            return Obstacle::NoPermission(path);
        } else if path.is_dir() && search.is_path(name) {
            let script = entry::of_project(&path);
            return Obstacle::Folder { path, script };
        } else if !path.exists()
            && let Ok(target) = fs::read_link(&path)
        {
            return Obstacle::DanglingLink {
                link: path,
                target,
                leads: search.leads(name),
            };
        }
    }
    let meant = search
        .in_folders(search.other_folders(), name)
        .find(|path| search.is_path(name) && path.is_file());
    match meant {
        Some(path) => Obstacle::RelativeToOtherFolder(path),
        None => Obstacle::NotFound(search.leads(name)),
    }
}

/// The program that the `#!` line in `head` leads to.
fn interpreter(search: &Search, script: &Path, head: &[u8]) -> Result<PathBuf, Obstacle> {
    let head = String::from_utf8_lossy(head);
    let line = head
        .trim_start_matches("#!")
        .split('\n')
        .next()
        .unwrap_or_default();
    let mut words = line.split([' ', '\t']).filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    let uses_env = first.ends_with("/env") && Path::new(first).exists();
    let name = if uses_env {
        words.find(|word| !word.starts_with('-') && !word.contains('='))
    } else {
        None
    };
    // Only `env` looks on the PATH. The kernel takes a bare name as a file in the working
    // directory.
    let found = match name {
        Some(name) => search.find(name),
        None => Some(search.launch.cwd.join(first)).filter(|path| search.is_runnable(path)),
    };
    if let Some(path) = found {
        return Ok(path);
    }
    let name = name.unwrap_or(first);
    let Some(name) = name.strip_suffix('\r') else {
        return Err(no_interpreter(search, script, name));
    };
    // With `env -S`, a carriage return is white space.
    if uses_env
        && line.contains(" -S")
        && let Some(path) = search.find(name)
    {
        return Ok(path);
    }
    Err(Obstacle::CarriageReturn {
        script: script.to_owned(),
        interpreter: name.to_owned(),
    })
}

fn no_interpreter(search: &Search, script: &Path, name: &str) -> Obstacle {
    let mut leads = search.leads(name);
    if search.is_path(name) && Language::of(&program_name(name)) == Some(Language::Python) {
        // A virtual environment that was moved still has its own Python. No other has its packages.
        leads.elsewhere =
            Some(script.with_file_name("python")).filter(|path| search.is_runnable(path));
    }
    Obstacle::NoInterpreter {
        script: script.to_owned(),
        interpreter: name.to_owned(),
        leads,
    }
}

fn no_shebang(script: PathBuf, head: &[u8]) -> Obstacle {
    let text = String::from_utf8_lossy(head);
    let real = fs::canonicalize(&script).unwrap_or_else(|_| script.clone());
    let runs_with = match real.extension().and_then(|ending| ending.to_str()) {
        Some("js" | "mjs" | "cjs") => Some("node"),
        Some("py") => Some("python3"),
        Some("sh") => Some("sh"),
        _ => ["node", "python3", "bash"]
            .into_iter()
            .find(|name| text.lines().take(2).any(|line| line.ends_with(name))),
    };
    Obstacle::NoShebang {
        script,
        runs_with,
        has_bom: head.starts_with(BYTE_ORDER_MARK),
    }
}

/// What a binary was built for, if that is not `platform` on the processor `arch`.
fn foreign_format(head: &[u8], platform: Platform, arch: &str) -> Option<&'static str> {
    let (its_platform, its_arch, name) = match (head.get(..8)?, head.get(18..20)?) {
        ([0x7F, b'E', b'L', b'F', ..], [0x3E, 0]) => {
            (Platform::Linux, Some("x86_64"), "Linux on x86-64")
        }
        ([0x7F, b'E', b'L', b'F', ..], [0xB7, 0]) => {
            (Platform::Linux, Some("aarch64"), "Linux on ARM64")
        }
        ([0x7F, b'E', b'L', b'F', ..], _) => (Platform::Linux, None, "Linux"),
        ([0xCF, 0xFA, 0xED, 0xFE, 7, ..], _) => (Platform::MacOs, Some("x86_64"), "macOS on Intel"),
        ([0xCF, 0xFA, 0xED, 0xFE, ..], _) => {
            (Platform::MacOs, Some("aarch64"), "macOS on Apple silicon")
        }
        ([0xCA, 0xFE, 0xBA, 0xBE, ..], _) => (Platform::MacOs, None, "macOS"),
        ([b'M', b'Z', ..], _) => (Platform::Windows, None, "Windows"),
        _ => return None,
    };
    if its_platform == platform && its_arch.is_none_or(|its| its == arch) {
        return None;
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        base::Host,
        target::{Endpoint, Launch, Target},
    };

    fn resolve_on_windows(
        program: &str,
        files: &[&str],
        path_ext: &str,
    ) -> Result<String, Obstacle> {
        let folder = tempfile::tempdir().unwrap();
        let bin = folder.path().join("bin");
        fs::create_dir(&bin).unwrap();
        for file in files {
            fs::write(bin.join(file), "text").unwrap();
        }
        let env = [
            ("Path", format!("nowhere;\"{}\"", bin.display())),
            ("PathExt", path_ext.to_owned()),
        ];
        let env = env
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        let launch = Launch {
            program: program.to_owned(),
            env,
            cwd: folder.path().to_owned(),
            ..Launch::default()
        };
        let host = Host {
            platform: Platform::Windows,
            ..Host::default()
        };
        let program = resolve(&Search {
            launch: &launch,
            target: &Target::new("", Endpoint::Absent, host),
        })?;
        Ok(program
            .path
            .file_name()
            .unwrap()
            .to_string_lossy()
            .into_owned())
    }

    #[test]
    fn windows_follows_pathext_and_skips_the_unix_script() {
        assert_eq!(
            resolve_on_windows("npx", &["npx", "npx.cmd"], ".EXE;.CMD").unwrap(),
            "npx.cmd"
        );
        assert_eq!(
            resolve_on_windows("uv", &["uv.cmd", "uv.exe"], ".EXE;.CMD").unwrap(),
            "uv.exe"
        );
        assert_eq!(
            resolve_on_windows("uv", &["uv.cmd", "uv.exe"], ".CMD;.EXE").unwrap(),
            "uv.cmd"
        );
        assert_eq!(
            resolve_on_windows("uv.exe", &["uv.exe"], ".EXE").unwrap(),
            "uv.exe"
        );
    }

    #[test]
    fn windows_cannot_start_a_script_by_its_file_association() {
        let outcome = resolve_on_windows("server.js", &["server.js"], ".EXE;.JS");
        assert!(
            matches!(
                outcome,
                Err(Obstacle::NoShebang {
                    runs_with: Some("node"),
                    ..
                })
            ),
            "{outcome:?}"
        );
    }

    #[test]
    fn a_binary_is_foreign_on_another_system_or_processor() {
        let arm_elf = [&b"\x7FELF"[..], &[0; 14], &[0xB7, 0]].concat();
        assert_eq!(foreign_format(&arm_elf, Platform::Linux, "aarch64"), None);
        assert_eq!(
            foreign_format(&arm_elf, Platform::Linux, "x86_64"),
            Some("Linux on ARM64")
        );
        assert_eq!(
            foreign_format(&arm_elf, Platform::MacOs, "aarch64"),
            Some("Linux on ARM64")
        );
        assert_eq!(foreign_format(b"MZ\0", Platform::Linux, "x86_64"), None);
    }
}
