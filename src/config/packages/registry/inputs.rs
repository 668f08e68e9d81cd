//! The values of a listing's arguments, variables and headers.

use crate::config::{
    packages::{
        Obstacle, ObstacleKind, Reader,
        document::{Document, Made, is_true, text_of},
    },
    syntax::{Member, Node, Span},
};

/// Finds the values for one server, and keeps what it learns on the way.
pub(super) struct Inputs<'a> {
    pub listing: &'a Document,
    pub reader: Reader<'a>,
    pub secrets: Vec<String>,
    /// The inputs without which nothing can be tried.
    lacking: Vec<(String, Span)>,
}

impl<'a> Inputs<'a> {
    pub(super) fn new(listing: &'a Document, reader: Reader<'a>) -> Self {
        Self {
            listing,
            reader,
            secrets: Vec::new(),
            lacking: Vec::new(),
        }
    }

    pub(super) fn lacking(&self) -> Option<Obstacle> {
        let location = self.listing.at(&self.lacking.first()?.1);
        let names = self.lacking.iter().map(|(name, _)| name.clone());
        Some(ObstacleKind::Unconfigured(names.collect()).at(location))
    }

    /// The value of the input called `name`: its fixed one, the user's, or its default.
    pub(super) fn value(
        &mut self,
        name: &str,
        input: &Node,
        shell: Option<&str>,
    ) -> Option<String> {
        let given = self.reader.input(name).or(shell).map(str::to_owned);
        let written = |key| input.get(key).and_then(Node::scalar);
        let value = match (written("value"), given) {
            (Some(fixed), _) => return Some(self.fill(fixed, input)),
            (None, Some(given)) => given,
            (None, None) => self.fill(written("default")?, input),
        };
        if is_true(input, "isSecret") {
            self.secrets.push(value.clone());
        }
        Some(value)
    }

    /// Notes that the server cannot be started until the user gives `name`.
    pub(super) fn require(&mut self, name: &str, input: &Node) {
        self.lacking.push((name.to_owned(), input.span.clone()));
    }

    /// `template` with each `{name}` of the `variables` of `owner` filled in.
    pub(super) fn fill(&mut self, template: &str, owner: &Node) -> String {
        let Some(variables) = owner.get("variables") else {
            return template.to_owned();
        };
        let mut pieces = template.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let parts = piece.split_once('}');
            match parts.and_then(|(name, rest)| Some((name, variables.get(name)?, rest))) {
                Some((name, variable, rest)) => {
                    let value = self.value(name, variable, None);
                    filled.push_str(&value.unwrap_or_else(|| placeholder(name)));
                    filled.push_str(rest);
                }
                None => filled.extend(["{", piece]),
            }
        }
        filled
    }

    /// Variables or headers. An optional one that has no value is left out. A required one stays a
    /// placeholder, since `--env` or `--header` may give it, and many servers start without it.
    pub(super) fn named_values(
        &mut self,
        items: &[Node],
        from_shell: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<Vec<Member>, Obstacle> {
        let mut members = Vec::new();
        for item in items {
            let (name, node) = self.listing.required_text(item, "this item", "name")?;
            let value = self.value(name, item, from_shell(name));
            let value = match value {
                Some(value) if is_complete(&value) || is_required(item) => value,
                None if is_required(item) => placeholder(name),
                _ => continue,
            };
            let made = Made(&node.span);
            members.push(made.member(name, made.text(value)));
        }
        Ok(members)
    }
}

/// Whether an input, or a variable in its value, must be given.
pub(super) fn is_required(input: &Node) -> bool {
    let mut variables = input.get("variables").into_iter().flat_map(Node::members);
    is_true(input, "isRequired") || variables.any(|it| is_true(&it.node, "isRequired"))
}

/// The inputs that `value` still waits for.
pub(super) fn gaps(value: &str) -> impl Iterator<Item = &str> {
    let pieces = value.split("${input:").skip(1);
    pieces.filter_map(|piece| Some(piece.split_once('}')?.0))
}

fn is_complete(value: &str) -> bool {
    gaps(value).next().is_none()
}

fn placeholder(name: &str) -> String {
    format!("${{input:{name}}}")
}

/// What `--input` calls an argument.
pub(super) fn argument_name(argument: &Node) -> Option<&str> {
    let flag = text_of(argument, "name").map(|name| name.trim_start_matches('-'));
    flag.or(text_of(argument, "valueHint"))
}
