//! The options for logging in.

use crate::{
    engine::setup::LoginSetup,
    target::{Flow, is_loopback},
};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Logging in")]
pub(crate) struct LoginArgs {
    /// Log in with OAuth. The token is kept in memory, for this run only
    #[arg(long)]
    login: bool,
    /// A registered client's id, or the URL of its metadata document [default: register a new
    /// client]
    #[arg(long, value_name = "ID", requires = "login")]
    client_id: Option<String>,
    /// The variable that holds that client's secret
    #[arg(long, value_name = "VAR", requires = "client_id")]
    client_secret_env: Option<String>,
    /// Log in as the client itself, with no browser, as in CI
    #[arg(long, requires = "client_secret_env")]
    #[arg(conflicts_with_all = ["redirect_uri", "no_browser"])]
    client_credentials: bool,
    /// The scopes to ask for [default: those that the server names]
    #[arg(long, value_name = "SCOPES", requires = "login")]
    scope: Vec<String>,
    /// The loopback address that the browser comes back to [default: /callback on a free port of
    /// 127.0.0.1]
    #[arg(long, value_name = "URL", requires = "login", value_parser = loopback_url)]
    redirect_uri: Option<String>,
    /// Print the login page's URL, but do not open it
    #[arg(long, requires = "login")]
    no_browser: bool,
}

impl LoginArgs {
    pub(crate) fn setup(&self) -> Option<LoginSetup> {
        if !self.login {
            return None;
        }
        let flow = if self.client_credentials {
            Flow::ClientCredentials
        } else {
            Flow::Browser {
                redirect: self.redirect_uri.clone(),
                opens_page: !self.no_browser,
            }
        };
        Some(LoginSetup {
            flow,
            client_id: self.client_id.clone(),
            secret_variable: self.client_secret_env.clone(),
            scopes: self.scope.clone(),
        })
    }
}

fn loopback_url(text: &str) -> Result<String, String> {
    if let Ok(url) = url::Url::parse(text)
        && url.scheme() == "http"
        && is_loopback(&url)
        && url.port() != Some(0)
    {
        return Ok(text.to_owned());
    }
    Err("it must be an http URL on this machine, such as http://localhost:8765/callback".into())
}
