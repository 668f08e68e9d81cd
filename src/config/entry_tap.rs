//! Sees through a tap, so that a wrapped entry is judged and fixed as it was before.

use std::path::Path;

use super::{Entry, Setting};
use crate::{base::files, clients::Field};

impl Entry {
    /// Makes what follows the tap's `--` the command. Only a tap that is this very program is passed
    /// over: any other may be the fault, and has to be shown to whoever approves the start.
    pub(super) fn set_tap_aside(&mut self) {
        let Some(mut own_args) = self.count_tap_args() else {
            return;
        };
        let is_word =
            |setting: &&mut Setting| matches!(setting.field, Field::Command | Field::Args);
        let is_taps = |setting: &mut Setting| {
            let is_own_arg = setting.field == Field::Args && own_args > 0;
            own_args -= usize::from(is_own_arg);
            is_own_arg || setting.field == Field::Command
        };
        self.tap = self.settings.extract_if(.., is_taps).collect();
        // The arguments may be written before the command.
        self.tap.sort_by_key(|word| word.field != Field::Command);
        if let Some(program) = self.settings.iter_mut().find(is_word) {
            program.field = Field::Command;
        }
    }

    /// How many arguments are the tap's, if the command is a tap with a server after it.
    fn count_tap_args(&self) -> Option<usize> {
        let program = Path::new(&self.setting(Field::Command)?.value);
        let args: Vec<_> = self
            .settings_of(Field::Args)
            .map(|arg| &arg.value)
            .collect();
        if *args.first()? != "tap" || !program.is_absolute() {
            return None;
        }
        let count = args.iter().position(|arg| *arg == "--")? + 1;
        let is_this_program = files::is_same(program, &std::env::current_exe().ok()?);
        (is_this_program && count < args.len()).then_some(count)
    }
}
