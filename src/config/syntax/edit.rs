//! Changes one thing in a text, and leaves every other byte as it was.

use serde_json::Value as Json;

use super::{
    BYTE_ORDER_MARK, Node, NodeLayout, Span, Syntax, Value, line_around, parse, relocate, repaired,
    splice, with_blanks, write,
};
use crate::target::config_change::{Edit, PathStep};

impl Edit {
    /// The edited text, or `None` if this cannot be done without changing something else.
    pub(crate) fn apply(&self, text: &str, syntax: Syntax) -> Option<String> {
        match self {
            Self::Reencode => return Some(text.to_owned()),
            Self::Repair => return repaired(text, syntax),
            Self::Move(from, to) => return relocate::moved(text, syntax, from, to),
            Self::Paste(to, clipping) => return relocate::pasted(text, syntax, to, clipping),
            Self::Merge(path) => return relocate::merged(text, syntax, path),
            Self::RemoveByteOrderMark => {
                return Some(text.trim_start_matches(BYTE_ORDER_MARK).to_owned());
            }
            _ => {}
        }
        let root = parse(text, syntax).ok()?;
        let edited = SourceText { text, syntax }.edit(&root, self)?;
        // Reading the result back catches every layout that the splices below do not know, YAML's
        // aliases included.
        let mut intended = root.to_json();
        self.apply_to_content(&mut intended)?;
        if parse(&edited, syntax).ok()?.to_json() != intended {
            return None;
        }
        Some(edited)
    }

    pub(super) fn apply_to_content(&self, root: &mut Json) -> Option<()> {
        let (last, steps) = self.path()?.0.split_last()?;
        let parent = steps.iter().try_fold(root, |value, step| match step {
            PathStep::Key(key) => Some(object(value)?.entry(key).or_insert(Json::Null)),
            PathStep::Index(index) => value.get_mut(index),
        })?;
        match (self, last) {
            (Self::Set(_, value), PathStep::Key(key)) => {
                object(parent)?.insert(key.clone(), value.clone());
            }
            (Self::Set(_, value), PathStep::Index(index)) => {
                *parent.get_mut(index)? = value.clone()
            }
            (Self::Insert(_, value), PathStep::Index(index)) => {
                parent
                    .as_array_mut()
                    .filter(|items| *index <= items.len())?
                    .insert(*index, value.clone());
            }
            (Self::Remove(_), PathStep::Key(key)) => {
                object(parent)?.remove(key)?;
            }
            (Self::Remove(_), PathStep::Index(index)) => {
                parent
                    .as_array_mut()
                    .filter(|items| *index < items.len())?
                    .remove(*index);
            }
            (Self::Rename(_, new), PathStep::Key(key)) => {
                let members = object(parent)?;
                let value = members.remove(key)?;
                match members.get_mut(new) {
                    Some(existing) => merge(existing, &value)?,
                    None => drop(members.insert(new.clone(), value)),
                }
            }
            _ => return None,
        }
        Some(())
    }
}

/// TOML's tables may be spread over a file, so one that takes another's name joins it. They must
/// have no key in common.
fn merge(existing: &mut Json, added: &Json) -> Option<()> {
    let members = existing.as_object_mut()?;
    for (key, value) in added.as_object()? {
        if members.insert(key.clone(), value.clone()).is_some() {
            return None;
        }
    }
    Some(())
}

/// `value` as an object. An empty value becomes one.
fn object(value: &mut Json) -> Option<&mut serde_json::Map<String, Json>> {
    if value.is_null() {
        *value = Json::Object(Default::default());
    }
    value.as_object_mut()
}

#[derive(Clone, Copy)]
struct SourceText<'a> {
    text: &'a str,
    syntax: Syntax,
}

impl SourceText<'_> {
    fn edit(self, root: &Node, edit: &Edit) -> Option<String> {
        let path = &edit.path()?.0;
        let (last, steps) = path.split_last()?;
        match (edit, last) {
            (Edit::Set(_, value), _) => self.set(root, path, value.clone()),
            (Edit::Insert(_, value), PathStep::Index(index)) => {
                self.insert(root.at(steps)?, *index, &write::inline(value, self.syntax))
            }
            (Edit::Remove(_), PathStep::Index(index)) => self.remove(root.at(steps)?, *index),
            (Edit::Remove(_), PathStep::Key(key)) => {
                let parent = root.at(steps)?;
                let index = parent
                    .members()
                    .iter()
                    .rposition(|member| member.key == *key)?;
                self.remove(parent, index)
            }
            (Edit::Rename(_, new), PathStep::Key(key)) => self.rename(root.at(steps)?, key, new),
            _ => None,
        }
    }

    fn set(self, root: &Node, path: &[PathStep], value: Json) -> Option<String> {
        if let Some(node) = root.at(path) {
            let space = if node.span.is_empty() { " " } else { "" };
            let written = format!("{space}{}", write::inline(&value, self.syntax));
            return splice(self.text, node.span.clone(), &written);
        }
        let (PathStep::Key(key), steps) = path.split_last()? else {
            return None;
        };
        match root.at(steps).filter(|parent| parent.is_map()) {
            Some(parent) => {
                self.insert(parent, usize::MAX, &write::member(key, &value, self.syntax))
            }
            None => self.set(root, steps, Json::from_iter([(key, value)])),
        }
    }

    /// TOML repeats a key in the header or dotted key of everything below it, each at the same
    /// column.
    fn rename(self, parent: &Node, key: &str, new: &str) -> Option<String> {
        let member = parent.member(key)?;
        let is_taken = parent.member(new).is_some();
        let new = write::key(new, self.syntax);
        if self.syntax != Syntax::Toml {
            if is_taken {
                return None;
            }
            return splice(self.text, member.key_span.clone(), &new);
        }
        let start = line_around(self.text, member.key_span.start).start;
        let lead = self.text.get(start..member.key_span.start)?;
        let old = self.text.get(member.key_span.clone())?;
        if !lead.trim_start().starts_with('[')
            && !matches!(member.node.value, Value::Map(_, NodeLayout::Lines))
        {
            return splice(self.text, member.key_span.clone(), &new);
        }
        let old_start = format!("{lead}{old}");
        let mut renamed = String::new();
        for line in self.text.split_inclusive('\n') {
            match line.strip_prefix(&old_start) {
                Some(rest) if rest.starts_with(['.', ']']) => renamed.extend([lead, &new, rest]),
                _ => renamed.push_str(line),
            }
        }
        Some(renamed)
    }

    /// Adds `new` before the child at `index`, or after the last one.
    fn insert(self, parent: &Node, index: usize, new: &str) -> Option<String> {
        let (children, layout) = children(parent)?;
        let newline = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let Some(sibling) = children.get(index).or(children.last()) else {
            if layout == NodeLayout::Brackets {
                return self.put(parent.span.start + 1, new);
            }
            let line_end = line_around(self.text, parent.span.start).end;
            return self.put(line_end, &format!("{newline}{new}"));
        };
        // What stands before the sibling on its line: indentation, YAML's dash, or the start of a
        // dotted key.
        let lead = self
            .text
            .get(line_around(self.text, sibling.start).start..sibling.start)?;
        let lead = lead.trim_start_matches(BYTE_ORDER_MARK);
        let comma = if layout == NodeLayout::Brackets {
            ","
        } else {
            ""
        };
        let has_own_line = layout != NodeLayout::Brackets || lead.trim().is_empty();
        let gap = if has_own_line {
            format!("{newline}{lead}")
        } else {
            " ".into()
        };
        if index < children.len() {
            return self.put(sibling.start, &format!("{new}{comma}{gap}"));
        }
        // The new line goes after the sibling's comment, and keeps its habit of a trailing comma.
        let line_end = line_around(self.text, sibling.end).end;
        let rest = self.text.get(sibling.end..line_end)?.trim_start();
        let remark = rest.trim_start_matches(',').trim_start();
        let ends_line = remark.is_empty() || remark.starts_with('#') || remark.starts_with("//");
        if !has_own_line || !ends_line {
            return self.put(sibling.end, &format!("{comma}{gap}{new}"));
        }
        if rest.starts_with(',') {
            return self.put(line_end, &format!("{gap}{new},"));
        }
        let with_new = self.put(line_end, &format!("{gap}{new}"))?;
        splice(&with_new, sibling.end..sibling.end, comma)
    }

    fn remove(self, parent: &Node, index: usize) -> Option<String> {
        let (_, layout) = children(parent)?;
        let children = all_children(parent);
        let child = children.get(index)?.clone();
        if layout != NodeLayout::Brackets {
            let line = line_around(self.text, child.start);
            let lead = self.text.get(line.start..child.start)?;
            let start = child.start - lead.trim_start().len();
            if self.syntax == Syntax::Yaml && children.len() == 1 {
                let empty = if parent.is_map() { " {}" } else { " []" };
                return splice(self.text, start..child.end, empty);
            }
            return self.cut(start..child.end);
        }
        if let Some(comma) = self.comma_after(child.end) {
            return self.cut(child.start..comma + 1);
        }
        let without = self.cut(child)?;
        let previous = children[..index].last();
        match previous.and_then(|previous| self.comma_after(previous.end)) {
            Some(comma) => splice(&without, comma..comma + 1, ""),
            None => Some(without),
        }
    }

    /// The offset of the comma, if that is the next thing after `end`.
    fn comma_after(self, end: usize) -> Option<usize> {
        let rest = self.text.get(end..)?.trim_start();
        if !rest.starts_with(',') {
            return None;
        }
        Some(self.text.len() - rest.len())
    }

    /// The text without `span` and the blanks that it leaves.
    fn cut(self, span: Span) -> Option<String> {
        splice(self.text, with_blanks(self.text, span), "")
    }

    fn put(self, at: usize, new: &str) -> Option<String> {
        splice(self.text, at..at, new)
    }
}

/// The spans of the children that are written inside `parent`, which leaves out TOML's tables under
/// own headers.
fn children(parent: &Node) -> Option<(Vec<Span>, NodeLayout)> {
    let (Value::List(_, layout) | Value::Map(_, layout)) = parent.value else {
        return None;
    };
    let mut spans = Vec::new();
    for (index, span) in all_children(parent).into_iter().enumerate() {
        let member = parent.members().get(index);
        if !member.is_some_and(|member| has_own_header(&member.node)) {
            spans.push(span);
        }
    }
    Some((spans, layout))
}

fn has_own_header(node: &Node) -> bool {
    matches!(
        node.value,
        Value::Map(_, NodeLayout::Section) | Value::List(_, NodeLayout::Section)
    )
}

fn all_children(parent: &Node) -> Vec<Span> {
    let members = parent
        .members()
        .iter()
        .map(|member| member.key_span.start..member.node.span.end);
    members
        .chain(parent.items().iter().map(|item| item.span.clone()))
        .collect()
}
