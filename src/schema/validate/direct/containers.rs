//! The keywords that step into an object or an array.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use super::Evaluation;
use crate::schema::{
    Problem,
    dialect::SchemaDialect,
    elements, members,
    path::Path,
    validate::{Judged, explain},
};

impl<'s> Evaluation<'s> {
    pub(super) fn object(
        &mut self,
        schema: &'s Value,
        whole: &Value,
        object: &Map<String, Value>,
        path: &Path,
    ) -> Judged {
        self.required(&schema["required"], object, path)?;
        for (name, member) in object {
            self.member(schema, name, member, &path.member(name))?;
        }
        let keywords: &[&str] = if self.dialect <= SchemaDialect::Draft7 {
            &["dependencies"]
        } else {
            &["dependencies", "dependentRequired", "dependentSchemas"]
        };
        for (name, needs) in keywords
            .iter()
            .flat_map(|&keyword| members(&schema[keyword]))
        {
            self.budget.spend(1)?;
            match needs {
                _ if !object.contains_key(name) => {}
                Value::Array(_) => self.required(needs, object, path)?,
                _ => self.check(needs, whole, path)?,
            }
        }
        Ok(())
    }

    fn required(&mut self, names: &Value, object: &Map<String, Value>, path: &Path) -> Judged {
        self.budget.spend(elements(names).len())?;
        for name in elements(names).iter().filter_map(Value::as_str) {
            if !object.contains_key(name) {
                self.report(&path.member(name), Problem::Missing)?;
            }
        }
        Ok(())
    }

    fn member(&mut self, schema: &'s Value, name: &str, member: &Value, path: &Path) -> Judged {
        self.budget.spend(1 + name.len() / 64)?;
        let mut parts = Vec::from_iter(schema["properties"].get(name));
        for (pattern, part) in members(&schema["patternProperties"]) {
            if self.matches(pattern, name)? {
                parts.push(part);
            }
        }
        if parts.is_empty() {
            parts.extend(schema.get("additionalProperties"));
        }
        if let Some(names) = schema.get("propertyNames")
            && !self.fits(names, &name.into())?
        {
            self.report(path, Problem::Unexpected)?;
        }
        for part in parts {
            self.check(part, member, path)?;
        }
        Ok(())
    }

    pub(super) fn array(&mut self, schema: &'s Value, array: &[Value], path: &Path) -> Judged {
        let (leading, rest) = match schema.get("items") {
            Some(Value::Array(tuple)) => (tuple.as_slice(), schema.get("additionalItems")),
            items if self.dialect == SchemaDialect::Draft2020 => {
                (elements(&schema["prefixItems"]), items)
            }
            items => (&[][..], items),
        };
        let parts = leading.iter().chain(rest.into_iter().cycle());
        for (index, (element, part)) in array.iter().zip(parts).enumerate() {
            self.check(part, element, &path.element(index))?;
        }
        let Some(wanted) = schema.get("contains") else {
            return Ok(());
        };
        let mut count = 0;
        for element in array {
            count += u64::from(self.fits(wanted, element)?);
        }
        if self.contains_bounds(schema).contains(&count) {
            return Ok(());
        }
        self.constraint(path, explain::CONTAINS)
    }

    /// How many elements may fit `contains`.
    fn contains_bounds(&self, schema: &Value) -> RangeInclusive<u64> {
        if self.dialect < SchemaDialect::Draft2019 {
            return 1..=u64::MAX;
        }
        let least = schema["minContains"].as_u64().unwrap_or(1);
        let most = schema["maxContains"].as_u64().unwrap_or(u64::MAX);
        least..=most
    }
}
