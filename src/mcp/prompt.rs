//! An entry of `prompts/list`.

use serde_json::Value;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Prompt<'a>(pub &'a Value);

#[derive(Clone, Copy, Debug)]
pub(crate) struct PromptArgument<'a> {
    pub name: &'a str,
    pub is_required: bool,
}

impl<'a> Prompt<'a> {
    pub(crate) fn name(self) -> &'a str {
        self.0["name"].as_str().unwrap_or_default()
    }

    pub(crate) fn arguments(self) -> impl Iterator<Item = PromptArgument<'a>> {
        let listed = self.0["arguments"].as_array().into_iter().flatten();
        listed.filter_map(|argument| {
            Some(PromptArgument {
                name: argument["name"].as_str()?,
                is_required: argument["required"] == true,
            })
        })
    }

    pub(crate) fn argument(self, name: &str) -> Option<PromptArgument<'a>> {
        self.arguments().find(|argument| argument.name == name)
    }

    pub(crate) fn needs_arguments(self) -> bool {
        self.arguments().any(|argument| argument.is_required)
    }
}
