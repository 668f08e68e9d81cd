//! Whether a step of a test file came to what the file expects.

use std::time::Duration;

use serde_json::Value;

use super::{Conversation, Event, Exchange, Performed};
use crate::{
    base::wording::{duration, list},
    mcp::{
        Expectation, List, Message, Operation, OperationKind,
        step::{Answer, Question, Step, describe_reply},
    },
};

/// What the client did because a step said so.
#[derive(Clone, Debug)]
pub(crate) enum StepEvent {
    /// It gave the step's answer with this index to this request of the server's.
    Answered { answer: usize, request: Value },
    /// It cancelled the request or the task, and the server took that.
    Cancelled,
    /// It stopped waiting for a task. This is what the call came to, written as a reply to it.
    TaskEnded(Option<Message>),
}

/// How a step differs from the file. Both texts are whole and unmasked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Miss {
    pub expected: String,
    pub came: String,
}

impl<'a> Conversation<'a> {
    /// The step that ended its test by missing what was expected of it.
    pub(crate) fn missed_step(&self) -> Option<(&'a Performed, Miss)> {
        self.run.listed_operations().find_map(|performed| {
            let miss = miss(&performed.operation, self.exchanges_of(performed))?;
            Some((performed, miss))
        })
    }
}

/// `exchanges` are all those of `operation`. `None` too if it is no step of a test file.
pub(crate) fn miss(operation: &Operation, exchanges: &[Exchange]) -> Option<Miss> {
    let step = operation.step.as_deref()?;
    if matches!(operation.kind, OperationKind::Wait(_)) {
        return None;
    }
    let unmet = |came: String| {
        let expected = describe_expected(operation, step);
        Some(Miss { expected, came })
    };
    let Some(last) = exchanges.last() else {
        return unmet("nothing, since the request could not be sent".to_owned());
    };
    if step.cancel_after.is_some() {
        if !last.was_cancelled() {
            return unmet(describe_outcome(exchanges, last));
        }
        return missed_answer(step, exchanges);
    }
    match reply(exchanges) {
        Some(reply) if last.meets(&operation.expect) => missed_answer(step, exchanges)
            .or_else(|| missed_content(step, &reply))
            .or_else(|| missed_progress(step, exchanges))
            .or_else(|| missed_time(step, exchanges)),
        _ => unmet(describe_outcome(exchanges, last)),
    }
}

/// What a step is judged by: the last reply, or for a list all its pages as one.
pub(crate) fn reply(exchanges: &[Exchange]) -> Option<Message> {
    let last = exchanges.last()?;
    let Some(list) = List::of(last.method()).filter(|_| last.result().is_some()) else {
        return last.reply.cloned();
    };
    let mut entries = Vec::new();
    for page in exchanges {
        let result = page.reply?.whole_result()?;
        entries.extend(
            result[list.member]
                .as_array()
                .into_iter()
                .flatten()
                .cloned(),
        );
    }
    let mut joined = last.reply?.json().clone();
    if let Some(Value::Array(own)) = joined["result"].get_mut(list.member) {
        *own = entries;
    }
    Some(Message::from_json(joined))
}

fn describe_expected(operation: &Operation, step: &Step) -> String {
    if let Some(time) = step.cancel_after {
        let time = duration(time);
        return format!("a request that is still open after {time}, and can be cancelled");
    }
    let outcome = match operation.expect {
        Expectation::Error(_) => "an error",
        _ => "a result",
    };
    if step.assertions.is_empty() {
        return outcome.to_owned();
    }
    let assertions = step.assertions.iter().map(|assertion| assertion.describe());
    format!("{outcome}, with {}", list(assertions))
}

fn describe_outcome(exchanges: &[Exchange], last: &Exchange) -> String {
    match (last.reply, exchanges) {
        (Some(reply), _) => describe_reply(reply),
        (None, [.., poll, _]) if last.is_task_outcome() => describe_poll(poll),
        (None, _) => match last.death() {
            Some(exit) => format!("no reply; the process ended with {exit}"),
            None => last.describe(),
        },
    }
}

/// The last that was heard of a task which came to no result.
fn describe_poll(poll: &Exchange) -> String {
    let Some(result) = poll.result() else {
        return poll.describe();
    };
    let task = result.get("task").unwrap_or(result);
    let status = format!(
        "no result from the task, whose status is {}",
        task["status"]
    );
    match task["statusMessage"].as_str() {
        Some(message) => format!("{status}: {message}"),
        None => status,
    }
}

fn missed_content(step: &Step, reply: &Message) -> Option<Miss> {
    let mut assertions = step.assertions.iter();
    if let Some(assertion) = assertions.find(|assertion| !assertion.is_met_by(reply)) {
        return Some(Miss {
            expected: assertion.describe(),
            came: assertion.found_in(reply),
        });
    }
    let mut saves = step.saves.iter();
    let save = saves.find(|save| save.take_from(reply).is_none())?;
    Some(Miss {
        expected: save.describe(),
        came: save.found_in(reply),
    })
}

fn missed_progress(step: &Step, exchanges: &[Exchange]) -> Option<Miss> {
    let is_expected = step.reports_progress?;
    // Each round has a token of its own, and counts afresh.
    let mut rounds = exchanges.iter().map(Exchange::progress);
    let (expected, came) = if !is_expected {
        let values = rounds.find(|values| !values.is_empty())?;
        ("no report of progress", describe_progress(&values))
    } else if rounds.clone().all(|values| values.is_empty()) {
        let came = "the reply, and no report with the call's `progressToken`";
        ("a report of progress", came.to_owned())
    } else {
        let values = rounds.find(|values| !values.is_sorted_by(|a, b| a < b))?;
        ("progress that increases", describe_progress(&values))
    };
    let expected = expected.to_owned();
    Some(Miss { expected, came })
}

fn describe_progress(values: &[f64]) -> String {
    let values: Vec<String> = values.iter().map(f64::to_string).collect();
    format!("progress {}", values.join(", "))
}

fn missed_time(step: &Step, exchanges: &[Exchange]) -> Option<Miss> {
    let limit = step.within?;
    let taken: Duration = exchanges
        .last()?
        .replied_at?
        .saturating_sub(exchanges.first()?.sent_at);
    (taken > limit).then(|| Miss {
        expected: format!("the reply within {}", duration(limit)),
        came: format!("the reply after {}", duration(taken)),
    })
}

fn missed_answer(step: &Step, exchanges: &[Exchange]) -> Option<Miss> {
    step.answers.iter().enumerate().find_map(|(index, answer)| {
        let Some((_, request)) = answers(exchanges).find(|(given, _)| *given == index) else {
            return Some(never_asked(answer, exchanges));
        };
        let field = answer.stray_field(request)?;
        let form = request["params"]["requestedSchema"]["properties"].as_object()?;
        Some(Miss {
            expected: format!("a form with the field `{field}`"),
            came: format!("a form with {}", list(form.keys())),
        })
    })
}

/// What the server asked during `exchanges`, less what a step has answered.
pub(crate) fn unanswered<'a>(exchanges: &[Exchange<'a>]) -> Vec<&'a Value> {
    let answered: Vec<&Value> = answers(exchanges).map(|(_, request)| request).collect();
    let asked = exchanges.iter().flat_map(Exchange::input_requests);
    asked
        .filter(|request| !answered.contains(request))
        .collect()
}

/// The index of each of the step's answers that was given, with the request that got it.
fn answers<'a>(exchanges: &[Exchange<'a>]) -> impl Iterator<Item = (usize, &'a Value)> {
    let events = exchanges.iter().flat_map(Exchange::iter);
    events.filter_map(|event| match event {
        Event::Step(StepEvent::Answered { answer, request }) => Some((*answer, request)),
        _ => None,
    })
}

fn never_asked(answer: &Answer, exchanges: &[Exchange]) -> Miss {
    let question = answer.question.describe();
    let expected = match &answer.asks {
        Some(words) => format!("{question} that contains `{words}`"),
        None => format!("{question}, for each answer that the step has"),
    };
    let mut asked: Vec<String> = exchanges
        .iter()
        .flat_map(Exchange::input_requests)
        .filter(|request| Question::of(request) == Some(answer.question))
        .map(|request| format!("`{}`", Question::words(request)))
        .collect();
    asked.dedup();
    let came = if asked.is_empty() {
        "the reply, and the server never asked".to_owned()
    } else {
        format!("only {}", list(asked))
    };
    Miss { expected, came }
}

impl<'a> Exchange<'a> {
    /// What the server asked of the client during this exchange, in either era's way.
    fn input_requests(&self) -> impl Iterator<Item = &'a Value> {
        let embedded = self
            .result()
            .and_then(|result| result["inputRequests"].as_object());
        let embedded = embedded.into_iter().flat_map(|requests| requests.values());
        embedded.chain(self.received().map(Message::json))
    }

    /// The values that the server reported for this request's own token.
    fn progress(&self) -> Vec<f64> {
        let token = &self.request.params()["_meta"]["progressToken"];
        self.received()
            .filter(|message| message.method() == Some("notifications/progress"))
            .filter(|report| report.params()["progressToken"] == *token)
            .filter_map(|report| report.params()["progress"].as_f64())
            .collect()
    }

    pub(crate) fn was_cancelled(&self) -> bool {
        self.iter()
            .any(|event| matches!(event, Event::Step(StepEvent::Cancelled)))
    }

    /// Whether this is a call once more, with what its task came to as the reply.
    pub(crate) fn is_task_outcome(&self) -> bool {
        let first = self.run.events.get(self.index);
        first.is_some_and(|timed| matches!(timed.event, Event::Step(StepEvent::TaskEnded(_))))
    }
}
