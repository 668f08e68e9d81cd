//! Finds the file that holds the server's code.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use super::{
    Search,
    project::read_json,
    search::{similar_file, tidy},
};
use crate::{
    evidence::launch::{EntryPoint, EntryState, Program},
    target::Command,
};

/// Bundled servers are large, and what rules look for may be anywhere in them.
const SCRIPT_BYTES: u64 = 8 << 20;

pub(crate) fn locate(search: &Search, command: &Command, program: &Program) -> Option<EntryPoint> {
    let Some(written) = command.entry().and_then(|position| command.get(position)) else {
        let is_script =
            command.is_direct() && program.interpreter.is_some() && !command.is_launcher();
        if !is_script {
            return None;
        }
        return Some(EntryPoint {
            path: program.path.clone(),
            state: present(&program.path),
        });
    };
    if !command.is_direct()
        && (written.contains(['$', '%', '~']) || search.launch.program_name() == "wsl")
    {
        return None;
    }
    let path = tidy(&working_directory(search, command).join(written));
    // Node adds the extension itself.
    let existing = [path.clone(), path.with_added_extension("js")]
        .into_iter()
        .find(|path| path.exists());
    let other_folder = search
        .other_folders()
        .into_iter()
        .find(|folder| folder.join(written).is_file());
    let state = match (existing, other_folder) {
        (Some(path), _) => present(&path),
        (None, Some(folder)) => EntryState::RelativeTo(folder),
        (None, None) => EntryState::Missing {
            nearby: nearby(&path),
        },
    };
    Some(EntryPoint { path, state })
}

/// The program of an npm package, which npx starts through a link in `.bin`.
pub(crate) fn of_npm_package(folder: &Path) -> Option<EntryPoint> {
    let manifest = read_json(&folder.join("package.json"))?;
    let own_name = folder.file_name()?.to_str()?;
    let name = match manifest["bin"].as_object() {
        Some(programs) if !programs.contains_key(own_name) => {
            programs.keys().next().map_or(own_name, String::as_str)
        }
        _ => own_name,
    };
    let modules = folder
        .ancestors()
        .find(|above| above.ends_with("node_modules"))?;
    let path = modules.join(".bin").join(name);
    if !path.exists() {
        return None;
    }
    Some(EntryPoint {
        state: present(&path),
        path,
    })
}

/// The script of the Node.js project in `folder`, if it names just one.
pub(super) fn of_project(folder: &Path) -> Option<PathBuf> {
    let manifest = read_json(&folder.join("package.json"))?;
    let script = match manifest["bin"].as_object() {
        Some(programs) if programs.len() == 1 => programs.values().next()?.as_str(),
        Some(_) => None,
        None => manifest["bin"].as_str().or(manifest["main"].as_str()),
    };
    Some(tidy(&folder.join(script?))).filter(|path| path.is_file())
}

/// The folder from which to look upwards for the server's project.
pub(crate) fn code_folder(
    search: &Search,
    command: &Command,
    program: &Program,
    entry: Option<&EntryPoint>,
) -> PathBuf {
    let file = match entry {
        Some(entry) => match &entry.state {
            EntryState::Present {
                real_path: Some(path),
                ..
            } => path,
            _ => &entry.path,
        },
        None if command.is_launcher() || !command.is_direct() => {
            return working_directory(search, command);
        }
        None => &program.path,
    };
    if file.is_dir() {
        file.clone()
    } else {
        file.parent().unwrap_or(file).to_owned()
    }
}

pub(crate) fn read_start(path: &Path, limit: u64) -> Option<String> {
    Some(String::from_utf8_lossy(&read_bytes(path, limit)?).into_owned())
}

pub(crate) fn read_bytes(path: &Path, limit: u64) -> Option<Vec<u8>> {
    // Opening a named pipe would wait for ever.
    if !path.is_file() {
        return None;
    }
    let file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The folder that the command runs in, after a `cd` or an option that changes it.
pub(crate) fn working_directory(search: &Search, command: &Command) -> PathBuf {
    let mut folder = search.launch.cwd.clone();
    for step in Command::all(search.launch) {
        if step.name() == "cd" {
            folder.extend(step.words().skip(1).last());
        }
    }
    let before_entry = 1..command.entry().unwrap_or(usize::MAX);
    let options = command.values(&["--directory", "--prefix", "--cwd", "-C"], before_entry);
    if command.is_launcher()
        && let Some((_, value)) = options.first()
    {
        folder.push(value);
    }
    folder
}

fn present(path: &Path) -> EntryState {
    let real_path = match fs::canonicalize(path) {
        Ok(real_path) if path.ancestors().any(Path::is_symlink) => Some(real_path),
        _ => None,
    };
    EntryState::Present {
        text: read_start(path, SCRIPT_BYTES).unwrap_or_default(),
        real_path,
    }
}

/// The same file in another of the usual output folders, or one with almost its name.
fn nearby(path: &Path) -> Option<PathBuf> {
    const OUTPUT_FOLDERS: [&str; 7] = [
        "dist",
        "build",
        "out",
        "lib",
        "src",
        "dist/src",
        "build/src",
    ];
    let folder = path.parent()?;
    let name = path.file_name()?;
    let is_output = OUTPUT_FOLDERS.iter().any(|output| folder.ends_with(output));
    let root = if is_output { folder.parent()? } else { folder };
    let mut moved = OUTPUT_FOLDERS
        .iter()
        .map(|output| root.join(output).join(name))
        .chain([root.join(name)]);
    moved
        .find(|other| other.is_file())
        .or_else(|| similar_file(path))
}
