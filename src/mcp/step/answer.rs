//! What a test file has the user and the model say when the server asks.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answer {
    pub question: Question,
    /// Text that the request must have for this to be its answer.
    pub asks: Option<String>,
    pub result: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Elicitation,
    Sampling,
}

impl Question {
    pub(crate) fn of(request: &Value) -> Option<Self> {
        match request["method"].as_str()? {
            "elicitation/create" => Some(Self::Elicitation),
            "sampling/createMessage" => Some(Self::Sampling),
            _ => None,
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Elicitation => "a question to the user",
            Self::Sampling => "a request to the model",
        }
    }

    /// What a client declares if it can be asked this.
    pub(crate) fn capability(self) -> &'static str {
        match self {
            Self::Elicitation => "elicitation",
            Self::Sampling => "sampling",
        }
    }

    /// What a request shows to the user or the model.
    pub(crate) fn words(request: &Value) -> String {
        let params = &request["params"];
        let mut texts = vec![&params["message"], &params["systemPrompt"]];
        for message in params["messages"].as_array().into_iter().flatten() {
            match &message["content"] {
                Value::Array(blocks) => texts.extend(blocks.iter().map(|block| &block["text"])),
                block => texts.push(&block["text"]),
            }
        }
        let texts: Vec<&str> = texts.into_iter().filter_map(Value::as_str).collect();
        texts.join("\n")
    }
}

impl Answer {
    /// `request` has a `method` and `params`, in either era.
    pub(crate) fn fits(&self, request: &Value) -> bool {
        let has_words = |asks: &String| Question::words(request).contains(asks);
        Question::of(request) == Some(self.question) && self.asks.as_ref().is_none_or(has_words)
    }

    /// A field that this fills in and the form of `request` lacks. Most servers would ignore it.
    pub(crate) fn stray_field(&self, request: &Value) -> Option<&str> {
        let form = request["params"]["requestedSchema"]["properties"].as_object()?;
        let mut filled = self.result["content"].as_object()?.keys();
        filled
            .find(|name| !form.contains_key(*name))
            .map(String::as_str)
    }
}
