//! The reads of resources and the gets of prompts that the user asked for, by name or in a sweep.

use serde_json::Value;

use super::{Exchange, Observations, Occasion};
use crate::{
    base::wording::count,
    mcp::{Operation, OperationKind, result},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fetch<'v, 'a> {
    pub subject: Subject<'a>,
    pub operation: &'a Operation,
    pub is_swept: bool,
    /// Its last round.
    pub last: &'v Exchange<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject<'a> {
    Resource(&'a str),
    Prompt(&'a str),
}

impl<'a> Observations<'a> {
    /// Those that were kept, in order.
    pub(crate) fn fetches<'v>(&'v self) -> impl Iterator<Item = Fetch<'v, 'a>> {
        self.ordinary().flat_map(|conversation| {
            conversation.run.performed().iter().filter_map(|performed| {
                let is_swept = match performed.occasion {
                    Occasion::Listed { .. } => false,
                    Occasion::Sweep => true,
                    _ => return None,
                };
                Some(Fetch {
                    subject: Subject::of(&performed.operation)?,
                    operation: &performed.operation,
                    is_swept,
                    last: conversation.exchanges_of(performed).last()?,
                })
            })
        })
    }
}

impl<'a> Fetch<'_, 'a> {
    /// The final result, if it came to one.
    pub(crate) fn result(&self) -> Option<&'a Value> {
        let result = self.last.result()?;
        result::is_success(result).then_some(result)
    }

    /// The shape of that result, without its content.
    pub(crate) fn shape(&self) -> Option<String> {
        let result = self.result()?;
        let (member, noun) = match self.subject {
            Subject::Resource(_) => ("contents", "item"),
            Subject::Prompt(_) => ("messages", "message"),
        };
        let items = result[member].as_array().map_or(&[][..], Vec::as_slice);
        let texts = result::shown_texts(result);
        let characters: usize = texts.map(|text| text.chars().count()).sum();
        let blobs = items.iter().filter(|item| item["blob"].is_string()).count();
        let parts = [
            Some(count(items.len(), noun)),
            (characters > 0).then(|| count(characters, "character")),
            (blobs > 0).then(|| count(blobs, "blob")),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(", "))
    }
}

impl<'a> Subject<'a> {
    pub(crate) fn of(operation: &'a Operation) -> Option<Self> {
        match &operation.kind {
            OperationKind::ReadResource { uri } => Some(Self::Resource(uri)),
            OperationKind::GetPrompt { name, .. } => Some(Self::Prompt(name)),
            _ => None,
        }
    }

    /// The URI or the name.
    pub(crate) fn key(self) -> &'a str {
        let (Self::Resource(key) | Self::Prompt(key)) = self;
        key
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Resource(_) => "resource",
            Self::Prompt(_) => "prompt",
        }
    }

    /// Such as ``the prompt `summary` ``.
    pub(crate) fn describe(self) -> String {
        format!("the {} `{}`", self.noun(), self.key())
    }
}
