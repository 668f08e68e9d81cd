//! The options that a container needs to be a stdio server.

use super::remedy::{Remedy, quoted_list};
use crate::{
    rules::{Finding, Findings, View},
    target::{Container, Launch, StreamFault},
};

const DOCKER_RUN: &str = "https://docs.docker.com/reference/cli/docker/container/run/";

rules! {
    /// A client talks to a server through its stdin and stdout. Without `-i`, Docker closes the
    /// container's stdin, and the server ends at once. With `-t` it demands a terminal, and with
    /// `-d` it lets go of both streams.
    ///
    /// Use `docker run -i --rm`, with neither `-t` nor `-d`.
    DOCKER_STDIN = "docker-stdin", Launch, "The container is not connected to the client",
        DOCKER_RUN,
        owner: User, rank: Symptom;

    /// The variables of a config entry go to the `docker` command, not into the container. Each one
    /// needs `-e NAME` as well, before the image's name. `-e` takes a name or `NAME=value`, never a
    /// bare value.
    DOCKER_ENV = "docker-env", Launch, "A variable does not reach the container", DOCKER_RUN,
        owner: User;

    /// The `docker` command is only a client. The engine behind it is not running, or this user may
    /// not use it.
    ///
    /// Start Docker before the MCP client, and check it with `docker info`.
    DOCKER_UNAVAILABLE = "docker-unavailable", Launch, "The container engine cannot be reached",
        "https://docs.docker.com/engine/daemon/troubleshoot/",
        owner: User, rank: Symptom;
}

/// Variables that are meant for the engine's own command.
const ENGINE_PREFIXES: [&str; 5] = ["DOCKER_", "PODMAN_", "CONTAINER", "XDG_", "PROGRAM"];
const ENGINE_VARIABLES: [&str; 8] = [
    "PATH",
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    if view.launch.resolved().is_none() {
        return;
    }
    let Some(launch) = view.target.launch() else {
        return;
    };
    let Some(container) = Container::of(launch) else {
        return;
    };
    found.extend(streams(launch, &container));
    // After a failure, the rule for a missing variable says this better.
    if view.heard() {
        found.extend(variables(launch, &container));
    }
}

/// Adds `-e NAME` for each of `names`.
pub(crate) fn pass_in(launch: &Launch, container: &Container, names: &[&str]) -> Remedy {
    let options: Vec<&str> = names.iter().flat_map(|name| ["-e", name]).collect();
    let edit = container.command.insertion(container.verb, &options);
    let change = container.command.change(launch, vec![edit]);
    Remedy::new(
        format!("Add `{}` before the image's name", options.join(" ")),
        change,
    )
}

fn streams(launch: &Launch, container: &Container) -> Option<Finding> {
    let unwanted =
        [('t', "--tty"), ('d', "--detach")].map(|(short, long)| container.switch(short, long));
    let has_stdin = container.switch('i', "--interactive").is_some();
    let (message, fix) = match container.stream_fault()? {
        StreamFault::Detached => (
            "`-d` detaches the container from the client",
            "Use `-i`, with neither `-d` nor `-t`",
        ),
        StreamFault::Terminal => (
            "`-t` asks for a terminal, and a client gives the container a pipe",
            "Use `-i` without `-t`",
        ),
        StreamFault::NoStdin => (
            "without `-i` the container's stdin is closed, so the server gets no request",
            "Add `-i` before the image's name",
        ),
    };
    let command = &container.command;
    let mut positions: Vec<usize> = unwanted.into_iter().flatten().collect();
    positions.dedup();
    let mut edits: Vec<_> = positions
        .into_iter()
        .map(|at| (at, without_unwanted(command.get(at).unwrap_or_default())))
        .collect();
    if !has_stdin {
        edits.push(command.insertion(container.verb, &["-i"]));
    }
    let switches: Vec<&str> = container
        .options()
        .map(|(_, word)| word)
        .filter(|word| word.starts_with('-'))
        .collect();
    let switches = if switches.is_empty() {
        "none".to_owned()
    } else {
        switches.join(" ")
    };
    let finding = DOCKER_STDIN
        .error(message)
        .evidence(format!("the options before the image are: {switches}"));
    Some(finding.fix(fix).change(command.change(launch, edits)))
}

/// What is left of an option such as `-itd` without its `t` and `d`.
fn without_unwanted(option: &str) -> Vec<String> {
    let letters_end = option
        .find(|c| !"-itdPq".contains(c))
        .unwrap_or(option.len());
    let (letters, rest) = option.split_at(letters_end);
    let kept = letters.replace(['t', 'd'], "") + rest.trim_start_matches("=true");
    if option.starts_with("--") || kept == "-" {
        Vec::new()
    } else {
        vec![kept]
    }
}

fn variables(launch: &Launch, container: &Container) -> Option<Finding> {
    let stranded: Vec<&str> = launch
        .declared
        .iter()
        .map(String::as_str)
        .filter(|name| !is_for_engine(name) && !is_used(launch, container, name))
        .collect();
    // Such a word is likely to be a secret, so it is counted and never shown.
    let has_bare_value = container
        .variables()
        .iter()
        .any(|given| is_bare_value(launch, given));
    let mut finding = if !stranded.is_empty() {
        let remedy = pass_in(launch, container, &stranded);
        DOCKER_ENV
            .warning(format!(
                "the container does not get {}",
                quoted_list(&stranded)
            ))
            .evidence(
                "a variable of the entry goes to the engine's command, and no `-e` passes it on",
            )
            .fix(remedy.summary)
            .change(remedy.change)
    } else if has_bare_value {
        DOCKER_ENV
            .warning("`-e` is given a value where it needs a name")
            .fix("Write `-e NAME=value`")
    } else {
        return None;
    };
    if has_bare_value {
        finding = finding.evidence("one `-e` is followed by neither NAME nor NAME=value");
    }
    Some(finding)
}

fn is_for_engine(name: &str) -> bool {
    let name = name.to_uppercase();
    ENGINE_VARIABLES.contains(&name.as_str())
        || ENGINE_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

fn is_used(launch: &Launch, container: &Container, name: &str) -> bool {
    container.may_pass(name)
        || launch
            .args
            .iter()
            .any(|arg| arg.contains(&format!("${name}")))
}

/// Whether what follows a `-e` is a value with no name.
fn is_bare_value(launch: &Launch, given: &str) -> bool {
    !given.contains(['=', '$'])
        && !launch.env.contains_key(given)
        && given.contains(char::is_lowercase)
}
