//! Advice in a client's own terms.

use super::{Field, Profile};

/// How to give a server the shell's variable `name`, as a clause: ``add `env_vars = ["NAME"]` to the entry``.
pub fn pass_on(client: &Profile, name: &str) -> String {
    let dialect = &client.dialect;
    let env = dialect.name_of(Field::Env).unwrap_or("env");
    let reference = dialect.variables.reference(name).filter(|_| dialect.variables.applies_to(Field::Env));
    match (dialect.name_of(Field::ForwardedEnv), reference) {
        (Some(field), _) => format!("list `\"{name}\"` in the entry's `{field}`"),
        (None, Some(reference)) => format!("add `\"{name}\": \"{reference}\"` to the entry's `{env}`"),
        (None, None) => format!("add `{name}` with its value to the entry's `{env}`"),
    }
}
