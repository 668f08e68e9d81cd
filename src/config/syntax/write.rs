//! Values as text in each syntax.

use serde_json::Value as Json;

use super::Syntax;

/// `value` on one line.
pub(crate) fn inline(value: &Json, syntax: Syntax) -> String {
    match value {
        Json::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| inline(item, syntax)).collect();
            format!("[{}]", items.join(", "))
        }
        Json::Object(members) if !members.is_empty() => {
            let members: Vec<_> = members
                .iter()
                .map(|(name, value)| member(name, value, syntax))
                .collect();
            format!("{{ {} }}", members.join(", "))
        }
        // TOML and YAML accept JSON's string escapes, and refuse a raw DEL.
        _ => value.to_string().replace('\u{7f}', r"\u007f"),
    }
}

/// A whole config that holds one server.
pub(crate) fn document(servers_key: &str, name: &str, entry: &Json, syntax: Syntax) -> String {
    match syntax {
        Syntax::Toml => {
            let fields = field_lines(entry, "", syntax);
            format!("[{servers_key}.{}]\n{fields}", key(name, syntax))
        }
        Syntax::Yaml => {
            let fields = field_lines(entry, "    ", syntax);
            format!("{servers_key}:\n  {}:\n{fields}", key(name, syntax))
        }
        _ => {
            let config = serde_json::json!({ servers_key: { name: entry } });
            format!("{config:#}\n")
        }
    }
}

fn field_lines(entry: &Json, indent: &str, syntax: Syntax) -> String {
    let members = entry.as_object().into_iter().flatten();
    members
        .map(|(name, value)| format!("{indent}{}\n", member(name, value, syntax)))
        .collect()
}

pub(super) fn member(name: &str, value: &Json, syntax: Syntax) -> String {
    let separator = if syntax == Syntax::Toml { " = " } else { ": " };
    format!("{}{separator}{}", key(name, syntax), inline(value, syntax))
}

pub(super) fn key(name: &str, syntax: Syntax) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_word && matches!(syntax, Syntax::Toml | Syntax::Yaml) {
        name.to_owned()
    } else {
        inline(&name.into(), syntax)
    }
}
