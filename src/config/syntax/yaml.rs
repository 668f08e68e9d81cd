//! Reads YAML into the tree, and explains its errors.

use std::collections::{HashMap, HashSet};

use serde_saphyr::granit_parser::{
    Event, Parser, ScalarStyle, ScanError, StrInput, StructureStyle,
};

use super::{
    FaultKind, Member, Node, NodeLayout, Span, SyntaxError, Value, line_around, pasted_character,
};
use crate::base::limits::JSON_DEPTH;

/// How many values and bytes of text all aliases together may copy.
const ALIAS_BUDGET: usize = 1 << 20;

pub(crate) fn parse(text: &str) -> Result<Node, SyntaxError> {
    let mut reader = YamlReader {
        text,
        events: Parser::new_from_str(text),
        anchors: HashMap::new(),
        copied: 0,
        end: 0,
    };
    let root = reader.node(0)?.unwrap_or(Node {
        span: 0..0,
        value: Value::Null,
    });
    match reader.node(0)?.filter(|more| more.value != Value::Null) {
        Some(more) => Err(SyntaxError::syntax(
            more.span,
            "it holds a second document",
            "Remove the `---` before this place",
        )),
        None => Ok(root),
    }
}

struct YamlReader<'a> {
    text: &'a str,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    copied: usize,
    /// Where the latest event ended.
    end: usize,
}

impl YamlReader<'_> {
    /// The next value, or `None` at the end of the collection that holds it.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, SyntaxError> {
        while let Some(event) = self.events.next() {
            let (event, span) = event.map_err(|error| explain(self.text, &error))?;
            let span = span.byte_range().unwrap_or(self.end..self.end);
            self.end = span.end;
            if depth > JSON_DEPTH {
                return Err(SyntaxError::too_deep(span));
            }
            let (node, anchor) = match event {
                Event::Scalar {
                    value,
                    style,
                    anchor_id,
                    ..
                } => (scalar(&value, style, span), anchor_id),
                Event::SequenceStart {
                    style, anchor_id, ..
                } => (self.list(span, style, depth)?, anchor_id),
                Event::MappingStart {
                    style, anchor_id, ..
                } => (self.map(span, style, depth)?, anchor_id),
                Event::Alias { anchor_id, .. } => (self.alias(anchor_id, span, depth)?, 0),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => break,
                _ => continue,
            };
            if anchor != 0 {
                self.charge(&node, depth)?;
                self.anchors.insert(anchor, node.clone());
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    fn list(
        &mut self,
        opener: Span,
        style: StructureStyle,
        depth: usize,
    ) -> Result<Node, SyntaxError> {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth + 1)? {
            items.push(item);
        }
        let (span, layout) = self.extent(opener, style, items.last());
        Ok(Node {
            span,
            value: Value::List(items, layout),
        })
    }

    fn map(
        &mut self,
        opener: Span,
        style: StructureStyle,
        depth: usize,
    ) -> Result<Node, SyntaxError> {
        let mut members = Vec::new();
        let mut seen = HashSet::new();
        while let Some(key) = self.node(depth + 1)? {
            let Some(mut node) = self.node(depth + 1)? else {
                break;
            };
            let key_span = key.span.clone();
            let key = key.scalar().unwrap_or_default().to_owned();
            if !seen.insert(key.clone()) {
                let advice = "Remove or rename one of the two";
                return Err(SyntaxError::new(
                    FaultKind::DuplicateKey,
                    key_span,
                    "a key is defined twice",
                    advice,
                ));
            }
            if node.value == Value::Null
                && !matches!(self.text.get(node.span.clone()), Some("~" | "null"))
            {
                // A value that was left out belongs right after the colon.
                node.span = key_span.end + 1..key_span.end + 1;
            }
            members.push(Member {
                key,
                key_span,
                node,
            });
        }
        let (span, layout) = self.extent(opener, style, members.last().map(|member| &member.node));
        Ok(Node {
            span,
            value: Value::Map(members, layout),
        })
    }

    /// A block ends with its last value, not with the comments and blank lines after it.
    fn extent(
        &self,
        opener: Span,
        style: StructureStyle,
        last: Option<&Node>,
    ) -> (Span, NodeLayout) {
        match style {
            StructureStyle::Flow => (opener.start..self.end, NodeLayout::Brackets),
            _ => {
                let end = last.map_or(opener.end, |node| node.span.end);
                (opener.start..end, NodeLayout::Lines)
            }
        }
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let node = Node {
            span,
            value: self
                .anchors
                .get(&anchor)
                .map_or(Value::Null, |node| node.value.clone()),
        };
        self.charge(&node, depth)?;
        Ok(node)
    }

    /// Counts a copy of `node`: a few aliases of aliases can stand for billions of values.
    fn charge(&mut self, node: &Node, depth: usize) -> Result<(), SyntaxError> {
        let keys: usize = node.members().iter().map(|member| member.key.len()).sum();
        self.copied += 1 + keys + node.scalar().map_or(0, str::len);
        if depth > JSON_DEPTH {
            return Err(SyntaxError::too_deep(node.span.clone()));
        }
        if self.copied > ALIAS_BUDGET {
            let problem = "its aliases stand for more than 1 MiB of values";
            return Err(SyntaxError::new(
                FaultKind::TooLarge,
                node.span.clone(),
                problem,
                "Remove the aliases",
            ));
        }
        for item in node.items() {
            self.charge(item, depth + 1)?;
        }
        for member in node.members() {
            self.charge(&member.node, depth + 1)?;
        }
        Ok(())
    }
}

fn scalar(text: &str, style: ScalarStyle, span: Span) -> Node {
    let value = match text {
        _ if !matches!(style, ScalarStyle::Plain { .. }) => Value::Text(text.to_owned()),
        "" | "~" | "null" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if text.parse::<serde_json::Number>().is_ok() => Value::Number(text.to_owned()),
        _ => Value::Text(text.to_owned()),
    };
    Node { span, value }
}

/// The repair of a file that is indented with tabs alone. Beside spaces, a tab's depth is unknown.
fn with_spaces(text: &str) -> Option<(Span, String)> {
    let lines = text.split_inclusive('\n').map(|line| {
        let content = line.trim_start_matches('\t');
        let depth = line.len() - content.len();
        (!content.starts_with(' ')).then(|| "  ".repeat(depth) + content)
    });
    Some((0..text.len(), lines.collect::<Option<_>>()?))
}

fn explain(text: &str, error: &ScanError) -> SyntaxError {
    let at = error.marker().byte_offset().unwrap_or(0);
    let message = error.info();
    let line = line_around(text, at);
    let rest = text.get(at..line.end).unwrap_or_default();
    if message.contains("escape") || message.contains("hexadecimal") {
        SyntaxError::backslash(text, at + rest.find('\\').unwrap_or(0))
    } else if message.contains("nesting") || message.contains("recursion") {
        SyntaxError::too_deep(at..at)
    } else if text
        .get(line.clone())
        .is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'))
    {
        SyntaxError::syntax(
            at..at,
            "a line is indented with a tab",
            "Indent with spaces",
        )
        .repaired_by(with_spaces(text))
    } else if let Some(fault) =
        pasted_character(text, at).or_else(|| pasted_character(text, line.start.saturating_sub(1)))
    {
        fault
    } else {
        SyntaxError::syntax(
            at..at,
            message,
            "Correct the YAML at this place; quote a value that holds `: ` or starts with `@`",
        )
    }
}
