//! The OAuth discovery chain, and `--login`.

mod browser;
mod callback;
mod discovery;
mod login;
mod request;
mod token;

use std::fmt;

use super::Console;
use crate::{
    evidence::{
        Purpose,
        oauth::{Credential, Refusal},
    },
    policy::Mode,
    rules::{Findings, Investigation, View, auth},
    target::Endpoint,
};

#[derive(Clone, Debug)]
pub enum Errand {
    /// Read the metadata, starting from the challenge's `resource_metadata` if it had one.
    Discover { pointer: Option<String> },
    /// Log in, for the challenge's `scope` if it had one.
    LogIn { scope: Option<String> },
}

/// What to do before the next opening or the call, if anything. It is asked even when a finding blocks the
/// conversation, so it must respect the gates itself.
pub fn next(view: &View, found: &Findings) -> Option<Errand> {
    let remote = view.target.remote().filter(|_| view.options.mode != Mode::Analyze)?;
    let challenged = |name| Refusal::find(view)?.param(name).map(str::to_owned);
    let Some(chain) = &view.oauth.chain else {
        // The metadata also says which audience and issuer a refused token should have had.
        let has_claims = || Credential::all(&view.target).iter().any(|given| given.claims().is_some());
        let is_useful = auth::needs_login(view)
            || auth::lists_nothing_anonymously(view)
            || Refusal::find(view).is_some_and(|refusal| refusal.invites_login()) && has_claims();
        return is_useful.then(|| Errand::Discover { pointer: challenged("resource_metadata") });
    };
    let mut blocking = found.list.iter().filter(|finding| finding.blocks).peekable();
    let awaits_login = blocking.peek().is_some() && blocking.all(|finding| finding.rule == &auth::LOGIN_REQUIRED);
    let may_log_in = remote.login.is_some() && view.oauth.login.is_none() && view.options.mode != Mode::Trial;
    (awaits_login && may_log_in && auth::unchecked_hosts(chain, view).is_empty())
        .then(|| Errand::LogIn { scope: challenged("scope") })
}

pub async fn perform(errand: Errand, investigation: &mut Investigation, console: &dyn Console) {
    match errand {
        Errand::Discover { pointer } => {
            console.progress("the OAuth metadata");
            investigation.evidence.oauth.chain = Some(discovery::walk(pointer, &investigation.situation()).await);
        }
        Errand::LogIn { scope } => {
            let (facts, token) = login::log_in(scope, &investigation.situation(), console).await;
            investigation.evidence.oauth.login = Some(facts);
            if let (Some(token), Endpoint::Url(remote)) = (token, &mut investigation.evidence.target.endpoint) {
                remote.set_header("Authorization", &format!("Bearer {token}"));
                // With no ordinary run left, the plan starts again from its first opening.
                let ordinary = investigation.evidence.runs.iter_mut().filter(|run| run.purpose == Purpose::Ordinary);
                ordinary.for_each(|run| run.purpose = Purpose::Probe("before login"));
            }
        }
    }
}

/// How to log in, when the user asked for that.
#[derive(Clone, Debug, Default)]
pub struct Login {
    pub flow: Flow,
    /// A registered client, or the URL of a client's metadata document. Without one, a client is registered.
    pub client: Option<Client>,
    /// The scopes to ask for, in place of those that the server names.
    pub scopes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Flow {
    /// The authorization code flow. The redirect is a loopback URL as the provider knows it, by default on a free port.
    Browser { redirect: Option<String>, opens_page: bool },
    /// The client logs in as itself, with no person.
    ClientCredentials,
}

#[derive(Clone)]
pub struct Client {
    pub id: String,
    pub secret: Option<String>,
}

impl Login {
    /// The name and the value of each secret that the user gave for the login.
    pub fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.client.iter().filter_map(|client| Some(("client secret", client.secret.as_deref()?)))
    }
}

impl Default for Flow {
    fn default() -> Self {
        Self::Browser { redirect: None, opens_page: true }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("id", &self.id).finish_non_exhaustive()
    }
}
