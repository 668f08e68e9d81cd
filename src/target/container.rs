//! A `docker run` or `docker exec` command line, or Podman's.

use super::{
    Command, Launch,
    runners::{ENGINE_GRAMMAR, ENGINES},
};

#[derive(Clone, Debug)]
pub(crate) struct Container {
    pub command: Command,
    /// The position of `run` or `exec`.
    pub verb: usize,
    /// The position of the image, or of the container's name. The options stand between the two.
    pub image: usize,
}

/// Why a container's stdin and stdout cannot carry MCP.
#[derive(Clone, Copy, Debug)]
pub(crate) enum StreamFault {
    Detached,
    Terminal,
    NoStdin,
}

const SHORT_SWITCHES: &str = "itdPqD";

impl Container {
    pub(crate) fn of(launch: &Launch) -> Option<Self> {
        Self::read(&Command::main(launch))
    }

    pub(crate) fn read(command: &Command) -> Option<Self> {
        if !ENGINES.split('|').any(|engine| engine == command.name()) {
            return None;
        }
        let words: Vec<&str> = command.words().collect();
        let arguments = ENGINE_GRAMMAR
            .parse(&words, &["run|exec"])
            .or_else(|| ENGINE_GRAMMAR.parse(&words, &["container", "run|exec"]))?;
        Some(Self {
            command: command.clone(),
            verb: arguments.verb,
            image: arguments.first_operand()?,
        })
    }

    pub(crate) fn options(&self) -> impl Iterator<Item = (usize, &str)> {
        self.command
            .from(self.verb + 1)
            .take_while(|(position, _)| *position < self.image)
    }

    pub(crate) fn values(&self, names: &[&str]) -> Vec<(usize, &str)> {
        self.command.values(names, self.verb + 1..self.image)
    }

    pub(crate) fn has(&self, long: &str) -> bool {
        self.options()
            .any(|(_, word)| word.split('=').next() == Some(long))
    }

    /// The position of a switch that is on, in its long form or among short ones such as `-it`.
    pub(crate) fn switch(&self, short: char, long: &str) -> Option<usize> {
        self.options()
            .find(|(_, word)| turns_on(word, short, long))
            .map(|(position, _)| position)
    }

    pub(crate) fn stream_fault(&self) -> Option<StreamFault> {
        if self.switch('d', "--detach").is_some() {
            Some(StreamFault::Detached)
        } else if self.switch('t', "--tty").is_some() {
            Some(StreamFault::Terminal)
        } else if self.switch('i', "--interactive").is_none() {
            Some(StreamFault::NoStdin)
        } else {
            None
        }
    }

    /// What is given to `-e`: `NAME` or `NAME=value`.
    pub(crate) fn variables(&self) -> Vec<&str> {
        let attached = self
            .options()
            .filter_map(|(_, word)| word.strip_prefix("-e"));
        let attached = attached.filter(|rest| !rest.is_empty() && !rest.starts_with('='));
        self.values(&["-e", "--env"])
            .into_iter()
            .map(|(_, value)| value)
            .chain(attached)
            .collect()
    }

    /// Whether the variable `name` is named on the command line, or may be in a file of variables.
    pub(crate) fn may_pass(&self, name: &str) -> bool {
        self.has("--env-file")
            || self
                .variables()
                .iter()
                .any(|given| given.split('=').next() == Some(name))
    }
}

/// Whether `word` turns on the switch with these two spellings.
fn turns_on(word: &str, short: char, long: &str) -> bool {
    let word = word.strip_suffix("=true").unwrap_or(word);
    if word == long {
        return true;
    }
    if word.ends_with("=false") {
        return false;
    }
    let letters = word.strip_prefix('-').unwrap_or_default();
    letters
        .chars()
        .take_while(|c| SHORT_SWITCHES.contains(*c))
        .any(|c| c == short)
}
