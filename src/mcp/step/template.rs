//! `${...}` in the texts of a test file. `$${` stands for `${` itself.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use serde_json::{Map, Value};

use super::{Assertion, Step};
use crate::mcp::{Operation, OperationKind, RawOperation, ToolArguments};

/// By what stands between the braces.
pub(crate) type Values = HashMap<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece<'t> {
    Text(&'t str),
    Reference(&'t str),
}

/// `None` if a `${` is never closed.
pub(crate) fn pieces(text: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Text(before), Piece::Text("${")]);
            rest = after;
        } else {
            let (reference, after) = after.split_once('}')?;
            pieces.extend([Piece::Text(before), Piece::Reference(reference)]);
            rest = after;
        }
    }
    pieces.push(Piece::Text(rest));
    pieces.retain(|piece| *piece != Piece::Text(""));
    Some(pieces)
}

/// The spelling of `text` in which nothing is a reference.
pub(crate) fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

/// `operation` as it is to be sent, given what earlier steps have `saved`.
pub(crate) fn filled<'o>(operation: &'o Operation, saved: &Values) -> Cow<'o, Operation> {
    let Some(step) = &operation.step else {
        return Cow::Borrowed(operation);
    };
    let Some(known) = &step.unfilled else {
        return Cow::Borrowed(operation);
    };
    let filler = Filler { known, saved };
    let mut filled = operation.clone();
    filler.kind(&mut filled.kind);
    filled.step = Some(Arc::new(filler.step(Step::clone(step))));
    Cow::Owned(filled)
}

/// A text of the file that no step is part of.
pub(crate) fn filled_text(text: &str, known: &Values) -> String {
    let saved = &Values::new();
    Filler { known, saved }.text(text)
}

struct Filler<'v> {
    known: &'v Values,
    saved: &'v Values,
}

impl Filler<'_> {
    fn kind(&self, kind: &mut OperationKind) {
        match kind {
            OperationKind::CallTool(call) => {
                if let ToolArguments::Given { json, pairs } = &mut call.arguments {
                    self.arguments(json, pairs);
                }
            }
            OperationKind::ReadResource { uri } => *uri = self.text(uri),
            OperationKind::GetPrompt { arguments, .. } => {
                for value in arguments.values_mut() {
                    *value = self.text(value.as_str().unwrap_or_default()).into();
                }
            }
            OperationKind::Raw(RawOperation::Request { params, .. }) => self.json(params),
            _ => {}
        }
    }

    /// A variable or a match is always text, so as a whole argument it is typed by the tool's
    /// schema.
    fn arguments(&self, json: &mut Map<String, Value>, pairs: &mut Vec<(String, String)>) {
        for (name, value) in json {
            if let Some(Value::String(text)) = value.as_str().and_then(|text| self.whole(text)) {
                pairs.push((name.clone(), text.clone()));
            }
            self.json(value);
        }
    }

    fn step(&self, mut step: Step) -> Step {
        for assertion in &mut step.assertions {
            match assertion {
                Assertion::Contains(text) | Assertion::Lacks(text) => *text = self.text(text),
                Assertion::Equals { value, .. } => self.json(value),
                Assertion::Matches(_) | Assertion::Code(_) => {}
            }
        }
        for answer in &mut step.answers {
            answer.asks = answer.asks.as_deref().map(|asks| self.text(asks));
            self.json(&mut answer.result);
        }
        step.unfilled = None;
        step.filled_with.clone_from(self.saved);
        step
    }

    fn json(&self, json: &mut Value) {
        match json {
            Value::String(text) => {
                *json = match self.whole(text) {
                    Some(value) => value.clone(),
                    None => self.text(text).into(),
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(members) => members.values_mut().for_each(|value| self.json(value)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// The value of a text that is one reference and nothing else. It keeps its type.
    fn whole(&self, text: &str) -> Option<&Value> {
        match pieces(text)?.as_slice() {
            [Piece::Reference(name)] => self.value(name),
            _ => None,
        }
    }

    /// Each reference was found sound when the file was read, and a failed save ends its test.
    fn text(&self, text: &str) -> String {
        let mut filled = String::new();
        for piece in pieces(text).unwrap_or_default() {
            match piece {
                Piece::Text(text) => filled.push_str(text),
                Piece::Reference(name) => match self.value(name) {
                    Some(Value::String(text)) => filled.push_str(text),
                    Some(other) => filled.push_str(&other.to_string()),
                    None => {}
                },
            }
        }
        filled
    }

    fn value(&self, name: &str) -> Option<&Value> {
        self.saved.get(name).or_else(|| self.known.get(name))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_value_is_not_read_for_references_again() {
        let known = Values::from([("a".into(), "${b}".into()), ("b".into(), 2.into())]);
        assert_eq!(filled_text("${a} ${b} $${b} $5", &known), "${b} 2 ${b} $5");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_can_be_spelt(text in "[${}a]{0,8}") {
            prop_assert_eq!(filled_text(&escaped(&text), &Values::new()), text);
        }
    }
}
