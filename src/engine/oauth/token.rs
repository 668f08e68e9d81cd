//! The request to the token endpoint.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use url::form_urlencoded::{Serializer, byte_serialize};

use super::{login::LoginAttempt, request};
use crate::{
    evidence::oauth::{Document, DocumentKind, Grant, LoginFault},
    target::OAuthClient,
};

impl LoginAttempt<'_> {
    /// Trades a grant for an access token.
    pub(crate) async fn redeem(
        &mut self,
        client: &OAuthClient,
        grant: &[(&str, &str)],
    ) -> Result<(String, Grant), LoginFault> {
        let mut fields = [grant, &[("resource", &self.resource)]].concat();
        let mut basic = None;
        match (&client.secret, self.method()) {
            (None, _) | (_, "none") => fields.push(("client_id", &client.id)),
            (Some(secret), "client_secret_post") => {
                fields.extend([("client_id", &*client.id), ("client_secret", secret)])
            }
            (Some(secret), _) => basic = Some(basic_credentials(&client.id, secret)),
        }
        fields.retain(|(_, value)| !value.is_empty());
        let body = Serializer::new(String::new()).extend_pairs(fields).finish();
        let authorization = basic.as_ref().map(|encoded| format!("Basic {encoded}"));
        self.secrets
            .extend(basic.map(|encoded| ("client secret", encoded)));

        let mut headers = vec![("content-type", "application/x-www-form-urlencoded")];
        if let Some(value) = &authorization {
            headers.push(("authorization", value));
        }
        let fetch = request::post(
            self.endpoint("token_endpoint"),
            &headers,
            body,
            self.situation,
        )
        .await;
        self.keep_secrets(&fetch, &["access_token", "refresh_token", "id_token"]);
        let Some((answer, granted)) = fetch
            .document()
            .and_then(|answer| Some((answer, read(answer)?)))
        else {
            return Err(LoginFault::Token(fetch));
        };
        self.hold_to_shape(DocumentKind::Token, answer);
        Ok(granted)
    }

    /// How a client that has a secret presents it. HTTP Basic is the default of RFC 8414.
    fn method(&self) -> &str {
        if let Some(registered) = &self.auth_method {
            return registered;
        }
        if self.offers_method("client_secret_post") && !self.offers_method("client_secret_basic") {
            return "client_secret_post";
        }
        "client_secret_basic"
    }

    fn offers_method(&self, method: &str) -> bool {
        self.metadata
            .lists("token_endpoint_auth_methods_supported", method)
            == Some(true)
    }
}

/// RFC 6749 has both parts form-encoded first.
fn basic_credentials(id: &str, secret: &str) -> String {
    STANDARD.encode(format!("{}:{}", form_encoded(id), form_encoded(secret)))
}

fn form_encoded(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect()
}

fn read(answer: Document) -> Option<(String, Grant)> {
    // The token goes into a header, so it must be one word.
    let token = answer
        .text("access_token")
        .filter(|token| token.bytes().all(|byte| byte.is_ascii_graphic()))?;
    let grant = Grant {
        scopes: answer
            .text("scope")
            .map(|scope| scope.split_whitespace().map(str::to_owned).collect()),
        lifetime: answer.json["expires_in"].as_u64().map(Duration::from_secs),
        has_refresh_token: answer.text("refresh_token").is_some(),
    };
    // A DPoP token is bound to a key, and is no use as a bearer token. Other names are a provider's
    // habit.
    let is_bound = answer
        .text("token_type")
        .is_some_and(|kind| kind.eq_ignore_ascii_case("dpop"));
    if is_bound {
        return None;
    }
    Some((token.to_owned(), grant))
}
