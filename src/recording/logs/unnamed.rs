//! Stderr that a log marks only with the name of a program, which several servers may share.

use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};

const MOST_LINES: usize = 500;
const LINE_BYTES: usize = 4096;
/// How long before a client reports a server's end that server may have written its last words.
const LAST_WORDS: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default)]
pub(super) struct UnnamedStderr {
    lines: VecDeque<Line>,
}

struct Line {
    program: String,
    time: Option<Timestamp>,
    text: String,
}

impl UnnamedStderr {
    pub(super) fn push(&mut self, program: &str, time: Option<&str>, text: &str) {
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
        }
        // A line is never cut, since half of a secret would not be masked.
        if program.len() + text.len() <= LINE_BYTES {
            self.lines.push_back(Line {
                program: program.to_owned(),
                time: time.and_then(|time| time.parse().ok()),
                text: text.to_owned(),
            });
        }
    }

    /// Takes out what the program that wrote last has written shortly before `time`.
    pub(super) fn take_last_words(&mut self, time: Option<&str>) -> String {
        let now = time.and_then(|time| time.parse::<Timestamp>().ok());
        self.lines.retain(|line| match (line.time, now) {
            (Some(then), Some(now)) => then.duration_until(now) <= LAST_WORDS,
            _ => true,
        });
        let program = self.lines.back().map(|line| line.program.clone());
        let mut words = String::new();
        self.lines.retain(|line| {
            let is_taken = Some(&line.program) == program.as_ref();
            if is_taken {
                words.extend([&line.text, "\n"]);
            }
            !is_taken
        });
        words
    }
}
