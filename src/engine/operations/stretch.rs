//! Carries out operations one after the other, and keeps a bounded sample of them.

use std::{collections::HashMap, ops::Range};

use serde_json::Value;

use super::{outcome, single};
use crate::{
    clients::ProtocolBehavior,
    evidence::{Conversation, Occasion, Run},
    mcp::{List, Operation, OperationKind, RawOperation, Tool},
    policy::secret_in_logs::SecretWatch,
    recording::Sample,
    session::Session,
};

/// The operations that are carried out before the plan is asked again.
#[derive(Debug)]
pub(crate) enum Stretch {
    Listed(Box<ListedStretch>),
    AppPages(Vec<Operation>),
}

/// A part of the user's list.
#[derive(Debug)]
pub(crate) struct ListedStretch {
    /// Counted through every repetition of the list.
    pub positions: Range<u64>,
    /// The server's entries for the tools that are called, by name.
    pub tools: HashMap<String, Tool>,
    /// What the server declared in this conversation.
    pub capabilities: Value,
    pub secret_watch: Option<SecretWatch>,
    pub client: Option<&'static ProtocolBehavior>,
}

impl Stretch {
    /// `listed` is the user's whole list.
    pub(crate) async fn perform(
        self,
        listed: &[Operation],
        session: &mut Session<'_>,
        run: &mut Run,
    ) {
        match self {
            Self::Listed(stretch) => stretch.perform(listed, session, run).await,
            Self::AppPages(pages) => read_pages(pages, session, run).await,
        }
    }
}

impl ListedStretch {
    /// Goes on until an operation fails, or brings something that the gates have yet to see.
    async fn perform(&self, listed: &[Operation], session: &mut Session<'_>, run: &mut Run) {
        let mut sample = Sample::default();
        for position in self.positions.clone() {
            let operation = &listed[(position % listed.len() as u64) as usize];
            let tool = operation
                .tool_call()
                .and_then(|call| self.tools.get(&call.tool));
            let mut record = if self.is_undeclared_list(operation) {
                run.continuation()
            } else {
                single::record(operation, tool, session, run).await.1
            };
            let shows_secret = self.shows_secret(&record);
            run.move_stderr_from(&mut record);

            let conversation = Conversation::new(&record);
            let last = conversation.exchanges.last();
            let kind = outcome::kind(operation, &record, last);
            let is_last = shows_secret
                || outcome::has_failed(operation, last, tool, self.client)
                || outcome::has_ended(&record)
                || has_new_framing_error(&record, run);
            // A sample always has the latest of each kind, so it has what failed.
            sample.push(kind, (position, operation, record));
            if is_last {
                break;
            }
        }

        let mut kept: Vec<_> = sample.into_items().collect();
        kept.sort_by_key(|(position, ..)| *position);
        for (position, operation, record) in kept {
            run.append(
                operation.clone(),
                Occasion::Listed { earlier: position },
                record,
            );
        }
    }

    fn shows_secret(&self, record: &Run) -> bool {
        self.secret_watch
            .as_ref()
            .is_some_and(|watch| watch.sees_secret_in(record))
    }

    /// No client asks for a list that the server does not declare.
    fn is_undeclared_list(&self, operation: &Operation) -> bool {
        let OperationKind::Raw(RawOperation::Request { method, .. }) = &operation.kind else {
            return false;
        };
        List::of(method).is_some_and(|list| self.capabilities[list.capability].is_null())
    }
}

/// Every page is kept, since each is described.
async fn read_pages(pages: Vec<Operation>, session: &mut Session<'_>, run: &mut Run) {
    for page in pages {
        if single::perform(page, Occasion::AppPage, session, run)
            .await
            .is_none()
        {
            return;
        }
    }
}

/// Whether the server broke its framing in a way that it has not before.
fn has_new_framing_error(record: &Run, run: &Run) -> bool {
    record
        .malformed()
        .any(|new| run.malformed().all(|known| known.error != new.error))
}
