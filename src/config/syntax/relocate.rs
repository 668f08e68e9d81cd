//! Moves a member to another place in a text. Its value keeps its spelling and its comments.

use serde_json::Value as Json;

use super::{Member, Node, NodeLayout, Span, Syntax, Value, line_around, parse, splice, write};
use crate::target::config_change::{Clipping, Edit, KeyPath, PathStep};

/// The key that the earlier of two blocks has while it is emptied.
const SET_ASIDE: &str = "mcptriage-earlier-block";

/// `text` with the member at `from` at `to`, if that place is free and nothing else changes.
pub(super) fn moved(text: &str, syntax: Syntax, from: &KeyPath, to: &KeyPath) -> Option<String> {
    let root = parse(text, syntax).ok()?;
    let member = root.member_at(from)?;
    // A YAML alias only refers to a value, which is in use where it stands.
    let is_alias = text.get(member.node.span.clone())?.starts_with('*');
    if is_alias || root.at(&to.0).is_some() {
        return None;
    }
    let edited = match member.node.value {
        Value::Map(_, NodeLayout::Section) => with_new_headers(text, &member.node, to)?,
        _ => carried(text, syntax, member, from, to)?,
    };
    let mut intended = root.to_json();
    Edit::Remove(from.clone()).apply_to_content(&mut intended)?;
    Edit::Set(to.clone(), member.node.to_json()).apply_to_content(&mut intended)?;
    let mut actual = parse(&edited, syntax).ok()?.to_json();
    // A TOML table with no header of its own goes with its last member.
    drop_if_empty(&mut intended, &from.parent().0);
    drop_if_empty(&mut actual, &from.parent().0);
    (actual == intended).then_some(edited)
}

/// `text` with `clipping` at `to`, if that place is free and its syntax allows all that is in it.
pub(super) fn pasted(
    text: &str,
    syntax: Syntax,
    to: &KeyPath,
    clipping: &Clipping,
) -> Option<String> {
    let root = parse(text, syntax).ok()?;
    if root.at(&to.0).is_some() {
        return None;
    }
    let added = match (syntax, to.0.last()?) {
        (Syntax::Toml, PathStep::Key(name)) => {
            // A comment would be lost on the way.
            serde_json::from_str::<Json>(&clipping.text).ok()?;
            write::document(&to.parent().to_string(), name, &clipping.value, syntax)
        }
        _ => format!(": {}", clipping.text.replace("\r\n", "\n")),
    };
    let newline = newline_of(text);
    let added = added.replace('\n', newline);
    let edited = match syntax {
        Syntax::Toml if text.is_empty() => added,
        Syntax::Toml => [text, newline, &added].concat(),
        _ => placed(text, syntax, to, &added, &clipping.indentation)?,
    };
    let mut intended = root.to_json();
    Edit::Set(to.clone(), clipping.value.clone()).apply_to_content(&mut intended)?;
    (parse(&edited, syntax).ok()?.to_json() == intended).then_some(edited)
}

/// `text` with one object in place of all that have the key at `path`, if no name is in two.
pub(super) fn merged(text: &str, syntax: Syntax, path: &KeyPath) -> Option<String> {
    let root = parse(text, syntax).ok()?;
    let last = root.member_at(path)?;
    if matches!(last.node.value, Value::List(_, NodeLayout::Section)) {
        return with_named_tables(text, &root, path);
    }
    let siblings = root.at(&path.parent().0)?.members();
    let first = siblings.iter().find(|member| member.key == last.key)?;
    if first.key_span == last.key_span {
        return Some(text.to_owned());
    }
    if !first.node.is_map() || first.has_own_comment(text) {
        return None;
    }
    let aside = path.parent().key(SET_ASIDE);
    let mut text = splice(text, first.key_span.clone(), &write::key(SET_ASIDE, syntax))?;
    for member in first.node.members() {
        text = moved(
            &text,
            syntax,
            &aside.key(&member.key),
            &path.key(&member.key),
        )?;
    }
    merged(&Edit::Remove(aside).apply(&text, syntax)?, syntax, path)
}

/// Gives each table of the TOML array at `path` a header with its `name`.
fn with_named_tables(text: &str, root: &Node, path: &KeyPath) -> Option<String> {
    let tables = root.at(&path.0)?.items();
    let names = tables.iter().map(|table| table.get("name")?.text());
    let names: Vec<&str> = names.collect::<Option<_>>()?;
    let (opening, inner) = (format!("[[{path}]]"), format!("[{path}."));
    let mut keys = names.iter().map(|name| write::key(name, Syntax::Toml));
    let mut key = String::new();
    let mut edited = String::new();
    for line in text.split_inclusive('\n') {
        if let Some(rest) = line.strip_prefix(&opening) {
            key = keys.next()?;
            edited += &format!("[{path}.{key}]{rest}");
        } else if let Some(rest) = line.strip_prefix(&inner) {
            edited += &format!("[{path}.{key}.{rest}");
        } else {
            edited += line;
        }
    }
    let by_name = names.into_iter().zip(tables.iter().map(Node::to_json));
    let mut intended = root.to_json();
    Edit::Set(path.clone(), by_name.collect()).apply_to_content(&mut intended)?;
    (parse(&edited, Syntax::Toml).ok()?.to_json() == intended).then_some(edited)
}

impl Node {
    pub(crate) fn member_at(&self, path: &KeyPath) -> Option<&Member> {
        match path.0.split_last()? {
            (PathStep::Key(key), parent) => self.at(parent)?.member(key),
            (PathStep::Index(_), _) => None,
        }
    }

    /// This value of a JSON `text`, to be pasted elsewhere.
    pub(crate) fn clip(&self, text: &str) -> Option<Clipping> {
        Some(Clipping {
            value: self.to_json(),
            text: text.get(self.span.clone())?.to_owned(),
            indentation: indentation(text, self.span.start).to_owned(),
        })
    }

    /// Whether a comment stands in this object or list, other than inside one of its parts.
    pub(crate) fn has_own_comment(&self, text: &str) -> bool {
        self.has_comment_from(self.span.start, text)
    }

    fn has_comment_from(&self, start: usize, text: &str) -> bool {
        let members = self.members().iter();
        let members = members.map(|member| member.key_span.start..member.node.span.end);
        let parts = members.chain(self.items().iter().map(|item| item.span.clone()));
        let ends = parts.clone().map(|part| part.end);
        let starts = parts.map(|part| part.start).chain([self.span.end]);
        let mut gaps = [start].into_iter().chain(ends).zip(starts);
        gaps.any(|(start, end)| {
            text.get(start..end)
                .is_some_and(|gap| gap.contains(['/', '#']))
        })
    }
}

impl Member {
    /// The same, from its key on.
    pub(crate) fn has_own_comment(&self, text: &str) -> bool {
        self.node.has_comment_from(self.key_span.end, text)
    }
}

/// Takes the member out, and puts its own text at `to`.
fn carried(
    text: &str,
    syntax: Syntax,
    member: &Member,
    from: &KeyPath,
    to: &KeyPath,
) -> Option<String> {
    let value = text.get(member.key_span.end..member.node.span.end)?;
    let without = Edit::Remove(from.clone()).apply(text, syntax)?;
    let indent = indentation(text, member.key_span.start);
    placed(&without, syntax, to, value, indent)
}

/// Adds a stand-in at `to`, and puts `value`, which is all that follows a key, in its place.
fn placed(text: &str, syntax: Syntax, to: &KeyPath, value: &str, indent: &str) -> Option<String> {
    let spans_lines = value.contains('\n');
    let with_stand_in = spans_lines
        .then(|| as_first_member(text, syntax, to))
        .flatten()
        .or_else(|| Edit::Set(to.clone(), 0.into()).apply(text, syntax))?;
    let root = parse(&with_stand_in, syntax).ok()?;
    let stand_in = root.member_at(to)?;
    let value = value.replace(
        &format!("\n{indent}"),
        &format!("\n{}", indentation(&with_stand_in, stand_in.key_span.start)),
    );
    let span = stand_in.key_span.end..stand_in.node.span.end;
    splice(&with_stand_in, span, &value)
}

/// A stand-in on a line of its own, if the object that is to hold it is empty or missing.
fn as_first_member(text: &str, syntax: Syntax, to: &KeyPath) -> Option<String> {
    let (PathStep::Key(key), _) = to.0.split_last()? else {
        return None;
    };
    let is_empty = |holder: &Member| {
        let is_object = holder.node.is_map() || holder.node.value == Value::Null;
        is_object && holder.node.members().is_empty() && !holder.has_own_comment(text)
    };
    let root = parse(text, syntax).ok()?;
    if syntax == Syntax::Toml || !root.member_at(&to.parent()).is_none_or(is_empty) {
        return None;
    }
    let text = Edit::Set(to.parent(), 0.into()).apply(text, syntax)?;
    let root = parse(&text, syntax).ok()?;
    let holder = root.member_at(&to.parent())?;
    let newline = newline_of(&text);
    let outer = indentation(&text, holder.key_span.start);
    let step = if outer.contains('\t') { "\t" } else { "  " };
    let line = format!(
        "{newline}{outer}{step}{}",
        write::member(key, &0.into(), syntax)
    );
    let block = match syntax {
        Syntax::Yaml => format!(":{line}"),
        _ => format!(": {{{line}{newline}{outer}}}"),
    };
    splice(&text, holder.key_span.end..holder.node.span.end, &block)
}

fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// That of the line which holds `at`.
fn indentation(text: &str, at: usize) -> &str {
    let line = &text[line_around(text, at)];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// A TOML table stays where it is, and its headers say that it is at `to`.
fn with_new_headers(text: &str, table: &Node, to: &KeyPath) -> Option<String> {
    let keys = to.0.iter().map(|step| match step {
        PathStep::Key(key) => Some(write::key(key, Syntax::Toml)),
        PathStep::Index(_) => None,
    });
    let name = keys.collect::<Option<Vec<_>>>()?.join(".");
    let mut headers = Vec::new();
    collect_headers(text, table, &name, &mut headers);
    headers.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut text = text.to_owned();
    for (span, header) in headers {
        text = splice(&text, span, &header)?;
    }
    Some(text)
}

fn collect_headers(text: &str, table: &Node, name: &str, headers: &mut Vec<(Span, String)>) {
    if !matches!(table.value, Value::Map(_, NodeLayout::Section)) {
        return;
    }
    if text
        .get(table.span.clone())
        .is_some_and(|header| header.starts_with('['))
    {
        headers.push((table.span.clone(), format!("[{name}]")));
    }
    for member in table.members() {
        let name = format!("{name}.{}", write::key(&member.key, Syntax::Toml));
        collect_headers(text, &member.node, &name, headers);
    }
}

/// Removes the objects on the way along `path` that hold nothing.
fn drop_if_empty(value: &mut Json, path: &[PathStep]) {
    let (Some((PathStep::Key(key), rest)), Json::Object(members)) = (path.split_first(), value)
    else {
        return;
    };
    let Some(inner) = members.get_mut(key) else {
        return;
    };
    drop_if_empty(inner, rest);
    if inner.as_object().is_some_and(serde_json::Map::is_empty) {
        members.shift_remove(key);
    }
}
