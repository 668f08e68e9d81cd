//! How prompts, resources and templates have changed.

use serde_json::Value;

use super::{
    change::{BaselineChange, Comparer, Impact, text, wording_changes},
    templates,
};
use crate::mcp::{Prompt, uri_template};

pub(super) const PROMPTS: Comparer = Comparer {
    identity: |prompt| text(prompt, "name").to_owned(),
    is_replaced_by: |_, _| false,
    label: |prompt| format!("the prompt `{}`", text(prompt, "name")),
    impact_of_loss: Impact::Breaks,
    compare: compare_prompts,
};

pub(super) const RESOURCES: Comparer = Comparer {
    identity: |resource| text(resource, "uri").to_owned(),
    is_replaced_by: |_, _| false,
    label: |resource| format!("the resource `{}`", text(resource, "uri")),
    // Resources may come and go with the server's data.
    impact_of_loss: Impact::Unsure,
    compare: |old, new| Vec::from_iter(type_change(old, new)),
};

pub(super) const TEMPLATES: Comparer = Comparer {
    identity: |template| uri_template::outline(text(template, "uriTemplate")),
    is_replaced_by: |old, new| {
        templates::covers(text(new, "uriTemplate"), text(old, "uriTemplate"))
    },
    label: |template| format!("the template `{}`", text(template, "uriTemplate")),
    impact_of_loss: Impact::Breaks,
    compare: compare_templates,
};

fn compare_prompts(old: &Value, new: &Value) -> Vec<BaselineChange> {
    let (before, now) = (Prompt(old), Prompt(new));
    let change = |impact, name: &str, what: &str| {
        BaselineChange::new(impact, format!("the argument `{name}` {what}"))
    };
    let mut changes = Vec::new();
    for argument in before.arguments() {
        if now.argument(argument.name).is_none() {
            changes.push(change(Impact::Breaks, argument.name, "is gone"));
        }
    }
    for argument in now.arguments() {
        let was_required = before.argument(argument.name).map(|old| old.is_required);
        let (impact, what) = match (was_required, argument.is_required) {
            (None, true) => (Impact::Breaks, "is new, and required"),
            (None, false) => (Impact::Safe, "is new"),
            (Some(false), true) => (Impact::Breaks, "is now required"),
            (Some(true), false) => (Impact::Safe, "is no longer required"),
            (Some(_), _) => continue,
        };
        changes.push(change(impact, argument.name, what));
    }
    changes.extend(wording_changes(old, new));
    changes
}

fn compare_templates(old: &Value, new: &Value) -> Vec<BaselineChange> {
    let mut changes = Vec::from_iter(type_change(old, new));
    if old["uriTemplate"] != new["uriTemplate"] {
        let line = format!("it is now written `{}`", text(new, "uriTemplate"));
        let query_variables = |template: &Value| {
            let (_, query) = text(template, "uriTemplate").split_once("{?")?;
            Some(query.matches([',', '&']).count())
        };
        // The TypeScript SDK 1.x matches a URI only if it has each of them.
        let impact = if query_variables(new) > query_variables(old) {
            Impact::Unsure
        } else {
            Impact::Safe
        };
        changes.push(BaselineChange::new(impact, line));
    }
    changes.extend(wording_changes(old, new));
    changes
}

fn type_change(old: &Value, new: &Value) -> Option<BaselineChange> {
    let (impact, line) = match (old["mimeType"].as_str(), new["mimeType"].as_str()) {
        (None, Some(now)) => (Impact::Safe, format!("it now gives its type, `{now}`")),
        (Some(before), None) => (
            Impact::Unsure,
            format!("it no longer gives its type, which was `{before}`"),
        ),
        (Some(before), Some(now)) if before != now => (
            Impact::Unsure,
            format!("its type changed from `{before}` to `{now}`"),
        ),
        _ => return None,
    };
    Some(BaselineChange::new(impact, line))
}
