//! "It works in my terminal": finds by experiment which variable, PATH entry or folder the server
//! depends on.

use std::path::Path;

use super::{
    crash::{ALREADY_RUNNING, ENTRYPOINT_MISSING, ENV_NOT_INHERITED, PORT_IN_USE, WRONG_CWD},
    failure::LaunchFailure,
    narrow::{Narrowed, narrow},
    remedy::{Remedy, client_honours, path_starting_with, text},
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
    let Some(launch) = view
        .target
        .launch()
        .filter(|_| view.options.mode == Mode::Check && !is_elsewhere)
    else {
        return finding;
    };
    let mut trials = Experiments {
        view,
        launch,
        found,
        is_waiting: false,
    };
    let (names, likely) = trials.candidates(failure);
    let inherit =
        |names: &[&str]| Change::InheritEnv(names.iter().map(|name| (*name).to_owned()).collect());
    let specific = match narrow(&names, likely, |names| trials.works(inherit(names))) {
        Narrowed::Needs(names) => trials
            .path_entry(&names)
            .unwrap_or_else(|| trials.not_inherited(&names).change(inherit(&names))),
        Narrowed::Unneeded => {
            return finding.evidence("started again with nothing changed, it worked");
        }
        Narrowed::Nothing if trials.is_waiting => return finding,
        Narrowed::Nothing => match trials.folder(failure, &finding) {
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
    let (launch, shown) = (view.target.launch()?, folder.display());
    let summary = match view
        .target
        .client
        .map(|client| client.dialect.name_of(Field::Cwd))
    {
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
        None => format!(
            "Give the server your shell's {}",
            list(names.iter().map(|name| format!("`{name}`")))
        ),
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
    fn differing(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (view, launch) = (self.view, self.launch);
        let differs = move |(name, value): &(&String, &String)| {
            let is_open = !launch.declared.contains(*name) || name.eq_ignore_ascii_case("PATH");
            launch.env.get(*name) != Some(value) && is_open && !SHELL_STATE.contains(&name.as_str())
        };
        let names = view
            .evidence
            .target
            .host
            .env
            .iter()
            .filter(differs)
            .map(|(name, _)| name.as_str());
        names.filter(move |name| client_honours(view, name))
    }

    /// The variables to try, and how many at the front are likely.
    fn candidates(&self, failure: &LaunchFailure) -> (Vec<&'a str>, usize) {
        let is_likely =
            |name: &&str| name.eq_ignore_ascii_case("PATH") || self.is_mentioned(failure, name);
        let allowed = self
            .differing()
            .filter(|name| !share::withholds_variable(self.view, name));
        let (likely, rest): (Vec<_>, Vec<_>) = allowed.partition(is_likely);
        ([likely.as_slice(), &rest].concat(), likely.len())
    }

    fn is_mentioned(&self, failure: &LaunchFailure, name: &str) -> bool {
        failure.output.mentions(name) || self.view.launch.script_mentions(name)
    }

    fn not_inherited(&self, names: &[&str]) -> Finding {
        let quoted = list(names.iter().map(|name| format!("`{name}`")));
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
        let (view, [name]) = (self.view, names) else {
            return None;
        };
        let shell_path = view
            .target
            .host
            .env
            .get(*name)
            .filter(|_| name.eq_ignore_ascii_case("PATH"))?;
        let folders: Vec<&str> = shell_path
            .split(view.target.host.platform.path_separator())
            .collect();
        let works = |folders: &[&str]| self.works(path_starting_with(view, folders)?);
        let Narrowed::Needs(folders) = narrow(&folders, 0, works) else {
            return None;
        };
        let quoted = list(folders.iter().map(|folder| format!("`{folder}`")));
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

    fn folder(&mut self, failure: &LaunchFailure, finding: &Finding) -> Option<Finding> {
        let (view, launch) = (self.view, self.launch);
        let topic = failure
            .recognised
            .as_ref()
            .map(|recognised| recognised.topic());
        if matches!(
            topic,
            Some(Topic::Unavailable | Topic::PythonSdk | Topic::Runtime)
        ) || *finding.rule == ENTRYPOINT_MISSING && view.launch.entry().is_some()
        {
            return None;
        }
        let is_typed = Command::main(launch).entry().is_some();
        let of_script = view
            .launch
            .entry()
            .filter(|_| is_typed)
            .and_then(|entry| entry.path.parent());
        let of_project = view
            .launch
            .project()
            .map(|project| project.folder.as_path());
        let of_config = view
            .target
            .origin
            .as_ref()
            .map(|_| view.target.host.cwd.as_path());
        let is_installed = |folder: &Path| {
            folder
                .iter()
                .any(|part| part == "node_modules" || part == "site-packages")
        };
        let folders = [of_project.or(of_script), of_config].into_iter().flatten();
        let remedies: Vec<Remedy> = folders
            .filter(|f| *f != launch.cwd && !is_installed(f))
            .filter_map(|f| start_in(view, f))
            .collect();
        match view.attempt(
            remedies.iter().map(|remedy| remedy.change.clone()),
            Layer::Launch,
        ) {
            Attempt::Untried(change) => self.found.propose(&WRONG_CWD, change),
            Attempt::NoneWorked => {}
            Attempt::Worked(change) => {
                let remedy = remedies
                    .into_iter()
                    .find(|remedy| remedy.change == change)?;
                let finding = WRONG_CWD.error(
                    "the server depends on its working directory, and is started in another one",
                );
                let evidence = format!(
                    "it fails in {}; with only the folder changed, it starts",
                    launch.cwd.display()
                );
                return Some(
                    finding
                        .evidence(evidence)
                        .fix(remedy.summary)
                        .change(change),
                );
            }
        }
        None
    }

    /// A failure with no explanation may be down to a secret, which no experiment was allowed to
    /// pass on.
    fn mention_secrets(&self, failure: &LaunchFailure, finding: Finding) -> Finding {
        let mut secrets: Vec<&str> = self
            .differing()
            .filter(|name| share::withholds_variable(self.view, name))
            .collect();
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

fn start_through_shell(launch: &Launch, folder: &Path, platform: Platform) -> Remedy {
    let folder = text(folder);
    let summary = |how: &str| {
        format!("Start the server in `{folder}`. The client has no field for that, so {how}")
    };
    if launch.program_name() == "uv" {
        let summary = summary("put `--directory` and the folder before uv's other arguments");
        return Remedy::start_with(
            summary,
            launch,
            launch.program.clone(),
            &["--directory".to_owned(), folder],
        );
    }
    if platform == Platform::Windows {
        let before = ["/c", "cd", "/d", &folder, "&&", &launch.program].map(str::to_owned);
        return Remedy::start_with(
            summary("use `cmd /c cd /d FOLDER && COMMAND`"),
            launch,
            "cmd".to_owned(),
            &before,
        );
    }
    let script = format!(
        "cd {} && exec {}",
        platform.command_line([folder.as_str()]),
        platform.command_line(launch.words())
    );
    let change = Change::Command {
        program: "/bin/sh".to_owned(),
        args: vec!["-c".to_owned(), script],
    };
    Remedy::new(
        summary("use `/bin/sh -c 'cd FOLDER && exec COMMAND'`"),
        change,
    )
}
