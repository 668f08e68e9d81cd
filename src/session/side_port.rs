//! Finds out whether a silent stdio server has in fact started as an HTTP server.

use std::{collections::HashSet, time::Duration};

use tokio::time::Instant;
use url::Url;

use crate::{
    evidence::{Activity, ProcessState, Run},
    wire::http::speaks_mcp,
};

const EARLIEST: Duration = Duration::from_secs(1);
const KNOCK: Duration = Duration::from_millis(400);
const MOST_KNOCKS: usize = 9;

#[derive(Default)]
pub(super) struct SidePorts {
    tried: HashSet<Url>,
    found: bool,
}

impl SidePorts {
    /// Tries each address once. Only the process's own ports are tried, or those that it says it listens on.
    pub async fn find_mcp(&mut self, state: &ProcessState, run: &Run) -> Option<Url> {
        let is_attentive = state.read_request == Some(true) || state.activity == Some(Activity::Busy);
        if self.found || is_attentive || run.elapsed() < EARLIEST {
            return None;
        }
        let announced = run.announced_url();
        let ports: Vec<u16> = match state.activity {
            Some(_) => state.listening.iter().map(|address| address.port()).collect(),
            None => announced.iter().filter_map(Url::port).collect(),
        };
        for port in ports {
            let own = announced.as_ref().filter(|url| url.port() == Some(port) && url.path() != "/");
            for path in own.map(Url::path).into_iter().chain(["/mcp", "/sse", "/"]) {
                let Ok(url) = Url::parse(&format!("http://localhost:{port}{path}")) else { continue };
                let is_new = self.tried.len() < MOST_KNOCKS && self.tried.insert(url.clone());
                if is_new && speaks_mcp(&url, Instant::now() + KNOCK).await {
                    self.found = true;
                    return Some(url);
                }
            }
        }
        None
    }
}
