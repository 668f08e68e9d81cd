//! The part of an entry's shape that lies in its values: strings, lists and objects, each where it
//! belongs.

use serde_json::{Map, Value as Json};

use super::{Subject, shape::SHAPE};
use crate::{
    base::wording::list,
    clients::{Field, Tolerance},
    config::{
        GivenField, Mismatch,
        syntax::{Node, Span},
    },
    rules::Finding,
    target::config_change::{ConfigChange, Edit},
};

/// A value that the client refuses.
pub(super) fn wrong(subject: Subject, given: &GivenField, mismatch: Mismatch) -> Finding {
    let finding = subject.refused(&mismatch.node.span, in_words(subject, given, mismatch));
    with_fix(subject, finding, given, mismatch)
}

/// A value that the client may refuse, or takes and cannot make sense of.
pub(super) fn doubtful(subject: Subject) -> Option<Finding> {
    misread(subject).or_else(|| unconfirmed_unquoted(subject))
}

fn misread(subject: Subject) -> Option<Finding> {
    let used = if subject.entry.is_remote(subject.dialect) {
        Field::Headers
    } else {
        Field::Env
    };
    let given = subject.entry.given(used)?;
    let mismatch = given.unusual_value()?;
    let finding = SHAPE
        .warning(in_words(subject, given, mismatch))
        .at(subject.at(&mismatch.node.span))
        .evidence("the entry is loaded, but the server does not get what was meant");
    Some(with_fix(subject, finding, given, mismatch))
}

fn is_whole_value(given: &GivenField, mismatch: Mismatch) -> bool {
    std::ptr::eq(mismatch.node, &given.member.node)
}

fn in_words(subject: Subject, given: &GivenField, mismatch: Mismatch) -> String {
    let name = &given.member.key;
    let actual = mismatch.node.describe();
    let expected = mismatch.expected.describe();
    let client = subject.client.name;
    if expected.starts_with(actual) {
        format!("`{name}` has a value that {client} refuses: it needs {expected}")
    } else if is_whole_value(given, mismatch) {
        format!("`{name}` is {actual}, but {client} needs {expected}")
    } else {
        format!("a value in `{name}` is {actual}, but {client} needs {expected}")
    }
}

fn with_fix(subject: Subject, finding: Finding, given: &GivenField, mismatch: Mismatch) -> Finding {
    let name = &given.member.key;
    let expected = mismatch.expected.describe();
    if !is_whole_value(given, mismatch) {
        if let Some(change) = unnested(subject, given).and_then(ConfigChange::of) {
            let advice = format!("Take the inner `{name}` away from around its values");
            return finding.fix(advice).change(change);
        }
        if let Some(words) = flattened(given) {
            let change = ConfigChange::of([Edit::Set(given.path.clone(), words)]);
            return finding
                .fix(format!("Write `{name}` as one list of strings"))
                .change(change);
        }
        return finding.fix(format!("Write that value as {expected}"));
    }
    let (advice, edits) = without_quotes(given, mismatch)
        .or_else(|| conversion(subject, given))
        .unwrap_or((format!("Write `{name}` as {expected}"), Vec::new()));
    finding.fix(advice).change(ConfigChange::of(edits))
}

/// The edits for a README's `env` or `headers` that was pasted into the entry's own.
fn unnested(subject: Subject, given: &GivenField) -> Option<Vec<Edit>> {
    let key = &given.member.key;
    let inner = given.member.node.get(key)?;
    if !inner.is_map() || inner.has_own_comment(&subject.file.text) {
        return None;
    }
    let path = given.path.key(key);
    let names = inner.members().iter().map(|member| &member.key);
    let moves = names.map(|name| Edit::Move(path.key(name), given.path.key(name)));
    Some(moves.chain([Edit::Remove(path.clone())]).collect())
}

/// The arguments, where a list of them was pasted into the list.
fn flattened(given: &GivenField) -> Option<Json> {
    let items = given.member.node.items();
    if given.meaning != Some(Field::Args) || !items.iter().any(Node::is_list) {
        return None;
    }
    let words = items.iter().flat_map(|item| {
        if item.is_list() {
            item.items()
        } else {
            std::slice::from_ref(item)
        }
    });
    words.map(|word| word.text().map(Json::from)).collect()
}

/// For a number or a boolean that is wrong only in being a string.
fn without_quotes(given: &GivenField, mismatch: Mismatch) -> Option<(String, Vec<Edit>)> {
    let value = mismatch.without_quotes()?;
    let edit = Edit::Set(given.path.clone(), value);
    Some(("Remove the quotes".into(), vec![edit]))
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
        Field::Env => from_pairs(given, '='),
        Field::Headers => from_pairs(given, ':'),
        _ => None,
    }
}

/// Makes an object of a list such as Docker Compose's `["NAME=value"]`, or of one such pair.
fn from_pairs(given: &GivenField, separator: char) -> Option<(String, Vec<Edit>)> {
    let node = &given.member.node;
    let items = match node.text() {
        // A string that may hold several pairs cannot be divided with certainty.
        Some(text) if text.matches(separator).count() == 1 => std::slice::from_ref(node),
        _ => node.items(),
    };
    let pairs = items.iter().map(|item| {
        let (name, value) = item.text()?.split_once(separator)?;
        Some((name.to_owned(), Json::from(value.trim_start())))
    });
    let members: Map<_, _> = pairs.collect::<Option<_>>()?;
    let advice = format!(
        "Write `{}` as an object of names and strings",
        given.member.key
    );
    let is_whole = !items.is_empty() && members.len() == items.len();
    is_whole.then(|| (advice, vec![Edit::Set(given.path.clone(), members.into())]))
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

/// Numbers and booleans among the arguments, variables or headers, where the client refuses them.
pub(super) fn refused_unquoted(subject: Subject) -> Option<Finding> {
    unquoted(subject, |span, message| subject.refused(span, message))
}

fn unconfirmed_unquoted(subject: Subject) -> Option<Finding> {
    if subject.dialect.unquoted_values != Tolerance::Unconfirmed {
        return None;
    }
    unquoted(subject, |span, message| {
        SHAPE
            .warning(message)
            .at(subject.at(span))
            .evidence(format!(
                "{} may skip an entry that has a number or a boolean there",
                subject.client.name
            ))
    })
}

fn unquoted(subject: Subject, finding: impl Fn(&Span, String) -> Finding) -> Option<Finding> {
    let settings = subject.entry.unquoted_values(subject.dialect);
    let first = settings.first()?;
    let labels = list(settings.iter().map(|setting| subject.label(setting)));
    let edits = settings
        .iter()
        .map(|setting| Edit::Set(setting.path.clone(), setting.written.as_str().into()));
    let finding = finding(&first.span, format!("{labels} must be in quotes"))
        .fix(format!("Put the value of {labels} in double quotes"))
        .change(ConfigChange::of(edits));
    Some(finding)
}
