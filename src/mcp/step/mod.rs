//! What an operation has beyond its request when it is a step of a test file.

mod answer;
mod assertion;
mod pattern;
pub(crate) mod template;

use std::{sync::Arc, time::Duration};

pub(crate) use answer::{Answer, Question};
pub(crate) use assertion::{Assertion, Part, Save, Selector, describe_reply};
pub(crate) use pattern::Pattern;
use template::Values;

use crate::base::Location;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub place: Location,
    /// What the last reply must have, besides meeting the operation's expectation.
    pub assertions: Vec<Assertion>,
    /// The longest time from the first request to the last reply.
    pub within: Option<Duration>,
    /// Whether the server must report progress, or must not.
    pub reports_progress: Option<bool>,
    pub saves: Vec<Save>,
    /// What the user and the model say. The server must ask for each.
    pub answers: Vec<Answer>,
    /// Whether the client offers to wait for a task in place of a result.
    pub follows_task: bool,
    pub cancel_after: Option<Duration>,
    /// `Some` until the operation's `${...}` are filled in, with the values that are known before
    /// the test runs.
    pub unfilled: Option<Arc<Values>>,
    /// What earlier steps had saved when it was filled in. A report may have to mask these.
    pub filled_with: Values,
}
