//! One login: a client's identity, then a token for it.

use ring::rand::{SecureRandom, SystemRandom};
use serde_json::{Value, json};

use super::{browser, callback::Listener, request};
use crate::{
    engine::Console,
    evidence::oauth::{
        Chain, Document, DocumentKind, Fetch, Grant, LoginFacts, LoginFault, address,
    },
    mcp::shape::Breaches,
    policy::Situation,
    target::{Flow, Login, OAuthClient},
};

/// A login under way. Each secret is put into `secrets` as soon as it exists, so that a failure
/// masks it too.
pub(crate) struct LoginAttempt<'a> {
    pub situation: &'a Situation<'a>,
    /// The authorization server's metadata.
    pub metadata: Document<'a>,
    pub resource: String,
    pub scopes: Vec<String>,
    pub secrets: Vec<(&'static str, String)>,
    /// How the client proves itself at the token endpoint, if its registration said so.
    pub auth_method: Option<String>,
    redirect_uri: Option<String>,
    registered_client: Option<String>,
    misshapen: Vec<(DocumentKind, Breaches)>,
}

/// What happened, and the access token if there is one.
pub(crate) async fn log_in(
    scope: Option<String>,
    situation: &Situation<'_>,
    console: &dyn Console,
) -> (LoginFacts, Option<String>) {
    let remote = situation.target.remote();
    let no_chain = Chain::default();
    let chain = situation.oauth.chain.as_ref().unwrap_or(&no_chain);
    let login = remote
        .and_then(|remote| remote.login.clone())
        .unwrap_or_default();
    let fixed_paths = fixed_paths(chain.issuer.as_deref().unwrap_or_default());
    let resource = match (chain.resource(), remote) {
        // Providers compare the identifier letter by letter, so it is passed on as it was
        // published.
        (Some(published), _) => published.to_owned(),
        // A client that is given the issuer's metadata names only a resource that is published.
        (None, _) if chain.is_from_entry && !chain.is_unpublished() => String::new(),
        (None, Some(remote)) => address::canonical(&remote.url),
        (None, None) => String::new(),
    };
    let mut attempt = LoginAttempt {
        situation,
        metadata: chain.issuer_metadata().unwrap_or(Document {
            address: "",
            json: &fixed_paths,
        }),
        resource,
        scopes: smallest_scope(&login, scope.as_deref(), chain),
        secrets: Vec::new(),
        auth_method: None,
        redirect_uri: None,
        registered_client: None,
        misshapen: Vec::new(),
    };
    let outcome = attempt.run(login, console).await;
    let token = outcome.as_ref().ok().map(|(token, _)| token.clone());
    let facts = LoginFacts {
        resource: attempt.resource,
        scopes: attempt.scopes,
        redirect_uri: attempt.redirect_uri,
        registered_client: attempt.registered_client,
        misshapen: attempt.misshapen,
        outcome: outcome.map(|(_, grant)| grant),
        secrets: attempt.secrets,
    };
    (facts, token)
}

/// What 2025-03-26 has a client assume of a server with no metadata.
fn fixed_paths(origin: &str) -> Value {
    json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "registration_endpoint": format!("{origin}/register"),
    })
}

/// The user's choice, or else the challenge's, or else the metadata's. A token that is dropped
/// needs no renewing.
fn smallest_scope(login: &Login, challenged: Option<&str>, chain: &Chain) -> Vec<String> {
    if !login.scopes.is_empty() {
        return login.scopes.clone();
    }
    let named = match challenged {
        Some(scope) => scope.split_whitespace().collect(),
        None => chain
            .resource_metadata()
            .and_then(|metadata| metadata.list("scopes_supported"))
            .unwrap_or_default(),
    };
    named
        .into_iter()
        .filter(|scope| *scope != "offline_access")
        .map(str::to_owned)
        .collect()
}

impl LoginAttempt<'_> {
    async fn run(
        &mut self,
        login: Login,
        console: &dyn Console,
    ) -> Result<(String, Grant), LoginFault> {
        match login.flow {
            Flow::Browser {
                redirect,
                opens_page,
            } => {
                self.with_browser(login.client, redirect, opens_page, console)
                    .await
            }
            Flow::ClientCredentials => self.with_credentials(login.client, console).await,
        }
    }

    async fn with_credentials(
        &mut self,
        client: Option<OAuthClient>,
        console: &dyn Console,
    ) -> Result<(String, Grant), LoginFault> {
        let Some(client) = client else {
            return Err(LoginFault::Local(
                "client credentials need a client id".into(),
            ));
        };
        console.progress("a token");
        let scope = self.scopes.join(" ");
        let grant = [("grant_type", "client_credentials"), ("scope", &scope)];
        self.redeem(&client, &grant).await
    }

    async fn with_browser(
        &mut self,
        client: Option<OAuthClient>,
        redirect: Option<String>,
        opens_page: bool,
        console: &dyn Console,
    ) -> Result<(String, Grant), LoginFault> {
        // A person logs in to one server at a time, and a chosen port can be held only once.
        static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let _turn = TURN.lock().await;
        let mut listener = Listener::open(redirect.as_deref())
            .await
            .map_err(LoginFault::Local)?;
        self.redirect_uri = Some(listener.uri.clone());
        let client = match client {
            Some(client) => client,
            None => self.register(&listener.uri).await?,
        };
        let verifier = random()?;
        let state = random()?;
        self.secrets.push(("code verifier", verifier.clone()));
        let page = self.page(&client, &listener.uri, &verifier, &state)?;
        // The page's address has the server's URL in it, and that may have a key in it.
        let link = if self.is_resource_private() {
            listener.link_to(&page, &random()?)
        } else {
            None
        };
        browser::show(link.as_ref().unwrap_or(&page), opens_page, console);
        let code = self.await_code(&listener, &page, &state).await?;
        console.progress("a token");
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("code_verifier", &verifier),
            ("redirect_uri", &listener.uri),
        ];
        self.redeem(&client, &grant).await
    }

    /// Registers as an MCP client would (RFC 7591), so that what is refused to them is refused to
    /// us.
    async fn register(&mut self, redirect_uri: &str) -> Result<OAuthClient, LoginFault> {
        let metadata = self.metadata;
        let method = ["none", "client_secret_basic", "client_secret_post"]
            .into_iter()
            .find(|method| {
                metadata.lists("token_endpoint_auth_methods_supported", method) != Some(false)
            });
        let mut grant_types = vec!["authorization_code"];
        if metadata.lists("grant_types_supported", "refresh_token") == Some(true) {
            grant_types.push("refresh_token");
        }
        let mut wanted = json!({
            "client_name": "mcptriage",
            "application_type": "native",
            "redirect_uris": [redirect_uri],
            "grant_types": grant_types,
            "response_types": ["code"],
            "token_endpoint_auth_method": method.unwrap_or("none"),
        });
        if !self.scopes.is_empty() {
            wanted["scope"] = self.scopes.join(" ").into();
        }
        let headers = [("content-type", "application/json")];
        let fetch = request::post(
            self.endpoint("registration_endpoint"),
            &headers,
            wanted.to_string(),
            self.situation,
        )
        .await;
        self.keep_secrets(&fetch, &["client_secret", "registration_access_token"]);
        let Some((answer, id)) = fetch
            .document()
            .and_then(|answer| Some((answer, answer.text("client_id")?)))
        else {
            return Err(LoginFault::Registration(fetch));
        };
        self.hold_to_shape(DocumentKind::Registration, answer);
        self.auth_method = answer
            .text("token_endpoint_auth_method")
            .or(method)
            .map(str::to_owned);
        self.registered_client = Some(id.to_owned());
        Ok(OAuthClient {
            id: id.to_owned(),
            secret: answer.text("client_secret").map(str::to_owned),
        })
    }

    pub(crate) fn endpoint(&self, field: &str) -> &str {
        self.metadata.text(field).unwrap_or_default()
    }

    pub(crate) fn hold_to_shape(&mut self, kind: DocumentKind, answer: Document) {
        let breaches = kind.breaches(answer.json);
        if !breaches.is_empty() {
            self.misshapen.push((kind, breaches));
        }
    }

    pub(crate) fn keep_secrets(&mut self, fetch: &Fetch, fields: &[&'static str]) {
        let Some(reply) = fetch.reply() else { return };
        for &field in fields {
            if let Some(value) = reply.json[field].as_str() {
                self.secrets.push((field, value.to_owned()));
            }
        }
    }
}

/// 256 bits that cannot be guessed, in characters that PKCE permits.
fn random() -> Result<String, LoginFault> {
    let mut bytes = [0; 32];
    SystemRandom::new()
        .fill(&mut bytes)
        .map_err(|_| LoginFault::Local("the system gave no random numbers".into()))?;
    Ok(browser::base64url(&bytes))
}
