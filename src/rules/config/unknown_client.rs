//! What a check can say of a file whose client it does not know.

use super::CLIENTS;
use crate::{
    clients::Layout,
    rules::{Findings, View},
};

rules! {
    /// The file has servers in a usual shape, but belongs to none of the clients that `--client`
    /// lists. They are started as most clients would: with the shell's variables, in the project's
    /// folder, and with placeholders in any client's syntax filled in. What the real client refuses
    /// in a config goes unseen.
    ///
    /// If the file is a copy of a listed client's, name that client with `--client`.
    UNKNOWN_CLIENT = "config-unknown-client", Config, "The config's client is not known", CLIENTS,
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    let file = &*facts.file;
    if file.origin.dialect.layout != Layout::Any || !facts.speaks_for_file || facts.entry.is_none()
    {
        return;
    }
    let finding = UNKNOWN_CLIENT
        .note("this file is of no known client, so no client's own rules were applied to it")
        .at(view.target.origin.clone())
        .fix("If it is a copy of a known client's config, name that with `--client`");
    found.push(finding);
}
