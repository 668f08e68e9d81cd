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
        let spinners = if io::stderr().is_terminal() {
            Some(MultiProgress::new())
        } else {
            None
        };
        Self {
            spinners,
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
        let spinner = self
            .spinners
            .as_ref()
            .map(|spinners| add_spinner(spinners, self.label(investigation)));
        ProgressLine {
            terminal: self,
            spinner,
        }
    }

    /// The server's name, after its number if there are several.
    fn label(&self, investigation: &Investigation) -> String {
        let mut redactor = Redactor::default();
        redactor.learn_target(&investigation.target);
        let name = redactor
            .excerpt(&investigation.target.name, 30)
            .replace('\n', " ");
        if self.servers > 1 {
            format!("[{}/{}] {name}", self.started.get(), self.servers)
        } else {
            name
        }
    }

    fn paused<T>(&self, speak: impl FnOnce() -> T) -> T {
        match &self.spinners {
            Some(spinners) => spinners.suspend(speak),
            None => speak(),
        }
    }
}

fn add_spinner(spinners: &MultiProgress, label: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix}: {msg} ({elapsed})")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner()
        .with_style(style)
        .with_prefix(label)
        .with_finish(ProgressFinish::AndClear);
    let spinner = spinners.add(spinner);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

impl Monitor for ProgressLine<'_> {
    fn progress(&self, waiting_for: &str) {
        if let Some(spinner) = &self.spinner {
            spinner.set_message(format!("waiting for {waiting_for}"));
        }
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
        let answer = self.terminal.paused(|| ask(&question));
        let number: usize = answer.parse().ok()?;
        number.checked_sub(1)
    }
}

/// Whether a person is there to answer.
pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal() && std::env::var_os("CI").is_none()
}

/// Asks a question whose default answer is no.
pub(crate) fn confirm(question: &str) -> bool {
    let answer = ask(&format!("{question} [y/N] ")).to_lowercase();
    answer == "y" || answer == "yes"
}

fn ask(question: &str) -> String {
    _ = write!(io::stderr(), "{question}");
    super::runtime::read_line().trim().to_owned()
}
