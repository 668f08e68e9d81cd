//! Spinners and questions, when there is a terminal to show them on.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    time::Duration,
};

use crate::{
    engine::Console,
    redact::{Clean, Redactor},
    rules::Investigation,
    session::Monitor,
};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// All the spinners of one run.
pub(crate) struct Terminal {
    spinners: Option<MultiProgress>,
    servers: usize,
    started: Cell<usize>,
    calls: Calls,
}

/// Whether the user may be asked to choose a tool to call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Calls {
    MayOffer,
    OnlyNamed,
}

/// One server's spinner. It disappears when dropped.
pub(crate) struct ProgressLine<'a> {
    terminal: &'a Terminal,
    spinner: Option<ProgressBar>,
}

impl Terminal {
    pub(crate) fn new(servers: usize, calls: Calls) -> Self {
        Self {
            spinners: io::stderr().is_terminal().then(MultiProgress::new),
            servers,
            started: Cell::new(0),
            calls,
        }
    }

    /// For a command that shows no progress and offers no choice.
    pub(crate) fn silent() -> Self {
        Self {
            spinners: None,
            servers: 1,
            started: Cell::new(0),
            calls: Calls::OnlyNamed,
        }
    }

    pub(crate) fn line_for(&self, investigation: &Investigation) -> ProgressLine<'_> {
        self.started.set((self.started.get() + 1).min(self.servers));
        let spinner = self.spinners.as_ref().map(|spinners| {
            let mut redactor = Redactor::default();
            redactor.learn_target(&investigation.target);
            let name = redactor
                .excerpt(&investigation.target.name, 30)
                .replace('\n', " ");
            let count = if self.servers > 1 {
                format!("[{}/{}] ", self.started.get(), self.servers)
            } else {
                String::new()
            };
            let style = ProgressStyle::with_template("{spinner} {prefix}: {msg} ({elapsed})");
            let spinner = ProgressBar::new_spinner()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            let spinner = spinners.add(
                spinner
                    .with_prefix(count + &name)
                    .with_finish(ProgressFinish::AndClear),
            );
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        ProgressLine {
            terminal: self,
            spinner,
        }
    }

    fn paused<T>(&self, speak: impl FnOnce() -> T) -> T {
        match &self.spinners {
            Some(spinners) => spinners.suspend(speak),
            None => speak(),
        }
    }
}

impl Monitor for ProgressLine<'_> {
    fn progress(&self, waiting_for: &str) {
        self.spinner
            .iter()
            .for_each(|spinner| spinner.set_message(format!("waiting for {waiting_for}")));
    }
}

impl Console for ProgressLine<'_> {
    fn show_login_page(&self, url: &str) {
        let text = format!("To log in, open this page in a browser on this machine:\n{url}");
        self.terminal
            .paused(|| _ = writeln!(io::stderr(), "{text}"));
    }

    fn can_ask(&self) -> bool {
        self.terminal.calls == Calls::MayOffer && self.terminal.servers == 1 && is_interactive()
    }

    fn choose_tool(&self, names: &[Clean]) -> Option<usize> {
        let choices: String = (1..)
            .zip(names)
            .map(|(number, name)| format!("  {number}  {}\n", name.replace('\n', " ")))
            .collect();
        let question = format!(
            "These tools look read-only, though only the server says so:\n{choices}Call one? Its \
             number, or Enter for none: "
        );
        self.terminal
            .paused(|| ask(&question))
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
    }
}

/// Whether a person is there to answer.
pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal() && std::env::var_os("CI").is_none()
}

/// Asks a question whose default answer is no.
pub(crate) fn confirm(question: &str) -> bool {
    matches!(
        ask(&format!("{question} [y/N] ")).to_lowercase().as_str(),
        "y" | "yes"
    )
}

fn ask(question: &str) -> String {
    _ = write!(io::stderr(), "{question}");
    super::runtime::read_line().trim().to_owned()
}
