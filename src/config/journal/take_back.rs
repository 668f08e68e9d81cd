//! Takes one edit out of a config that has changed elsewhere since. Claude Code, for one, rewrites
//! its file all the time.

use std::{collections::HashMap, ops::Range};

use serde_json::Value as Json;

use crate::{
    clients::Syntax,
    config::{
        is_server,
        syntax::{self, Member, Node},
    },
    target::config_change::{Edit, KeyPath, PathStep},
};

/// Why the edit cannot be taken out.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Conflict {
    #[error("`{0}` has been edited since")]
    Member(KeyPath),
    #[error("it has been edited since, and does not parse now")]
    Broken,
    #[error("it has been edited since, and the two changes cannot be told apart")]
    Entangled,
    #[error("it has been edited since its syntax was corrected")]
    Repaired,
}

/// A file without an edit.
pub(super) struct TakenBack {
    pub content: Vec<u8>,
    /// Whether a correction of its syntax stays. The later changes could only be made with it.
    pub keeps_repair: bool,
}

impl TakenBack {
    pub(super) fn exactly(content: Vec<u8>) -> Self {
        Self {
            content,
            keeps_repair: false,
        }
    }
}

/// A member that the edit added, removed or changed. A server's entry counts as one, since a later
/// edit of one field may rest on the fix of another.
struct Difference {
    path: KeyPath,
    before: Option<Version>,
    after: Option<Version>,
}

#[derive(Default)]
struct Changes {
    differences: Vec<Difference>,
    drops_a_repeated_key: bool,
}

struct Version {
    content: Json,
    /// From its key to the end of its value, as it is written.
    source: String,
}

/// `current` without the edit that made `after` of `before`. The texts are taken, so that each
/// can be freed early.
pub(super) fn take_back(
    before: String,
    after: String,
    current: String,
    syntax: Syntax,
) -> Result<TakenBack, Conflict> {
    let keeps_repair = syntax::parse(&before, syntax).is_err();
    let before = if keeps_repair {
        let broken = before;
        syntax::repaired(&broken, syntax).ok_or(Conflict::Repaired)?
    } else {
        before
    };
    let edit = compare(&before, &after, syntax).ok_or(Conflict::Entangled)?;
    if edit.differences.is_empty() {
        return Err(if keeps_repair {
            Conflict::Repaired
        } else {
            Conflict::Entangled
        });
    }
    let patch = Patch::between(&before, &after);
    drop((before, after));
    let pending = still_in_place(edit.differences, &current, syntax)?;
    let taken_back = |text: String| TakenBack {
        content: text.into_bytes(),
        keeps_repair,
    };
    if pending.is_empty() {
        return Ok(taken_back(current));
    }
    let is_right = |restored: &String| restores(&pending, &current, restored, syntax);
    let by_lines = patch.and_then(|patch| patch.reversed_in(&current));
    let restored = match by_lines.filter(is_right) {
        // Member by member, what stood under the first of two equal keys would be lost.
        None if !edit.drops_a_repeated_key => {
            by_members(&pending, &current, syntax).filter(is_right)
        }
        restored => restored,
    };
    restored.map(taken_back).ok_or(Conflict::Entangled)
}

/// The differences that nobody has taken back yet.
fn still_in_place(
    edit: Vec<Difference>,
    current: &str,
    syntax: Syntax,
) -> Result<Vec<Difference>, Conflict> {
    let root = syntax::parse(current, syntax).map_err(|_| Conflict::Broken)?;
    let mut pending = Vec::new();
    for difference in edit {
        let now = member_at(&root, &difference.path).map(|member| Version::of(member, current));
        if content(&now) == content(&difference.before) {
            continue;
        }
        // A comment is an edit too, in a syntax that has them.
        let is_as_left = content(&now) == content(&difference.after)
            && (syntax == Syntax::Json || printed(&now) == printed(&difference.after));
        if !is_as_left {
            return Err(Conflict::Member(difference.path));
        }
        pending.push(difference);
    }
    Ok(pending)
}

/// Whether `restored` has the old members, and all else as `current` has it.
fn restores(pending: &[Difference], current: &str, restored: &str, syntax: Syntax) -> bool {
    let Some(Changes {
        differences: made, ..
    }) = compare(current, restored, syntax)
    else {
        return false;
    };
    let is_wanted = |made: &Difference| {
        let mut wanted = pending.iter().filter(|wanted| wanted.path == made.path);
        wanted.any(|wanted| content(&wanted.before) == content(&made.after))
    };
    made.len() == pending.len() && made.iter().all(is_wanted)
}

/// Puts each member back where it now stands, whatever has become of the file's layout.
fn by_members(pending: &[Difference], current: &str, syntax: Syntax) -> Option<String> {
    let mut text = current.to_owned();
    // Removals go last, so that no object is emptied on the way.
    let (kept, added): (Vec<_>, Vec<_>) = pending.iter().partition(|it| it.before.is_some());
    for difference in kept.into_iter().chain(added) {
        let path = difference.path.clone();
        let Some(before) = &difference.before else {
            text = Edit::Remove(path).apply(&text, syntax)?;
            continue;
        };
        if difference.after.is_none() {
            text = Edit::Set(path, before.content.clone()).apply(&text, syntax)?;
            // What is written on one line has no room for a block of YAML or TOML.
            if matches!(syntax, Syntax::Toml | Syntax::Yaml) {
                continue;
            }
        }
        let span = member_at(&syntax::parse(&text, syntax).ok()?, &difference.path)?.extent();
        text.get(span.clone())?;
        text.replace_range(span, &before.source);
    }
    Some(text)
}

/// `None` if either text does not parse.
fn compare(before: &str, after: &str, syntax: Syntax) -> Option<Changes> {
    let old = syntax::parse(before, syntax).ok()?;
    let new = syntax::parse(after, syntax).ok()?;
    let mut comparison = Comparison {
        before,
        after,
        found: Changes::default(),
    };
    comparison.members(&KeyPath::default(), &old, &new);
    Some(comparison.found)
}

struct Comparison<'a> {
    before: &'a str,
    after: &'a str,
    found: Changes,
}

impl Comparison<'_> {
    fn members(&mut self, path: &KeyPath, old: &Node, new: &Node) {
        self.found.drops_a_repeated_key |= repeated_keys(old) > repeated_keys(new);
        let by_key = new.members().iter().map(|member| (&member.key, member));
        let mut unmatched: HashMap<_, _> = by_key.collect();
        for old in old.effective_members() {
            let new = unmatched.remove(&old.key);
            match new {
                Some(new) if old.node.has_content_of(&new.node) => {}
                Some(new) if is_group(&old.node) && is_group(&new.node) => {
                    self.members(&path.key(&old.key), &old.node, &new.node);
                }
                _ => self.add(path.key(&old.key), Some(old), new),
            }
        }
        for new in new.effective_members() {
            if unmatched.contains_key(&new.key) {
                self.add(path.key(&new.key), None, Some(new));
            }
        }
    }

    fn add(&mut self, path: KeyPath, old: Option<&Member>, new: Option<&Member>) {
        self.found.differences.push(Difference {
            path,
            before: old.map(|member| Version::of(member, self.before)),
            after: new.map(|member| Version::of(member, self.after)),
        });
    }
}

fn repeated_keys(node: &Node) -> usize {
    node.members().len() - node.effective_members().len()
}

/// Whether the members of `node` are independent of each other.
fn is_group(node: &Node) -> bool {
    node.is_map() && !is_server(node)
}

fn member_at<'a>(root: &'a Node, path: &KeyPath) -> Option<&'a Member> {
    let (PathStep::Key(key), steps) = path.0.split_last()? else {
        return None;
    };
    root.at(steps)?.member(key)
}

impl Version {
    fn of(member: &Member, text: &str) -> Self {
        Self {
            content: member.node.to_json(),
            source: text.get(member.extent()).unwrap_or_default().to_owned(),
        }
    }
}

fn content(version: &Option<Version>) -> Option<&Json> {
    version.as_ref().map(|version| &version.content)
}

/// The source without its white space.
fn printed(version: &Option<Version>) -> Option<String> {
    Some(version.as_ref()?.source.split_whitespace().collect())
}

/// The stretch of lines in which two texts differ, with one more line on either side.
struct Patch {
    before: String,
    after: String,
}

impl Patch {
    /// `None` if the stretch is too long to have stayed as it was.
    fn between(before: &str, after: &str) -> Option<Self> {
        const LONGEST: usize = 1 << 20;

        let old = before.split_inclusive('\n');
        let new = after.split_inclusive('\n');
        let head = shared_length(old.zip(new));
        let old = before[head..].split_inclusive('\n').rev();
        let new = after[head..].split_inclusive('\n').rev();
        let tail = shared_length(old.zip(new));
        let stretch = |text: &str| {
            let span: Range<usize> = head..text.len() - tail;
            (span.len() <= LONGEST).then(|| text[span].to_owned())
        };
        Some(Self {
            before: stretch(before)?,
            after: stretch(after)?,
        })
    }

    fn reversed_in(&self, current: &str) -> Option<String> {
        let mut places = current.match_indices(&self.after);
        let (Some((start, _)), None) = (places.next(), places.next()) else {
            return None;
        };
        let rest = &current[start + self.after.len()..];
        Some([&current[..start], &self.before, rest].concat())
    }
}

/// The length of the lines that are alike, up to the first pair that is not, less the last of them.
fn shared_length<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
    let alike = pairs.take_while(|(old, new)| old == new);
    let (all, last) = alike.fold((0, 0), |(all, _), (line, _)| (all + line.len(), line.len()));
    all - last
}
