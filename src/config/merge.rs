//! One entry out of the entries of one name in several files.

use std::collections::HashMap;

use super::{
    ConfigFile, Entry,
    syntax::{Member, Node, Span, Value},
};
use crate::{base::Host, target::config_change::KeyPath};

/// What other files add to an entry. Each list goes from the highest precedence to the lowest.
#[derive(Clone, Debug, Default)]
pub(super) struct Additions {
    pub above: Vec<Node>,
    pub below: Vec<Node>,
}

impl Entry {
    /// Reads `member` with what other files add. A finding about an addition points at the entry's
    /// name, since an entry's spans are all in its own file.
    pub(super) fn read_merged(
        file: &ConfigFile,
        path: KeyPath,
        member: &Member,
        additions: Additions,
        host: &Host,
    ) -> Self {
        let moved = |node: &Node| moved_to(&member.key_span, node.clone());
        let mut merged = member.clone();
        for lower in &additions.below {
            merged.node = merge(merged.node, moved(lower));
        }
        for higher in additions.above.iter().rev() {
            merged.node = merge(moved(higher), merged.node);
        }
        merged.node.span = member.node.span.clone();
        Self {
            additions,
            ..Self::read(file, path, &merged, host)
        }
    }
}

/// Objects are joined, member by member. Of any other values the higher wins.
fn merge(mut higher: Node, lower: Node) -> Node {
    let (Value::Map(members, _), Value::Map(others, _)) = (&mut higher.value, lower.value) else {
        return higher;
    };
    let positions: HashMap<_, usize> = members
        .iter()
        .map(|member| member.key.clone())
        .zip(0..)
        .collect();
    for other in others {
        match positions
            .get(&other.key)
            .and_then(|at| members.get_mut(*at))
        {
            Some(member) => member.node = merge(member.node.clone(), other.node),
            None => members.push(other),
        }
    }
    higher
}

fn moved_to(span: &Span, node: Node) -> Node {
    let move_member = |member: Member| Member {
        key: member.key,
        key_span: span.clone(),
        node: moved_to(span, member.node),
    };
    let value = match node.value {
        Value::List(items, layout) => {
            let items = items.into_iter().map(|item| moved_to(span, item));
            Value::List(items.collect(), layout)
        }
        Value::Map(members, layout) => {
            Value::Map(members.into_iter().map(move_member).collect(), layout)
        }
        other => other,
    };
    Node {
        span: span.clone(),
        value,
    }
}
