//! Learning the values that the user gave and that are not known to be harmless, so that every
//! output hides them.

use serde_json::{Map, Value};

use super::{
    Redactor,
    known::{self, SecretCertainty},
};
use crate::{
    base::{
        Env, Host,
        secrets::{
            Found, PrivateKind,
            given::{self, Hidden, ValueRole},
            is_system_variable,
        },
    },
    clients::Field,
    config::{facts::ConfigFacts, packages::Package, syntax::Node},
    evidence::{Evidence, Source},
    mcp::{Operation, OperationKind, RawOperation, ToolArguments},
    target::{Launch, Target},
};

/// What may stand between a name and its value: on a command line, in a config, or in a log.
const JOINTS: [&str; 8] = [" ", "=", ": ", " '", "\", \"", "\",\"", "', '", "\": \""];
/// How much of what comes before a short value is taken as its mark.
const CONTEXT: usize = 8;
/// How far back a config is read for the name that a value stands under.
const LOOK_BACK: usize = 2 << 10;

/// The last few lines of `text`, in which the name of the next line's value may be.
pub(super) fn lines_before(text: &str) -> &str {
    if text.len() <= LOOK_BACK {
        return text;
    }
    text[text.ceil_char_boundary(text.len() - LOOK_BACK)..]
        .split_once('\n')
        .map_or("", |(_, lines)| lines)
}

/// What to hide of a config's `line`, which follows the lines `earlier`.
pub(super) fn in_config(earlier: &str, line: &str) -> Vec<Found<'static>> {
    let mut found = Vec::new();
    for hidden in given::in_document(&[earlier, line].concat()) {
        if hidden.span.end <= earlier.len() {
            continue;
        }
        let kind = if hidden.is_credential {
            PrivateKind::Suspected
        } else {
            PrivateKind::Hidden
        };
        let start = hidden.span.start.saturating_sub(earlier.len());
        let end = hidden.span.end - earlier.len();
        found.push(Found {
            span: start..end,
            kind,
        });
    }
    found
}

impl Redactor {
    /// Declares `name` no secret, as a server's or a tool's is, although the user gave the same
    /// word as a value.
    pub(crate) fn show(&mut self, name: &str) {
        if self.known.contains(name) {
            self.known.add_public(name);
        }
    }

    /// For a message of our own, which may quote this machine's folders and variables, and any of
    /// the user's `words`.
    pub(crate) fn for_own_message(words: &[String]) -> Self {
        let mut redactor = Self::default();
        redactor.learn_host(&Host::current());
        redactor.hide_own_arguments(words);
        redactor
    }

    /// Learns our own command line, whatever is wrong with it. A mistyped word stays readable, and
    /// a key does not.
    pub(crate) fn hide_own_arguments(&mut self, words: &[String]) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (own, servers) = words.split_at(
            words
                .iter()
                .position(|word| *word == "--")
                .unwrap_or(words.len()),
        );
        self.hide_arguments(own, ValueRole::Prose, ValueRole::Prose);
        self.hide_arguments(
            servers.get(1..).unwrap_or_default(),
            ValueRole::Program,
            ValueRole::Unknown,
        );
    }

    /// Learns a header or a variable that the user gave. A value that stands by itself has an empty
    /// name.
    pub(crate) fn hide(&mut self, name: &str, value: &str) {
        self.hide_pair(name, value, ValueRole::Unknown);
    }

    pub(super) fn hide_given(&mut self, evidence: &Evidence, operations: &[Operation]) {
        // A client's log has the entry's own name, which an argument often repeats.
        let is_logged = evidence.runs.iter().any(|run| run.source == Source::Log);
        if is_logged && evidence.target.client.is_some() {
            self.known.add_public(&evidence.target.name);
        }
        self.hide_target(&evidence.target);
        if let Some(facts) = &evidence.config {
            self.hide_entry(facts);
        }
        for url in &evidence.logged_urls {
            self.hide("", url);
        }
        for operation in operations {
            self.hide_operation(operation);
        }
    }

    fn hide_operation(&mut self, operation: &Operation) {
        if let Some(text) = operation.expect.text() {
            self.hide_pair("--expect-text", text, ValueRole::Prose);
        }
        match &operation.kind {
            OperationKind::CallTool(call) => self.hide_tool_arguments(&call.arguments),
            OperationKind::ReadResource { uri } => self.hide_pair("", uri, ValueRole::Prose),
            OperationKind::GetPrompt { arguments, .. } => self.hide_members(arguments),
            OperationKind::Raw(RawOperation::Request { params, .. }) => self.hide_json("", params),
            OperationKind::Raw(_) | OperationKind::Wait(_) => {}
        }
    }

    fn hide_tool_arguments(&mut self, arguments: &ToolArguments) {
        let ToolArguments::Given { json, pairs } = arguments else {
            return;
        };
        for (name, value) in pairs {
            self.hide_pair(name, value, ValueRole::Prose);
        }
        self.hide_members(json);
    }

    pub(super) fn hide_target(&mut self, target: &Target) {
        if target.origin.is_some() {
            self.known.add_public(&target.name);
            // An argument often repeats the end of a name such as `io.example/kafka`. The end
            // of a URL may be a key.
            let end = target.name.rsplit(['/', ':']).next();
            if let Some(end) = end.filter(|_| !target.name.contains("://")) {
                self.known.add_public(end);
            }
        }
        if let Some(launch) = target.launch() {
            self.hide_launch(launch, &target.host.env);
        }
        if let Some(remote) = target.remote() {
            self.hide_pair("", remote.url.as_str(), ValueRole::Unknown);
            for (name, value) in &remote.headers {
                self.hide_pair(name, value, ValueRole::Unknown);
            }
        }
    }

    /// A server inherits these, and under `tap` they are all that is known of its entry's `env`.
    pub(super) fn hide_shell(&mut self, env: &Env) {
        // A shell has many short settings, and none of our own texts quotes them.
        for (name, value) in env
            .iter()
            .filter(|(name, value)| value.len() >= known::SHORTEST && !is_system_variable(name))
        {
            self.hide_pair(name, value, ValueRole::Unknown);
        }
    }

    fn hide_launch(&mut self, launch: &Launch, shell: &Env) {
        self.hide_arguments(
            &launch.words().collect::<Vec<_>>(),
            ValueRole::Program,
            ValueRole::Unknown,
        );
        self.learn_public(&launch.cwd.to_string_lossy());
        for (name, value) in &launch.env {
            if launch.declared.contains(name)
                || shell.get(name) != Some(value) && !is_system_variable(name)
            {
                self.hide_pair(name, value, ValueRole::Unknown);
            }
        }
    }

    /// The entry as it was written, since a finding may quote it although nothing was started.
    fn hide_entry(&mut self, facts: &ConfigFacts) {
        if let Some(package) = &facts.file.origin.package {
            self.hide_package(package);
        }
        let Some(entry) = &facts.entry else { return };
        let command = entry
            .settings_of(Field::Command)
            .chain(entry.settings_of(Field::Args));
        self.hide_arguments(
            &command.map(|word| &*word.written).collect::<Vec<_>>(),
            ValueRole::Program,
            ValueRole::Unknown,
        );
        for given in &entry.fields {
            let is_read = matches!(
                given.meaning,
                Some(Field::Command | Field::CommandLine | Field::Args)
            );
            if !is_read
                || entry
                    .settings
                    .iter()
                    .chain(&entry.tap)
                    .all(|setting| !setting.path.0.starts_with(&given.path.0))
            {
                self.hide_node(&given.member.key, &given.member.node);
            }
        }
        for (name, value) in entry
            .drawn_values()
            .filter(|(name, _)| !is_system_variable(name))
        {
            self.hide_pair(name, value, ValueRole::Unknown);
        }
    }

    fn hide_package(&mut self, package: &Package) {
        // An argument often repeats its name, which is part of its servers' names and its paths.
        self.known.add_public(&package.name);
        for secret in &package.secrets {
            self.hide_pair("secret", secret, ValueRole::Unknown);
        }
    }

    fn hide_node(&mut self, name: &str, node: &Node) {
        if let Some(value) = node.scalar() {
            self.hide_pair(name, value, ValueRole::Unknown);
        }
        let words: Vec<&str> = node.items().iter().filter_map(Node::scalar).collect();
        let role = ValueRole::of(name, ValueRole::Unknown);
        self.hide_arguments(&words, role, role);
        for item in node.items().iter().filter(|item| item.scalar().is_none()) {
            self.hide_node(name, item);
        }
        for member in node.members() {
            self.hide_node(&member.key, &member.node);
        }
    }

    fn hide_members(&mut self, members: &Map<String, Value>) {
        for (name, value) in members {
            self.hide_json(name, value);
        }
    }

    fn hide_json(&mut self, name: &str, json: &Value) {
        match json {
            Value::Object(members) => self.hide_members(members),
            Value::Array(items) => {
                for item in items {
                    self.hide_json(name, item);
                }
            }
            Value::String(text) => self.hide_pair(name, text, ValueRole::Prose),
            scalar => self.hide_pair(name, &scalar.to_string(), ValueRole::Prose),
        }
    }

    fn hide_pair(&mut self, name: &str, value: &str, otherwise: ValueRole) {
        let role = ValueRole::of(name, otherwise);
        let hidden = given::in_value(value, role);
        // Where any word passes, that one did proves nothing about the same word in another place.
        if role != ValueRole::Prose {
            self.learn_shown(value, &hidden);
        }
        for part in &hidden {
            self.hide_part(value, part, &[name]);
        }
    }

    fn hide_arguments(&mut self, words: &[&str], first: ValueRole, role: ValueRole) {
        for (index, (word, hidden)) in words
            .iter()
            .zip(given::in_arguments(words, first, role))
            .enumerate()
        {
            if role != ValueRole::Prose {
                self.learn_shown(word, &hidden);
            }
            for part in &hidden {
                self.hide_part(word, part, &words[index.saturating_sub(3)..index]);
            }
        }
    }

    /// `before` is the name of `text`, or the words before it.
    fn hide_part(&mut self, text: &str, part: &Hidden, before: &[&str]) {
        let certainty = if part.is_credential {
            SecretCertainty::Suspected
        } else {
            SecretCertainty::Unknown
        };
        let head = &text[..part.span.start];
        let value = &text[part.span.clone()];
        if !known::is_distinctive(value) {
            self.known.add_short(certainty.clone(), value);
            let last = before.last().copied().unwrap_or_default();
            let contexts = JOINTS.iter().map(|joint| [last, joint, head].concat());
            let contexts =
                contexts.chain([[&before.join(" "), " ", head].concat(), head.to_owned()]);
            let ends = contexts.map(|text| {
                text[text.floor_char_boundary(text.len().saturating_sub(CONTEXT))..].into()
            });
            return self.known.add_after(
                certainty,
                value,
                ends.filter(|end: &String| end.trim().len() > 1),
            );
        }
        self.known.add(certainty.clone(), value);
        // A server that splits the value in the wrong place quotes one piece of it.
        let pieces = value
            .split(|c: char| !c.is_alphanumeric())
            .filter(|piece| piece.len() < value.len());
        for piece in
            pieces.filter(|piece| known::is_distinctive(piece) && !given::is_made_of_words(piece))
        {
            self.known.add(certainty.clone(), piece);
        }
    }

    /// What is shown of `text` in one place is no secret in another.
    fn learn_shown(&mut self, text: &str, hidden: &[Hidden]) {
        let mut spans: Vec<_> = hidden.iter().map(|hidden| &hidden.span).collect();
        spans.sort_unstable_by_key(|span| span.start);
        let mut done = 0;
        for span in spans {
            self.learn_public(text.get(done..span.start).unwrap_or_default());
            done = done.max(span.end);
        }
        self.learn_public(&text[done..]);
    }

    fn learn_public(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        for word in words {
            self.known.add_public(word);
        }
    }
}
