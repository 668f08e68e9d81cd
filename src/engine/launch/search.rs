//! Finds programs: on the child's PATH as the operating system would, and elsewhere for a
//! suggestion.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::lost;
use crate::{
    base::{Env, Platform, programs::is_launcher, variable, wording::closest},
    evidence::launch::{Leads, version_numbers},
    target::{Launch, Target, bytes, program_name, script_fix::ScriptEdit},
};

pub(crate) struct Search<'a> {
    pub launch: &'a Launch,
    pub target: &'a Target,
}

/// Where installers put programs, under the home folder unless absolute. `*` stands for a version.
const USUAL_FOLDERS: [&str; 30] = [
    ".local/bin",
    ".cargo/bin",
    ".bun/bin",
    ".deno/bin",
    ".volta/bin",
    ".nvm/versions/node/*/bin",
    ".local/share/fnm/node-versions/*/installation/bin",
    "Library/Application Support/fnm/node-versions/*/installation/bin",
    ".npm-global/bin",
    ".local/share/pnpm",
    "Library/pnpm",
    "AppData/Local/pnpm",
    ".yarn/bin",
    "Library/Python/*/bin",
    ".pixi/bin",
    ".nix-profile/bin",
    ".local/share/mise/shims",
    ".asdf/shims",
    ".pyenv/shims",
    ".docker/bin",
    ".dotnet",
    ".dotnet/tools",
    "go/bin",
    "scoop/shims",
    "AppData/Roaming/npm",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
    "/usr/local/go/bin",
    "/usr/bin",
];
const PROJECT_FOLDERS: [&str; 4] = ["", ".venv/bin", ".venv/Scripts", "node_modules/.bin"];
const OTHER_NAMES: [(&str, &str); 7] = [
    ("py", "python3"),
    ("python", "python3"),
    ("python3", "python"),
    ("python", "py"),
    ("python3", "py"),
    ("node", "nodejs"),
    ("nodejs", "node"),
];

impl Search<'_> {
    pub(crate) fn platform(&self) -> Platform {
        self.target.host.platform
    }

    /// The file that the server's surroundings give for `name`.
    pub(crate) fn find(&self, name: &str) -> Option<PathBuf> {
        self.candidates(name).find(|path| self.is_runnable(path))
    }

    /// Every path that `name` could stand for, in the order in which they are tried.
    pub(crate) fn candidates(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let mut folders = if self.is_path(name) {
            Vec::new()
        } else {
            self.path_folders(&self.launch.env)
        };
        if self.is_path(name) || self.platform() == Platform::Windows {
            folders.insert(0, self.launch.cwd.clone());
        }
        self.in_folders(folders, name)
    }

    /// Every copy of `name` that the user's shell has, and then those in the usual places.
    pub(crate) fn everywhere(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let home = self
            .target
            .host
            .home
            .clone()
            .unwrap_or_else(|| PathBuf::from("/"));
        let mut folders = self.path_folders(&self.target.host.env);
        folders.extend(self.path_folders(&self.launch.env));
        folders.extend(
            USUAL_FOLDERS
                .iter()
                .flat_map(|pattern| expand(&home, pattern)),
        );
        self.in_folders(folders, name)
            .filter(|path| self.is_runnable(path))
    }

    pub(crate) fn leads(&self, program: &str) -> Leads {
        let elsewhere = self.find_elsewhere(program);
        let shell_folders = self.path_folders(&self.target.host.env);
        let on_shell_path = elsewhere.as_ref().is_some_and(|path| {
            shell_folders
                .iter()
                .any(|folder| path.parent() == Some(folder))
        });
        let similar = match elsewhere {
            Some(_) => None,
            None => self.similar(program),
        };
        Leads {
            similar,
            elsewhere,
            on_shell_path,
        }
    }

    /// A copy of `program` in any of the usual places, under its own name or another that it has.
    fn find_elsewhere(&self, program: &str) -> Option<PathBuf> {
        if let Some(path) = lost::meant(self, program).filter(|path| path.is_file()) {
            return Some(path);
        }
        let file_name = program.rsplit(['/', '\\']).next().unwrap_or_default();
        let plain = program_name(program);
        let mut names = vec![file_name];
        if file_name == program || is_launcher(&plain) || plain.contains("mcp") {
            names.push(&plain);
        } else if self.is_path(program) && !is_in_usual_folder(Path::new(program)) {
            // The end of a path such as `/opt/app/start` says too little about which program was
            // meant.
            return None;
        }
        for (name, other) in OTHER_NAMES {
            if name == plain {
                names.push(other);
            }
        }
        names
            .into_iter()
            .filter(|name| !name.is_empty())
            .find_map(|name| {
                self.everywhere(name)
                    .next()
                    .or_else(|| self.in_project(name))
            })
    }

    fn in_project(&self, name: &str) -> Option<PathBuf> {
        let roots = self.other_folders().into_iter();
        let folders = roots.flat_map(|root| PROJECT_FOLDERS.map(|folder| root.join(folder)));
        self.in_folders(folders.collect(), name)
            .find(|path| self.is_runnable(path))
    }

    /// The folders that the author of a relative path may have had in mind.
    pub(crate) fn other_folders(&self) -> Vec<PathBuf> {
        let config = self
            .target
            .origin
            .iter()
            .flat_map(|origin| origin.file.ancestors().skip(1).take(2));
        let folders = config.map(|folder| self.target.host.cwd.join(folder));
        folders.chain([self.target.host.cwd.clone()]).collect()
    }

    pub(crate) fn is_path(&self, name: &str) -> bool {
        name.contains('/') || self.platform() == Platform::Windows && name.contains('\\')
    }

    pub(crate) fn is_runnable(&self, path: &Path) -> bool {
        let extension = path
            .extension()
            .map(|ending| format!(".{}", ending.to_string_lossy().to_lowercase()));
        match self.platform() {
            Platform::Windows => {
                path.is_file() && extension.is_some_and(|ending| self.endings().contains(&ending))
            }
            _ => {
                let is_granted = |edit| edit == ScriptEdit::MakeExecutable;
                path.is_file() && (may_execute(path) || self.launch.fixes_of(path).any(is_granted))
            }
        }
    }

    pub(crate) fn variable<'e>(&self, env: &'e Env, name: &str) -> Option<&'e str> {
        variable(env, name, self.platform()).map(|(_, value)| value)
    }

    pub(crate) fn in_folders(
        &self,
        folders: Vec<PathBuf>,
        name: &str,
    ) -> impl Iterator<Item = PathBuf> + use<> {
        let mut names: Vec<String> = self
            .endings()
            .iter()
            .map(|ending| format!("{name}{ending}"))
            .collect();
        names.push(name.to_owned());
        folders.into_iter().flat_map(move |folder| {
            let paths = names.iter().map(|name| tidy(&folder.join(name)));
            paths.collect::<Vec<_>>()
        })
    }

    fn path_folders(&self, env: &Env) -> Vec<PathBuf> {
        let unset = if self.platform() == Platform::Windows {
            ""
        } else {
            "/usr/bin:/bin"
        };
        let folders = self
            .variable(env, "PATH")
            .unwrap_or(unset)
            .split(self.platform().path_separator());
        folders
            .map(|folder| {
                self.launch
                    .cwd
                    .join(bytes::path_folder(folder.trim_matches('"')))
            })
            .collect()
    }

    /// The extensions that Windows tries, of those that can be started without a shell's file
    /// associations.
    fn endings(&self) -> Vec<String> {
        const STARTABLE: &str = ".com;.exe;.bat;.cmd";
        if self.platform() != Platform::Windows {
            return Vec::new();
        }
        let listed = self
            .variable(&self.launch.env, "PATHEXT")
            .unwrap_or(STARTABLE)
            .to_lowercase();
        listed
            .split(';')
            .filter(|ending| STARTABLE.split(';').any(|known| known == *ending))
            .map(str::to_owned)
            .collect()
    }

    fn similar(&self, program: &str) -> Option<String> {
        if self.is_path(program) {
            let nearby = similar_file(&self.launch.cwd.join(program))?;
            return Some(tidy(&nearby).to_string_lossy().into_owned());
        }
        if is_launcher(program) {
            return None;
        }
        let mut names: Vec<String> = self
            .path_folders(&self.launch.env)
            .iter()
            .flat_map(|folder| names_in(folder))
            .map(|name| program_name(&name))
            .filter(|name| name != program)
            .collect();
        // Of equally close names the first wins, and a launcher is the likeliest.
        names.sort_by_cached_key(|name| !is_launcher(name));
        closest(program, names.iter().map(String::as_str)).map(str::to_owned)
    }
}

/// Whether an installer put `program` where it was, so that its name alone says what it is.
fn is_in_usual_folder(program: &Path) -> bool {
    let folder = program.parent().unwrap_or(program);
    USUAL_FOLDERS
        .iter()
        .any(|pattern| match pattern.split_once("/*/") {
            Some((before, after)) => {
                folder.ends_with(after) && folder.ancestors().any(|above| above.ends_with(before))
            }
            None => folder.ends_with(pattern),
        })
}

/// The file beside the missing `path` whose name is closest to its name.
pub(crate) fn similar_file(path: &Path) -> Option<PathBuf> {
    let names = names_in(path.parent()?);
    let wanted = path.file_name()?.to_str()?;
    let others = names
        .iter()
        .map(String::as_str)
        .filter(|name| *name != wanted);
    Some(path.with_file_name(closest(wanted, others)?))
}

pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    names
}

/// `path` without its `.` parts.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    path.components().collect()
}

/// The folders that `pattern` stands for, the newest version first.
fn expand(home: &Path, pattern: &str) -> Vec<PathBuf> {
    let Some((before, after)) = pattern.split_once("/*/") else {
        return vec![home.join(pattern)];
    };
    let mut versions = names_in(&home.join(before));
    versions.sort_by_key(|version| std::cmp::Reverse(version_numbers(version)));
    versions
        .iter()
        .map(|version| home.join(before).join(version).join(after))
        .collect()
}

#[cfg(unix)]
fn may_execute(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

#[cfg(not(unix))]
fn may_execute(_path: &Path) -> bool {
    true
}
