//! The command that the user should run next.

mod gates;

use self::gates::Lifting;
pub(super) use self::gates::option_names;
use crate::{
    base::Platform,
    diagnosis::{Diagnosis, Verdict},
    mcp::List,
    policy::offer,
    redact::{Redactor, Runnable},
    rules::{
        Finding, Owner, View,
        client::scope::{ATTEMPT_JUDGED, LOG_SHOWS_LITTLE},
    },
    target::{Change, Endpoint, RemoteChange},
};

const AFTER_THE_FIX: &str = "After the fix, check again:";
const AFTER_A_LOG: &str = "On the client's machine, see what fails now, and have fixes tried:";

/// The words of the command line that started a check, without its command or URL.
#[derive(Clone, Debug, Default)]
pub(crate) struct Invocation {
    pub(super) words: Vec<String>,
    is_check: bool,
    /// Whether the words name the server themselves, through a test file.
    pub(super) has_target: bool,
    can_ask: bool,
}

/// A step forward.
pub(super) struct Next {
    words: Vec<String>,
    /// The variables that its options name, and that the shell lacks.
    unset: Vec<String>,
    pub note: Option<String>,
}

impl Invocation {
    pub(crate) fn new(words: Vec<String>) -> Self {
        Self {
            is_check: true,
            ..Self::for_gates(words)
        }
    }

    /// For another command than `check`, which can be told to lift a gate, but not to call or to
    /// fix.
    pub(crate) fn for_gates(words: Vec<String>) -> Self {
        Self {
            words,
            ..Self::default()
        }
    }

    /// The same, for words that need no command or URL after them.
    pub(crate) fn with_own_target(words: Vec<String>) -> Self {
        Self {
            has_target: true,
            ..Self::for_gates(words)
        }
    }

    /// Says whether a person was there to answer questions.
    pub(crate) fn asking(self, can_ask: bool) -> Self {
        Self { can_ask, ..self }
    }

    /// Whether `--fix` ran, and left nothing out for want of the user's word.
    pub(super) fn applied_every_fix(&self) -> bool {
        self.has("--fix") && (self.has("--yes") || self.has("-y"))
    }

    /// Whether the user chose entries by name.
    pub(super) fn picks_servers(&self) -> bool {
        self.has("--server")
    }

    pub(super) fn has(&self, option: &str) -> bool {
        let mut names = self.words.iter().filter_map(|word| word.split('=').next());
        names.any(|name| name == option)
    }

    /// The options with which the same command would apply the fixes that it has found.
    fn fixing_flags(&self) -> &'static [&'static str] {
        if !self.is_check || self.applied_every_fix() {
            &[]
        } else if self.has("--fix") && !self.can_ask {
            // The diff was shown, and nobody could agree to it.
            &["--fix", "--yes"]
        } else {
            &["--fix"]
        }
    }
}

impl Next {
    pub(super) fn runnable(&self, redactor: &Redactor, platform: Platform) -> Runnable {
        let mut runnable = redactor.runnable(&self.words, platform);
        let unset = self.unset.iter().map(|name| redactor.clean(name));
        runnable.unset.extend(unset);
        runnable
    }
}

pub(super) fn command(
    invocation: &Invocation,
    views: &[View],
    diagnoses: &[Diagnosis],
) -> Option<Next> {
    let direct = views
        .first()
        .filter(|view| view.config.is_none() && !invocation.has_target);
    let cause = diagnoses.iter().find_map(Diagnosis::root_cause);
    let change = direct.and(cause).and_then(proven_change);
    let Lifting {
        flags: mut added,
        unset,
        mut note,
    } = Lifting::of(views, diagnoses);
    added.extend(change.map(flags).unwrap_or_default());
    // `--yes` also answers the question of `--fix`, so approving a launch must not come with an
    // unseen edit.
    if !added.iter().any(|word| word == "--yes") && diagnoses.iter().any(is_fixable) {
        added.extend(invocation.fixing_flags().iter().copied().map(String::from));
    }
    match (cause, views, diagnoses) {
        (Some(_), ..) if added.is_empty() && change.is_none() => {
            note = Some(AFTER_THE_FIX.to_owned());
        }
        (Some(_), ..) => {}
        (None, [view], [diagnosis])
            if invocation.is_check && diagnosis.verdict == Verdict::Connected =>
        {
            added = further_flags(view)?;
        }
        _ => return None,
    }
    let mut words = invocation.words.clone();
    words.retain(|word| word != "--fix");
    words.extend(added);
    words.extend(direct.map_or_else(Vec::new, |view| target_words(view, change)));
    Some(Next { words, unset, note })
}

/// A log shows what went wrong once. Only a check shows whether it still does, and proves a fix.
pub(super) fn after_a_log(views: &[View], diagnoses: &[Diagnosis]) -> Option<Next> {
    let is_unsettled = |(view, diagnosis): (&View, &Diagnosis)| {
        let mut rules = diagnosis.findings.iter().map(|finding| finding.rule);
        let is_of_log = rules.any(|rule| [&ATTEMPT_JUDGED, &LOG_SHOWS_LITTLE].contains(&rule));
        // A check plays the client, so it cannot repeat what a recorded one did wrong.
        let can_repeat =
            |cause: &Finding| view.target.client.is_some() || cause.owner != Owner::Client;
        is_of_log && diagnosis.root_cause().is_some_and(can_repeat)
    };
    views.iter().zip(diagnoses).any(is_unsettled).then(|| Next {
        words: vec!["mcptriage".to_owned(), "check".to_owned()],
        unset: Vec::new(),
        note: Some(AFTER_A_LOG.to_owned()),
    })
}

fn proven_change(finding: &Finding) -> Option<&Change> {
    let fix = finding.fix.as_ref().filter(|fix| fix.proven)?;
    fix.change.as_ref()
}

/// Whether `--fix` would repair one of the server's errors.
fn is_fixable(diagnosis: &Diagnosis) -> bool {
    let causes = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.is_cause());
    causes
        .flat_map(|cause| &cause.fix)
        .any(|fix| fix.is_automatic)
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
        Change::Command { .. } | Change::Config(_) | Change::Script(_) => Vec::new(),
    }
}

/// What would show more of a server that has connected, unless the user has named something.
fn further_flags(view: &View) -> Option<Vec<String>> {
    if !view.options.operations.is_empty() {
        return None;
    }
    let has_resources = view.keys_of(List::RESOURCES).next().is_some();
    let sweep = (has_resources && !view.options.sweep).then(|| vec!["--sweep".to_owned()]);
    call_flags(view).or(sweep)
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
