//! How to write something in an entry, in its client's own terms.

use super::{FileOrigin, facts::ConfigFacts};
use crate::clients::{Dialect, Field, Inherits, Profile, Scope};

/// How to give a server the shell's variable `name`, as a clause: ``add `env_vars =
/// ["NAME"]` to the entry``.
pub(crate) fn pass_on(client: &Profile, name: &str) -> String {
    let dialect = &client.dialect;
    let env = dialect.name_of(Field::Env).unwrap_or("env");
    if client.launcher.hides.contains(&name) {
        return format!(
            "copy `{name}` to `MY_{name}` in your shell, and add `\"{name}\": \"${{MY_{name}}}\"` \
             to the entry's `{env}`"
        );
    }
    let reference = reference_in(dialect, Field::Env, name);
    match (dialect.name_of(Field::ForwardedEnv), reference) {
        (Some(field), _) => format!("list `\"{name}\"` in the entry's `{field}`"),
        (None, Some(reference)) => {
            format!("add `\"{name}\": \"{reference}\"` to the entry's `{env}`")
        }
        (None, None) => format!("add `{name}` with its value to the entry's `{env}`"),
    }
}

/// How an entry takes a value in `field` from the variable `name`, so that its file need not hold
/// it.
pub(crate) fn keep_in_variable(origin: &FileOrigin, field: Field, name: &str) -> Option<String> {
    let FileOrigin {
        client, dialect, ..
    } = origin;
    let reference = reference_in(dialect, field, name);
    let how = match (reference, field) {
        (Some(reference), _) => format!("write `{reference}` in the entry"),
        (None, Field::Env) => match dialect.name_of(Field::ForwardedEnv) {
            Some(list) => format!("list `\"{name}\"` in the entry's `{list}`"),
            None if matches!(client.launcher.inherits, Inherits::Everything) => {
                "leave it out of the entry, which inherits it".to_owned()
            }
            None => return None,
        },
        (None, Field::Headers) => format!(
            "name it in the entry's `{}`",
            dialect.name_of(Field::HeaderVariables)?
        ),
        (None, _) => return None,
    };
    Some(format!(
        "Keep the value in the variable `{name}`, in the environment that {} starts in, and {how}",
        client.name
    ))
}

/// How to keep a credential out of a project's config.
pub(crate) fn keep_out_of_project(origin: &FileOrigin, field: Field, name: &str) -> String {
    keep_in_variable(origin, field, name).unwrap_or_else(|| {
        format!(
            "{} takes no variable there, so move the entry to your own config",
            origin.client.name
        )
    })
}

/// A sentence to add to the advice to supply a credential, if the entry's file is shared with a
/// project. Else empty.
pub(crate) fn if_shared(config: Option<&ConfigFacts>, field: Field, name: &str) -> String {
    match config.map(|facts| &facts.file.origin) {
        Some(origin) if origin.scope == Scope::Project => {
            format!(
                ". This file is the project's, so no credential belongs in it. {}",
                keep_out_of_project(origin, field, name)
            )
        }
        _ => String::new(),
    }
}

/// A name for the variable that holds `what`, such as a header or an editor's input.
pub(crate) fn variable_for(what: &str) -> String {
    what.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        .to_uppercase()
}

/// How to refer to the variable `name` in `field`, if the client expands variables there.
fn reference_in(dialect: &Dialect, field: Field, name: &str) -> Option<String> {
    if !dialect.variables.applies_to(field) {
        return None;
    }
    dialect.variables.reference(name)
}
