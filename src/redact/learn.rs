//! Finding out which secrets a check involves, so that they are masked wherever they turn up.

use std::sync::Arc;

use super::{Redactor, known::SecretCertainty};
use crate::{
    base::{
        Host,
        secrets::{
            PrivateKind, Secret, credentials_in, given,
            names::{self, Hint},
            secrets_in,
            text::is_alphanumeric_or,
            values,
        },
    },
    evidence::{Event, Evidence, Run, http::HttpEvent},
    mcp::Operation,
    target::{Launch, Target},
};

impl Redactor {
    /// Learns every credential that was given to the server or seen on the way.
    pub(crate) fn learn(&mut self, evidence: &Evidence, operations: &[Operation]) {
        self.learn_given(evidence, operations);
        self.learn_seen(evidence);
    }

    /// What a trial changes is our own advice, or made of what the user gave, so none of it is
    /// hidden anew.
    pub(crate) fn learn_trial(&mut self, evidence: &Evidence) {
        self.learn_credentials(evidence);
        self.learn_seen(evidence);
    }

    fn learn_seen(&mut self, evidence: &Evidence) {
        if let Some(origin) = &evidence.target.origin {
            self.learn_file(&origin.text);
        }
        for run in &evidence.runs {
            self.learn_run(run);
        }
        for event in evidence.web.probes.iter().flat_map(|(_, events)| events) {
            self.learn_http(event);
        }
    }

    /// Learns only what came from the user's side.
    pub(crate) fn learn_given(&mut self, evidence: &Evidence, operations: &[Operation]) {
        self.learn_credentials(evidence);
        self.hide_given(evidence, operations);
    }

    fn learn_credentials(&mut self, evidence: &Evidence) {
        self.learn_credentials_of(&evidence.target);
        let configured = evidence
            .config
            .iter()
            .flat_map(|facts| facts.named_values());
        for (name, value) in configured {
            self.learn_pair(&name, &value);
        }
        for (name, value) in evidence.oauth.secrets() {
            self.learn_secret(name, value);
        }
    }

    pub(crate) fn learn_target(&mut self, target: &Target) {
        self.learn_credentials_of(target);
        self.hide_target(target);
    }

    fn learn_credentials_of(&mut self, target: &Target) {
        // The first name that a value is learnt under is the one that findings use, so the most
        // specific go first.
        if let Some(launch) = target.launch() {
            let own = launch.env.iter().filter(|(name, value)| {
                target.host.env.get(*name) != Some(value) || launch.declared.contains(*name)
            });
            for (name, value) in own {
                self.learn_pair(name, value);
            }
        }
        self.learn_host(&target.host);
        if let Some(launch) = target.launch() {
            self.learn_arguments(launch);
        }
        if let Some(remote) = target.remote() {
            for (name, value) in &remote.headers {
                self.learn_pair(name, value);
            }
            self.learn_pair("the URL", remote.url.as_str());
            for address in remote.entry_provider.addresses() {
                self.learn_pair("the provider's URL", address);
            }
            for (name, value) in remote.logins().flat_map(|login| login.secrets()) {
                self.learn_secret(name, value);
            }
        }
    }

    /// Learns the home folder and the shell's secret variables.
    pub(crate) fn learn_host(&mut self, host: &Host) {
        if let Some(home) = &host.home {
            self.folders.add(home, PrivateKind::Home);
        }
        // All the servers of a run have the same shell.
        if self.shell != host.env {
            self.shell.clone_from(&host.env);
            for (name, value) in &host.env {
                self.learn_pair(name, value);
            }
            self.hide_shell(&host.env);
        }
    }

    /// Learns one secret. `name` says where it came from, such as the variable that held it.
    pub(crate) fn learn_secret(&mut self, name: &str, value: &str) {
        let value = values::without_scheme(value.trim());
        if !value.is_empty() {
            self.known
                .add(SecretCertainty::Named(name.to_owned()), value);
        }
    }

    /// Learns what is secret in a variable, header, option or field, if anything is.
    pub(crate) fn learn_pair(&mut self, name: &str, value: &str) {
        for secret in secrets_in(name, value) {
            match secret {
                Secret::Sure(value) => self
                    .known
                    .add(SecretCertainty::Named(name.to_owned()), &value),
                Secret::Possible(value) => self.known.add(SecretCertainty::Suspected, &value),
            }
        }
    }

    /// Learns the credentials that stand out in a text, since a report may quote one without what
    /// gave it away.
    pub(crate) fn learn_text(&mut self, text: &str) {
        self.learn_pieces([text]);
    }

    /// The same as [`Self::learn_text`], but once for each file however often it is called.
    pub(crate) fn learn_file(&mut self, text: &Arc<str>) {
        if !self.files.iter().any(|file| Arc::ptr_eq(file, text)) {
            self.files.push(text.clone());
            self.learn_pieces(overlapping_pieces(text));
        }
    }

    fn learn_pieces<'t>(&mut self, pieces: impl IntoIterator<Item = &'t str>) {
        // A log can hold any number of session ids, and each is masked where it stands anyway.
        const MOST: usize = 1000;
        let credentials = pieces.into_iter().flat_map(|piece| {
            let found = credentials_in(piece).into_iter();
            found.map(|found| &piece[found.span])
        });
        let telling = credentials.filter(|value| values::is_unlike_a_word(value));
        for value in telling.take(MOST) {
            self.known.add(SecretCertainty::Suspected, value);
        }
    }

    fn learn_arguments(&mut self, launch: &Launch) {
        // In a line for a shell, a variable's value ends with its word.
        let script = launch.inline_script().map(|(script, _)| script);
        let words = launch.words().flat_map(|word| {
            if word == launch.program || script.as_deref() == Some(word) {
                given::shell_words(word).collect()
            } else {
                vec![word]
            }
        });
        let mut option = "";
        for word in words {
            if let Some((name, value)) = named_argument(word) {
                self.learn_pair(name, value);
            } else if option.starts_with('-') && !option.contains('=') && !word.starts_with("--") {
                self.learn_pair(option, word);
            }
            self.learn_pair("an argument", word);
            option = word;
        }
    }

    fn learn_run(&mut self, run: &Run) {
        self.learn_text(&run.stderr.text());
        for event in run.iter() {
            match event {
                Event::Http(http) => self.learn_http(http),
                Event::Malformed(malformed) => self.learn_text(&malformed.text),
                _ => {}
            }
        }
    }

    fn learn_http(&mut self, event: &HttpEvent) {
        if let HttpEvent::Request { headers, .. } | HttpEvent::Response { headers, .. } = event {
            // Ids and ETags look like keys, so here only a header's name counts.
            for (name, value) in headers
                .iter()
                .filter(|(name, _)| names::hint(name.as_str()) != Hint::Ordinary)
            {
                self.learn_pair(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
            }
        } else if let HttpEvent::Body(text) = event {
            self.learn_text(text);
        }
    }
}

/// `--name=value`, `NAME=value` or `Name: value`.
fn named_argument(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once(['=', ':'])?;
    let is_name = name.bytes().all(|byte| is_alphanumeric_or(byte, b"_-."));
    // With no space after the colon it is an image's tag or a host's port, unless it is clearly a
    // header.
    let is_tag = word[name.len()..].starts_with(':')
        && !value.starts_with(' ')
        && !name.contains(char::is_uppercase);
    (is_name && !is_tag && !value.is_empty()).then_some((name, value))
}

/// A search decodes its text several times over, which is too much memory for a large file. Each
/// credential is whole in some piece.
fn overlapping_pieces(text: &str) -> impl Iterator<Item = &str> {
    const STEP: usize = 1 << 20;
    const OVERLAP: usize = 32 << 10;

    (0..text.len()).step_by(STEP).map(|start| {
        let end = text.floor_char_boundary(start + STEP + OVERLAP);
        &text[text.floor_char_boundary(start)..end]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_across_the_end_of_a_piece_is_whole_in_one() {
        let padding = "é".repeat((1 << 19) - 2);
        let text = format!("{padding}straddles{padding}last");
        for word in ["straddles", "last"] {
            assert!(overlapping_pieces(&text).any(|piece| piece.contains(word)));
        }
        assert!(overlapping_pieces(&text).all(|piece| piece.len() < text.len()));
    }
}
