//! Finds the runners in a command, wherever they stand: behind a wrapper, in a script, or among another's arguments.
//!
//! Wrappers are too many to list, each with options of its own, so every word is tried as a runner's name.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Certainty, Download, Reach, runner_name};
use crate::evidence::launch::{Command, Language, shell::Dialect};

/// What follows one of these is a command, give or take some options.
const STARTERS: &str = "-- ! && & || | ; { if then else elif do while until exec eval command call start time env \
    nohup nice timeout stdbuf setsid caffeinate arch xargs cross-env dotenv dotenvx corepack wsl cmd powershell pwsh \
    run x tap /c /k -c -command --call --command --run --stdio";
/// These start a command with another environment.
const RESETTERS: [&str; 7] = ["sudo", "doas", "su", "runuser", "systemd-run", "nix-shell", "flatpak-spawn"];
/// These start a command on another machine, or in a container.
const FORWARDERS: [&str; 7] = ["ssh", "docker", "podman", "nerdctl", "kubectl", "distrobox", "toolbox"];
/// These only speak of the programs that they are given.
const NON_STARTERS: [&str; 10] = ["echo", "printf", "which", "where", "type", "hash", "test", "[", "[[", "rem"];

const DEEPEST_SCRIPT: usize = 8;
/// A command with more runners than this is not read to its end, and so is not started without consent.
const MOST_RUNNERS: usize = 100;

/// The runners in `commands`, in the order in which they are written.
pub fn downloads(commands: &[Command]) -> Vec<Download> {
    let mut finder = Finder::default();
    let start = Context { place: Place::Command, reach: Reach::Inherited, dialect: Dialect::Posix, depth: 0 };
    for command in commands {
        finder.search(command, start);
    }
    finder.found
}

#[derive(Default)]
struct Finder {
    found: Vec<Download>,
    /// The words so far. Any of them may set or unset a variable.
    seen: Vec<String>,
}

/// What the words before it say about a word.
#[derive(Clone, Copy)]
struct Context {
    place: Place,
    reach: Reach,
    dialect: Dialect,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Where a command is expected.
    Command,
    /// After a wrapper's option, where its value or the command may come.
    WrapperOption,
    /// After some program and nothing but operands, as in `with-secrets prod npx notes`.
    Operands,
    /// Among some program's options, as in `shell-server --allow npx node`.
    Options,
    /// In what may be a script, and may be mere text.
    Text,
}

impl Finder {
    fn search(&mut self, command: &Command, mut context: Context) {
        let words: Vec<&str> = command.words().collect();
        if only_mentions(&words) {
            return;
        }
        // The subcommand and the first operand of the latest runner.
        let mut runner: Option<(usize, usize)> = None;
        for position in 0..words.len() {
            if self.found.len() > MOST_RUNNERS {
                return;
            }
            if runner.is_some_and(|(verb, _)| position <= verb) {
                continue;
            }
            if runner.is_some_and(|(_, operand)| position == operand) {
                context.enter(Place::Operands);
            }
            if let Some(download) = Download::read(command, &words, position) {
                runner = Some((position + download.verb, position + download.operand));
                self.add(download, context);
            }
            self.search_word(command, &words, position, context);
            context.pass(&words, position);
            if runner.is_some_and(|(verb, _)| position <= verb) {
                context.enter(Place::Options);
            }
        }
    }

    /// Searches a word that may itself be a script.
    fn search_word(&mut self, command: &Command, words: &[&str], position: usize, context: Context) {
        let word = words[position];
        let is_program = position == 0 && context.depth == 0;
        let script = match decoded_script(words, position, context) {
            Some(text) => Command::in_file(&text, Dialect::Windows),
            None if word.contains(char::is_whitespace) && !is_program => command.script_at(position, context.dialect),
            None => return self.seen.push(word.to_lowercase()),
        };
        if context.depth == DEEPEST_SCRIPT {
            return;
        }
        let place = match context.place {
            Place::Command | Place::WrapperOption => Place::Command,
            Place::Operands if context.reach == Reach::Elsewhere => Place::Command,
            Place::Operands | Place::Options | Place::Text => Place::Text,
        };
        for inner in &script {
            self.search(inner, Context { place, depth: context.depth + 1, ..context });
        }
    }

    fn add(&mut self, mut download: Download, context: Context) {
        download.certainty = match context.place {
            _ if self.found.len() == MOST_RUNNERS => Certainty::TooMany,
            Place::Command | Place::WrapperOption | Place::Operands => Certainty::Runs,
            Place::Options | Place::Text => Certainty::Mentioned,
        };
        download.reach = context.reach;
        let mut variables = download.kind.offline.variables.iter();
        if context.reach == Reach::Inherited && variables.any(|(name, value)| self.may_have_changed(name, value)) {
            download.reach = Reach::Altered;
        }
        self.found.push(download);
    }

    fn may_have_changed(&self, name: &str, value: &str) -> bool {
        let name = name.to_lowercase();
        let same = format!("{name}={value}");
        self.seen.iter().any(|word| word.contains(&name) && !word.ends_with(&same))
    }
}

impl Context {
    /// Moves past the word at `position`.
    fn pass(&mut self, words: &[&str], position: usize) {
        let word = words[position].to_lowercase();
        let name = runner_name(&word);
        let is_shell = Language::of(&name) == Some(Language::Shell);
        if self.place != Place::Options {
            self.pass_program(&name, &words[position + 1..]);
        }
        let is_starter = STARTERS.split(' ').any(|starter| starter == word || starter == name);
        let is_wrapper = is_shell || RESETTERS.contains(&name.as_str());
        let in_wrapper = matches!(self.place, Place::Command | Place::WrapperOption);
        self.enter(match self.place {
            _ if is_starter || is_wrapper => Place::Command,
            _ if word.starts_with('-') && in_wrapper => Place::WrapperOption,
            // `python -m uv` runs uv.
            place if word == "-m" => place,
            _ if word.starts_with('-') => Place::Options,
            Place::WrapperOption => Place::Command,
            Place::Command if word.contains('=') => Place::Command,
            Place::Command => Place::Operands,
            place => place,
        });
    }

    /// Notes what the program `name` does to the commands among its `arguments`.
    fn pass_program(&mut self, name: &str, arguments: &[&str]) {
        let mut options = arguments.iter().take_while(|word| word.starts_with('-'));
        let clears = |option: &&str| *option == "-" || option.starts_with("-i") || option.starts_with("--ignore-env");
        if FORWARDERS.contains(&name) {
            self.reach = Reach::Elsewhere;
        } else if self.reach == Reach::Inherited && (RESETTERS.contains(&name) || name == "env" && options.any(clears))
        {
            self.reach = Reach::Altered;
        }
        if ["cmd", "powershell", "pwsh"].contains(&name) {
            self.dialect = Dialect::Windows;
        } else if Language::of(name) == Some(Language::Shell) {
            self.dialect = Dialect::Posix;
        }
    }

    fn enter(&mut self, place: Place) {
        if self.place != Place::Text {
            self.place = place;
        }
    }
}

fn only_mentions(words: &[&str]) -> bool {
    let start = words.iter().take_while(|word| ["if", "elif", "then", "else", "do", "!", "{"].contains(word)).count();
    match words[start..] {
        ["command", "-v" | "-V", ..] => true,
        [first, ..] => NON_STARTERS.contains(&first.trim_start_matches('@').to_lowercase().as_str()),
        [] => true,
    }
}

/// The script that PowerShell is given as UTF-16 in base64.
fn decoded_script(words: &[&str], position: usize, context: Context) -> Option<String> {
    let option = words.get(position.checked_sub(1)?)?.to_lowercase();
    let is_encoded = option == "-ec" || option.len() > 1 && "-encodedcommand".starts_with(&option);
    if context.dialect != Dialect::Windows || !is_encoded {
        return None;
    }
    let bytes = BASE64_STANDARD.decode(words[position]).ok()?;
    let units: Vec<u16> = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
    String::from_utf16(&units).ok()
}
