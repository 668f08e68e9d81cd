//! Converts between the evidence's reason why a command cannot be started and its stored form.

use std::path::PathBuf;

use super::format::{Candidates, OnDisk};
use crate::{
    base::programs,
    evidence::launch::{Leads, Obstacle},
};

impl From<Obstacle> for OnDisk {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::NoWorkingDirectory { .. } => Self::NoWorkingDirectory {},
            Obstacle::NotFound(leads) => Self::NotFound(leads.into()),
            Obstacle::RelativeToOtherFolder(path) => {
                Self::RelativeToOtherDirectory { path: text(path) }
            }
            Obstacle::DanglingLink {
                link,
                target,
                leads,
            } => Self::DanglingLink {
                link: text(link),
                target: text(target),
                candidates: leads.into(),
            },
            Obstacle::Folder { path, .. } => Self::Directory { path: text(path) },
            Obstacle::NoPermission(path) => Self::NoPermission { path: text(path) },
            Obstacle::NoShebang {
                script,
                runs_with,
                has_bom,
            } => Self::NoShebang {
                script: text(script),
                runs_with: runs_with.map(str::to_owned),
                has_bom,
            },
            Obstacle::CarriageReturn {
                script,
                interpreter,
            } => Self::CarriageReturn {
                script: text(script),
                interpreter,
            },
            Obstacle::NoInterpreter {
                script,
                interpreter,
                leads,
            } => Self::NoInterpreter {
                script: text(script),
                interpreter,
                candidates: leads.into(),
            },
        }
    }
}

impl From<OnDisk> for Obstacle {
    fn from(stored: OnDisk) -> Self {
        match stored {
            OnDisk::NoWorkingDirectory {} => Self::NoWorkingDirectory { meant: None },
            OnDisk::NotFound(candidates) => Self::NotFound(candidates.into()),
            OnDisk::RelativeToOtherDirectory { path } => Self::RelativeToOtherFolder(path.into()),
            OnDisk::DanglingLink {
                link,
                target,
                candidates,
            } => Self::DanglingLink {
                link: link.into(),
                target: target.into(),
                leads: candidates.into(),
            },
            OnDisk::Directory { path } => Self::Folder {
                path: path.into(),
                script: None,
            },
            OnDisk::NoPermission { path } => Self::NoPermission(path.into()),
            OnDisk::NoShebang {
                script,
                runs_with,
                has_bom,
            } => {
                let runtime = runs_with.as_deref().and_then(programs::exactly);
                Self::NoShebang {
                    script: script.into(),
                    runs_with: runtime.map(|runtime| runtime.name),
                    has_bom,
                }
            }
            OnDisk::CarriageReturn {
                script,
                interpreter,
            } => Self::CarriageReturn {
                script: script.into(),
                interpreter,
            },
            OnDisk::NoInterpreter {
                script,
                interpreter,
                candidates,
            } => Self::NoInterpreter {
                script: script.into(),
                interpreter,
                leads: candidates.into(),
            },
        }
    }
}

impl From<Leads> for Candidates {
    fn from(leads: Leads) -> Self {
        Self {
            elsewhere: leads.elsewhere.map(text),
            on_shell_path: leads.on_shell_path,
            similar: leads.similar,
        }
    }
}

impl From<Candidates> for Leads {
    fn from(candidates: Candidates) -> Self {
        Self {
            elsewhere: candidates.elsewhere.map(PathBuf::from),
            on_shell_path: candidates.on_shell_path,
            similar: candidates.similar,
        }
    }
}

fn text(path: PathBuf) -> String {
    path.to_string_lossy().into_owned()
}
