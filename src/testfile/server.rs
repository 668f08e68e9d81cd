//! The server that a test file names.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use url::Url;

use super::{
    format::{self, Text},
    mistake::Mistake,
    references::{Scope, Variables},
    span_of,
};
use crate::{config::syntax::Node, target::is_loopback};

/// What only a shell understands, as words of their own.
const SHELL_OPERATORS: [&str; 9] = ["&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"];

pub(crate) enum Server {
    Command(Process),
    Url {
        url: Url,
        headers: Vec<(String, String)>,
        start: Option<Process>,
    },
}

pub(crate) struct Process {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: PathBuf,
}

/// Holds the entry to the format, and looks up its variables if it `is_used`.
pub(super) fn check(node: &Node, variables: &mut Variables, is_used: bool) -> Result<(), Mistake> {
    let has = |key| node.get(key).is_some();
    if has("command") == has("url") {
        return Err(Mistake::new("a server has either `command` or `url`")
            .at(&node.span)
            .advise("For the command that starts the server at a URL, write `start`"));
    }
    for member in node.members() {
        let needs = match member.key.as_str() {
            "args" if has("url") => Some("`command`"),
            "headers" | "start" if has("command") => Some("`url`"),
            "env" | "cwd" if has("url") && !has("start") => Some("`command` or `start`"),
            _ => None,
        };
        if let Some(needs) = needs {
            return Err(Mistake::new(format!("`{}` goes with {needs}", member.key))
                .at(&member.key_span)
                .advise("Remove it"));
        }
        let scope = Scope {
            saved: &BTreeSet::new(),
            is_used,
            // The rest is masked as a command line is, so that a port or a folder stays readable.
            is_secret: ["env", "headers"].contains(&member.key.as_str()),
        };
        variables.resolve(&member.node, scope)?;
    }
    Ok(())
}

/// `folder` is the file's own.
pub(super) fn read(
    server: format::Server,
    node: &Node,
    variables: &Variables,
    folder: &Path,
) -> Result<Server, Mistake> {
    let pairs = |given: Option<BTreeMap<String, Text>>| -> Vec<(String, String)> {
        let given = given.into_iter().flatten();
        given
            .map(|(name, value)| (name, variables.fill(&value.0)))
            .collect()
    };
    let process = |words: Vec<String>| Process {
        words: words.iter().map(|word| variables.fill(word)).collect(),
        env: pairs(server.env),
        cwd: match &server.cwd {
            Some(cwd) => folder.join(variables.fill(cwd)),
            None => folder.to_owned(),
        },
    };
    let Some(url) = server.url else {
        let args = server.args.into_iter().flatten().map(|word| word.0);
        let words = server.command.into_iter().chain(args).collect();
        return Ok(Server::Command(process(words)));
    };
    let url = parse_url(&variables.fill(&url)).map_err(|it| it.at(span_of(node, "url")))?;
    let start = match server.start.zip(node.get("start")) {
        Some((given, node)) => {
            let words = start_words(given.0, node, &url).map_err(|it| it.at(&node.span))?;
            Some(process(words))
        }
        None => None,
    };
    Ok(Server::Url {
        url,
        headers: pairs(server.headers),
        start,
    })
}

fn parse_url(text: &str) -> Result<Url, Mistake> {
    let url = Url::parse(text).ok();
    url.filter(|url| ["http", "https"].contains(&url.scheme()))
        .ok_or_else(|| {
            Mistake::new("this is not an HTTP URL")
                .advise("Write one such as http://127.0.0.1:3000/mcp")
        })
}

/// A line is split before its variables are filled in, so that a value stays one word.
fn start_words(given: Vec<Text>, start: &Node, url: &Url) -> Result<Vec<String>, Mistake> {
    if !is_loopback(url) {
        return Err(Mistake::new(
            "`start` runs a server on this machine, and the URL is of another",
        )
        .advise("Use localhost or 127.0.0.1 in the URL, or remove `start`"));
    }
    let Some(line) = start.scalar() else {
        return Ok(given.into_iter().map(|word| word.0).collect());
    };
    let words = shlex::split(line).unwrap_or_default();
    let Some(program) = words.first() else {
        return Err(Mistake::new("this is no command line").advise("Close its quotes"));
    };
    let is_operator = |word: &String| SHELL_OPERATORS.contains(&word.as_str());
    if program.contains('=') || words.iter().any(is_operator) {
        return Err(Mistake::new("no shell reads `start`")
            .advise("Set variables under `env`, or write `start: [sh, -c, \"...\"]`"));
    }
    Ok(words)
}
