//! Makes sure that each `${...}` has a meaning, and looks up those that name a variable.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::mistake::Mistake;
use crate::{
    base::Host,
    config::syntax::Node,
    mcp::step::template::{self, Piece, Values},
};

/// What the file takes from the environment.
pub(super) struct Variables<'h> {
    host: &'h Host,
    /// Those of the part of the file that is being read.
    values: Values,
    /// The values to mask, by their variables' names.
    pub secrets: BTreeMap<String, String>,
}

/// What a part of the file may refer to, and what becomes of the variables in it.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    /// The names that earlier steps of the test have saved.
    pub saved: &'s BTreeSet<String>,
    /// A part that this run leaves out is checked, but its variables need not be set.
    pub is_used: bool,
    pub is_secret: bool,
}

/// When the references in a part of the file can be filled in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Known {
    Beforehand,
    DuringTheTest,
}

impl<'h> Variables<'h> {
    pub(super) fn new(host: &'h Host) -> Self {
        Self {
            host,
            values: Values::new(),
            secrets: BTreeMap::new(),
        }
    }

    /// Goes through every text in `node`.
    pub(super) fn resolve(&mut self, node: &Node, scope: Scope) -> Result<Known, Mistake> {
        let mut known = Known::Beforehand;
        if let Some(text) = node.text() {
            known = self
                .resolve_text(text, scope)
                .map_err(|mistake| mistake.at(&node.span))?;
        }
        for member in node.members() {
            if member.key.contains("${") {
                return Err(not_filled_in("a key").at(&member.key_span));
            }
            known = known.max(self.resolve(&member.node, scope)?);
        }
        for item in node.items() {
            known = known.max(self.resolve(item, scope)?);
        }
        Ok(known)
    }

    /// The values that have been looked up since the last call.
    pub(super) fn take_values(&mut self) -> Arc<Values> {
        Arc::new(std::mem::take(&mut self.values))
    }

    pub(super) fn fill(&self, text: &str) -> String {
        template::filled_text(text, &self.values)
    }

    fn resolve_text(&mut self, text: &str, scope: Scope) -> Result<Known, Mistake> {
        let bare = text.trim_matches(['$', '{', '}', ' ']);
        if scope.saved.contains(bare) && (text == format!("${bare}") || text.starts_with("{{")) {
            return Err(
                Mistake::new("this would be sent or compared as it is written")
                    .advise(format!("Write \"${{{bare}}}\" for the saved value")),
            );
        }
        let pieces = template::pieces(text).ok_or_else(|| {
            Mistake::new("a `${` is never closed")
                .advise("Add the `}`, or write `$${` for `${` itself")
        })?;
        let mut known = Known::Beforehand;
        for piece in pieces {
            let Piece::Reference(reference) = piece else {
                continue;
            };
            match reference.strip_prefix("env:") {
                Some(variable) => self.look_up(reference, variable, scope)?,
                None if scope.saved.contains(reference) => known = Known::DuringTheTest,
                None => return Err(unknown(reference, scope.saved)),
            }
        }
        Ok(known)
    }

    /// `variable` is a name, and perhaps `:-` and a default.
    fn look_up(&mut self, reference: &str, variable: &str, scope: Scope) -> Result<(), Mistake> {
        let (name, default) = match variable.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (variable, None),
        };
        if !is_name(name) {
            return Err(Mistake::new("this is not a variable's name")
                .advise("Write `${env:NAME}` or `${env:NAME:-default}`"));
        }
        if !scope.is_used {
            return Ok(());
        }
        // CI sets a secret that a job may not have to the empty text.
        let set = self.host.variable(name).filter(|value| !value.is_empty());
        let value = set.or(default).ok_or_else(|| {
            Mistake::new(format!("the variable {name} is not set, or is empty")).advise(format!(
                "Export it, or give a default: `${{env:{name}:-default}}`"
            ))
        })?;
        if scope.is_secret && set.is_some() {
            self.secrets.insert(name.to_owned(), value.to_owned());
        }
        self.values.insert(reference.to_owned(), value.into());
        Ok(())
    }
}

pub(super) fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    !text.is_empty() && text.chars().all(is_allowed)
}

/// For a reference in a place that is taken as it is written.
pub(super) fn not_filled_in(place: &str) -> Mistake {
    Mistake::new(format!("`${{...}}` is not filled in in {place}")).advise("Write it out")
}

fn unknown(reference: &str, saved: &BTreeSet<String>) -> Mistake {
    let variable = reference.strip_prefix("env.").unwrap_or(reference);
    if !is_name(variable) {
        return Mistake::new("this `${...}` holds no name")
            .advise("Write `${name}`, `${env:NAME}`, or `$${` for `${` itself");
    }
    let mistake = Mistake::new(format!("no earlier step of a test saves `{reference}`"));
    if !variable.contains(char::is_lowercase) {
        return mistake.advise(format!("For a variable, write `${{env:{variable}}}`"));
    }
    if saved.is_empty() {
        return mistake.advise(format!(
            "Add `save: {{{reference}: /POINTER}}` to an earlier step of the same test"
        ));
    }
    let names: Vec<&str> = saved.iter().map(String::as_str).collect();
    mistake.suggest(reference, &names)
}
