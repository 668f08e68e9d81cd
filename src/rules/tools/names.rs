//! Tool names, as each client and model API sees them after its own renaming.

use std::collections::HashMap;

use super::{
    hazard::{self, Hit, ToolHazard, client_of},
    listed,
};
use crate::{
    clients::tool_limits::{
        Basis, Consumer, LimitEffect, Naming, Odd, Overflow, Reaction, consumers,
    },
    rules::{Findings, Rule, View},
};

rules! {
    /// MCP allows a dot in a tool's name, and only advises against other characters. The Anthropic
    /// and OpenAI APIs take letters, digits, `_` and `-`, and Gemini wants a letter or `_` first.
    /// Most clients rename such a tool. Under one that does not, every request fails.
    ///
    /// Use letters, digits and `_`, and start with a letter.
    TOOL_NAME_CHARACTERS = "tool-name-characters", Tools, "A tool's name is not portable",
        spec!("server/tools#tool-names"),
        owner: Server;

    /// Clients put the server's name in front of a tool's, and model APIs limit the whole to 64 or
    /// 128 characters. Past its limit, a client shortens the name, leaves the tool out, or fails
    /// every request.
    ///
    /// Shorten the server's name in the client's config, or the tool's, to at most 60 characters
    /// together.
    TOOL_NAME_TOO_LONG = "tool-name-too-long", Tools, "A tool's name is too long",
        spec!("server/tools#tool-names"),
        owner: Server;

    /// Two tools have different names that become one when a client replaces characters or cuts
    /// them short, as `files.read` and `files_read` do. The model can then reach only one of them.
    ///
    /// Make the names differ early, and in letters or digits. If the tools are of two servers,
    /// rename one of the entries.
    TOOL_NAME_COLLISION = "tool-name-collision", Tools, "Two tools get one name in a client",
        spec!("server/tools#tool-names"),
        owner: Server;
}

static WORDING: [(&Rule, &str, &str); 3] = [
    (
        &TOOL_NAME_CHARACTERS,
        "an unusual name",
        "Rename the tool with letters, digits and `_` only, starting with a letter",
    ),
    (
        &TOOL_NAME_TOO_LONG,
        "a long name",
        "Shorten the server's name in the client's config, or the tool's name, to at most 60 \
         characters together",
    ),
    (
        &TOOL_NAME_COLLISION,
        "a name that turns into another tool's",
        "Make the names differ early, in letters or digits",
    ),
];

/// No consumer changes or refuses a plain name that, with the server's, is no longer than this.
const SAFE_LENGTH: usize = 57;

const RENAMES: Reaction = Reaction {
    effect: LimitEffect::Renamed,
    basis: Basis::Documented,
    does: "renames the tool",
};
/// For a client that was not run, how it renames tools may have changed.
const CONFUSES: Reaction = Reaction {
    effect: LimitEffect::Dropped,
    basis: Basis::Observed,
    does: "gives both one name",
};

pub(crate) fn check(view: &View, found: &mut Findings) {
    let cases = cases(view);
    for wording in WORDING {
        found.extend(hazard::finding(view, &cases, wording));
    }
}

pub(crate) fn cases<'a>(view: &View<'a>) -> Vec<ToolHazard<'a>> {
    // Outside a config the server has no name yet. A host's or a program's is longer than what
    // people choose.
    let server = if view.target.origin.is_some() {
        view.target.name.as_str()
    } else {
        "server"
    };
    let names = listed(view)
        .iter()
        .map(|tool| tool.name())
        .filter(|name| !name.is_empty());
    let mut cases = Vec::new();
    let mut any_renamed = false;
    for tool in names.clone() {
        if !is_plain(tool) || server.len() + tool.len() > SAFE_LENGTH {
            any_renamed = true;
            cases.extend(hazards_of(view, server, tool));
        }
    }
    if any_renamed {
        for consumer in consumers().filter(|consumer| consumer.naming.can_clash()) {
            cases.extend(collisions(view, consumer, server, names.clone()));
        }
    }
    cases
}

/// What consumers make of the characters and the length of one name.
fn hazards_of<'a>(view: &View, server: &str, tool: &'a str) -> Vec<ToolHazard<'a>> {
    let mut odd = Vec::new();
    let mut long = Vec::new();
    for consumer in consumers() {
        // A model API is given the name that the user's client made.
        let given = match client_of(view) {
            Some(client) if client.apis.contains(&consumer) => {
                renamed(&client.naming, server, tool)
            }
            _ => tool.to_owned(),
        };
        odd.extend(on_characters(consumer, &given));
        long.extend(on_length(consumer, server, &given));
    }
    let mut hazards = Vec::new();
    if !odd.is_empty() {
        let what = match tool.chars().find(|c| !is_plain_char(*c)) {
            Some(character) => format!("the name contains `{character}`"),
            None => "the name does not start with a letter".to_owned(),
        };
        hazards.push(name_hazard(&TOOL_NAME_CHARACTERS, tool, what, odd));
    }
    if !long.is_empty() {
        let own = tool.chars().count();
        let together = own + server.chars().count();
        let what = format!("{own} characters, and {together} with a server named `{server}`");
        hazards.push(name_hazard(&TOOL_NAME_TOO_LONG, tool, what, long));
    }
    hazards
}

fn name_hazard<'a>(
    rule: &'static Rule,
    tool: &'a str,
    what: String,
    hits: Vec<Hit>,
) -> ToolHazard<'a> {
    ToolHazard {
        rule,
        tool,
        what: what.into(),
        advice: None,
        hits,
    }
}

fn is_plain(name: &str) -> bool {
    name.starts_with(is_plain_start) && name.chars().all(is_plain_char)
}

fn is_plain_start(character: char) -> bool {
    character.is_ascii_alphabetic() || character == '_'
}

fn is_plain_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '-'
}

fn on_characters(consumer: &'static Consumer, name: &str) -> Option<Hit> {
    let naming = &consumer.naming;
    if name.chars().all(|c| naming.accepts(c)) {
        if name.starts_with(is_plain_start) {
            return None;
        }
        return Some((consumer, naming.odd_start?));
    }
    match naming.odd {
        Odd::Unknown => None,
        Odd::Replaced => Some((consumer, RENAMES)),
        Odd::Refused(reaction) => Some((consumer, reaction)),
    }
}

fn on_length(consumer: &'static Consumer, server: &str, name: &str) -> Option<Hit> {
    let (limit, overflow) = consumer.naming.limit?;
    if joined(&consumer.naming, server, name).chars().count() <= limit {
        return None;
    }
    match overflow {
        Overflow::Refused(reaction) => Some((consumer, reaction)),
        _ => Some((consumer, RENAMES)),
    }
}

fn collisions<'a>(
    view: &View,
    consumer: &'static Consumer,
    server: &str,
    names: impl Iterator<Item = &'a str>,
) -> Vec<ToolHazard<'a>> {
    let is_confirmed = client_of(view) == Some(consumer)
        && view
            .target
            .behavior()
            .is_some_and(|behavior| behavior.confirmed.is_some());
    let mut reaction = CONFUSES;
    if is_confirmed {
        reaction.basis = Basis::Documented;
    }
    let mut owners = HashMap::new();
    let mut clashes = Vec::new();
    for tool in names.filter(|tool| tool.is_ascii() || !consumer.naming.encodes_unicode) {
        let shown = renamed(&consumer.naming, server, tool);
        let identity = identity(&consumer.naming, server, tool);
        let owner = *owners.entry(identity).or_insert(tool);
        if owner != tool {
            let what = format!(
                "it and `{owner}` both become `{shown}` in {}",
                consumer.name
            );
            let hits = vec![(consumer, reaction)];
            clashes.push(name_hazard(&TOOL_NAME_COLLISION, tool, what, hits));
        }
    }
    clashes
}

/// What two tools have in common if they clash. A number or a hash keeps apart names that are cut.
pub(super) fn identity(naming: &Naming, server: &str, tool: &str) -> String {
    match naming.limit {
        Some((_, Overflow::Numbered | Overflow::Hashed(_))) => respelt(naming, server, tool),
        _ => renamed(naming, server, tool),
    }
}

/// The whole name, in the characters that the consumer accepts.
fn respelt(naming: &Naming, server: &str, tool: &str) -> String {
    let name = joined(naming, server, tool);
    match naming.odd {
        Odd::Replaced => name.replace(|each| !naming.accepts(each), &naming.filler.to_string()),
        _ => name,
    }
}

/// The name that the model sees. Zeros stand in for a hash.
fn renamed(naming: &Naming, server: &str, tool: &str) -> String {
    let name = respelt(naming, server, tool);
    let length = name.chars().count();
    match naming.limit.filter(|(limit, _)| length > *limit) {
        Some((limit, Overflow::Cut | Overflow::Numbered)) => head(&name, limit),
        Some((limit, Overflow::Elided)) => {
            let kept = (limit - 3) / 2;
            let tail: String = name.chars().skip(length - kept).collect();
            format!("{}...{tail}", head(&name, kept))
        }
        Some((limit, Overflow::Hashed(digits))) => {
            format!("{}_{}", head(&name, limit - digits - 1), "0".repeat(digits))
        }
        Some((_, Overflow::Refused(_))) | None => name,
    }
}

/// The tool's name with the server's, before anything is replaced or cut.
fn joined(naming: &Naming, server: &str, tool: &str) -> String {
    let Some((prefix, separator)) = naming.affixes else {
        return tool.to_owned();
    };
    let server = match naming.server_chars {
        Some(length) => head(&server.to_lowercase(), length),
        None => server.to_owned(),
    };
    format!("{prefix}{server}{separator}{tool}")
}

fn head(text: &str, chars: usize) -> String {
    text.chars().take(chars).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients;

    #[test]
    fn clients_rename_tools_in_their_own_ways() {
        let long = "x".repeat(70);
        for (client, server, tool, expected) in [
            (
                "claude-desktop",
                "my files",
                "files.read",
                "files.read".to_owned(),
            ),
            (
                "claude-code",
                "my files",
                "files.read",
                "mcp__my_files__files_read".to_owned(),
            ),
            (
                "vscode",
                "A Very Long Server",
                "files.read",
                "mcp_a_very_long_s_files_read".to_owned(),
            ),
            ("vscode", "s", &long, format!("mcp_s_{}", "x".repeat(58))),
            (
                "gemini-cli",
                "s",
                "files.read",
                "mcp_s_files.read".to_owned(),
            ),
            (
                "gemini-cli",
                "s",
                &long,
                format!("mcp_s_{}...{}", "x".repeat(24), "x".repeat(30)),
            ),
            (
                "cline",
                "s",
                &long,
                format!("s__{}_00000000", "x".repeat(52)),
            ),
            ("opencode", "s", "東京", "s___".to_owned()),
        ] {
            assert_eq!(
                renamed(&clients::find(client).unwrap().tools.naming, server, tool),
                expected,
                "{client}"
            );
        }
    }
}
