//! One pass over a schema, which holds each keyword to the schema's dialect and follows no
//! reference.

use std::{collections::HashSet, ptr};

use serde_json::Value;

use super::{
    IssueKind, SchemaSide,
    dialect::SchemaDialect,
    elements, hazards, headers,
    issue::Notes,
    keyword::{self, KeywordForm},
    members,
    path::Path,
    refs::{self, Refs, Unresolved},
};
use crate::base::wording::closest;

pub(crate) fn walk<'a>(refs: &Refs<'a>, path: &Path, notes: &mut Notes) {
    let declared = SchemaDialect::declared(refs.root);
    let mut walk = Walk {
        refs,
        declared,
        notes,
        referrers: Vec::new(),
        has_resources: false,
        headers: HashSet::new(),
    };
    // Nothing can be called invalid in a dialect that we do not know.
    let is_checked = declared.is_some() || !refs.root["$schema"].is_string();
    let place = SchemaPlace {
        base: refs.root,
        is_checked,
        is_plain_property: true,
        is_inline: true,
    };
    walk.schema(refs.root, path, place);
    if !walk.has_resources
        && let Some(reference) = refs.find_loop(&walk.referrers)
    {
        notes.add(
            IssueKind::RefLoop,
            path,
            format_args!("has a `$ref` to `{reference}` that leads back to itself"),
        );
    }
}

struct Walk<'a, 'w, 'n> {
    refs: &'w Refs<'a>,
    declared: Option<SchemaDialect>,
    notes: &'w mut Notes<'n>,
    /// The subschemas that have a `$ref`.
    referrers: Vec<&'a Value>,
    has_resources: bool,
    headers: HashSet<String>,
}

/// How a subschema was reached.
#[derive(Clone, Copy)]
struct SchemaPlace<'a> {
    base: &'a Value,
    /// Whether the metaschema applies here. It does not under a keyword that the dialect lacks.
    is_checked: bool,
    /// Whether every step from the root was through `properties`.
    is_plain_property: bool,
    /// Whether it is reached without a `$ref`, by the keywords of draft-07.
    is_inline: bool,
}

/// A way to write a keyword that only older drafts allow.
struct OldForm {
    /// The issue that it is where it is legal.
    hazard: IssueKind,
    /// The last dialect that allows it.
    last: SchemaDialect,
    what: &'static str,
    advice: &'static str,
}

const TUPLE_ITEMS: OldForm = OldForm {
    hazard: IssueKind::TupleItems,
    last: SchemaDialect::Draft2019,
    what: "is a list of schemas",
    advice: "Give `items` one schema for all elements, and fix the length with `minItems` and \
             `maxItems`",
};

const BOOLEAN_BOUND: OldForm = OldForm {
    hazard: IssueKind::BooleanBound,
    last: SchemaDialect::Draft4,
    what: "is a boolean",
    advice: "Write the bound itself there, as in `\"exclusiveMinimum\": 0`, and remove the other \
             one",
};

impl<'a> Walk<'a, '_, '_> {
    fn schema(&mut self, schema: &'a Value, path: &Path, mut place: SchemaPlace<'a>) {
        let Value::Object(keywords) = schema else {
            let is_sound = schema.is_boolean() && self.dialect() > SchemaDialect::Draft4;
            if place.is_checked && !is_sound {
                self.invalid(KeywordForm::Schema, "the schema", schema, path);
            }
            return;
        };
        let is_root = ptr::eq(schema, self.refs.root);
        if !is_root && keywords.keys().any(|keyword| keyword == "$id") && refs::is_resource(schema)
        {
            place.base = schema;
            self.has_resources = true;
        }
        hazards::of_compiled(schema, path, self.notes);
        for (keyword, value) in keywords {
            let here = path.member(keyword);
            match (keyword.as_str(), value) {
                ("$ref", Value::String(reference)) => {
                    self.reference(schema, reference, &here, place.base)
                }
                (headers::KEYWORD, _) if self.notes.side == SchemaSide::Input => {
                    let is_plain_property = place.is_plain_property && !is_root;
                    if let Some(fault) =
                        headers::fault(schema, is_plain_property, &mut self.headers)
                    {
                        self.notes.add(IssueKind::HeaderAnnotation, &here, fault);
                    }
                }
                _ => self.keyword(keyword, value, &here, place),
            }
            hazards::of_keyword(keyword, value, path, self.notes);
            if keyword == "type" {
                hazards::of_array(schema, value, place.is_inline, path, self.notes);
            }
        }
    }

    fn keyword(
        &mut self,
        keyword: &str,
        value: &'a Value,
        path: &Path,
        mut place: SchemaPlace<'a>,
    ) {
        let Some((mut form, since)) = keyword::form(keyword) else {
            return;
        };
        let dialect = self.dialect();
        place.is_checked &=
            since <= dialect && (keyword, dialect) != ("additionalItems", SchemaDialect::Draft2020);
        place.is_plain_property &= keyword == "properties";
        place.is_inline &= since <= SchemaDialect::Draft7 && keyword != "definitions";
        match (keyword, value) {
            ("items", Value::Array(tuple)) if !tuple.is_empty() => {
                self.old_form(&TUPLE_ITEMS, path, place);
                form = KeywordForm::SchemaList;
            }
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => {
                return self.old_form(&BOOLEAN_BOUND, path, place);
            }
            ("exclusiveMinimum" | "exclusiveMaximum", _) if dialect == SchemaDialect::Draft4 => {
                form = KeywordForm::Flag
            }
            ("additionalProperties" | "additionalItems", Value::Bool(_)) => return,
            _ => {}
        }
        if place.is_checked && !form.admits(value, dialect) {
            self.invalid(form, keyword, value, path);
        }
        self.subschemas(form, value, path, place);
    }

    /// Walks the schemas that a keyword of this `form` holds.
    fn subschemas(
        &mut self,
        form: KeywordForm,
        value: &'a Value,
        path: &Path,
        place: SchemaPlace<'a>,
    ) {
        match form {
            KeywordForm::Schema => self.schema(value, path, place),
            KeywordForm::SchemaList => {
                for (index, part) in elements(value).iter().enumerate() {
                    self.schema(part, &path.element(index), place);
                }
            }
            KeywordForm::SchemaMap | KeywordForm::Dependencies => {
                for (name, part) in members(value) {
                    if form == KeywordForm::SchemaMap || !part.is_array() {
                        self.schema(part, &path.member(name), place);
                    }
                }
            }
            _ => {}
        }
    }

    fn old_form(&mut self, old: &OldForm, path: &Path, place: SchemaPlace) {
        match self.declared {
            _ if !place.is_checked => {}
            None => self.note_old_form(IssueKind::UndeclaredOldDraft, old, path),
            Some(dialect) if dialect > old.last => {
                return self.note_old_form(IssueKind::Invalid, old, path);
            }
            Some(_) => {}
        }
        self.note_old_form(old.hazard, old, path);
    }

    fn note_old_form(&mut self, kind: IssueKind, old: &OldForm, path: &Path) {
        let what = format_args!("{}, which only older drafts of JSON Schema allow", old.what);
        self.notes
            .advise(kind, path, what, Some(old.advice.to_owned()));
    }

    fn reference(&mut self, referrer: &'a Value, reference: &str, path: &Path, base: &'a Value) {
        match self.refs.resolve(base, reference) {
            Ok(_) => self.referrers.push(referrer),
            // Validators carry the metaschemas with them.
            Err(Unresolved::External) if reference.contains("://json-schema.org/") => {}
            Err(Unresolved::External) => {
                let advice = "Copy that schema into `$defs` and refer to it there: clients do not \
                              fetch references";
                let what = format_args!("points at `{reference}`, which is outside the schema");
                self.notes.advise(
                    IssueKind::RefUnresolved,
                    path,
                    what,
                    Some(advice.to_owned()),
                );
            }
            Err(Unresolved::Dangling) if self.notes.wants(IssueKind::RefUnresolved) => {
                let advice = self
                    .meant_target(reference)
                    .map(|meant| format!("Change the reference to `{meant}`"));
                let what =
                    format_args!("points at `{reference}`, which the schema does not contain");
                self.notes
                    .advise(IssueKind::RefUnresolved, path, what, advice);
            }
            Err(Unresolved::Dangling) => {}
        }
    }

    fn meant_target(&self, reference: &str) -> Option<String> {
        let name = reference.rsplit('/').next()?;
        ["$defs", "definitions"].into_iter().find_map(|holder| {
            let defined = members(&self.refs.root[holder]).map(|(name, _)| name.as_str());
            Some(format!("#/{holder}/{}", closest(name, defined)?))
        })
    }

    fn invalid(&mut self, form: KeywordForm, keyword: &str, value: &Value, path: &Path) {
        if self.notes.wants(IssueKind::Invalid) {
            let (what, advice) = form.explain(keyword, value);
            self.notes.advise(IssueKind::Invalid, path, what, advice);
        }
    }

    fn dialect(&self) -> SchemaDialect {
        self.declared.unwrap_or_default()
    }
}
