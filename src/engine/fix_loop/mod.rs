//! `--fix`: rehearses the proven fixes in memory until nothing more can be proven, asks once, writes
//! each file once, and checks what is then on the disk.

mod draft;
mod memory;
mod write;

use std::path::Path;

pub(crate) use draft::{Draft, Drafts, LeftFix, ProvenFix};
pub(crate) use memory::Granted;
use memory::Memory;
pub(crate) use write::FileChange;

use crate::{
    base::Host,
    config::journal::{Cause, Journal},
    policy::Options,
    redact::Redactor,
    rules::Investigation,
};

/// An entry gets one fix a round, and its file may first have to parse.
const MOST_ROUNDS: usize = 10;

/// What the loop needs from the command that runs it.
pub(crate) trait FixFrontend {
    /// Reads the configs, with `drafts` in place of what is on the disk.
    fn load(&mut self, options: &Options, drafts: Drafts) -> Result<Vec<Investigation>, String>;

    /// Asks for what checking these needs. The user has not been asked about any of them.
    fn approve(&mut self, servers: &mut [Investigation]);

    /// Checks the servers, and calls no tool.
    fn check(&mut self, servers: Vec<Investigation>) -> Result<Vec<Investigation>, String>;

    fn tell(&mut self, notice: FixNotice, redactor: &Redactor);

    /// Shows all that would change, and returns the indices of the fixes that the user wants.
    fn choose(&mut self, draft: &Draft, redactor: &Redactor) -> Vec<usize>;

    /// Calls [`FileChange::write`] and says what came of it, with no interruption between the two.
    /// Returns whether it worked.
    fn write(&mut self, file: &FileChange, journal: &mut Journal, redactor: &Redactor) -> bool;
}

/// Something that the user should know.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FixNotice<'a> {
    /// A server has a fault, and no fix was proven.
    NothingProven,
    /// A proven fix, and why it is left to the user.
    NotApplied(&'a LeftFix),
    /// A fix that the user wants, and that is proven only after one that they declined.
    NeedsDeclined(&'a ProvenFix),
    /// This file keeps its servers, since the one that they were to move to was not written.
    Held(&'a Path),
    /// Files have changed, which these clients have yet to load.
    Written(&'a [&'static str]),
    /// Why the configs could not be loaded after a fix.
    NotLoaded(&'a str),
}

/// The last check, and how the loop ended.
pub(crate) struct Fixed {
    pub checked: Vec<Investigation>,
    pub granted: Granted,
    pub outcome: FixOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixOutcome {
    /// Every fix that the user agreed to was written and checked.
    Settled,
    /// A fix that the user agreed to could not be written.
    NotWritten,
    /// A fix was written, but the last check is from before it.
    NotChecked,
}

/// Runs the loop. A server may be checked more than once, so `options` must name no tool to call.
pub(crate) fn run(
    options: &Options,
    host: &Host,
    frontend: &mut impl FixFrontend,
) -> Result<Fixed, String> {
    let mut run = FixRun {
        options,
        frontend,
        memory: Memory::default(),
    };
    let (draft, rehearsed) = run.rehearse(|_| true)?;
    let redactor = Investigation::redactor_for_all(&rehearsed);
    let redactor = run.memory.teach(redactor);
    for left in &draft.left {
        run.frontend.tell(FixNotice::NotApplied(left), &redactor);
    }
    if draft.fixes.is_empty() {
        if draft.has_fault && draft.left.is_empty() {
            run.frontend.tell(FixNotice::NothingProven, &redactor);
        }
        return Ok(run.end(rehearsed, FixOutcome::Settled));
    }
    run.memory.keep(rehearsed);
    let draft = run.agree(draft, &redactor)?;
    let outcome = run.write(draft, host, &redactor);
    match run.frontend.load(options, Drafts::default()) {
        Ok(servers) => {
            let checked = run.check(servers)?;
            Ok(run.end(checked, outcome))
        }
        Err(reason) => {
            run.frontend.tell(FixNotice::NotLoaded(&reason), &redactor);
            let checked = run.memory.first_round();
            Ok(run.end(checked, FixOutcome::NotChecked))
        }
    }
}

struct FixRun<'a, F> {
    options: &'a Options,
    frontend: &'a mut F,
    memory: Memory,
}

impl<F: FixFrontend> FixRun<'_, F> {
    /// Makes the proven fixes that are `wanted` in a draft, round after round. Returns that, and
    /// the check of its last round.
    fn rehearse(
        &mut self,
        wanted: impl Fn(&ProvenFix) -> bool,
    ) -> Result<(Draft, Vec<Investigation>), String> {
        let mut draft = Draft::default();
        let mut checked = Vec::new();
        for round in 0..MOST_ROUNDS {
            let mut servers = match self.frontend.load(self.options, draft.texts()) {
                Ok(servers) => servers,
                // A fix may rename the one server that was asked for.
                Err(_) if round > 0 => break,
                Err(reason) => return Err(reason),
            };
            draft.assume_scripts(&mut servers);
            self.memory.keep(checked);
            checked = self.check(servers)?;
            if !draft.add_round(&checked, &wanted) {
                break;
            }
            self.memory.granted.extend(draft.arrivals.drain(..));
        }
        draft.complete();
        Ok((draft, checked))
    }

    /// Checks those of `servers` that have not been checked as they now are.
    fn check(&mut self, servers: Vec<Investigation>) -> Result<Vec<Investigation>, String> {
        let frontend = &mut *self.frontend;
        let servers = self
            .memory
            .granted
            .settle(servers, |new| frontend.approve(new));
        frontend.check(self.memory.recall(servers))
    }

    /// The draft with only the fixes that the user wants, each proven without the others.
    fn agree(&mut self, draft: Draft, redactor: &Redactor) -> Result<Draft, String> {
        let chosen = self.frontend.choose(&draft, redactor);
        if chosen.len() == draft.fixes.len() {
            return Ok(draft);
        }
        if chosen.is_empty() {
            return Ok(Draft::default());
        }
        let wanted = chosen.iter().filter_map(|index| draft.fixes.get(*index));
        let wanted: Vec<_> = wanted.cloned().collect();
        drop(draft);
        let (draft, checked) = self.rehearse(|fix| wanted.iter().any(|it| it.is_same(fix)))?;
        self.memory.keep(checked);
        for fix in wanted.iter().filter(|fix| !draft.has(fix)) {
            self.frontend.tell(FixNotice::NeedsDeclined(fix), redactor);
        }
        Ok(draft)
    }

    fn write(&mut self, draft: Draft, host: &Host, redactor: &Redactor) -> FixOutcome {
        let mut journal = Journal::new(host, Cause::Fix).with_moves(draft.moves());
        let mut outcome = FixOutcome::Settled;
        let mut clients = Vec::new();
        let mut unwritten = Vec::new();
        for file in draft.files() {
            let destination = draft.destination_of(&file);
            if destination.is_some_and(|path| unwritten.iter().any(|it| it == path)) {
                self.frontend.tell(FixNotice::Held(file.path()), redactor);
                continue;
            }
            if !self.frontend.write(&file, &mut journal, redactor) {
                unwritten.push(file.path().to_owned());
                outcome = FixOutcome::NotWritten;
                continue;
            }
            clients.extend(draft.clients_of(&file));
            if matches!(file, FileChange::Script { .. }) {
                self.memory.forget_unstartable();
            }
        }
        clients.sort_unstable();
        clients.dedup();
        if journal.has_changes() {
            self.frontend.tell(FixNotice::Written(&clients), redactor);
        }
        outcome
    }

    fn end(self, checked: Vec<Investigation>, outcome: FixOutcome) -> Fixed {
        Fixed {
            checked,
            granted: self.memory.granted,
            outcome,
        }
    }
}
