//! Leaves the bulk of a large JSON config unread. Claude Code keeps the history of every project
//! beside its servers, and a tree of all that takes ten times the memory of the text.
//!
//! Only a whole setting or a whole project is left out, and only if it is valid JSON. What remains
//! goes to the ordinary parser, which so finds every fault.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Node, Span, Syntax, SyntaxError, Value};
use crate::clients::PROFILES;

/// A smaller file is read whole.
const LARGE_FILE: usize = 1 << 20;
/// Nobody writes so large a setting by hand.
const LARGE_SETTING: usize = 64 << 10;
/// Once this much of other settings has been read, only small ones are.
const SETTINGS_IN_ALL: usize = 1 << 20;
const SMALL_SETTING: usize = 1 << 10;
/// Of further projects, only those that say something about servers are read.
const MANY_PROJECTS: usize = 1000;
const STAND_IN: &str = "{}";

pub(crate) fn is_large(text: &str, syntax: Syntax) -> bool {
    text.len() > LARGE_FILE && !matches!(syntax, Syntax::Toml | Syntax::Yaml)
}

/// `text` with an empty object in place of each part of its bulk, if it has any.
pub(crate) fn without_bulk(text: &str, syntax: Syntax) -> Option<String> {
    Some(Abridged::of(text, syntax)?.text)
}

/// The spans that are left unread if `text` is JSON.
pub(crate) fn bulk_of(text: &str) -> Vec<Span> {
    if text.len() > LARGE_FILE {
        find_bulk(text)
    } else {
        Vec::new()
    }
}

pub(super) struct Abridged {
    pub text: String,
    cuts: Vec<Cut>,
}

struct Cut {
    /// Where its stand-in starts in the abridged text.
    at: usize,
    original: Span,
}

impl Abridged {
    pub(super) fn of(whole: &str, syntax: Syntax) -> Option<Self> {
        if !is_large(whole, syntax) {
            return None;
        }
        let mut text = String::new();
        let mut cuts = Vec::new();
        let mut done = 0;
        for original in find_bulk(whole) {
            text.push_str(whole.get(done..original.start)?);
            done = original.end;
            cuts.push(Cut {
                at: text.len(),
                original,
            });
            text.push_str(STAND_IN);
        }
        if cuts.is_empty() {
            return None;
        }
        text.push_str(whole.get(done..)?);
        Some(Self { text, cuts })
    }

    /// What was parsed from the abridged text, with the spans of the whole one.
    pub(super) fn locate(&self, parsed: Result<Node, SyntaxError>) -> Result<Node, SyntaxError> {
        let mut root = parsed.map_err(|fault| self.locate_fault(fault))?;
        self.locate_node(&mut root);
        Ok(root)
    }

    fn locate_fault(&self, fault: SyntaxError) -> SyntaxError {
        // A repair that spans a cut would replace text that it has not seen.
        let repair = fault.repair.and_then(|(span, replacement)| {
            let original = self.original(&span);
            (original.len() == span.len()).then_some((original, replacement))
        });
        SyntaxError {
            span: self.original(&fault.span),
            repair,
            ..fault
        }
    }

    fn locate_node(&self, node: &mut Node) {
        let cut = self
            .cuts
            .binary_search_by_key(&node.span.start, |cut| cut.at);
        if cut.is_ok() {
            node.value = Value::Unread;
        }
        node.span = self.original(&node.span);
        match &mut node.value {
            Value::List(items, _) => items.iter_mut().for_each(|item| self.locate_node(item)),
            Value::Map(members, _) => {
                for member in members {
                    member.key_span = self.original(&member.key_span);
                    self.locate_node(&mut member.node);
                }
            }
            _ => {}
        }
    }

    fn original(&self, span: &Span) -> Span {
        let offset = |at: usize| {
            let passed = self
                .cuts
                .partition_point(|cut| cut.at + STAND_IN.len() <= at);
            match self.cuts[..passed].last() {
                Some(cut) => cut.original.end + at - cut.at - STAND_IN.len(),
                None => at,
            }
        };
        offset(span.start)..offset(span.end)
    }
}

/// What a list or an object is to its file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Root,
    /// The object that has each project under its folder.
    Projects,
    Project,
    Other,
}

/// The spans of the settings to leave out, in order. The text need not be valid.
fn find_bulk(text: &str) -> Vec<Span> {
    let bytes = text.as_bytes();
    let mut bulk = Vec::new();
    let mut open: Vec<Level> = Vec::new();
    let mut last_string = "";
    // The key whose value is next.
    let mut key = None;
    let mut seen = Seen::default();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b':' => key = Some(last_string),
            b',' => key = None,
            b'}' | b']' => drop(open.pop()),
            b'/' => at = end_of_comment(bytes, start),
            b'"' | b'{' | b'[' => {
                let key = key.take();
                let parent = open.last().copied();
                let level = level_of(parent, key, byte);
                if let (Some(section @ (Level::Root | Level::Project)), Some(key)) = (parent, key)
                    && level == Level::Other
                    && let Some(value) = valid_value(&text[start..])
                {
                    at = start + value.len();
                    if seen.is_bulk(section, key, value) {
                        bulk.push(start..at);
                    }
                } else if level == Level::Project
                    && let Some(project) = seen.idle_project(&text[start..])
                {
                    at = start + project.len();
                    bulk.push(start..at);
                } else if byte == b'"' {
                    at = end_of_string(bytes, start);
                    last_string = text.get(start + 1..at - 1).unwrap_or_default();
                } else {
                    open.push(level);
                }
            }
            _ => {}
        }
    }
    bulk
}

fn level_of(parent: Option<Level>, key: Option<&str>, opening: u8) -> Level {
    let holds_projects = |key| {
        let mut dialects = PROFILES.iter().map(|client| &client.dialect);
        dialects.any(|dialect| dialect.projects_key == Some(key))
    };
    // A slip of a brace can put a server among the projects.
    let is_folder = |key: &str| key.starts_with(['/', '\\']) || key.get(1..2) == Some(":");
    match (parent, key) {
        _ if opening != b'{' => Level::Other,
        (None, _) => Level::Root,
        (Some(Level::Root), Some(key)) if holds_projects(key) => Level::Projects,
        (Some(Level::Projects), Some(key)) if is_folder(key) => Level::Project,
        _ => Level::Other,
    }
}

/// What has come before in the file. Many small parts make bulk too.
#[derive(Default)]
struct Seen {
    /// Of the top level's settings that are not about servers.
    bytes: usize,
    projects: usize,
}

impl Seen {
    fn is_bulk(&mut self, section: Level, key: &str, value: &str) -> bool {
        let is_large = value.len() > LARGE_SETTING;
        if is_about_servers(key) {
            return is_large && key.to_ascii_lowercase().contains("cache");
        }
        if is_large || could_be_server(value) {
            return is_large;
        }
        if section == Level::Project {
            return !value.starts_with('"');
        }
        self.bytes += value.len();
        self.bytes > SETTINGS_IN_ALL && value.len() > SMALL_SETTING
    }

    /// The project that `text` starts with, if it is one of very many and says nothing of servers.
    fn idle_project<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        self.projects += 1;
        if self.projects <= MANY_PROJECTS {
            return None;
        }
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let settings: HashMap<String, &RawValue> = values.next()?.ok()?;
        let is_idle = settings.iter().all(|(key, value)| {
            if is_about_servers(key) {
                ["{}", "[]"].contains(&value.get())
            } else {
                !could_be_server(value.get())
            }
        });
        text.get(..values.byte_offset()).filter(|_| is_idle)
    }
}

fn is_about_servers(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    key.contains("mcp") || key.contains("server")
}

fn could_be_server(value: &str) -> bool {
    let mut fields = ["\"command\"", "\"url\""].iter();
    value.starts_with('{') && fields.any(|field| value.contains(field))
}

/// The value that `text` starts with, if it is strict JSON.
fn valid_value(text: &str) -> Option<&str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    text.get(..values.byte_offset())
}

/// A string that is not closed ends with its line.
fn end_of_string(bytes: &[u8], quote: usize) -> usize {
    let mut at = quote + 1;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' | b'\n' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

fn end_of_comment(bytes: &[u8], slash: usize) -> usize {
    let closing: &[u8] = match bytes.get(slash + 1) {
        Some(b'/') => b"\n",
        Some(b'*') => b"*/",
        _ => return slash + 1,
    };
    let inside = slash + 2;
    let length = memchr::memmem::find(&bytes[inside..], closing);
    length.map_or(bytes.len(), |length| inside + length + closing.len())
}

#[cfg(test)]
mod tests {
    use super::{super::parse_all, *};
    use crate::{
        config::syntax::parse,
        target::config_change::{Edit, KeyPath},
    };

    const SERVERS: &str = r#""mcpServers": {"notes": {"command": "notes"}}"#;

    /// A file of Claude Code's, with `last` as the last member of its one project.
    fn large(last: &str) -> String {
        let history = r#"{"display": "é \"mcpServers\": {"}, "#.repeat(LARGE_FILE / 30);
        format!(
            "\u{feff}{{\"tips\": [{history}1],\n\"env\": {{\"A\": \"b\"}},\n\"projects\": \
             {{\"/a\": {{\"history\": [{{}}], \"trusted\": true,\n{last}}}}}}}"
        )
    }

    fn path(keys: &str) -> KeyPath {
        keys.split(' ').collect()
    }

    #[test]
    fn what_is_read_is_the_same_as_without_the_cuts() {
        let text = large(SERVERS);
        let abridged = parse(&text, Syntax::Json).unwrap();
        let whole = parse_all(&text, Syntax::Json).unwrap();
        for keys in ["env", "projects /a trusted", "projects /a mcpServers"] {
            assert_eq!(abridged.at(&path(keys).0), whole.at(&path(keys).0));
        }
        for keys in ["tips", "projects /a history"] {
            let node = abridged.at(&path(keys).0).unwrap();
            assert_eq!(node.value, Value::Unread);
            assert_eq!(node.span, whole.at(&path(keys).0).unwrap().span);
        }
    }

    #[test]
    fn a_fault_is_found_at_the_same_place() {
        let faults = [
            r#""a": [1,]"#,
            r#""a": {"b": 1 "c": 2}"#,
            r#""a": [] "b": []"#,
            "// \"{\n\"a\": []",
            "\"a\": \"open\n",
            r#""a": ["C:\Users"]"#,
            r#""a": [["#,
        ];
        for fault in faults {
            let text = large(fault);
            let found = parse(&text, Syntax::Json).unwrap_err();
            assert_eq!(Some(found), parse_all(&text, Syntax::Json).err(), "{fault}");
        }
    }

    #[test]
    fn an_edit_keeps_the_bulk_and_never_leads_into_it() {
        let text = large(SERVERS);
        let set = |keys| Edit::Set(path(keys), "new".into()).apply(&text, Syntax::Json);
        let expected = text.replace(r#""command": "notes""#, r#""command": "new""#);
        assert!(set("projects /a mcpServers notes command") == Some(expected));
        assert!(set("tips more").is_none());
    }
}
