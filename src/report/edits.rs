//! A fix as data, for a program that would apply it.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    redact::{Clean, CleanJson, Redactor},
    rules::{Fix, View},
    target::{
        Change,
        config_change::{ConfigChange, Edit, KeyPath, PathStep},
        script_fix::{ScriptEdit, ScriptFix},
    },
};

/// One step of a fix. Each is made on what the one before has left.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct FileEdit {
    pub file: Clean,
    pub operation: EditOperation,
    /// The keys and indices that lead from the top of a config to the member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<CleanJson>,
    /// The new value, for `set` and `insert`. It is masked like all other text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<CleanJson>,
    /// The member's new path, for `move`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<CleanJson>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum EditOperation {
    /// Replaces the value, or adds it with the objects that lead to it.
    Set,
    /// Puts the value in a list, at the index that ends the path.
    Insert,
    Remove,
    /// Gives the member another key or place. Its value stays as it is.
    Move,
    /// Makes one object of all that have this key. The tables of a TOML array go under their `name`.
    Merge,
    /// Corrects the syntax at the finding's location, and each such fault after it.
    RepairSyntax,
    RemoveByteOrderMark,
    /// From UTF-16, and with no byte order mark.
    SaveAsUtf8,
    /// In the first line, and in every line of a shell script.
    RemoveCarriageReturns,
    MakeExecutable,
}

/// What `fix` would change in files, proven or not. Nothing, if it cannot be written.
pub(super) fn of(fix: &Fix, view: &View, redactor: &Redactor) -> Vec<FileEdit> {
    let (Some(change), Some(facts)) = (&fix.change, &view.config) else {
        return Vec::new();
    };
    let change = match (view.trial(change), change) {
        (Some(trial), _) => trial.config_edit.as_ref().ok(),
        (None, Change::Config(change)) => Some(change),
        (None, _) => None,
    };
    let steps = change.map(|change| in_order(change, &facts.file.origin.path, redactor));
    steps.unwrap_or_default()
}

fn in_order(change: &ConfigChange, config: &Path, redactor: &Redactor) -> Vec<FileEdit> {
    let of_config = change.edits.iter();
    let of_config = of_config.map(|edit| config_edit(edit, config, redactor));
    let of_scripts = change.scripts.iter().map(|fix| script_edit(fix, redactor));
    let arrival = change.transfer.iter();
    let arrival = arrival.map(|it| config_edit(&it.edit(), &it.file, redactor));
    arrival.chain(of_config).chain(of_scripts).collect()
}

fn config_edit(edit: &Edit, config: &Path, redactor: &Redactor) -> FileEdit {
    let (operation, value) = match edit {
        Edit::Set(path, value) => (EditOperation::Set, Some((path, value))),
        Edit::Insert(path, value) => (EditOperation::Insert, Some((path, value))),
        Edit::Paste(path, clipping) => (EditOperation::Set, Some((path, &clipping.value))),
        Edit::Remove(_) => (EditOperation::Remove, None),
        Edit::Rename(..) | Edit::Move(..) => (EditOperation::Move, None),
        Edit::Merge(_) => (EditOperation::Merge, None),
        Edit::Reencode => (EditOperation::SaveAsUtf8, None),
        Edit::Repair => (EditOperation::RepairSyntax, None),
        Edit::RemoveByteOrderMark => (EditOperation::RemoveByteOrderMark, None),
    };
    FileEdit {
        path: edit.path().map(|path| steps(path, redactor)),
        value: value.map(|(path, value)| masked(path, value, redactor)),
        to: edit.destination().map(|path| steps(&path, redactor)),
        ..whole_file(config, operation, redactor)
    }
}

fn script_edit(fix: &ScriptFix, redactor: &Redactor) -> FileEdit {
    let operation = match fix.edit {
        ScriptEdit::MakeExecutable => EditOperation::MakeExecutable,
        ScriptEdit::RemoveByteOrderMark => EditOperation::RemoveByteOrderMark,
        ScriptEdit::RemoveCarriageReturns => EditOperation::RemoveCarriageReturns,
    };
    whole_file(&fix.path, operation, redactor)
}

fn whole_file(file: &Path, operation: EditOperation, redactor: &Redactor) -> FileEdit {
    FileEdit {
        file: redactor.clean(&file.display().to_string()),
        operation,
        path: None,
        value: None,
        to: None,
    }
}

fn steps(path: &KeyPath, redactor: &Redactor) -> CleanJson {
    let steps = path.0.iter().map(|step| match step {
        PathStep::Key(key) => json!(key),
        PathStep::Index(index) => json!(index),
    });
    redactor.clean_json(&steps.collect())
}

/// The value is judged under its key, which may say that it is a credential.
fn masked(path: &KeyPath, value: &Value, redactor: &Redactor) -> CleanJson {
    let key = path.0.iter().rev().find_map(|step| match step {
        PathStep::Key(key) => Some(key.as_str()),
        PathStep::Index(_) => None,
    });
    let mut member = json!({ key.unwrap_or_default(): value });
    redactor.mask_json(&mut member);
    let value = member.as_object().and_then(|member| member.values().next());
    redactor.clean_json(value.unwrap_or(&Value::Null))
}
