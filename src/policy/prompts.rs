//! Holds each prompt that the user names to the server's list. A client can ask only for what that
//! list allows, so nothing else is sent.

use serde_json::{Map, Value};

use super::Situation;
use crate::{
    base::wording::closest,
    mcp::{Expectation, List, Operation, OperationKind, Prompt, json::misspelt},
};

#[derive(Debug)]
pub(crate) struct UnfitPrompt<'a> {
    pub operation: &'a Operation,
    pub name: &'a str,
    pub misfit: Misfit<'a>,
}

#[derive(Debug)]
pub(crate) enum Misfit<'a> {
    Unlisted,
    Misspelt { typed: &'a str, meant: &'a str },
    Missing(Vec<&'a str>),
    NotText(&'a str),
}

/// The first prompt that keeps the user's list from being sent.
pub(crate) fn unfit<'a>(situation: &Situation<'a>) -> Option<UnfitPrompt<'a>> {
    if !situation.options.is_about_the_client() || !situation.declares("prompts") {
        return None;
    }
    let mut may_have_changed = false;
    for operation in &situation.options.operations {
        let OperationKind::GetPrompt { name, arguments } = &operation.kind else {
            may_have_changed |= !matches!(operation.kind, OperationKind::ReadResource { .. });
            continue;
        };
        let is_to_fail = matches!(operation.expect, Expectation::Error(_));
        let misfit = match situation.prompt(name) {
            Some(prompt) => of_arguments(prompt, arguments, is_to_fail),
            None if situation.whole_list(List::PROMPTS).is_none() => None,
            // An earlier operation may add the prompt, and a test may want it to be unknown.
            None if may_have_changed || is_to_fail || operation.is_unfilled() => {
                let is_slip = operation.step.is_some()
                    && !may_have_changed
                    && closest(name, situation.keys_of(List::PROMPTS)).is_some();
                is_slip.then_some(Misfit::Unlisted)
            }
            None => Some(Misfit::Unlisted),
        };
        if let Some(misfit) = misfit {
            return Some(UnfitPrompt {
                operation,
                name,
                misfit,
            });
        }
    }
    None
}

fn of_arguments<'a>(
    prompt: Prompt<'a>,
    given: &'a Map<String, Value>,
    is_to_fail: bool,
) -> Option<Misfit<'a>> {
    let names: Vec<&str> = prompt.arguments().map(|argument| argument.name).collect();
    if let Some((typed, meant)) = misspelt(given, &names) {
        return Some(Misfit::Misspelt { typed, meant });
    }
    // Where an error is expected, the arguments may be wrong on purpose.
    if is_to_fail {
        return None;
    }
    let missing: Vec<&str> = prompt
        .arguments()
        .filter(|argument| argument.is_required && !given.contains_key(argument.name))
        .map(|argument| argument.name)
        .collect();
    if !missing.is_empty() {
        return Some(Misfit::Missing(missing));
    }
    let (name, _) = given.iter().find(|(_, value)| !value.is_string())?;
    Some(Misfit::NotText(name))
}
