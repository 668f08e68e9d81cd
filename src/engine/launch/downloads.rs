//! Finds what a launch would download, in its words and in the files that they name, and keeps it
//! offline.

use std::path::Path;

use super::{Search, entry, packages, scripts::Scripts};
use crate::{
    policy::{Situation, install},
    target::{
        Command, Launch, WordEdit,
        runners::{Download, Package, Registry},
    },
};

/// Inline metadata stands at the top of a script, and a list of requirements is short.
const LIST_BYTES: u64 = 1 << 20;

/// The commands of the scripts that the launch starts, and the runners in the launch and in those
/// commands.
pub(crate) fn find(search: &Search) -> (Vec<Command>, Vec<Download>) {
    let mut scripts = Scripts::new(search);
    let mut downloads =
        Download::through_scripts(search.launch, &mut |command| scripts.started_by(command));
    for download in &mut downloads {
        add_listed_packages(download, search);
        packages::mark_installed(download, search);
    }
    (scripts.commands, downloads)
}

/// `launch` with each held download kept offline. `None` if one cannot be.
pub(crate) fn restrained(launch: &Launch, situation: &Situation) -> Option<Launch> {
    let mut launch = launch.clone();
    let mut edits = Vec::new();
    for download in install::held(&situation.launch.downloads, &situation.options.allow) {
        let restraint = download.restraint().ok()?;
        set_variables(&mut launch, restraint.variables.iter().copied());
        edits.extend(restraint.edits);
    }
    Some(WordEdit::apply(edits, &launch))
}

/// Sets each variable, in place of any spelling of it: npm ignores the case of names everywhere.
pub(crate) fn set_variables(
    launch: &mut Launch,
    variables: impl Iterator<Item = (&'static str, &'static str)>,
) {
    let may_use_wsl = launch
        .words()
        .any(|word| word.to_lowercase().contains("wsl"));
    for (name, value) in variables {
        launch
            .env
            .retain(|other, _| !other.eq_ignore_ascii_case(name));
        launch.env.insert(name.to_owned(), value.to_owned());
        if may_use_wsl {
            // Only the variables that are listed here cross over to Linux.
            launch
                .env
                .entry("WSLENV".to_owned())
                .or_default()
                .push_str(&format!(":{name}"));
        }
    }
}

/// Adds the packages that Python's runners take from a script's inline metadata, or from files of
/// requirements.
fn add_listed_packages(download: &mut Download, search: &Search) {
    if download.registry != Registry::PyPi {
        return;
    }
    let folder = entry::working_directory(search, &download.command);
    if ["uv run", "pipx run"].contains(&download.runner)
        && let Some(script) = download.command.get(download.operand)
        && let Some(text) = entry::read_start(&folder.join(script), LIST_BYTES)
    {
        download.packages.retain(|package| package.spec != script);
        let is_locked = download.runner == "uv run"
            && folder.join(script).with_added_extension("lock").exists();
        if !is_locked {
            download.packages.extend(inline_dependencies(&text));
        }
    }
    for file in &download.requirement_files {
        match requirements(&folder.join(file)) {
            Some(packages) => download.packages.extend(packages),
            None => download.packages.push(Package::unread(file)),
        }
    }
}

/// The dependencies in a script's `# /// script` block (PEP 723).
fn inline_dependencies(script: &str) -> Vec<Package> {
    let block = script
        .lines()
        .skip_while(|line| !line.trim_end().ends_with("# /// script"))
        .skip(1);
    let lines = block
        .take_while(|line| line.trim_end() != "# ///")
        .map_while(|line| line.strip_prefix('#'));
    let toml = lines.collect::<Vec<_>>().join("\n");
    // The runner refuses a block that does not parse.
    let Ok(metadata) = toml.parse::<toml_edit::DocumentMut>() else {
        return Vec::new();
    };
    let dependencies = metadata
        .get("dependencies")
        .and_then(|list| list.as_array())
        .into_iter()
        .flatten();
    dependencies
        .filter_map(|spec| Package::read(spec.as_str()?, Registry::PyPi))
        .collect()
}

/// `None` if the file cannot be read, or includes another.
fn requirements(file: &Path) -> Option<Vec<Package>> {
    let text = entry::read_start(file, LIST_BYTES)?;
    if file.extension().is_some_and(|extension| extension == "py") {
        return Some(inline_dependencies(&text));
    }
    let mut packages = Vec::new();
    for line in text.lines().map(str::trim) {
        if line.starts_with("-r") || line.starts_with("--requirement") {
            return None;
        }
        if !line.starts_with(['#', '-']) {
            let spec = line
                .split(" #")
                .next()
                .unwrap_or_default()
                .trim_end_matches([' ', '\\']);
            packages.extend(Package::read(spec, Registry::PyPi));
        }
    }
    Some(packages)
}
