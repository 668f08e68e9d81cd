//! `--fix`: checks, writes the proven fixes into the configs, and checks again until nothing more
//! changes.

mod fixed_config;

use std::path::{Path, PathBuf};

use fixed_config::FixPlan;
pub(crate) use fixed_config::{FixedConfig, LeftFix, ProvenFix};

use crate::{base::files, policy::Options, redact::Redactor, rules::Investigation};

/// One fix can uncover the next fault, as when a file first has to parse.
const MOST_ROUNDS: usize = 5;

/// What the loop needs from the command that runs it. The redactor knows the secrets of every check
/// so far.
pub(crate) trait FixFrontend {
    /// Reads the configs as they are on the disk.
    fn load(&mut self, options: &Options) -> Result<Vec<Investigation>, String>;

    /// Checks the servers, and calls no tool.
    fn check(&mut self, servers: Vec<Investigation>) -> Result<Vec<Investigation>, String>;

    fn tell(&mut self, notice: FixNotice, redactor: &Redactor);

    /// Shows what would change, and returns whether the user wants it.
    fn approve(&mut self, fixed_config: &FixedConfig, redactor: &Redactor) -> bool;

    /// Calls [`FixedConfig::save`] and says what came of it, with no interruption between the two.
    /// Returns whether it worked.
    fn write(&mut self, fixed_config: &FixedConfig, redactor: &Redactor) -> bool;
}

/// Something that the user should know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixNotice<'a> {
    /// A server has a fault, and no fix was proven.
    NothingProven,
    /// A proven fix, and why it is left to the user.
    NotApplied(&'a LeftFix),
    /// Why the configs could not be loaded after a fix.
    NotLoaded(&'a str),
}

/// The last check, and how the loop ended.
pub(crate) struct Fixed {
    pub checked: Vec<Investigation>,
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

/// Runs the loop. Each fix is followed by another check, so `options` must name no tool to call.
pub(crate) fn run(options: &Options, frontend: &mut impl FixFrontend) -> Result<Fixed, String> {
    let servers = frontend.load(options)?;
    let mut checked = frontend.check(servers)?;
    let mut rounds = Rounds::default();
    for _ in 0..MOST_ROUNDS {
        if !rounds.apply_fixes(&checked, frontend) {
            break;
        }
        match frontend.load(options) {
            Ok(servers) => checked = frontend.check(servers)?,
            Err(reason) => {
                frontend.tell(FixNotice::NotLoaded(&reason), &rounds.redactor);
                return Ok(Fixed {
                    checked,
                    outcome: FixOutcome::NotChecked,
                });
            }
        }
    }
    let outcome = if rounds.unwritable.is_empty() {
        FixOutcome::Settled
    } else {
        FixOutcome::NotWritten
    };
    Ok(Fixed { checked, outcome })
}

/// What the rounds have come to, so that nothing is asked, tried or said twice.
#[derive(Default)]
struct Rounds {
    redactor: Redactor,
    declined: Vec<PathBuf>,
    unwritable: Vec<PathBuf>,
    /// The fixes that the user has been told are left to them.
    left: Vec<LeftFix>,
}

impl Rounds {
    /// Returns whether any file was changed.
    fn apply_fixes(&mut self, checked: &[Investigation], frontend: &mut impl FixFrontend) -> bool {
        for investigation in checked {
            investigation.teach(&mut self.redactor);
        }
        let plan = FixPlan::new(checked);
        if plan.has_fault && plan.fixed_configs.is_empty() && plan.left.is_empty() {
            frontend.tell(FixNotice::NothingProven, &self.redactor);
        }
        for fix in plan.left {
            if !self.left.contains(&fix) {
                frontend.tell(FixNotice::NotApplied(&fix), &self.redactor);
                self.left.push(fix);
            }
        }
        let mut is_changed = false;
        for fixed_config in &plan.fixed_configs {
            is_changed |= self.offer(fixed_config, frontend);
        }
        is_changed
    }

    /// Returns whether the file was written.
    fn offer(&mut self, fixed_config: &FixedConfig, frontend: &mut impl FixFrontend) -> bool {
        if self.has_given_up(fixed_config.path()) {
            return false;
        }
        if !frontend.approve(fixed_config, &self.redactor) {
            self.declined.push(fixed_config.path().to_owned());
            return false;
        }
        let is_written = frontend.write(fixed_config, &self.redactor);
        if !is_written {
            self.unwritable.push(fixed_config.path().to_owned());
        }
        is_written
    }

    fn has_given_up(&self, path: &Path) -> bool {
        self.declined
            .iter()
            .chain(&self.unwritable)
            .any(|other| files::is_same(other, path))
    }
}
