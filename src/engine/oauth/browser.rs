//! The part of a login that happens in the browser: from the page's URL to a code that can be
//! trusted.

use std::{collections::HashMap, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};
use url::Url;

use super::{callback::Listener, login::LoginAttempt, request};
use crate::{
    engine::Console,
    evidence::oauth::{Fetch, LoginFault, mentions},
    policy::addresses,
    target::OAuthClient,
};

/// How long a person has to log in, unless `--timeout` says otherwise.
const LOGIN_WAIT: Duration = Duration::from_secs(300);
/// How long the browser is away before we look at the page ourselves.
const SECOND_LOOK: Duration = Duration::from_secs(3);

impl LoginAttempt<'_> {
    pub(crate) fn page(
        &self,
        client: &OAuthClient,
        redirect_uri: &str,
        verifier: &str,
        state: &str,
    ) -> Result<Url, LoginFault> {
        let address = self.endpoint("authorization_endpoint");
        let mut page = addresses::vet_endpoint(address, self.situation).map_err(|outcome| {
            LoginFault::Page(Fetch {
                address: address.to_owned(),
                outcome,
            })
        })?;
        let challenge = base64url(digest(&SHA256, verifier.as_bytes()).as_ref());
        let parameters = [
            ("response_type", "code"),
            ("client_id", &client.id),
            ("redirect_uri", redirect_uri),
            ("state", state),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
            ("resource", &self.resource),
            ("scope", &self.scopes.join(" ")),
        ];
        page.query_pairs_mut().extend_pairs(
            parameters
                .into_iter()
                .filter(|(_, value)| !value.is_empty()),
        );
        Ok(page)
    }

    pub(crate) fn is_resource_private(&self) -> bool {
        let redactor = self.situation.redactor_for_given();
        redactor.mask(&self.resource) != self.resource
    }

    pub(crate) async fn await_code(
        &mut self,
        listener: &Listener,
        page: &Url,
        state: &str,
    ) -> Result<String, LoginFault> {
        let wait = self.situation.options.timeout.unwrap_or(LOGIN_WAIT);
        let answer = tokio::select! {
            answer = listener.answer() => answer,
            Some(fetch) = self.error_page(page, SECOND_LOOK.min(wait / 2)) => {
                return Err(LoginFault::Page(fetch));
            }
            () = tokio::time::sleep(wait) => return Err(LoginFault::NoCallback(wait)),
        };
        if let Some(code) = answer.get("code") {
            self.secrets.push(("authorization code", code.clone()));
        }
        self.verify(&answer, state)
    }

    /// A refused client or redirect is shown only in the browser, which then never comes back.
    async fn error_page(&self, page: &Url, delay: Duration) -> Option<Fetch> {
        tokio::time::sleep(delay).await;
        let outcome = request::get_once(page, self.situation).await;
        let fetch = Fetch {
            address: self.endpoint("authorization_endpoint").to_owned(),
            outcome,
        };
        let reply = fetch.reply()?;
        // A bot filter may refuse us and admit the browser, so only an error that speaks of OAuth
        // counts.
        let topics = [
            "redirect uri",
            "redirect url",
            "callback url",
            "invalid client",
            "client id",
            "client not found",
        ];
        let is_error = match &reply.location {
            Some(to) => {
                to.origin() == page.origin() && to.query_pairs().any(|(name, _)| name == "error")
            }
            None => matches!(reply.status, 400 | 401 | 404) && mentions(&reply.body, &topics),
        };
        if is_error { Some(fetch) } else { None }
    }

    /// Nothing in the answer is believed, not even an error, until its `state` and `iss` are right
    /// (RFC 9207).
    fn verify(&self, answer: &HashMap<String, String>, state: &str) -> Result<String, LoginFault> {
        if answer.get("state").map(String::as_str) != Some(state) {
            return Err(LoginFault::State);
        }
        let issuer = answer.get("iss");
        let is_wrong_issuer = match issuer {
            // Only an entry's own endpoints come with no issuer, and no server can swap those.
            Some(named) => self.metadata.text("issuer").is_some_and(|own| own != named),
            None => self.metadata.json["authorization_response_iss_parameter_supported"] == true,
        };
        if is_wrong_issuer {
            return Err(LoginFault::Issuer(issuer.cloned()));
        }
        if !answer.contains_key("error")
            && let Some(code) = answer.get("code")
        {
            return Ok(code.clone());
        }
        let reasons: Vec<&str> = ["error", "error_description"]
            .into_iter()
            .filter_map(|name| answer.get(name))
            .map(String::as_str)
            .collect();
        Err(LoginFault::Denied(reasons.join(": ")))
    }
}

/// The URL is always printed, since a browser may be missing or may open unseen.
pub(crate) fn show(page: &Url, opens_page: bool, console: &dyn Console) {
    console.show_login_page(page.as_str());
    console.progress("the login in the browser");
    if opens_page {
        let page = page.to_string();
        // A text browser returns only when it is closed, and by then it needs the callback to have
        // answered.
        _ = std::thread::Builder::new().spawn(move || webbrowser::open(&page));
    }
}

pub(crate) fn base64url(bytes: &[u8]) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}
