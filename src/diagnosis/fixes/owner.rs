//! Whose fault a finding is, where a trial or the launch shows more than its rule can know.

use crate::{
    rules::{Finding, Owner, Rank, View, launch::crash::DEPENDENCY_MISSING},
    target::{Change, RemoteChange},
};

pub(super) fn of(view: &View, finding: &Finding) -> Owner {
    let proven = finding.fix.as_ref().filter(|fix| fix.proven);
    let cure = proven.and_then(|fix| fix.change.as_ref());
    // A change can also work round a known fault of the server, such as noise on stdout. That fault
    // stays its authors'.
    let is_unexplained = finding.precedence.rank == Rank::CatchAll;
    let was_wrong_address = matches!(cure, Some(Change::Remote(RemoteChange::Url(_))));
    if was_wrong_address || cure.is_some() && is_unexplained || is_not_installed(view, finding) {
        Owner::User
    } else {
        finding.owner
    }
}

/// A package runner installs all that a published server declares. For a server on the user's own
/// disk, that is up to them.
fn is_not_installed(view: &View, finding: &Finding) -> bool {
    let is_published = view
        .launch
        .download()
        .is_some_and(|download| download.runner != "uv run");
    finding.rule == &DEPENDENCY_MISSING && view.launch.resolved().is_some() && !is_published
}
