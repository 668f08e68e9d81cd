//! A relative path that cannot work, in an entry that has not been started.

use std::path::Path;

use super::Subject;
use crate::{
    base::Layer,
    clients::{Field, Folder},
    rules::{Finding, launch::crash::WRONG_CWD},
    target::Command,
};

/// Once the entry is approved, its launch shows more, and the fix is tried.
pub(super) fn path(subject: Subject) -> Option<Finding> {
    let launch = subject.target.launch()?;
    if subject.client.launcher.folder != Folder::Root || subject.entry.given(Field::Cwd).is_some() {
        return None;
    }
    let command = Command::main(launch);
    let script = command.entry().filter(|_| command.is_direct());
    let program = Some(launch.program.as_str()).filter(|it| it.contains(['/', '\\']));
    let mut paths = program
        .into_iter()
        .chain(script.and_then(|at| command.get(at)));
    let path = paths.find(|path| is_relative(path))?;
    let mut settings = subject.entry.settings.iter();
    let setting = settings.find(|setting| setting.value == path)?;
    let client = subject.client.name;
    let finding = WRONG_CWD
        .warning(format!(
            "{} is a relative path, and {client} does not start servers in your folder",
            subject.label(setting)
        ))
        .in_layer(Layer::Config)
        .at(subject.at(&setting.span))
        .evidence(format!("the working directory is {}", launch.cwd.display()))
        .fix("Write the absolute path");
    Some(finding)
}

/// A path with a variable or a drive in it is left to other rules.
fn is_relative(path: &str) -> bool {
    !Path::new(path).has_root() && !path.contains(['~', '$', '%', ':'])
}
