//! "It works in my terminal": finds by experiment which variable, PATH entry or folder the server
//! depends on.

use std::path::Path;

use super::{
    crash::{ALREADY_RUNNING, ENTRYPOINT_MISSING, ENV_NOT_INHERITED, PORT_IN_USE, WRONG_CWD},
    failure::LaunchFailure,
    narrow::{Narrowed, narrow},
    remedy::{Remedy, client_honours, inherit, path_starting_with, quoted_list, text},
    signatures::Topic,
};
use crate::{
    base::{Layer, Platform, wording::list},
    clients::Field,
    config::advice::pass_on,
    policy::{Mode, share},
    rules::{Attempt, Finding, Findings, View},
    target::{Change, Command, Launch},
};

/// A shell sets these for itself, or they describe the folder that it is in.
const SHELL_STATE: [&str; 4] = ["_", "PWD", "OLDPWD", "SHLVL"];

/// The one difference that explains the failure, or else `finding` as it is.
pub(crate) fn explain(
    view: &View,
    failure: &LaunchFailure,
    finding: Finding,
    found: &mut Findings,
) -> Finding {
    let is_elsewhere =
        [&PORT_IN_USE, &ALREADY_RUNNING].contains(&finding.rule) || !finding.is_cause();
    if is_elsewhere || view.options.mode != Mode::Check {
        return finding;
    }
    let Some(launch) = view.target.launch() else {
        return finding;
    };
    let mut trials = Experiments {
        view,
        launch,
        found,
        is_waiting: false,
    };
    let (names, likely) = trials.candidates(failure);

    let specific = match narrow(&names, likely, |names| trials.works(inherit(names))) {
        Narrowed::Needs(names) => trials
            .path_entry(&names)
            .unwrap_or_else(|| trials.not_inherited(&names).change(inherit(&names))),
        Narrowed::Unneeded => {
            return finding.evidence("started again with nothing changed, it worked");
        }
        Narrowed::Nothing if trials.is_waiting => return finding,
        Narrowed::Nothing => match trials.working_directory(failure, &finding) {
            Some(specific) if trials.works(inherit(&[])) != Some(true) => specific,
            _ => return trials.mention_secrets(failure, finding),
        },
    };
    Finding {
        evidence: [finding.evidence, specific.evidence].concat(),
        ..specific
    }
}

/// Makes the server start in `folder`, in a way that its client's config can express.
pub(crate) fn start_in(view: &View, folder: &Path) -> Option<Remedy> {
    let launch = view.target.launch()?;
    let shown = folder.display();
    let cwd_field = view
        .target
        .client
        .map(|client| client.dialect.name_of(Field::Cwd));
    let summary = match cwd_field {
        Some(Some(field)) => format!("Set the entry's `{field}` to `{shown}`"),
        // A script cannot spell a path that is not UTF-8, and its trial would fail for that alone.
        Some(None) if folder.to_str().is_some() => {
            return Some(start_through_shell(
                launch,
                folder,
                view.target.host.platform,
            ));
        }
        Some(None) | None => format!("Start the server in `{shown}`"),
    };
    Some(Remedy::new(summary, Change::Cwd(folder.to_owned())))
}

/// How to give the server the shell's variables `names`.
pub(crate) fn passing_on(view: &View, names: &[&str]) -> String {
    match view.target.client {
        Some(client) => format!(
            "To pass it on, {}",
            list(names.iter().map(|name| pass_on(client, name)))
        ),
        None => format!("Give the server your shell's {}", quoted_list(names)),
    }
}

struct Experiments<'a> {
    view: &'a View<'a>,
    launch: &'a Launch,
    found: &'a mut Findings,
    /// A trial has been asked for, and the search cannot go on without its outcome.
    is_waiting: bool,
}

impl<'a> Experiments<'a> {
    /// Whether the server starts with `change`. If that is not known, it is asked for.
    fn works(&mut self, change: Change) -> Option<bool> {
        let outcome = self
            .view
            .trial(&change)
            .map(|trial| trial.passed(Layer::Launch));
        if outcome.is_none() {
            self.found.propose(&ENV_NOT_INHERITED, change);
            self.is_waiting = true;
        }
        outcome
    }

    /// The shell's variables that the server does not get. What its entry sets is meant, though a
    /// PATH may fall short.
    fn differing(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        for (name, value) in &self.view.evidence.target.host.env {
            let is_open = !self.launch.declared.contains(name) || name.eq_ignore_ascii_case("PATH");
            if is_open
                && self.launch.env.get(name) != Some(value)
                && !SHELL_STATE.contains(&name.as_str())
                && client_honours(self.view, name)
            {
                names.push(name.as_str());
            }
        }
        names
    }

    /// The variables to try, and how many at the front are likely.
    fn candidates(&self, failure: &LaunchFailure) -> (Vec<&'a str>, usize) {
        let (likely, rest): (Vec<_>, Vec<_>) = self
            .differing()
            .into_iter()
            .filter(|name| !share::withholds_variable(self.view, name))
            .partition(|name| {
                name.eq_ignore_ascii_case("PATH") || self.is_mentioned(failure, name)
            });
        ([likely.as_slice(), &rest].concat(), likely.len())
    }

    fn is_mentioned(&self, failure: &LaunchFailure, name: &str) -> bool {
        failure.output.mentions(name) || self.view.launch.script_mentions(name)
    }

    fn not_inherited(&self, names: &[&str]) -> Finding {
        let quoted = quoted_list(names);
        let client = self
            .view
            .target
            .client
            .map_or("its launch", |client| client.name);
        ENV_NOT_INHERITED
            .error(format!(
                "the server needs {quoted} as your shell has it, and {client} does not pass that on"
            ))
            .evidence(format!(
                "with {quoted} from the shell and nothing else changed, it starts"
            ))
            .fix(passing_on(self.view, names))
    }

    /// When PATH is the difference: which of its folders.
    fn path_entry(&mut self, names: &[&str]) -> Option<Finding> {
        let view = self.view;
        let [name] = names else {
            return None;
        };
        if !name.eq_ignore_ascii_case("PATH") {
            return None;
        }
        let shell_path = view.target.host.env.get(*name)?;
        let folders: Vec<&str> = shell_path
            .split(view.target.host.platform.path_separator())
            .collect();
        let narrowed = narrow(&folders, 0, |folders| {
            self.works(path_starting_with(view, folders)?)
        });
        let Narrowed::Needs(folders) = narrowed else {
            return None;
        };
        let quoted = quoted_list(&folders);
        let finding = ENV_NOT_INHERITED
            .error(format!(
                "the server needs a program in {quoted}, which comes earlier on your shell's PATH \
                 than on its own"
            ))
            .evidence("with that first on PATH and nothing else changed, it starts")
            .fix(format!(
                "Put {quoted} first on `PATH` in the server's environment"
            ));
        Some(finding.change(path_starting_with(view, &folders)))
    }

    fn working_directory(&mut self, failure: &LaunchFailure, finding: &Finding) -> Option<Finding> {
        let topic = failure
            .recognised
            .as_ref()
            .map(|recognised| recognised.topic());
        let is_unrelated = matches!(
            topic,
            Some(Topic::Unavailable | Topic::PythonSdk | Topic::Runtime)
        );
        let lacks_entry = *finding.rule == ENTRYPOINT_MISSING && self.view.launch.entry().is_some();
        if is_unrelated || lacks_entry {
            return None;
        }
        let remedies = self.other_directories();
        let changes = remedies.iter().map(|remedy| remedy.change.clone());
        let change = match self.view.attempt(changes, Layer::Launch) {
            Attempt::Worked(change) => change,
            Attempt::Untried(change) => {
                self.found.propose(&WRONG_CWD, change);
                return None;
            }
            Attempt::NoneWorked => return None,
        };
        let remedy = remedies
            .into_iter()
            .find(|remedy| remedy.change == change)?;
        let cwd = self.launch.cwd.display();
        let finding = WRONG_CWD
            .error("the server depends on its working directory, and is started in another one")
            .evidence(format!(
                "it fails in {cwd}; with only the folder changed, it starts"
            ));
        Some(finding.fix(remedy.summary).change(change))
    }

    /// Starts in the directories that the server may have been written to run in.
    fn other_directories(&self) -> Vec<Remedy> {
        let view = self.view;
        let mut directories = Vec::new();
        if let Some(project) = view.launch.project() {
            directories.push(project.folder.as_path());
        } else if Command::main(self.launch).entry().is_some()
            && let Some(entry) = view.launch.entry()
        {
            directories.extend(entry.path.parent());
        }
        if view.target.origin.is_some() {
            directories.push(view.target.host.cwd.as_path());
        }
        directories
            .into_iter()
            .filter(|directory| {
                *directory != self.launch.cwd && !is_in_installed_package(directory)
            })
            .filter_map(|directory| start_in(view, directory))
            .collect()
    }

    /// A failure with no explanation may be down to a secret, which no experiment was allowed to
    /// pass on.
    fn mention_secrets(&self, failure: &LaunchFailure, finding: Finding) -> Finding {
        let mut secrets = self.differing();
        secrets.retain(|name| share::withholds_variable(self.view, name));
        if secrets.is_empty() || failure.recognised.is_some() {
            return finding;
        }
        secrets.sort_by_key(|name| !self.is_mentioned(failure, name));
        let evidence = format!(
            "your shell has secrets that the server does not get, which were not tried: {}",
            list(secrets)
        );
        finding.evidence(evidence).lifted_by(["--share-env"])
    }
}

fn is_in_installed_package(directory: &Path) -> bool {
    directory
        .iter()
        .any(|part| part == "node_modules" || part == "site-packages")
}

fn start_through_shell(launch: &Launch, folder: &Path, platform: Platform) -> Remedy {
    let folder = text(folder);
    let lead = format!("Start the server in `{folder}`. The client has no field for that, so");
    if launch.program_name() == "uv" {
        let summary =
            format!("{lead} put `--directory` and the folder before uv's other arguments");
        let before = ["--directory".to_owned(), folder];
        return Remedy::start_with(summary, launch, launch.program.clone(), &before);
    }
    if platform == Platform::Windows {
        let summary = format!("{lead} use `cmd /c cd /d FOLDER && COMMAND`");
        let before = ["/c", "cd", "/d", &folder, "&&", &launch.program].map(str::to_owned);
        return Remedy::start_with(summary, launch, "cmd".to_owned(), &before);
    }
    let summary = format!("{lead} use `/bin/sh -c 'cd FOLDER && exec COMMAND'`");
    let script = format!(
        "cd {} && exec {}",
        platform.command_line([folder.as_str()]),
        platform.command_line(launch.words())
    );
    let change = Change::Command {
        program: "/bin/sh".to_owned(),
        args: vec!["-c".to_owned(), script],
    };
    Remedy::new(summary, change)
}
