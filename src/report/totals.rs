//! Each client's totals, as data and as the table that every format for people prints.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Server, build::NAME_CHARS};
use crate::{
    base::wording,
    diagnosis::totals::ClientTotal,
    redact::{Clean, Redactor},
};

/// A rule of thumb for English and JSON. Each model counts in its own way.
const BYTES_PER_TOKEN: usize = 4;
const MOST_CLASHES: usize = 100;

/// What stands above [`Client::cells`].
pub(super) const HEADINGS: [&str; 6] = ["Client", "Tools", "Size", "Tokens", "Largest", "Slowest"];

/// What the checked servers of one client come to together.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Client {
    pub name: Clean,
    /// The tools that the model gets, after the client's filters.
    pub tools: usize,
    /// How many tools the client takes. Null if no limit is known.
    pub tool_cap: Option<usize>,
    /// The size of those tools' names, descriptions and input schemas.
    pub bytes: usize,
    /// An estimate, at four bytes to a token.
    pub tokens: usize,
    /// The servers that are counted, those with the most bytes first.
    pub servers: Vec<ServerShare>,
    /// How many servers failed or were stopped before their tools were known.
    pub uncounted: usize,
    /// The first hundred names that tools of several servers get in this client.
    pub clashes: Vec<Clash>,
    pub clash_count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct ServerShare {
    pub name: Clean,
    pub tools: usize,
    pub bytes: usize,
    pub startup_seconds: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Clash {
    /// The name as the client makes it, before anything that it adds to tell such tools apart.
    pub name: Clean,
    pub servers: Vec<Clean>,
    /// The client is known to give the model only one of the tools.
    pub loses_tool: bool,
}

impl Client {
    /// `servers` are all those of the report.
    pub(super) fn new(total: &ClientTotal, servers: &[Server], redactor: &Redactor) -> Self {
        let toolset = &total.toolset;
        let name = |text: &str| redactor.excerpt(text, NAME_CHARS);
        let shares = toolset.shares.iter().map(|share| ServerShare {
            name: name(share.name),
            tools: share.tools.len(),
            bytes: share.bytes,
            startup_seconds: servers.get(share.index).and_then(|it| it.startup_seconds),
        });
        let mut shares: Vec<_> = shares.collect();
        shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
        let bytes: usize = shares.iter().map(|share| share.bytes).sum();
        let all_clashes = toolset.clashes();
        let clashes = all_clashes.iter().take(MOST_CLASHES).map(|clash| Clash {
            name: name(&clash.name),
            servers: clash.shares.iter().map(|share| name(share.name)).collect(),
            loses_tool: toolset.loses_clashing_tools(),
        });
        Self {
            name: name(&total.label),
            tools: toolset.tool_count(),
            tool_cap: toolset.cap().map(|cap| cap.tools),
            bytes,
            tokens: bytes.div_ceil(BYTES_PER_TOKEN),
            servers: shares,
            uncounted: total.uncounted,
            clashes: clashes.collect(),
            clash_count: all_clashes.len(),
        }
    }

    /// The client's row. It is masked, and not escaped. `fit` may shorten a server's name.
    pub(super) fn cells(&self, fit: impl Fn(&str) -> String) -> [String; 6] {
        let naming =
            |(share, figure): (&ServerShare, String)| format!("{} {figure}", fit(&share.name));
        [
            self.name.to_string(),
            self.tool_count(),
            self.size(),
            format!("~{}", with_commas(rough(self.tokens))),
            self.largest().map(naming).unwrap_or_default(),
            self.slowest().map(naming).unwrap_or_default(),
        ]
    }

    pub(super) fn is_over_cap(&self) -> bool {
        self.tool_cap.is_some_and(|cap| self.tools > cap)
    }

    fn tool_count(&self) -> String {
        let or_more = if self.uncounted > 0 { "+" } else { "" };
        match self.tool_cap {
            Some(cap) => format!("{}{or_more} of {cap}", self.tools),
            None => format!("{}{or_more}", self.tools),
        }
    }

    fn size(&self) -> String {
        match self.bytes {
            bytes @ ..1000 => format!("{bytes} B"),
            bytes @ ..10_000 => format!("{:.1} kB", bytes as f64 / 1000.0),
            bytes => format!("{} kB", with_commas((bytes + 500) / 1000)),
        }
    }

    /// The server with the most bytes, and its part of them.
    fn largest(&self) -> Option<(&ServerShare, String)> {
        let first = self.servers.first()?;
        let percent = (first.bytes * 100).checked_div(self.bytes)?;
        Some((first, format!("{percent}%")))
    }

    /// The server that took longest to answer, and how long.
    fn slowest(&self) -> Option<(&ServerShare, String)> {
        let timed = self.servers.iter();
        let timed = timed.filter_map(|share| Some((share, share.startup_seconds?)));
        let (share, seconds) = timed.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
        let time = Duration::try_from_secs_f64(seconds).ok()?;
        Some((share, wording::duration(time)))
    }

    fn clashing(&self) -> Option<String> {
        let first = self.clashes.first()?;
        let (client, servers) = (&self.name, wording::list(&first.servers));
        let clash = format!("In {client}, {servers} each have `{}`", first.name);
        Some(match self.clash_count - 1 {
            0 => format!("{clash}."),
            1 => format!("{clash}, and 1 more name clashes."),
            more => format!("{clash}, and {more} more names clash."),
        })
    }
}

/// The sentences that go under the table. They are masked, and not escaped.
pub(super) fn footnotes(clients: &[Client]) -> Vec<String> {
    let is_partial = clients.iter().any(|client| client.uncounted > 0);
    let partial = is_partial.then(|| "+ leaves out the servers that do not work yet.".to_owned());
    let clashes = clients.iter().filter_map(Client::clashing);
    partial.into_iter().chain(clashes).collect()
}

/// `number` to two significant digits.
fn rough(number: usize) -> usize {
    let unit = 10_usize.pow(number.checked_ilog10().unwrap_or(0).saturating_sub(1));
    (number + unit / 2) / unit * unit
}

fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
