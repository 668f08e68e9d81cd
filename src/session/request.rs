//! Gives each of a conversation's requests its id and its `_meta`.

use std::{cell::Cell, ops::Range, rc::Rc};

use serde_json::{Map, Value, json};

use crate::{
    clients::ListParams,
    mcp::{
        self, Era, List, Message, Revision,
        requests::{self, Capabilities},
    },
};

/// The ids of requests that are sent ahead of their time. The conversation itself passes over them.
pub(crate) const IDS_AHEAD: Range<i64> = 900_000..900_010;

/// Clones take their ids from one sequence.
#[derive(Clone)]
pub(crate) struct Requests {
    last_id: Rc<Cell<i64>>,
    user_meta: Map<String, Value>,
    /// What each request says of the client, while the conversation is modern.
    modern_meta: Option<Map<String, Value>>,
    declares_tasks: bool,
    list_params: ListParams,
}

impl Requests {
    pub(crate) fn new(user_meta: Map<String, Value>) -> Self {
        Self {
            last_id: Rc::default(),
            user_meta,
            modern_meta: None,
            declares_tasks: false,
            list_params: ListParams::Empty,
        }
    }

    pub(crate) fn listing_with(self, list_params: ListParams) -> Self {
        Self {
            list_params,
            ..self
        }
    }

    pub(crate) fn last_id(&self) -> i64 {
        self.last_id.get()
    }

    pub(crate) fn is_modern(&self) -> bool {
        self.modern_meta.is_some()
    }

    /// Whether the modern requests from here on declare the tasks extension.
    pub(super) fn declare_tasks(&mut self, is_declared: bool) {
        self.declares_tasks = is_declared;
    }

    /// The request that opens a conversation in `revision`. Those after it are in the same era.
    pub(crate) fn handshake(&mut self, revision: Revision, capabilities: Capabilities) -> Message {
        let params = match revision.era() {
            Era::Legacy => {
                self.modern_meta = None;
                requests::initialize_params(revision, capabilities)
            }
            Era::Modern => {
                self.modern_meta = requests::meta(revision, capabilities).as_object().cloned();
                json!({})
            }
        };
        self.next(revision.era().handshake(), params, &Map::new())
    }

    /// `own_meta` goes over the user's members of `_meta`.
    pub(crate) fn next(
        &mut self,
        method: &str,
        params: Value,
        own_meta: &Map<String, Value>,
    ) -> Message {
        let id = match self.last_id() + 1 {
            id if id == IDS_AHEAD.start => IDS_AHEAD.end,
            id => id,
        };
        self.last_id.set(id);
        self.build(id, method, params, own_meta)
    }

    /// The first page of the tools, with an id from outside the conversation's sequence.
    pub(crate) fn tools_list(&self, id: i64) -> Message {
        self.build(id, mcp::TOOLS_LIST, json!({}), &Map::new())
    }

    pub(super) fn build(
        &self,
        id: i64,
        method: &str,
        mut params: Value,
        own_meta: &Map<String, Value>,
    ) -> Message {
        let list_params = List::of(method).map(|_| self.list_params);
        let mut meta = Map::new();
        // Editors ask for the progress of every call, and some servers fail only then.
        let is_call = method == mcp::TOOLS_CALL && params["_meta"]["progressToken"].is_null();
        if is_call || list_params == Some(ListParams::ProgressToken) {
            meta.insert("progressToken".to_owned(), id.into());
        }
        if !matches!(method, mcp::INITIALIZE | mcp::DISCOVER) {
            meta.extend(self.user_meta.clone());
            meta.extend(own_meta.clone());
        }
        let modern = self.modern_meta.iter().flatten();
        meta.extend(modern.map(|(name, value)| (name.clone(), value.clone())));
        if self.declares_tasks
            && let Some(capabilities) = meta.get_mut(mcp::META_CAPABILITIES)
        {
            capabilities["extensions"][mcp::TASKS_EXTENSION] = json!({});
        }
        if !meta.is_empty()
            && let Some(params) = params.as_object_mut()
        {
            match params.get_mut("_meta") {
                Some(Value::Object(given)) => given.extend(meta),
                Some(_) => {}
                None => _ = params.insert("_meta".to_owned(), meta.into()),
            }
        }
        if list_params == Some(ListParams::Omitted) && params.as_object().is_some_and(Map::is_empty)
        {
            params = Value::Null;
        }
        requests::request(id, method, params)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(json: Value) -> Map<String, Value> {
        json.as_object().unwrap().clone()
    }

    #[test]
    fn a_long_conversation_never_uses_an_id_that_was_sent_ahead() {
        let mut requests = Requests {
            last_id: Rc::new(Cell::new(IDS_AHEAD.start - 2)),
            ..Requests::new(Map::new())
        };
        let ids = [(); 3].map(|()| {
            requests
                .next("ping", json!({}), &Map::new())
                .id()
                .unwrap()
                .as_i64()
                .unwrap()
        });
        assert_eq!(ids, [IDS_AHEAD.start - 1, IDS_AHEAD.end, IDS_AHEAD.end + 1]);
    }

    #[test]
    fn the_users_meta_follows_the_handshake_and_cannot_change_the_version() {
        let mut requests = Requests::new(members(
            json!({"tenant": "a", "trace": "1", mcp::META_VERSION: "other"}),
        ));
        let handshake = requests.handshake(Revision::MODERN, Capabilities::Empty);
        assert_eq!(handshake.params()["_meta"].get("tenant"), None);

        let call = requests.next(mcp::TOOLS_CALL, json!({}), &members(json!({"trace": "2"})));
        let meta = &call.params()["_meta"];
        assert_eq!(
            [&meta["tenant"], &meta["trace"], &meta[mcp::META_VERSION]],
            ["a", "2", Revision::MODERN.as_str()]
        );
    }

    #[test]
    fn a_fallback_to_the_legacy_era_carries_nothing_modern() {
        let mut requests = Requests::new(Map::new());
        requests.handshake(Revision::MODERN, Capabilities::Empty);
        assert_eq!(
            requests
                .handshake(Revision::NEWEST_LEGACY, Capabilities::Empty)
                .era(),
            Era::Legacy
        );
        assert_eq!(requests.tools_list(0).params(), &json!({}));
    }
}
