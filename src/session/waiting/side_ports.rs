//! Where to look for a silent stdio server that has in fact started as an HTTP server.

use std::{collections::HashSet, time::Duration};

use url::Url;

use crate::evidence::{Activity, ProcessState, Run};

const EARLIEST: Duration = Duration::from_secs(1);
const MOST_TRIES: usize = 9;
const USUAL_PATHS: [&str; 3] = ["/mcp", "/sse", "/"];

pub(super) enum SidePorts {
    Searching { tried: HashSet<Url> },
    Found,
}

impl SidePorts {
    pub(crate) fn new() -> Self {
        Self::Searching {
            tried: HashSet::new(),
        }
    }

    /// The next address to try. Each is given once.
    pub(crate) fn next_url(
        &mut self,
        state: &ProcessState,
        now: Duration,
        run: &Run,
    ) -> Option<Url> {
        let Self::Searching { tried } = self else {
            return None;
        };
        let is_attentive =
            state.read_request == Some(true) || state.activity == Some(Activity::Busy);
        if is_attentive || now < EARLIEST || tried.len() >= MOST_TRIES {
            return None;
        }
        let url = candidates(state, run)
            .into_iter()
            .find(|url| !tried.contains(url))?;
        tried.insert(url.clone());
        Some(url)
    }
}

/// Only the process's own ports or, where those cannot be seen, the one that it says it listens on.
fn candidates(state: &ProcessState, run: &Run) -> Vec<Url> {
    let announced = run.announced_url();
    let ports: Vec<u16> = match state.activity {
        Some(_) => state
            .listening
            .iter()
            .map(|address| address.port())
            .collect(),
        None => announced.iter().filter_map(Url::port).collect(),
    };
    let mut urls = Vec::new();
    for port in ports {
        let own = announced
            .as_ref()
            .filter(|url| url.port() == Some(port) && url.path() != "/");
        for path in own.map(Url::path).into_iter().chain(USUAL_PATHS) {
            urls.extend(Url::parse(&format!("http://localhost:{port}{path}")));
        }
    }
    urls
}
