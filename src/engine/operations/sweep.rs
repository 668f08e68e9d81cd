//! `--sweep`: read the listed resources, and get each prompt that needs no argument.

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Map, Value};
use tokio::time::Instant;

use super::{Stretch, agreed, lookup, pages_read, single};
use crate::{
    base::limits,
    engine::handshakes,
    evidence::{Conversation, Occasion, Run},
    mcp::{Expectation, List, Operation, OperationKind, Prompt, Revision},
    policy::secret_in_logs::SecretWatch,
    rules::View,
    session::Session,
};

const LISTS: [List; 2] = [List::RESOURCES, List::PROMPTS];

#[derive(Debug)]
pub(crate) struct Sweep {
    lists: Vec<List>,
    /// After this long on one list, it goes on to the next.
    time: Duration,
    secret_watch: Option<SecretWatch>,
}

/// The sweep, if it is due in the open conversation.
pub(crate) fn next(view: &View) -> Option<Stretch> {
    let open = handshakes::live(view)?;
    if !awaited_revisions(view).contains(&agreed(open)?) {
        return None;
    }
    // A server that has left one request unanswered would only cost another timeout.
    let mut requests = open.exchanges.iter().filter(|it| it.operation().is_some());
    if requests.next_back().is_some_and(|it| it.reply.is_none()) {
        return None;
    }
    let declared = LISTS.into_iter().filter(|it| open.declares(it.capability));
    Some(Stretch::Sweep(Box::new(Sweep {
        lists: declared.collect(),
        time: view.investigation.timeout().max(limits::SWEEP_TIME),
        secret_watch: SecretWatch::new(view),
    })))
}

/// The revisions in which the sweep has yet to be made: those that the user requires, or else the
/// one at hand.
pub(super) fn awaited_revisions(view: &View) -> Vec<Revision> {
    if !view.options.sweep {
        return Vec::new();
    }
    let mut revisions = view.options.protocols.clone();
    if revisions.is_empty() && !view.ordinary().any(is_swept) {
        revisions.extend(handshakes::live(view).map_or_else(|| view.revision(), agreed));
    }
    let is_done = |conversation: &&Conversation| {
        is_swept(conversation) || LISTS.iter().all(|it| !conversation.declares(it.capability))
    };
    let done: Vec<Revision> = view.ordinary().filter(is_done).filter_map(agreed).collect();
    revisions.retain(|revision| !done.contains(revision));
    revisions
}

fn is_swept(conversation: &Conversation) -> bool {
    let mut performed = conversation.run.performed().iter();
    performed.any(|performed| performed.occasion == Occasion::Sweep)
}

impl Sweep {
    /// An error does not end it, so that one run shows each entry that fails.
    pub(super) async fn perform(self, session: &mut Session<'_>, run: &mut Run) {
        for &list in &self.lists {
            if self.sweep(list, session, run).await.is_none() {
                return;
            }
        }
    }

    /// `None` if nothing more may be asked.
    async fn sweep(&self, list: List, session: &mut Session<'_>, run: &mut Run) -> Option<()> {
        // What an earlier process or session listed may have been its own.
        single::perform(lookup::request(list), Occasion::Sweep, session, run).await?;
        let deadline = Instant::now() + self.time;
        let mut bytes = 0;
        let operations = operations_for(list, &Conversation::new(run));
        for operation in operations {
            if Instant::now() > deadline || bytes > limits::SWEPT_BYTES {
                break;
            }
            let (reply, mut record) = single::record(&operation, None, session, run).await;
            let watch = self.secret_watch.as_ref();
            let must_stop = watch.is_some_and(|watch| watch.sees_secret_in(&record))
                || record.is_rate_limited();
            run.move_stderr_from(&mut record);
            run.append(operation, Occasion::Sweep, record);
            bytes += reply.filter(|_| !must_stop)?.footprint();
        }
        Some(())
    }
}

fn operations_for(list: List, conversation: &Conversation) -> Vec<Operation> {
    let is_prompt = list.method == List::PROMPTS.method;
    let mut known = pages_read(conversation);
    let mut entries = conversation.whole_list(list).unwrap_or_default();
    entries.retain(|&entry| {
        let size = entry["size"].as_u64().unwrap_or_default();
        size <= limits::SWEPT_RESOURCE_BYTES
            && !Prompt(entry).needs_arguments()
            && entry[list.key].as_str().is_some_and(|it| known.insert(it))
    });
    let operation = |entry: &Value| {
        let key = entry[list.key].as_str().unwrap_or_default().to_owned();
        let kind = if is_prompt {
            OperationKind::GetPrompt {
                name: key,
                arguments: Map::new(),
            }
        } else {
            OperationKind::ReadResource { uri: key }
        };
        Operation::new(kind, Expectation::Success)
    };
    sample(entries).into_iter().map(operation).collect()
}

/// As many entries as a sweep may take. Those of one scheme and type mostly share a handler, so
/// each such kind has its turn before any has a second, and a long one is sampled from end to end.
fn sample(entries: Vec<&Value>) -> Vec<&Value> {
    let mut kinds: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
    for entry in entries {
        let scheme = entry["uri"].as_str().and_then(|uri| uri.split(':').next());
        let kind = (scheme, entry["mimeType"].as_str());
        kinds.entry(kind).or_default().push(entry);
    }
    let mut turns: Vec<(usize, &Value)> = Vec::new();
    for alike in kinds.values() {
        let taken = alike.len().min(limits::SWEPT_ENTRIES);
        turns.extend((0..taken).map(|turn| (turn, alike[turn * alike.len() / taken])));
    }
    turns.sort_by_key(|(turn, _)| *turn);
    let first = turns.into_iter().take(limits::SWEPT_ENTRIES);
    first.map(|(_, entry)| entry).collect()
}
