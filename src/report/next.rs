//! The command that the user should run next.

use crate::{
    diagnosis::{Diagnosis, Verdict},
    policy::offer,
    rules::{Finding, Fix, View, call::UNSAFE_TOOL, privacy::SECRET_IN_LOGS},
    target::{Change, Endpoint, RemoteChange},
};

/// The words of the command line that started a check, without its command or URL.
#[derive(Clone, Debug, Default)]
pub(crate) struct Invocation {
    pub(super) words: Vec<String>,
    is_check: bool,
}

impl Invocation {
    pub(crate) fn new(words: Vec<String>) -> Self {
        Self {
            words,
            is_check: true,
        }
    }

    /// For another command than `check`, which can be told to lift a gate, but not to call or to
    /// fix.
    pub(crate) fn for_gates(words: Vec<String>) -> Self {
        Self {
            words,
            is_check: false,
        }
    }
}

pub(super) fn command(
    invocation: &Invocation,
    views: &[View],
    diagnoses: &[Diagnosis],
) -> Option<Vec<String>> {
    let direct = views.first().filter(|view| view.config.is_none());
    let cause = diagnoses.iter().find_map(Diagnosis::root_cause);
    let change = match (direct, cause) {
        (Some(_), Some(cause)) => proven_change(cause),
        _ => None,
    };
    let mut words = invocation.words.clone();
    let obstacles = diagnoses.iter().flat_map(obstacles);
    let mut added = lifting_flags(obstacles.flat_map(|finding| &finding.fix));
    added.extend(change.map(flags).unwrap_or_default());
    // `--yes` also answers the question of `--fix`, so approving a launch must not come with an
    // unseen edit.
    let may_offer_fix = invocation.is_check && !added.iter().any(|word| word == "--yes");
    if may_offer_fix
        && !words.iter().any(|word| word == "--fix")
        && views.iter().zip(diagnoses).any(is_fixable)
    {
        added.push("--fix".to_owned());
    }
    match (cause, views, diagnoses) {
        (Some(cause), ..) if added.is_empty() && change.is_none() => {
            let explain = ["mcptriage", "explain", cause.rule.code];
            return Some(explain.map(String::from).into());
        }
        (Some(_), ..) => {}
        (None, [view], [diagnosis])
            if invocation.is_check && diagnosis.verdict == Verdict::Connected =>
        {
            words.retain(|word| word != "--fix");
            added = call_flags(view)?;
        }
        _ => return None,
    }
    let target = direct
        .map(|view| target_words(view, change))
        .unwrap_or_default();
    Some([words, added, target].concat())
}

fn proven_change(finding: &Finding) -> Option<&Change> {
    let fix = finding.fix.as_ref().filter(|fix| fix.proven)?;
    fix.change.as_ref()
}

/// The errors and stops that stand in the way. After an error, a stop that only withholds the call
/// does not.
fn obstacles(diagnosis: &Diagnosis) -> impl Iterator<Item = &Finding> {
    let causes = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.is_cause());
    causes.filter(|cause| diagnosis.verdict != Verdict::Failed || !only_withholds_call(cause))
}

fn only_withholds_call(finding: &Finding) -> bool {
    [&UNSAFE_TOOL, &SECRET_IN_LOGS].contains(&finding.rule)
}

/// Whether `--fix` could write the proven fix of an error into the server's config.
fn is_fixable((view, diagnosis): (&View, &Diagnosis)) -> bool {
    diagnosis
        .findings
        .iter()
        .filter(|finding| finding.is_cause())
        .filter_map(proven_change)
        .any(|change| {
            view.trial(change)
                .is_some_and(|trial| trial.config_edit.is_ok())
        })
}

fn lifting_flags<'a>(fixes: impl Iterator<Item = &'a Fix>) -> Vec<String> {
    let mut options: Vec<&[String]> = Vec::new();
    // An option and its value stay together, so that two hosts both keep their `--allow-host`.
    for option in fixes.flat_map(|fix| fix.flags.chunk_by(|_, next| !next.starts_with("--"))) {
        if !options.contains(&option) {
            options.push(option);
        }
    }
    options.concat()
}

fn flags(change: &Change) -> Vec<String> {
    match change {
        Change::SetEnv(pairs) => pairs
            .iter()
            .flat_map(|(name, value)| ["--env".to_owned(), format!("{name}={value}")])
            .collect(),
        Change::InheritEnv(names) => names
            .iter()
            .flat_map(|name| ["--env".to_owned(), name.clone()])
            .collect(),
        Change::Cwd(directory) => vec!["--cwd".to_owned(), directory.display().to_string()],
        Change::Remote(change) => change.flags(),
        Change::Command { .. } | Change::Config(_) => Vec::new(),
    }
}

fn call_flags(view: &View) -> Option<Vec<String>> {
    let offer = view
        .tools()
        .iter()
        .filter(|tool| !tool.name().starts_with('-'))
        .find_map(|tool| offer::call_for(tool))?;
    let option = if offer.arguments == crate::mcp::ToolArguments::Echo {
        "--echo"
    } else {
        "--call"
    };
    Some(vec![option.to_owned(), offer.tool])
}

fn target_words(view: &View, change: Option<&Change>) -> Vec<String> {
    match (&view.target.endpoint, change) {
        (_, Some(Change::Command { program, args })) => command_words(program, args),
        (_, Some(Change::Remote(RemoteChange::Url(url)))) => vec![url.to_string()],
        (Endpoint::Command(launch), _) => command_words(&launch.program, &launch.args),
        (Endpoint::Url(remote), _) => vec![remote.url.to_string()],
        (Endpoint::Absent, _) => Vec::new(),
    }
}

fn command_words(program: &str, args: &[String]) -> Vec<String> {
    [&["--".to_owned(), program.to_owned()], args].concat()
}
