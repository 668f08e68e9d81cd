//! The part of an entry's shape that lies in its values: strings, lists and objects, each where it
//! belongs.

use serde_json::Value as Json;

use super::{Subject, shape::SHAPE};
use crate::{
    base::wording::list,
    clients::{Field, Tolerance},
    config::{GivenField, syntax::Node},
    evidence::entry::ValueKind,
    rules::Finding,
    target::config_change::{ConfigChange, Edit},
};

/// A field whose value is of the wrong kind.
pub(super) fn wrong_kind(subject: Subject, given: &GivenField, kind: ValueKind) -> Finding {
    let name = &given.member.key;
    let node = &given.member.node;
    let expected = match kind {
        ValueKind::Strings => "a list of strings",
        ValueKind::NamedStrings => "an object of names and strings",
        ValueKind::Boolean => "`true` or `false`",
        ValueKind::Number => "a number",
        ValueKind::String => "a string",
    };
    let message = format!(
        "`{name}` is {}, but {} needs {expected}",
        node.describe(),
        subject.client.name
    );
    let (advice, edits) =
        conversion(subject, given).unwrap_or((format!("Write `{name}` as {expected}"), Vec::new()));
    subject
        .refused(&node.span, message)
        .fix(advice)
        .change(ConfigChange::of(edits))
}

/// A list or an object among a field's strings.
pub(super) fn nested(subject: Subject, given: &GivenField, child: &Node) -> Finding {
    let message = format!(
        "`{}` holds {}, where only strings belong",
        given.member.key,
        child.describe()
    );
    subject
        .refused(&child.span, message)
        .fix("Write that value as one string")
}

/// The mechanical way from a value of the wrong kind to one of the right kind.
fn conversion(subject: Subject, given: &GivenField) -> Option<(String, Vec<Edit>)> {
    let name = &given.member.key;
    match given.meaning? {
        Field::Args => {
            let words = subject.entry.words_at(&given.path)?;
            let advice = format!("Write `{name}` as a list, with one argument in each string");
            Some((advice, vec![Edit::Set(given.path.clone(), words.into())]))
        }
        Field::CommandLine => {
            let advice = format!("Write `{name}` as one list: the program, then its arguments");
            Some((advice, join_into_one_list(subject, given)?))
        }
        Field::Command => {
            let advice = format!("Keep only the program in `{name}`, and move the rest to `args`");
            Some((advice, move_rest_to_args(subject, given)?))
        }
        Field::Enabled | Field::Disabled | Field::StartLimit(_) => {
            let value = serde_json::from_str(given.member.node.text()?).ok()?;
            let edit = Edit::Set(given.path.clone(), value);
            Some(("Remove the quotes".into(), vec![edit]))
        }
        _ => None,
    }
}

/// Makes one list of a command that is a string, and of any `args` beside it.
fn join_into_one_list(subject: Subject, command: &GivenField) -> Option<Vec<Edit>> {
    let words = subject.entry.words_at(&command.path)?;
    let mut line: Vec<Json> = words.iter().cloned().map(Json::from).collect();
    let Some(args) = args_list(subject) else {
        return Some(vec![Edit::Set(command.path.clone(), line.into())]);
    };
    line.extend(args.member.node.items().iter().map(Node::to_json));
    Some(vec![
        Edit::Set(command.path.clone(), line.into()),
        Edit::Remove(args.path.clone()),
    ])
}

/// Leaves the program in a command that is a list, and puts the rest at the start of `args`.
fn move_rest_to_args(subject: Subject, command: &GivenField) -> Option<Vec<Edit>> {
    let (program, rest) = command.member.node.items().split_first()?;
    let path = subject.entry.path_of(Field::Args, subject.dialect)?;
    let mut edits = vec![Edit::Set(command.path.clone(), program.to_json())];
    if args_list(subject).is_some() {
        for (index, word) in rest.iter().enumerate() {
            edits.push(Edit::Insert(path.index(index), word.to_json()));
        }
    } else {
        edits.push(Edit::Set(path, rest.iter().map(Node::to_json).collect()));
    }
    Some(edits)
}

fn args_list(subject: Subject<'_>) -> Option<&GivenField> {
    let mut fields = subject.entry.fields.iter();
    fields.find(|given| given.member.key == "args" && given.member.node.is_list())
}

/// Numbers and booleans among the arguments, variables or headers.
pub(super) fn unquoted(subject: Subject) -> Option<Finding> {
    let settings = subject.unquoted_values();
    let first = settings.first()?;
    let labels = list(settings.iter().map(|setting| subject.label(setting)));
    let message = format!("{labels} must be in quotes");
    let finding = match subject.dialect.unquoted_values {
        Tolerance::Accepts => return None,
        Tolerance::Refuses => subject.refused(&first.span, message),
        Tolerance::Unconfirmed => {
            SHAPE
                .warning(message)
                .at(subject.at(&first.span))
                .evidence(format!(
                    "{} may skip an entry that has a number or a boolean there",
                    subject.client.name
                ))
        }
    };
    let edits = settings
        .iter()
        .map(|setting| Edit::Set(setting.path.clone(), setting.written.as_str().into()));
    Some(
        finding
            .fix(format!("Put the value of {labels} in double quotes"))
            .change(ConfigChange::of(edits)),
    )
}
