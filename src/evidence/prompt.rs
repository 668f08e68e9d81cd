//! A server that asks a person for something, and takes the client's request for the answer.

use super::{Event, Exit, FramingError, Run};

/// How far from the end of the output a question is looked for. A server may go on after it is
/// answered.
const LAST_LINES: usize = 5;
/// A question that is repeated within one line is no longer than this.
const LONGEST_REPEAT: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
enum PromptPosition {
    /// The last line, with no newline after it: the cursor waits there.
    Unfinished,
    Last,
    Earlier,
}

/// Output that reads as a question. It may be no more than a line of a log.
#[derive(Clone, Debug)]
pub(crate) struct Question {
    stream: &'static str,
    text: String,
    /// How often it has been printed.
    pub times: usize,
}

impl Question {
    fn at_end_of(stream: &'static str, output: &str) -> Option<Self> {
        let output = anstream::adapter::strip_str(output).to_string();
        let last = if output.ends_with('\n') {
            PromptPosition::Last
        } else {
            PromptPosition::Unfinished
        };
        let lines = output
            .trim_end()
            .lines()
            .filter(|line| !line.starts_with('{'));
        let line = find_question(lines, last)?;
        let text = without_repeats(&line).to_owned();
        Some(Self {
            stream,
            times: output.matches(&text).count(),
            text,
        })
    }

    /// Whether its words ask for something, and not only its punctuation.
    pub(crate) fn is_explicit(&self) -> bool {
        let text = self.text.to_lowercase();
        is_question(&text, PromptPosition::Earlier) || names_credential(&text)
    }

    /// Whether it may be the `>` of a command loop, which a healthy server can print for each
    /// message.
    pub(crate) fn may_be_command_prompt(&self) -> bool {
        !self.is_explicit() && !self.text.ends_with([':', '?', '：', '？'])
    }

    /// As a line of evidence.
    pub(crate) fn describe(&self) -> String {
        format!("{}: {}", self.stream, self.text)
    }
}

impl Run {
    /// The question at the end of what the process has written so far.
    pub(crate) fn open_question(&self) -> Option<Question> {
        Question::at_end_of("stderr", &self.stderr.text())
            .or_else(|| Question::at_end_of("stdout", &self.early_stdout.text()))
    }

    /// What the process had asked when the wait for it ended.
    pub(crate) fn question(&self) -> Option<Question> {
        for event in self.iter() {
            if let Event::Asked(question) = event {
                return Some(question.clone());
            }
        }
        // A recording has only the lines of stdout, without their endings. A prompt leaves a space
        // for the answer.
        let noise = self
            .malformed()
            .filter(|line| line.error == FramingError::Noise);
        let lines = noise
            .map(|line| line.text.as_str())
            .collect::<Vec<_>>()
            .join("\n");
        let ending = if lines.ends_with(' ') { "" } else { "\n" };
        Question::at_end_of("stdout", &(lines + ending))
    }

    /// The question, if the process also behaved as only one does that waits for the answer.
    /// To fail when stdin ends is not enough: so does many a slow server.
    pub(crate) fn prompt(&self) -> Option<Question> {
        let question = self.question()?;
        let asked_for_each_line = self
            .iter()
            .any(|event| matches!(event, Event::AskedForEachLine));
        if self.went_idle() || asked_for_each_line || self.asked_again_after_pause(&question) {
            return Some(question);
        }
        None
    }

    /// Whether it stopped reading to look at an answer, as `sudo` does, and then came back to ask
    /// for another.
    fn asked_again_after_pause(&self, question: &Question) -> bool {
        let Some(last_look) = self.observed() else {
            return false;
        };
        if last_look.activity.is_some() || last_look.has_stopped_reading || question.times < 2 {
            return false;
        }
        let has_paused = self
            .iter()
            .any(|event| matches!(event, Event::Observed(state) if state.has_stopped_reading));
        let has_failed = self
            .iter()
            .any(|event| matches!(event, Event::Exited(Exit::Code(code)) if *code != 0));
        has_paused && (has_failed || self.has_asked_once_for_each_line(question))
    }

    /// Whether the question came at the start, after the request, and after each message that was
    /// sent ahead.
    pub(crate) fn has_asked_once_for_each_line(&self, question: &Question) -> bool {
        question.times == 2 + self.sent_ahead().count()
    }

    /// A question that a process printed before it read the request and died, as a line of
    /// evidence.
    pub(crate) fn fatal_prompt(&self) -> Option<String> {
        if self.observed()?.read_request != Some(true) {
            return None;
        }
        // Its complaint about the answer comes last, so only unmistakable wording counts.
        let stderr = self.stderr.text();
        if let Some(text) = find_question(stderr.trim_end().lines(), PromptPosition::Earlier) {
            return Some(format!("stderr: {text}"));
        }
        let lines: Vec<&str> = self.malformed().map(|line| line.text.as_str()).collect();
        let text = find_question(lines.into_iter(), PromptPosition::Earlier)?;
        Some(format!("stdout: {text}"))
    }
}

/// Unfinished prompts run together on one line, which then ends as it begins.
fn without_repeats(line: &str) -> &str {
    let marks = line
        .char_indices()
        .take(LONGEST_REPEAT)
        .filter(|(_, c)| !c.is_alphanumeric() && !c.is_whitespace());
    let mut beginnings = marks.filter_map(|(index, mark)| line.get(..index + mark.len_utf8()));
    beginnings
        .find(|beginning| line.ends_with(beginning))
        .unwrap_or(line)
}

fn find_question<'a>(
    lines: impl DoubleEndedIterator<Item = &'a str>,
    last: PromptPosition,
) -> Option<String> {
    let mut position = last;
    for line in lines.rev().take(LAST_LINES) {
        let plain = anstream::adapter::strip_str(line).to_string();
        if is_question(&plain.trim().to_lowercase(), position) {
            return Some(plain.trim().to_owned());
        }
        position = PromptPosition::Earlier;
    }
    None
}

fn is_question(line: &str, position: PromptPosition) -> bool {
    const CHOICES: [&str; 6] = [
        "y/n",
        "yes/no",
        "? (y)",
        "press enter",
        "press return",
        "press any key",
    ];
    const BEGINNINGS: [&str; 5] = [
        "password",
        "passphrase",
        "enter ",
        "please enter ",
        "[sudo] ",
    ];
    const VERBS: [&str; 6] = ["enter", "type", "input", "paste", "provide", "confirm"];
    if CHOICES.iter().any(|choice| line.contains(choice)) {
        return true;
    }
    if line.contains(':')
        && BEGINNINGS
            .iter()
            .any(|beginning| line.starts_with(beginning))
    {
        return true;
    }
    let is_request = words(line).take(3).any(|word| VERBS.contains(&word));
    match position {
        PromptPosition::Earlier => false,
        _ if line.ends_with(['?', '？']) => true,
        PromptPosition::Unfinished => {
            line.ends_with([':', '>', ']', ')', '：', '›'])
                || line.starts_with("? ")
                || names_credential(line)
        }
        PromptPosition::Last if line.ends_with(':') => is_request || names_credential(line),
        PromptPosition::Last => names_credential(line) && (is_request || words(line).count() == 1),
    }
}

fn names_credential(line: &str) -> bool {
    const NAMES: [&str; 11] = [
        "password",
        "passphrase",
        "passcode",
        "pin",
        "otp",
        "secret",
        "username",
        "login",
        "token",
        "key",
        "code",
    ];
    words(line).any(|word| NAMES.contains(&word))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
