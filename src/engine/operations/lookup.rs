//! Lists resources or prompts before one is asked for by name, or for a baseline. Some clients list
//! them only once their user opens a menu, so the handshake's own lists may lack them.

use serde_json::json;

use super::{Stretch, single};
use crate::{
    engine::handshakes,
    evidence::{Occasion, Run, fetch::Subject},
    mcp::{Expectation, List, Operation, OperationKind, RawOperation},
    policy::Mode,
    rules::View,
    session::Session,
};

/// The next list that the user's operations or a baseline are held to, if nobody has asked for it.
pub(crate) fn next(view: &View) -> Option<Stretch> {
    if view.options.mode != Mode::Check || !view.options.is_about_the_client() {
        return None;
    }
    let open = handshakes::live(view)?;
    let subjects = view.options.operations.iter().filter_map(Subject::of);
    let named = subjects.flat_map(|subject| match subject {
        Subject::Resource(_) => &[List::RESOURCES, List::TEMPLATES][..],
        Subject::Prompt(_) => &[List::PROMPTS],
    });
    let saved = view
        .options
        .baseline
        .as_ref()
        .and_then(|it| it.server(&view.target));
    let is_saved = |list: &List| saved.is_some_and(|saved| saved.entries(*list).is_some());
    let mut lists = named
        .copied()
        .chain(List::OTHERS.into_iter().filter(is_saved));
    let is_tried = |list: &List| {
        let mut performed = open.run.performed().iter();
        performed.any(|performed| performed.operation == request(*list))
            || view.exchanges().any(|page| page.method() == list.method)
    };
    let list = lists.find(|list| open.declares(list.capability) && !is_tried(list))?;
    Some(Stretch::Lookup(list))
}

pub(super) async fn perform(list: List, session: &mut Session<'_>, run: &mut Run) {
    single::perform(request(list), Occasion::Probe, session, run).await;
}

/// The walk through all the pages of `list`.
pub(super) fn request(list: List) -> Operation {
    let request = RawOperation::Request {
        method: list.method.to_owned(),
        params: json!({}),
    };
    Operation::new(OperationKind::Raw(request), Expectation::AnyReply)
}
