//! What a rule looks at.

use std::ops::Deref;

use super::{Investigation, Trial};
use crate::{
    base::{Layer, ShellCommand},
    policy::Situation,
    target::Change,
};

/// An investigation with its runs read as conversations.
#[derive(Debug)]
pub(crate) struct View<'a> {
    pub investigation: &'a Investigation,
    situation: Situation<'a>,
}

impl<'a> View<'a> {
    pub(crate) fn new(investigation: &'a Investigation) -> Self {
        Self {
            investigation,
            situation: investigation.situation(),
        }
    }

    /// A command for the user's shell. See [`super::Finding::running`].
    pub(crate) fn command<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> ShellCommand {
        ShellCommand::new(&self.target.host, words)
    }

    pub(crate) fn trials(&self) -> &'a [Trial] {
        self.investigation.trials()
    }

    pub(crate) fn trial(&self, change: &Change) -> Option<&'a Trial> {
        self.trials().iter().find(|trial| trial.change == *change)
    }

    /// Goes through `candidates` in order, for the first that gets the target through `layer`.
    pub(crate) fn attempt(
        &self,
        candidates: impl IntoIterator<Item = Change>,
        layer: Layer,
    ) -> Attempt {
        for change in candidates {
            match self.trial(&change) {
                Some(trial) if trial.passed(layer) => return Attempt::Worked(change),
                Some(_) => {}
                None => return Attempt::Untried(change),
            }
        }
        Attempt::NoneWorked
    }
}

impl<'a> Deref for View<'a> {
    type Target = Situation<'a>;

    fn deref(&self) -> &Situation<'a> {
        &self.situation
    }
}

/// How far a search through candidate changes has got.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Attempt {
    Worked(Change),
    /// The next one to try. Put it in a fix, or propose it, and the engine will.
    Untried(Change),
    NoneWorked,
}

impl Attempt {
    /// The change for a fix to carry: the one that worked, or the next to try.
    pub(crate) fn change(self) -> Option<Change> {
        match self {
            Self::Worked(change) | Self::Untried(change) => Some(change),
            Self::NoneWorked => None,
        }
    }
}
