//! What a log says of a start, beside its events: the command, and which start it was.

use crate::{
    base::{Host, Platform},
    clients::{Profile, log::StatusList},
    evidence::Note,
    target::{Endpoint, Launch, Target},
};

/// The text in it is as the log has it, unmasked.
#[derive(Clone, Debug, Default)]
pub(crate) struct StartFacts {
    pub server: String,
    /// The client that wrote the log. `None` for pasted stderr.
    pub client: Option<&'static Profile>,
    /// The list that it is a row of, if it is from no log.
    pub list: Option<&'static StatusList>,
    /// The program and its arguments, if the log gives them.
    pub command: Vec<String>,
    /// The folders of the `PATH` that the server was given, if the log gives them.
    pub path: Vec<String>,
    /// When the attempt began, as the log writes it.
    pub time: Option<String>,
    /// The client announces its starts, and the log has lost this one's, as a rotated log does.
    pub lacks_beginning: bool,
    /// How often the log shows the server answering after its last stderr.
    pub answers_since_stderr: usize,
}

impl StartFacts {
    pub(super) fn target(&self, host: &Host) -> Target {
        let is_windows = self
            .path
            .iter()
            .chain(&self.command)
            .any(|word| word.get(1..3) == Some(":\\"));
        let platform = if is_windows {
            Platform::Windows
        } else {
            host.platform
        };
        let host = Host {
            platform,
            ..host.clone()
        };
        Target {
            client: self.client,
            ..Target::new(&self.server, self.endpoint(platform), host)
        }
    }

    /// The `PATH` that the server was given, as a variable has it.
    pub(crate) fn path_variable(&self, platform: Platform) -> Option<String> {
        let path = self.path.join(&platform.path_separator().to_string());
        Some(path).filter(|path| !path.is_empty())
    }

    /// Which attempt this is, after so many `earlier` ones.
    pub(super) fn scope(&self, earlier: usize) -> Option<Note> {
        let client = self.client?;
        if let Some(list) = self.list {
            return Some(Note::Scope {
                summary: format!("this is one row of `{}`", list.command),
                details: Vec::new(),
            });
        }
        let which = match earlier {
            0 => "the only attempt".to_owned(),
            earlier => format!("the latest of {} attempts", earlier + 1),
        };
        let when = self.time.as_ref().map(|time| format!(", at {time}"));
        let mut details = Vec::new();
        if !self.path.is_empty() {
            details.push(format!("PATH: {}", self.path.join(", ")));
        }
        Some(Note::Scope {
            summary: format!(
                "this is {which} in {}'s log{}",
                client.name,
                when.unwrap_or_default()
            ),
            details,
        })
    }

    /// What cannot be known of it.
    pub(super) fn omission(&self) -> Option<Note> {
        let omits = match self.list {
            Some(list) => list.omits,
            None => self.client?.log.as_ref()?.omits?,
        };
        Some(Note::Omission(omits))
    }

    fn endpoint(&self, platform: Platform) -> Endpoint {
        let Some((program, args)) = self.command.split_first() else {
            return Endpoint::Absent;
        };
        let path = self
            .path_variable(platform)
            .map(|path| ("PATH".to_owned(), path));
        Endpoint::Command(Launch {
            program: program.clone(),
            args: args.to_vec(),
            env: path.into_iter().collect(),
            ..Launch::default()
        })
    }
}
