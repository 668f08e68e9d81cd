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
pub(super) fn misfit(it: Subject, given: &GivenField, kind: ValueKind) -> Finding {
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
        it.client.name
    );
    let (advice, edits) =
        conversion(it, given).unwrap_or((format!("Write `{name}` as {expected}"), Vec::new()));
    it.refused(&node.span, message)
        .fix(advice)
        .change(ConfigChange::of(edits))
}

/// A list or an object among a field's strings.
pub(super) fn nested(it: Subject, given: &GivenField, child: &Node) -> Finding {
    let message = format!(
        "`{}` holds {}, where only strings belong",
        given.member.key,
        child.describe()
    );
    it.refused(&child.span, message)
        .fix("Write that value as one string")
}

/// The mechanical way from a value of the wrong kind to one of the right kind.
fn conversion(it: Subject, given: &GivenField) -> Option<(String, Vec<Edit>)> {
    let (name, node) = (&given.member.key, &given.member.node);
    let set = |value: Json| Edit::Set(given.path.clone(), value);
    let words = || it.entry.words_at(&given.path).map(<[String]>::to_vec);
    let args = it
        .entry
        .fields
        .iter()
        .find(|other| other.member.key == "args" && other.member.node.is_list());
    match given.meaning? {
        Field::Args => Some((
            format!("Write `{name}` as a list, with one argument in each string"),
            vec![set(words()?.into())],
        )),
        Field::CommandLine => {
            let more = args
                .iter()
                .flat_map(|args| args.member.node.items())
                .map(Node::to_json);
            let line = set(words()?.into_iter().map(Json::from).chain(more).collect());
            let edits = [line]
                .into_iter()
                .chain(args.map(|args| Edit::Remove(args.path.clone())));
            Some((
                format!("Write `{name}` as one list: the program, then its arguments"),
                edits.collect(),
            ))
        }
        Field::Command => {
            let (program, rest) = node.items().split_first()?;
            let (path, rest) = (
                it.entry.path_of(Field::Args, it.dialect)?,
                rest.iter().map(Node::to_json),
            );
            let moved = match args {
                Some(_) => rest
                    .enumerate()
                    .map(|(index, word)| Edit::Insert(path.index(index), word))
                    .collect(),
                None => vec![Edit::Set(path, rest.collect())],
            };
            Some((
                format!("Keep only the program in `{name}`, and move the rest to `args`"),
                [vec![set(program.to_json())], moved].concat(),
            ))
        }
        Field::Enabled | Field::Disabled | Field::StartLimit(_) => Some((
            "Remove the quotes".into(),
            vec![set(serde_json::from_str(node.text()?).ok()?)],
        )),
        _ => None,
    }
}

/// Numbers and booleans among the arguments, variables or headers.
pub(super) fn unquoted(it: Subject) -> Option<Finding> {
    let settings = it.unquoted_values();
    let (first, labels) = (
        settings.first()?,
        list(settings.iter().map(|setting| it.label(setting))),
    );
    let message = format!("{labels} must be in quotes");
    let finding = match it.dialect.unquoted_values {
        Tolerance::Accepts => return None,
        Tolerance::Refuses => it.refused(&first.span, message),
        Tolerance::Unconfirmed => {
            (SHAPE.warning(message).at(it.at(&first.span))).evidence(format!(
                "{} may skip an entry that has a number or a boolean there",
                it.client.name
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
