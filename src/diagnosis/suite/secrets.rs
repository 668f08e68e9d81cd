//! A failed step shows content, which no other report does. So more is learnt of what to mask.

use serde_json::Value;

use crate::{
    evidence::{Performed, step::reply},
    mcp::{
        Message, Operation,
        step::{Assertion, Part, Step},
    },
    policy::operations,
    redact::Redactor,
    rules::View,
};

pub(super) fn teach(view: &View, redactor: &mut Redactor) {
    view.investigation.teach(redactor);
    // With their saved values filled in, the steps differ from those in the file.
    let operations: Vec<Operation> = operations::known(view).cloned().collect();
    redactor.learn_given(view.evidence, &operations);
    for conversation in view.ordinary() {
        let missed = conversation.missed_step().map(|(performed, _)| performed);
        let is_missed =
            |performed: &Performed| missed.is_some_and(|it| std::ptr::eq(it, performed));
        for performed in conversation.run.listed_operations() {
            let Some(step) = &performed.operation.step else {
                continue;
            };
            teach_step(step, redactor);
            if (is_missed(performed) || !step.saves.is_empty())
                && let Some(reply) = reply(conversation.exchanges_of(performed))
            {
                teach_reply(step, &reply, redactor);
            }
        }
    }
}

fn teach_step(step: &Step, redactor: &mut Redactor) {
    for (name, value) in &step.filled_with {
        teach_members(name, value, redactor);
    }
    for answer in &step.answers {
        teach_members("", &answer.result, redactor);
    }
    for assertion in &step.assertions {
        if let Assertion::Equals { pointer, value, .. } = assertion {
            let name = pointer.rsplit('/').next().unwrap_or_default();
            teach_members(name, value, redactor);
        }
    }
}

fn teach_reply(step: &Step, reply: &Message, redactor: &mut Redactor) {
    for json in [Part::Json, Part::Result].map(|part| part.of(reply)) {
        teach_members("", &json.unwrap_or_default(), redactor);
    }
    for save in &step.saves {
        let value = save.take_from(reply).unwrap_or_default();
        teach_members(&save.name, &value, redactor);
    }
}

/// A value may be shown apart from the name that gives it away.
fn teach_members(name: &str, json: &Value, redactor: &mut Redactor) {
    match json {
        Value::Object(members) => {
            for (name, value) in members {
                teach_members(name, value, redactor);
            }
        }
        Value::Array(items) => {
            for item in items {
                teach_members(name, item, redactor);
            }
        }
        Value::String(text) => redactor.learn_pair(name, text),
        Value::Number(number) => redactor.learn_pair(name, &number.to_string()),
        Value::Null | Value::Bool(_) => {}
    }
}
