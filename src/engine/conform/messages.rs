//! The message that each probe sends. Every name in one is invented, so nothing that the server
//! offers is run.

use serde_json::{Value, json};

use super::peer::Peer;
use crate::{
    evidence::conform::{Header, Probe, ProbedList, TASKS_EXTENSION},
    mcp::{
        self, Message, Revision,
        requests::{self, Capabilities},
    },
};

pub(crate) const INVENTED_NAME: &str = "mcptriage_no_such_name";
const INVENTED_URI: &str = "mcptriage://no-such-resource";
/// Each era's invented version sorts among its own, since servers of both eras tell them apart by
/// comparing dates.
pub(crate) const INVENTED_LEGACY_VERSION: &str = "1999-01-01";
const INVENTED_MODERN_VERSION: &str = "2099-01-01";
/// Past the ids of any conversation.
const UNUSED_ID: i64 = 1_000_000;

/// What the client says of itself, and what it knows.
pub(crate) struct Author<'a> {
    pub peer: &'a Peer,
    pub capabilities: Capabilities,
    /// Whether `ping` can show that the server is alive.
    pub answers_ping: bool,
}

impl Author<'_> {
    pub(crate) fn message(&self, probe: Probe, id: i64) -> Message {
        match probe {
            Probe::Initialized => requests::notification(mcp::INITIALIZED),
            Probe::CancelUnknown => self.cancellation(UNUSED_ID),
            Probe::Batch => {
                let pings = [UNUSED_ID + 1, UNUSED_ID + 2]
                    .map(|id| json!({"jsonrpc": "2.0", "id": id, "method": "ping"}));
                Message::from_json(json!(pings))
            }
            Probe::InitializeOnModern => {
                let params =
                    requests::initialize_params(Revision::NEWEST_LEGACY, self.capabilities);
                requests::request(id, mcp::INITIALIZE, params)
            }
            _ => {
                let (method, params) = self.subject(probe);
                let mut params = self.with_meta(params);
                self.spoil(probe, &mut params);
                requests::request(id, method, params)
            }
        }
    }

    pub(crate) fn page(&self, list: ProbedList, cursor: &str, id: i64) -> Message {
        requests::request(id, list.method(), self.with_meta(json!({"cursor": cursor})))
    }

    pub(crate) fn cancellation(&self, id: i64) -> Message {
        let params = self.with_meta(json!({"requestId": id}));
        Message::from_json(
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}),
        )
    }

    /// The method and its own parameters.
    fn subject(&self, probe: Probe) -> (&'static str, Value) {
        let is_modern = self.peer.is_modern();
        match probe {
            Probe::Open | Probe::InventedVersion | Probe::Anonymous | Probe::InventedToken
                if !is_modern =>
            {
                (
                    mcp::INITIALIZE,
                    requests::initialize_params(self.peer.revision, self.capabilities),
                )
            }
            Probe::Ping => ("ping", json!({})),
            Probe::List(list) | Probe::Relist(list) | Probe::Undeclared(list) => {
                (list.method(), json!({}))
            }
            Probe::ListFirst => (self.a_list(), json!({})),
            Probe::Progress => (
                self.a_list(),
                json!({"_meta": {"progressToken": "mcptriage-progress"}}),
            ),
            Probe::InventedCursor => (self.a_list(), json!({"cursor": "mcptriage-no-such-cursor"})),
            Probe::Listen => (
                "subscriptions/listen",
                json!({"notifications": {self.a_filter(): true}}),
            ),
            Probe::UnknownMethod => ("mcptriage/no-such-method", json!({})),
            Probe::UnknownTool => named(ProbedList::Tools, ""),
            Probe::MistypedParameter => mistyped(self.peer.lists().next()),
            Probe::UnknownResource => named(ProbedList::Resources, ""),
            Probe::UnknownPrompt => named(ProbedList::Prompts, ""),
            Probe::Wrong(Header::Name) | Probe::Without(Header::Name) => named(self.a_kind(), ""),
            // A header cannot hold this name as it is, so it travels in base64.
            Probe::EncodedName => named(self.a_kind(), "_é"),
            Probe::UnknownCompletion => {
                let prompt = json!({"type": "ref/prompt", "name": INVENTED_NAME});
                (
                    "completion/complete",
                    json!({"ref": prompt, "argument": {"name": "text", "value": ""}}),
                )
            }
            Probe::UnknownTask | Probe::UndeclaredTask => {
                ("tasks/get", json!({"taskId": INVENTED_NAME}))
            }
            Probe::InventedLogLevel if is_modern => (
                self.a_list(),
                json!({"_meta": {"io.modelcontextprotocol/logLevel": "loudest"}}),
            ),
            Probe::InventedLogLevel => ("logging/setLevel", json!({"level": "loudest"})),
            _ => (self.harmless(), json!({})),
        }
    }

    /// Changes what an ordinary client would say of itself.
    fn spoil(&self, probe: Probe, params: &mut Value) {
        if !self.peer.is_modern() {
            if probe == Probe::InventedVersion {
                params["protocolVersion"] = json!(INVENTED_LEGACY_VERSION);
            }
            return;
        }
        match probe {
            Probe::ListFirst => remove_meta(params, mcp::META_CLIENT),
            Probe::NoMetaCapabilities => remove_meta(params, mcp::META_CAPABILITIES),
            Probe::NoMetaVersion => remove_meta(params, mcp::META_VERSION),
            Probe::InventedVersion | Probe::Wrong(Header::Version) => {
                params["_meta"][mcp::META_VERSION] = json!(INVENTED_MODERN_VERSION);
            }
            Probe::UnknownTask => {
                params["_meta"][mcp::META_CAPABILITIES] =
                    json!({"extensions": {TASKS_EXTENSION: {}}});
            }
            _ => {}
        }
    }

    fn with_meta(&self, mut params: Value) -> Value {
        if self.peer.is_modern()
            && let Value::Object(meta) = requests::meta(self.peer.revision, self.capabilities)
        {
            for (key, value) in meta {
                params["_meta"][key] = value;
            }
        }
        params
    }

    /// A method that changes nothing, and that the server is expected to answer.
    fn harmless(&self) -> &'static str {
        if self.peer.is_modern() {
            return mcp::DISCOVER;
        }
        match self.peer.lists().next() {
            Some(list) if !self.answers_ping => list.method(),
            _ => "ping",
        }
    }

    fn a_list(&self) -> &'static str {
        self.peer
            .lists()
            .next()
            .map_or(self.harmless(), ProbedList::method)
    }

    /// Tools come last: a server that took no notice of a name would do most harm with one of them.
    fn a_kind(&self) -> ProbedList {
        self.peer.lists().last().unwrap_or(ProbedList::Prompts)
    }

    /// One kind of change, so that there are others that must not be sent.
    fn a_filter(&self) -> String {
        let changing = self
            .peer
            .lists()
            .find(|list| self.peer.capabilities[list.capability()]["listChanged"] == true);
        format!(
            "{}ListChanged",
            changing.unwrap_or(ProbedList::Tools).capability()
        )
    }
}

fn remove_meta(params: &mut Value, key: &str) {
    if let Some(meta) = params["_meta"].as_object_mut() {
        meta.remove(key);
    }
}

/// A request for something of this kind that does not exist.
fn named(kind: ProbedList, suffix: &str) -> (&'static str, Value) {
    match kind {
        ProbedList::Tools => (
            mcp::TOOLS_CALL,
            json!({"name": format!("{INVENTED_NAME}{suffix}"), "arguments": {}}),
        ),
        ProbedList::Prompts => (
            "prompts/get",
            json!({"name": format!("{INVENTED_NAME}{suffix}")}),
        ),
        ProbedList::Resources | ProbedList::Templates => (
            "resources/read",
            json!({"uri": format!("{INVENTED_URI}{suffix}")}),
        ),
    }
}

/// The same as [`named`], with a number where none belongs.
fn mistyped(kind: Option<ProbedList>) -> (&'static str, Value) {
    let (method, mut params) = named(kind.unwrap_or(ProbedList::Prompts), "");
    let member = if method == mcp::RESOURCES_READ {
        "uri"
    } else {
        "arguments"
    };
    params[member] = json!(0.5);
    (method, params)
}
