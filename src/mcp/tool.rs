//! The tools of a `tools/list` result. They stay text until they are read.

use std::{
    cell::RefCell,
    fmt,
    ops::Range,
    sync::{Arc, OnceLock, Weak},
};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{Value, value::RawValue};

use super::{Era, message::parse_value, shape::Breach, spec::ToolBreaches};
use crate::schema::{self, Fit, Validator};

/// The `tools` array of one page.
#[derive(Debug)]
pub(super) struct Page {
    pub text: Arc<str>,
    pub tools: Vec<Tool>,
}

thread_local! {
    /// A check receives the same list several times, and `conform` dozens of times. A page that is
    /// still in memory is shared, so that each of its tools is parsed and linted once.
    static IN_MEMORY: RefCell<Vec<Weak<Page>>> = const { RefCell::new(Vec::new()) };
}

impl Page {
    /// The page in a message's `result.tools`, and where it stands. `None` unless that is an array
    /// with entries.
    pub(crate) fn in_message(message: &str) -> Option<(Arc<Self>, Range<usize>)> {
        // The name may also be written with escapes.
        if !message.contains("tools") && !message.contains("\\u00") {
            return None;
        }
        let (entries, span) = locate(message)?;
        let array = &message[span.clone()];
        let page = Self::at_start_of(array).unwrap_or_else(|| {
            let page = Arc::new(Self::new(array, &entries));
            IN_MEMORY.with_borrow_mut(|pages| pages.push(Arc::downgrade(&page)));
            page
        });
        Some((page, span))
    }

    /// The same, without a pass over the entries, if the message is little more than a page that
    /// came before.
    pub(crate) fn repeated_in(message: &str) -> Option<(Arc<Self>, Range<usize>)> {
        const STAND_IN: &str = "[0]";
        const MOST_OTHER_BYTES: usize = 4096;

        let start = message.find('[')?;
        let page = Self::at_start_of(&message[start..])?;
        let span = start..start + page.text.len();
        if message.len() - span.len() > MOST_OTHER_BYTES {
            return None;
        }
        // The same text could stand in another member, or in a string.
        let outline = [&message[..start], STAND_IN, &message[span.end..]].concat();
        let (_, found) = locate(&outline)?;
        (found.start == start).then_some((page, span))
    }

    /// The page in memory with which `text` begins.
    fn at_start_of(text: &str) -> Option<Arc<Self>> {
        IN_MEMORY.with_borrow_mut(|pages| {
            pages.retain(|page| page.strong_count() > 0);
            let mut kept = pages.iter().filter_map(Weak::upgrade);
            kept.find(|page| text.starts_with(&*page.text))
        })
    }

    fn new(array: &str, entries: &[&RawValue]) -> Self {
        let text: Arc<str> = array.into();
        let tools = entries
            .iter()
            .map(|entry| Tool::new(text.clone(), span_in(array, entry)))
            .collect();
        Self { text, tools }
    }
}

/// The entries of a message's `result.tools`, and where that array stands.
fn locate(message: &str) -> Option<(Vec<&RawValue>, Range<usize>)> {
    #[derive(Deserialize)]
    struct Reply<'a> {
        #[serde(borrow)]
        result: Entries<'a>,
    }
    let Entries(entries) = serde_json::from_str::<Reply>(message).ok()?.result;
    let start = message[..span_in(message, entries.first()?).start].rfind('[')?;
    let last_end = span_in(message, entries.last()?).end;
    let end = last_end + message[last_end..].find(']')? + 1;
    Some((entries, start..end))
}

/// Where `part`, which was parsed from `text`, stands in it.
fn span_in(text: &str, part: &RawValue) -> Range<usize> {
    let start = part.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + part.get().len()
}

/// The entries of a result's `tools`. Of two members with that name the last counts, as it does in
/// clients, where a derived reader would refuse them.
#[derive(Default)]
struct Entries<'a>(Vec<&'a RawValue>);

impl<'de: 'a, 'a> Deserialize<'de> for Entries<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a result")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(name) = members.next_key::<String>()? {
            match name.as_str() {
                "tools" => self.0 = members.next_value()?,
                _ => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}

/// One entry of a `tools/list` result, whatever it holds.
#[derive(Debug)]
pub(crate) struct Tool {
    list: Arc<str>,
    span: Range<usize>,
    json: OnceLock<Value>,
    summary: OnceLock<Summary>,
    arguments_validator: OnceLock<Box<Validator>>,
    results_validator: OnceLock<Box<Validator>>,
}

/// All that most rules need of a tool, and far smaller than the parsed entry.
#[derive(Debug)]
struct Summary {
    name: String,
    lint: schema::ToolLint,
    breaches: ToolBreaches,
}

impl Tool {
    fn new(list: Arc<str>, span: Range<usize>) -> Self {
        Self {
            list,
            span,
            json: OnceLock::new(),
            summary: OnceLock::new(),
            arguments_validator: OnceLock::new(),
            results_validator: OnceLock::new(),
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.list[self.span.clone()]
    }

    pub(crate) fn json(&self) -> &Value {
        self.json.get_or_init(|| self.parsed())
    }

    /// The same as [`Self::json`], but not kept: for a pass over every tool, which would fill the
    /// memory.
    pub(crate) fn parsed(&self) -> Value {
        parse_value(self.text()).unwrap_or_default()
    }

    /// Empty when the entry has no name.
    pub(crate) fn name(&self) -> &str {
        &self.summary().name
    }

    /// Whether it runs only as a task, which the client starts and then polls.
    pub(crate) fn needs_task(&self) -> bool {
        self.json()["execution"]["taskSupport"] == "required"
    }

    pub(crate) fn is_linted(&self) -> bool {
        self.summary.get().is_some()
    }

    /// What is wrong with the tool's schemas, worked out once however often the rules run.
    pub(crate) fn lint(&self) -> &schema::ToolLint {
        &self.summary().lint
    }

    /// How the entry differs from its shape in `era`.
    pub(crate) fn breaches(&self, era: Era) -> impl Iterator<Item = &Breach> {
        self.summary().breaches.in_era(era)
    }

    /// Holds a call's arguments to the `inputSchema`, which is compiled once however many calls
    /// there are.
    pub(crate) fn validate_arguments(&self, arguments: &Value) -> Fit {
        let validator = self
            .arguments_validator
            .get_or_init(|| Box::new(Validator::for_arguments(&self.json()["inputSchema"])));
        validator.validate(arguments)
    }

    /// The same for a result's `structuredContent` and the `outputSchema`. Without one there is no
    /// verdict.
    pub(crate) fn validate_output(&self, structured: &Value) -> Fit {
        let validator = self
            .results_validator
            .get_or_init(|| Box::new(Validator::for_results(&self.json()["outputSchema"])));
        validator.validate(structured)
    }

    fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let json = self.parsed();
            Summary {
                name: json["name"].as_str().unwrap_or_default().to_owned(),
                lint: schema::lint(&json),
                breaches: ToolBreaches::of(&json),
            }
        })
    }
}

/// A copy shares the text, and parses it again when it is read.
impl Clone for Tool {
    fn clone(&self) -> Self {
        Self::new(self.list.clone(), self.span.clone())
    }
}
