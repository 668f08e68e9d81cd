//! The one question, at a terminal, about every gate that can be foreseen.

mod question;
mod request;

use std::collections::HashMap;

use self::request::{Request, ServerId};
use super::console;
use crate::{policy::consent::Consent, rules::Investigation};

/// Remembers the answer for each server, so that the check after a fix does not ask again.
#[derive(Default)]
pub(crate) struct Approval {
    answers: HashMap<ServerId, Answer>,
    /// Whether the user has let no server start, and so is asked nothing more.
    is_refused: bool,
}

enum Answer {
    Granted(Vec<Consent>),
    LeftOut,
}

impl Approval {
    pub(crate) fn settle(&mut self, targets: &mut [Investigation]) {
        if !console::is_interactive() || self.is_refused {
            return;
        }
        let requests: Vec<Vec<Request>> = targets.iter().map(Request::all_of).collect();
        let open = requests.iter().flatten().filter(|it| self.is_open(it));
        let open: Vec<&Request> = open.collect();
        if !open.is_empty() {
            let chosen = question::ask(&open, targets);
            self.is_refused = chosen.is_empty() && self.answers.is_empty();
            self.remember(&open, &chosen);
        }
        for (investigation, requests) in targets.iter_mut().zip(&requests) {
            let id = ServerId::of(&investigation.target);
            if let Some(own) = requests.iter().find(|it| it.id == id && self.permits(it)) {
                own.grant(&mut investigation.options.allow);
            }
        }
    }

    /// `chosen` has indices into `asked`, in order.
    fn remember(&mut self, asked: &[&Request], chosen: &[usize]) {
        for (index, request) in asked.iter().enumerate() {
            let answer = match chosen.binary_search(&index) {
                Ok(_) => Answer::Granted(request.consents.clone()),
                Err(_) => Answer::LeftOut,
            };
            self.answers.insert(request.id.clone(), answer);
        }
    }

    fn is_open(&self, request: &Request) -> bool {
        !matches!(self.answers.get(&request.id), Some(Answer::LeftOut)) && !self.permits(request)
    }

    fn permits(&self, request: &Request) -> bool {
        let Some(Answer::Granted(granted)) = self.answers.get(&request.id) else {
            return false;
        };
        let mut needed = request.consents.iter();
        needed.all(|needed| is_covered(needed, granted))
    }
}

/// Whether what the user granted a server extends to what it needs after a fix.
fn is_covered(needed: &Consent, granted: &[Consent]) -> bool {
    let mut granted = granted.iter();
    match needed {
        Consent::Entry {
            project_file: None, ..
        } => true,
        Consent::Entry { project_file, .. } => granted.any(
            |it| matches!(it, Consent::Entry { project_file: seen, .. } if seen == project_file),
        ),
        Consent::Install(_) => granted.any(|it| matches!(it, Consent::Install(_))),
        Consent::Host(_) => granted.any(|it| it == needed),
    }
}
