//! The OAuth discovery chain, and `--login`.

mod browser;
mod callback;
mod discovery;
mod login;
mod request;
mod token;

use super::Console;
use crate::{
    evidence::oauth::{Credential, Refusal},
    policy::{
        Gate, Halt, Mode,
        login::{is_the_way_forward, lists_nothing_anonymously, unchecked_hosts},
    },
    rules::{Investigation, View},
};

#[derive(Clone, Debug)]
pub(crate) enum OAuthAction {
    /// Read the metadata, starting from the challenge's `resource_metadata` if it had one.
    Discover { pointer: Option<String> },
    /// Log in, for the challenge's `scope` if it had one.
    LogIn { scope: Option<String> },
}

/// What to do before the next handshake or the call, if anything.
pub(crate) fn next(view: &View, halt: Option<Halt>) -> Option<OAuthAction> {
    let remote = view.target.remote()?;
    if view.options.mode == Mode::Analyze {
        return None;
    }
    let Some(chain) = &view.oauth.chain else {
        if !is_metadata_useful(view) {
            return None;
        }
        let pointer = challenge_parameter(view, "resource_metadata");
        return Some(OAuthAction::Discover { pointer });
    };
    let awaits_login = halt == Some(Halt::Gate(Gate::Login));
    let may_log_in =
        remote.login.is_some() && view.oauth.login.is_none() && view.options.mode != Mode::Trial;
    if awaits_login && may_log_in && unchecked_hosts(chain, view).is_empty() {
        let scope = challenge_parameter(view, "scope");
        return Some(OAuthAction::LogIn { scope });
    }
    None
}

fn is_metadata_useful(view: &View) -> bool {
    if is_the_way_forward(view) || lists_nothing_anonymously(view) {
        return true;
    }
    // The metadata also says which audience and issuer a refused token should have had.
    Refusal::find(view).is_some_and(|refusal| refusal.invites_login())
        && Credential::all(&view.target)
            .iter()
            .any(|given| given.claims().is_some())
}

fn challenge_parameter(view: &View, name: &str) -> Option<String> {
    Refusal::find(view)?.param(name).map(str::to_owned)
}

pub(crate) async fn perform(
    action: OAuthAction,
    investigation: &mut Investigation,
    console: &dyn Console,
) {
    match action {
        OAuthAction::Discover { pointer } => {
            console.progress("the OAuth metadata");
            let chain = discovery::walk(pointer, &investigation.situation()).await;
            investigation.evidence.record_oauth_chain(chain);
        }
        OAuthAction::LogIn { scope } => {
            let (facts, token) = login::log_in(scope, &investigation.situation(), console).await;
            // A token leaves no run that counts as ordinary, so the plan starts again from its
            // first handshake.
            investigation.evidence.record_login(facts, token.as_deref());
        }
    }
}
