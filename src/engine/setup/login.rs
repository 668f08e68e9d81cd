//! The login that the user asked for, before its secret is read.

use crate::{
    base::Host,
    target::{Flow, Login, OAuthClient},
};

#[derive(Clone)]
pub(crate) struct LoginSetup {
    pub flow: Flow,
    pub client_id: Option<String>,
    /// The variable that holds that client's secret.
    pub secret_variable: Option<String>,
    /// Each may hold several, with spaces between them.
    pub scopes: Vec<String>,
}

impl LoginSetup {
    pub(super) fn resolve(&self, host: &Host) -> Result<Login, String> {
        let secret = self.secret(host)?;
        let mut scopes: Vec<String> = self
            .scopes
            .iter()
            .flat_map(|list| list.split_whitespace())
            .map(str::to_owned)
            .collect();
        scopes.sort();
        scopes.dedup();
        let client = self.client_id.clone().map(|id| OAuthClient { id, secret });
        Ok(Login {
            flow: self.flow.clone(),
            client,
            scopes,
        })
    }

    fn secret(&self, host: &Host) -> Result<Option<String>, String> {
        let Some(name) = &self.secret_variable else {
            return Ok(None);
        };
        match host.env.get(name) {
            Some(value) if !value.is_empty() => Ok(Some(value.clone())),
            // The name is not repeated: it may be the secret itself, given by mistake.
            _ => Err(
                "--client-secret-env takes the name of a variable, and that variable is empty \
                      or not set"
                    .into(),
            ),
        }
    }
}
