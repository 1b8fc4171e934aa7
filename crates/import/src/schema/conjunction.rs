//! The schemas that one value must meet together, with `$ref` and `allOf` followed.

use std::collections::HashSet;
use std::rc::Rc;

use intentc_base::{Diagnostic, shorten};
use serde_json::Value;

use super::{Conversion, Converted, LONGEST_CHAIN, bad_schema, circular, keywords, too_deep};
use crate::document::pointer_step;

/// A piece of a schema, and where it is.
#[derive(Clone)]
pub struct Part<'s> {
    pub schema: &'s Value,
    pub place: Rc<str>,
    /// It was reached by a `$ref`, so it lives as long as the document.
    pub in_root: bool,
}

impl<'s> Part<'s> {
    pub fn address(&self) -> *const Value {
        self.schema
    }

    /// Many generators write null for a keyword that they mean to leave out.
    pub fn has(&self, keyword: &str) -> bool {
        self.schema.get(keyword).is_some_and(|value| !value.is_null() || keyword == "const")
    }

    pub fn get(&self, keyword: &str) -> Option<Part<'s>> {
        self.has(keyword).then(|| self.child(keyword, &self.schema[keyword]))
    }

    pub fn child(&self, key: &str, schema: &'s Value) -> Part<'s> {
        Part { schema, place: format!("{}/{}", self.place, pointer_step(key)).into(), in_root: self.in_root }
    }

    pub fn items(&self) -> Vec<Part<'s>> {
        let items = self.schema.as_array().into_iter().flatten();
        items.enumerate().map(|(index, item)| self.child(&index.to_string(), item)).collect()
    }

    pub fn must_be(&self, what: &str) -> Diagnostic {
        bad_schema(&self.place, &format!("this must be {what}, but it is {}", shorten(&self.schema.to_string(), 60)))
    }
}

/// What is said of a value without constraining it. The outermost schema that says a thing is believed.
#[derive(Clone, Copy, Default)]
pub struct Notes<'s> {
    pub description: Option<&'s str>,
    pub default: Option<&'s Value>,
    pub read_only: bool,
    pub write_only: bool,
}

#[derive(Clone, Default)]
pub struct Conjunction<'s> {
    pub place: Rc<str>,
    /// Schemas with keywords of their own, such as `type` or `minimum`.
    pub plain: Vec<Part<'s>>,
    /// The lists under `anyOf` and `oneOf` from which nothing has been chosen yet.
    pub choices: Vec<Part<'s>>,
    /// The last step of the first `$ref` that was followed.
    pub name: Option<String>,
    pub notes: Notes<'s>,
    pub nullable: bool,
    /// One of the schemas is `false`.
    pub impossible: bool,
    /// A `$ref` led to a schema that was here already.
    pub circled: bool,
    pub seen: HashSet<*const Value>,
}

impl Conjunction<'_> {
    pub fn is_constrained(&self) -> bool {
        !(self.plain.is_empty() && self.choices.is_empty())
    }

    pub fn size(&self) -> usize {
        self.seen.len()
    }
}

impl<'a: 's, 's> Conversion<'_, 'a, 's> {
    pub(super) fn conjunction(&mut self, parts: &[Part<'s>]) -> Converted<Conjunction<'s>> {
        let place = parts.first().map(|part| part.place.clone()).unwrap_or_default();
        let mut all = Conjunction { place, ..Conjunction::default() };
        for part in parts {
            self.add(&mut all, part, &mut Vec::new())?;
        }
        Ok(all)
    }

    /// `chain` holds the schemas that led straight to `part`.
    pub(super) fn add(
        &mut self,
        all: &mut Conjunction<'s>,
        part: &Part<'s>,
        chain: &mut Vec<*const Value>,
    ) -> Converted<()> {
        let members = match part.schema {
            Value::Object(members) => members,
            Value::Bool(possible) => {
                all.impossible |= !possible;
                return Ok(());
            }
            _ => return Err(part.must_be("a schema, which is an object or a boolean")),
        };
        if chain.contains(&part.address()) {
            return Err(circular(&part.place));
        }
        if chain.len() > LONGEST_CHAIN {
            return Err(too_deep(&part.place));
        }
        if !all.seen.insert(part.address()) {
            all.circled = true;
            return Ok(());
        }
        let flag = |keyword: &str| members.get(keyword) == Some(&Value::Bool(true));
        all.nullable |= flag("nullable") || flag("x-nullable");
        all.notes = Notes {
            description: all.notes.description.or_else(|| members.get("description")?.as_str()),
            default: all.notes.default.or_else(|| members.get("default")),
            read_only: all.notes.read_only || flag("readOnly"),
            write_only: all.notes.write_only || flag("writeOnly"),
        };
        chain.push(part.address());
        let reference = ["$ref", "$dynamicRef", "$recursiveRef"].into_iter().find_map(|keyword| part.get(keyword));
        if let Some(reference) = &reference {
            let (target, name) = self.schemas.root.resolve(reference)?;
            all.name.get_or_insert(name);
            self.add(all, &target, chain)?;
        }
        if reference.is_none() || self.schemas.root.siblings_apply {
            for keyword in ["allOf", "anyOf", "oneOf"] {
                let Some(list) = part.get(keyword) else { continue };
                match list.schema.as_array() {
                    Some(_) if keyword == "allOf" => {
                        list.items().iter().try_for_each(|item| self.add(all, item, chain))?
                    }
                    Some(alternatives) if !alternatives.is_empty() => all.choices.push(list),
                    _ => return Err(list.must_be("a list of one or more schemas")),
                }
            }
            if members.keys().any(|keyword| keywords::constrains(keyword)) {
                all.plain.push(part.clone());
            }
        }
        chain.pop();
        Ok(())
    }
}
