//! Spinners and questions, when there is a terminal to show them on.

mod board;

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    time::Duration,
};

use self::board::Board;
use crate::{
    engine::Console,
    redact::{Clean, Redactor},
    rules::Investigation,
    session::Monitor,
};
use dialoguer::{
    Input, MultiSelect,
    console::{Term, truncate_str},
};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
#[cfg(unix)]
use rustix::termios;

/// All the spinners of one run.
pub(crate) struct Terminal {
    /// Several servers get one. It is dropped, and so wiped, before the spinners.
    board: Option<Board>,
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
        let shared = spinners.as_ref().filter(|_| servers > 1);
        Self {
            board: shared.map(|spinners| Board::new(spinners, servers)),
            spinners,
            servers,
            started: Cell::new(0),
            calls,
        }
    }

    /// For a command that shows no progress and offers no choice.
    pub(crate) fn silent() -> Self {
        Self {
            board: None,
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
        let name = masked_name(investigation).replace('\n', " ");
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

fn masked_name(investigation: &Investigation) -> Clean {
    let mut redactor = Redactor::default();
    redactor.learn_target(&investigation.target);
    redactor.excerpt(&investigation.target.name, 30)
}

fn add_spinner(spinners: &MultiProgress, label: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix} ({elapsed}): {wide_msg}")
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

    fn show_result(&self, checked: &Investigation) {
        if let Some(board) = &self.terminal.board {
            board.add(&masked_name(checked), checked);
        }
    }

    fn can_ask(&self) -> bool {
        self.terminal.calls == Calls::MayOffer && self.terminal.servers == 1 && is_interactive()
    }

    fn choose_tool(&self, names: &[Clean]) -> Option<usize> {
        let choices: String = (1..)
            .zip(names)
            .map(|(number, name)| format!("  {number}  {}\n", name.replace('\n', " ")))
            .collect();
        let answer = self.terminal.paused(|| {
            _ = write!(
                io::stderr(),
                "These tools look read-only, though only the server says so:\n{choices}"
            );
            ask("Call one? Its number, or Enter for none")
        });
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
    let answer = ask(&format!("{question} [y/N]")).to_lowercase();
    answer == "y" || answer == "yes"
}

/// Reads one line, in answer to a question of one line.
pub(crate) fn ask(question: &str) -> String {
    let question = question.to_owned();
    let answer = prompt(move || {
        let input = Input::<String>::new().with_prompt(question);
        input.allow_empty(true).interact()
    });
    answer.unwrap_or_default().trim().to_owned()
}

/// Offers `items`, which are masked already, with each one ticked. Returns the indices of those that
/// the user leaves ticked, or none after Esc.
pub(crate) fn choose_some(question: &str, items: &[String]) -> Vec<usize> {
    const KEYS: &str =
        "Arrows move, Space ticks, `a` all or none, Enter goes ahead, Esc takes none.";
    const TICK_BOX: &str = "> [x] ";

    let Screen { rows, columns } = Screen::current();
    let room = columns.saturating_sub(TICK_BOX.len() + 1).max(1);
    let lines = items.iter().map(|item| {
        let line = item.replace(['\n', '\t'], " ");
        (truncate_str(&line, room, "…").into_owned(), true)
    });
    let lines: Vec<_> = lines.collect();
    let question = question.to_owned();
    _ = writeln!(io::stderr(), "{KEYS}");
    let chosen = prompt(move || {
        MultiSelect::new()
            .with_prompt(question)
            .items_checked(lines)
            .max_length(rows.saturating_sub(4).max(1))
            .report(false)
            .interact_opt()
    });
    chosen.flatten().unwrap_or_default()
}

/// The size of the terminal that questions are asked on.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub rows: usize,
    pub columns: usize,
}

impl Screen {
    pub(crate) fn current() -> Self {
        let (rows, columns) = Term::stderr().size();
        Self {
            rows: rows.into(),
            columns: columns.into(),
        }
    }

    /// `text` after `lead`, broken at spaces, with `indent` before each further line.
    pub(crate) fn wrapped(self, text: &str, lead: &str, indent: &str) -> Vec<String> {
        let options = textwrap::Options::new(self.columns)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .initial_indent(lead)
            .subsequent_indent(indent);
        let lines = textwrap::wrap(text, options).into_iter();
        lines.map(|line| line.into_owned()).collect()
    }
}

/// Runs one of the library's prompts. One that is cut short would leave the terminal raw, and its
/// cursor hidden.
fn prompt<T: Send + 'static>(
    interact: impl FnOnce() -> dialoguer::Result<T> + Send + 'static,
) -> Option<T> {
    #[cfg(unix)]
    let modes = termios::tcgetattr(io::stdin());
    let tidy = || {
        #[cfg(unix)]
        if let Ok(modes) = &modes {
            _ = termios::tcsetattr(io::stdin(), termios::OptionalActions::Now, modes);
        }
        _ = Term::stderr().show_cursor();
        _ = writeln!(io::stderr());
    };
    super::runtime::answer(|| Ok(interact()?), tidy)
}
