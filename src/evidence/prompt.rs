//! A server that asks a person for something, and takes the client's request for the answer.

use super::{Event, Exit, Flaw, Run};

/// How far from the end of the output a question is looked for. A server may go on after it is answered.
const LAST_LINES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// The last line, with no newline after it: the cursor waits there.
    Unfinished,
    Last,
    Earlier,
}

pub struct Question {
    stream: &'static str,
    text: String,
}

impl Run {
    /// Records a question at the end of stderr, before the server's reaction to being ended is added to it.
    pub fn note_question_on_stderr(&mut self) {
        let log = self.stderr.text();
        let last = if log.ends_with('\n') { Position::Last } else { Position::Unfinished };
        if let Some(text) = find_question(log.trim_end().lines(), last) {
            self.push(Event::AskedOnStderr(text));
        }
    }

    /// What the silent process printed that reads as a question. It may be no more than a line of its log.
    pub fn question(&self) -> Option<Question> {
        for event in self.iter() {
            if let Event::AskedOnStderr(text) = event {
                return Some(Question { stream: "stderr", text: text.clone() });
            }
        }
        let noise = self.malformed().filter(|line| line.flaw == Flaw::Noise);
        let lines: Vec<&str> = noise.map(|line| line.text.as_str()).collect();
        // A line of stdout is recorded without its ending, but a prompt leaves a space for the answer.
        let last = if lines.last()?.ends_with(' ') { Position::Unfinished } else { Position::Last };
        Some(Question { stream: "stdout", text: find_question(lines.into_iter(), last)? })
    }

    /// The question as a line of evidence, if the process also behaved as one does that waits for the answer:
    /// it slept on its input, asked again, or failed when its input ended.
    pub fn prompt(&self) -> Option<String> {
        let Question { stream, text } = self.question()?;
        let has_failed = self.iter().any(|event| matches!(event, Event::Exited(Exit::Code(code)) if *code != 0));
        let is_unseen = self.observed().is_none_or(|state| state.activity.is_none() && !state.has_stopped_reading);
        let has_reacted = is_unseen && (has_failed || self.times_printed(&text) > 1);
        (self.went_idle() || has_reacted).then(|| format!("{stream}: {text}"))
    }

    /// A question that a process printed before it read the request and died, as a line of evidence.
    pub fn fatal_prompt(&self) -> Option<String> {
        if self.observed()?.read_request != Some(true) {
            return None;
        }
        // Its complaint about the answer comes last, so only unmistakable wording counts.
        if let Some(text) = find_question(self.stderr.text().trim_end().lines(), Position::Earlier) {
            return Some(format!("stderr: {text}"));
        }
        let lines: Vec<&str> = self.malformed().map(|line| line.text.as_str()).collect();
        Some(format!("stdout: {}", find_question(lines.into_iter(), Position::Earlier)?))
    }

    fn times_printed(&self, line: &str) -> usize {
        // Unfinished prompts run together, so the question is the line up to its first mark.
        let question = line.split_inclusive([':', '?']).next().unwrap_or(line);
        let is_repeated_in_line = line.replace(question, "").trim().is_empty();
        let text = if is_repeated_in_line { question } else { line };
        let on_stdout: usize = self.malformed().map(|line| line.text.matches(text).count()).sum();
        on_stdout + self.stderr.text().matches(text).count()
    }
}

fn find_question<'a>(lines: impl DoubleEndedIterator<Item = &'a str>, last: Position) -> Option<String> {
    let mut position = last;
    for line in lines.rev().take(LAST_LINES) {
        let plain = anstream::adapter::strip_str(line).to_string();
        if is_question(&plain.trim().to_lowercase(), position) {
            return Some(plain.trim().to_owned());
        }
        position = Position::Earlier;
    }
    None
}

fn is_question(line: &str, position: Position) -> bool {
    const CHOICES: [&str; 6] = ["y/n", "yes/no", "? (y)", "press enter", "press return", "press any key"];
    const OPENINGS: [&str; 5] = ["password", "passphrase", "enter ", "please enter ", "[sudo] "];
    const SUBJECTS: [&str; 9] =
        ["password", "passphrase", "passcode", "enter ", "username", "login", "token", " key", " code"];
    if CHOICES.iter().any(|choice| line.contains(choice)) {
        return true;
    }
    if line.contains(':') && OPENINGS.iter().any(|opening| line.starts_with(opening)) {
        return true;
    }
    match position {
        Position::Unfinished => line.ends_with([':', '?', '>', ']', ')', '：', '？', '›']) || line.starts_with("? "),
        Position::Last => {
            line.ends_with(['?', '？']) || line.ends_with(':') && SUBJECTS.iter().any(|subject| line.contains(subject))
        }
        Position::Earlier => false,
    }
}
