//! Starts a program as if its file had been fixed, and leaves the file alone.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use super::{entry::read_bytes, search::tidy};
use crate::{
    base::{files, limits::CONFIG_BYTES},
    target::{
        Command, Launch,
        script_fix::{ScriptEdit, is_shell_script},
    },
};

/// Linux allows 128 KiB in one variable.
const SCRIPT_BYTES: u64 = 120 << 10;
/// Runs the text in the variable with the script's own `$0` and arguments.
const RUN_VARIABLE: &str = r#"eval "unset MCPTRIAGE_SCRIPT;$MCPTRIAGE_SCRIPT""#;
const VARIABLE: &str = "MCPTRIAGE_SCRIPT";
/// How many folders above a copy look as they do above the original, as far as `node_modules`
/// above `@scope/name/dist`.
const MIRRORED_LEVELS: usize = 5;
/// How many of each folder's files are linked.
const MOST_LINKS: usize = 2000;

/// What the system would start for `launch`, whose program is a path, if that script were fixed.
/// `None` if it is no script, has no fixes, or has to be copied.
pub(super) fn through_interpreter(launch: &Launch) -> Option<Launch> {
    let path = Path::new(&launch.program);
    launch.fixes_of(path).next()?;
    let written = read_bytes(path, SCRIPT_BYTES)?;
    let fixed = launch.as_fixed(path, written.clone());
    // Node.js takes a `#!` line after a byte order mark for code.
    if !written.starts_with(b"#!") && !is_shell_script(&fixed) {
        return None;
    }
    let mut launch = launch.clone();
    let mut words = interpreter_words(&fixed)?;
    if fixed != written && is_shell_script(&fixed) {
        if written.len() as u64 == SCRIPT_BYTES {
            return None;
        }
        let text = with_own_path(&String::from_utf8(fixed).ok()?);
        launch.env.insert(VARIABLE.to_owned(), text);
        words.extend(["-c", RUN_VARIABLE].map(String::from));
    }
    // The interpreter now has the script as it would be, so no copy is needed.
    launch.script_fixes.clear();
    let interpreter = words.remove(0);
    words.push(std::mem::replace(&mut launch.program, interpreter));
    launch.args.splice(0..0, words);
    Some(launch)
}

/// What the system puts before a script's path. Linux takes all after the interpreter for one
/// argument.
fn interpreter_words(script: &[u8]) -> Option<Vec<String>> {
    let line = script.split(|byte| *byte == b'\n').next()?;
    let line = str::from_utf8(line).ok()?.strip_prefix("#!")?;
    let most = if cfg!(target_os = "linux") {
        2
    } else {
        usize::MAX
    };
    let words = line.trim_matches([' ', '\t']).splitn(most, [' ', '\t']);
    let words = words.map(|word| word.trim_start_matches([' ', '\t']));
    let words: Vec<_> = words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect();
    (!words.is_empty()).then_some(words)
}

/// Bash names the file in `BASH_SOURCE` only if it has read the text from there.
fn with_own_path(script: &str) -> String {
    script
        .replace("${BASH_SOURCE[0]", "${0")
        .replace("${BASH_SOURCE}", "${0}")
        .replace("${BASH_SOURCE%", "${0%")
        .replace("$BASH_SOURCE", "${0}")
}

/// Makes `launch` start a fixed copy of its program or its wrapper's script, if that has a fix. The
/// folder holds the copy, and must outlive the start.
pub(crate) fn through_copy(launch: &mut Launch) -> Option<TempDir> {
    if launch.script_fixes.is_empty() {
        return None;
    }
    let (whole, main) = (Command::whole(launch), Command::main(launch));
    let script = main.entry().unwrap_or(0);
    let (command, position, path) = [(&whole, 0), (&main, script)]
        .into_iter()
        .filter_map(|(command, position)| {
            let path = tidy(&launch.cwd.join(command.get(position)?));
            Some((command, position, path))
        })
        .find(|(.., path)| launch.fixes_of(path).next().is_some())?;
    let folder = tempfile::tempdir().ok()?;
    let copy = fixed_copy(launch, &path, folder.path()).ok()?;
    *launch = command.edit(launch, vec![(position, vec![copy.to_str()?.to_owned()])]);
    Some(folder)
}

fn fixed_copy(launch: &Launch, path: &Path, root: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let copy = mirror(&real, root)?;
    fs::copy(&real, &copy)?;
    #[cfg(unix)]
    fs::set_permissions(&copy, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    let mut edits = launch.fixes_of(path);
    if edits.any(|edit| edit != ScriptEdit::MakeExecutable) {
        let written = files::read_regular(&real, CONFIG_BYTES as u64)?;
        fs::write(&copy, launch.as_fixed(path, written))?;
    }
    Ok(copy)
}

/// Makes a place for a copy of `file` under `root`, among links to all that is around the original.
fn mirror(file: &Path, root: &Path) -> io::Result<PathBuf> {
    let way: Vec<&Path> = file.ancestors().take(MIRRORED_LEVELS).collect();
    let mut place = root.to_owned();
    for step in way.into_iter().rev() {
        let (Some(folder), Some(name)) = (step.parent(), step.file_name()) else {
            continue;
        };
        fs::create_dir_all(&place)?;
        let neighbours = fs::read_dir(folder).into_iter().flatten().flatten();
        for other in neighbours
            .filter(|it| it.file_name() != name)
            .take(MOST_LINKS)
        {
            link(&other.path(), &place.join(other.file_name()))?;
        }
        place.push(name);
    }
    Ok(place)
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
fn link(_original: &Path, _link: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
