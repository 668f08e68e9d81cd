//! What the rounds of `--fix` remember, so that nothing is asked or started twice.

use std::{
    collections::HashMap,
    mem::{Discriminant, discriminant},
    path::PathBuf,
};

use serde_json::Value as Json;

use crate::{
    config::facts::EntryStatus,
    diagnosis::Diagnosis,
    policy::Permissions,
    redact::Redactor,
    rules::{Investigation, launch::namesake::is_about_the_command},
    target::{Endpoint, Launch, config_change::KeyPath},
};

/// An entry, whatever a fix does to its fields or its place in the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct EntryId {
    file: PathBuf,
    client: Option<&'static str>,
    name: String,
}

impl EntryId {
    pub(super) fn of(investigation: &Investigation) -> Self {
        let target = &investigation.target;
        Self {
            file: target.origin.iter().map(|it| &it.file).collect(),
            client: target.client.map(|client| client.id),
            name: target.name.clone(),
        }
    }

    pub(super) fn moved_to(self, file: PathBuf) -> Self {
        Self { file, ..self }
    }
}

/// What the user has permitted for each entry. That holds for it after a fix, as it did in the
/// fix's trial.
#[derive(Default)]
pub(crate) struct Granted(HashMap<EntryId, Permissions>);

impl Granted {
    /// For entries that have moved to another file, with the answer that they had.
    pub(super) fn extend(&mut self, moved: impl Iterator<Item = (EntryId, Permissions)>) {
        self.0.extend(moved);
    }

    /// `servers` with their permissions. Those that are new go to `ask` first.
    pub(crate) fn settle(
        &mut self,
        servers: Vec<Investigation>,
        ask: impl FnOnce(&mut [Investigation]),
    ) -> Vec<Investigation> {
        let (mut known, new): (Vec<_>, Vec<_>) = servers
            .into_iter()
            .enumerate()
            .partition(|(_, server)| self.0.contains_key(&answered_as(server)));
        for (_, server) in &mut known {
            server.options.allow = self.0[&answered_as(server)].clone();
        }
        let (places, mut new): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        ask(&mut new);
        for server in &new {
            // With nothing to start, it may not have been part of the question.
            let is_absent = matches!(server.target.endpoint, Endpoint::Absent);
            if !is_absent || server.options.allow.discovered {
                let allow = server.options.allow.clone();
                self.0.insert(answered_as(server), allow);
            }
        }
        known.extend(places.into_iter().zip(new));
        known.sort_by_key(|(place, _)| *place);
        known.into_iter().map(|(_, server)| server).collect()
    }
}

/// A file may have one name in two scopes, and the answer for one is none for the other.
fn answered_as(server: &Investigation) -> EntryId {
    let mut id = EntryId::of(server);
    let facts = server.config.as_ref();
    if facts.is_some_and(|facts| is_outranked(&facts.status)) {
        id.client = None;
    }
    id
}

fn is_outranked(status: &EntryStatus) -> bool {
    matches!(
        status,
        EntryStatus::Shadowed(_)
            | EntryStatus::Misplaced {
                winner: Some(_),
                ..
            }
    )
}

/// All that a check of an entry depends on.
#[derive(PartialEq)]
struct EntryState {
    path: KeyPath,
    content: Json,
    status: Discriminant<EntryStatus>,
    is_refused_for_mark: bool,
    launch: Option<Launch>,
    url: Option<String>,
}

impl EntryState {
    /// `None` where the rest of the file counts too.
    fn of(investigation: &Investigation) -> Option<Self> {
        let facts = investigation.config.as_ref()?;
        let entry = facts.live_entry()?;
        Some(Self {
            path: entry.path.clone(),
            content: entry.member.node.to_json(),
            status: discriminant(&facts.status),
            is_refused_for_mark: facts.file.has_refused_byte_order_mark(),
            launch: investigation.target.launch().cloned(),
            url: investigation.target.remote().map(|it| it.url.to_string()),
        })
    }
}

#[derive(Default)]
pub(super) struct Memory {
    pub granted: Granted,
    /// How many have been kept. Only the first is sure to have read the disk.
    rounds: usize,
    /// The checks of each entry, in each state that it has had, the earliest first.
    checks: HashMap<EntryId, Vec<Check>>,
}

struct Check {
    state: Option<EntryState>,
    investigation: Investigation,
}

impl Memory {
    pub(super) fn keep(&mut self, checked: Vec<Investigation>) {
        let is_of_a_draft = self.rounds > 0;
        self.rounds += usize::from(!checked.is_empty());
        for mut investigation in checked {
            let id = EntryId::of(&investigation);
            let state = EntryState::of(&investigation);
            // A config may have 50 MB, so no draft outlives its round.
            if is_of_a_draft {
                if state.is_none() {
                    continue;
                }
                investigation.evidence.release_config();
            }
            let check = Check {
                state,
                investigation,
            };
            self.checks.entry(id).or_default().push(check);
        }
    }

    /// `servers`, each with its earlier check if it is as it was then.
    pub(super) fn recall(&mut self, servers: Vec<Investigation>) -> Vec<Investigation> {
        let recall = |server: Investigation| match self.take(&server) {
            Some(earlier) => earlier.read_again_as(server),
            None => self.with_its_trial(server),
        };
        servers.into_iter().map(recall).collect()
    }

    /// A check starts a server twice, to compare its tools. The trial that proved its fix counts as
    /// the first of those.
    fn with_its_trial(&self, mut server: Investigation) -> Investigation {
        let Some(launch) = server.target.launch().filter(|_| !server.options.quick) else {
            return server;
        };
        let id = EntryId::of(&server);
        // The entry may have moved to another file.
        let namesakes = self.checks.iter();
        let namesakes = namesakes.filter(|(it, _)| it.client == id.client && it.name == id.name);
        let checks = namesakes.flat_map(|(_, checks)| checks);
        let mut trials = checks.flat_map(|check| check.investigation.trials());
        let same_start = trials.find(|trial| {
            trial.investigation.target.launch() == Some(launch)
                && trial.root_cause.is_none()
                && trial.investigation.runs.len() == 1
        });
        for run in same_start
            .iter()
            .flat_map(|trial| &trial.investigation.runs)
        {
            server.evidence.add_run(run.clone());
        }
        server
    }

    fn take(&mut self, server: &Investigation) -> Option<Investigation> {
        let state = Some(EntryState::of(server)?);
        let checks = self.checks.get_mut(&EntryId::of(server))?;
        let index = checks.iter().position(|check| check.state == state)?;
        Some(checks.remove(index).investigation)
    }

    /// For when a script has changed on the disk, which may be what they could not start.
    pub(super) fn forget_unstartable(&mut self) {
        for checks in self.checks.values_mut() {
            checks.retain(|check| !may_lack_a_script(&check.investigation));
        }
    }

    /// `redactor`, knowing the secrets of the earlier rounds too.
    pub(super) fn teach(&self, mut redactor: Redactor) -> Redactor {
        for check in self.checks.values().flatten() {
            check.investigation.teach(&mut redactor);
        }
        redactor
    }

    /// The earliest check of each entry.
    pub(super) fn first_round(&mut self) -> Vec<Investigation> {
        let checks = self.checks.drain();
        let mut first: Vec<_> = checks
            .filter_map(|(_, it)| Some(it.into_iter().next()?.investigation))
            .collect();
        first.sort_by_cached_key(|check| {
            let origin = check.target.origin.as_ref();
            origin.map(|origin| (origin.file.clone(), origin.span.start))
        });
        first
    }
}

fn may_lack_a_script(check: &Investigation) -> bool {
    let diagnosis = Diagnosis::new(check);
    let mut setup = check.launch.setup.iter();
    let cause = diagnosis.root_cause();
    setup.any(|setup| setup.script_flaw.is_some())
        || cause.is_some_and(|cause| is_about_the_command(cause.rule))
}
