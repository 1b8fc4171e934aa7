//! Arrays and objects.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use intentc_ir::{Field, ListRules, Type};
use serde_json::Value;

use super::{Conversion, Converted, Direction, Part, Position, either};

impl<'a: 's, 's> Conversion<'_, 'a, 's> {
    fn inner(&mut self, parts: &[Part<'s>], position: Position) -> Converted<Option<Type>> {
        let all = self.conjunction(parts)?;
        self.ty(all, position.inside())
    }

    /// A tuple becomes a list of the union of its places.
    pub(super) fn list(&mut self, parts: &[Part<'s>], position: Position) -> Converted<Type> {
        let (min_items, mut max_items) = self.counts(parts, "minItems", "maxItems")?;
        let unique = self.limits(parts, "uniqueItems").iter().any(|unique| *unique.schema == true);
        let (mut tuple, mut rest) = (None, Vec::new());
        for part in parts {
            let (places, others) = match part.get("items") {
                Some(items) if items.schema.is_array() => (Some(items), part.get("additionalItems")),
                items => (part.get("prefixItems"), items),
            };
            if let Some(places) = places.as_ref().filter(|places| !places.schema.is_array()) {
                return Err(places.must_be("a list of schemas"));
            }
            tuple = tuple.or(places);
            rest.extend(others);
        }
        if rest.is_empty() {
            rest.extend(parts.iter().filter_map(|part| part.get("unevaluatedItems")));
        }
        let mut types = Vec::new();
        let places = tuple.as_ref().map(Part::items).unwrap_or_default();
        for place in &places {
            types.extend(self.inner(std::slice::from_ref(place), position)?);
        }
        match self.inner(&rest, position)? {
            None if self.direction == Direction::Sent => {
                max_items = Some(max_items.map_or(places.len(), |most| most.min(places.len())));
            }
            // A tuple that says nothing of further items is rarely meant to have any.
            Some(_)
                if !places.is_empty() && (rest.is_empty() || max_items.is_some_and(|most| most <= places.len())) => {}
            ty => types.extend(ty),
        }
        if let Some(tuple) = tuple.filter(|_| types.iter().any(|ty| *ty != types[0])) {
            self.leave(&tuple.place, "a list has one type for all its places");
        }
        Ok(Type::List(either(types).unwrap_or_default().into(), ListRules { min_items, max_items, unique }))
    }

    pub(super) fn record(&mut self, parts: &[Part<'s>], position: Position) -> Converted<Option<Type>> {
        let mut declared: IndexMap<&str, Vec<Part<'s>>> = IndexMap::new();
        let mut required = IndexSet::new();
        let mut others = Vec::new();
        for part in parts {
            for (name, property) in properties(part)? {
                // Draft 3, and many who write by hand, mark the property itself.
                required.extend((property.schema["required"] == true).then_some(name));
                declared.entry(name).or_default().push(property);
            }
            required.extend(required_names(part)?);
            let rest = part.get("additionalProperties").or_else(|| part.get("unevaluatedProperties"));
            // It does not speak of the names that a pattern matches, and the type cannot tell those apart.
            others.extend(rest.filter(|_| !part.has("patternProperties")));
        }
        // Were a result's record open, a misspelt field would pass the type check.
        let closed = self.direction == Direction::Received
            && !declared.is_empty()
            && others.is_empty()
            && !parts.iter().any(|part| part.has("patternProperties"));
        let rest = if closed { None } else { self.inner(&others, position)? };
        let mut fields = IndexMap::new();
        let mut withheld = HashSet::new();
        for (name, schemas) in declared {
            let all = self.conjunction(&schemas)?;
            let (notes, optional) = (all.notes, !required.contains(name));
            if if self.direction == Direction::Sent { notes.read_only } else { notes.write_only } {
                withheld.insert(name);
                continue;
            }
            let ty = match self.ty(all, position.inside())? {
                Some(ty) => ty,
                None if !optional => return Ok(None),
                None => {
                    if rest.is_some() {
                        self.leave(&schemas[0].place, "no value is allowed here, which an open record cannot say");
                    }
                    continue;
                }
            };
            // A field with a default may be left out, and a null that cannot be sent only means that there is none.
            let default = notes.default.filter(|default| optional && (!default.is_null() || may_be_null(&ty)));
            let description = notes.description.filter(|text| !text.is_empty()).map(str::to_owned);
            fields.insert(name.to_owned(), Field { ty, optional, default: default.cloned(), description });
        }
        // Each name that is only required gets a copy of the rest, which multiplies from level to level.
        let mut size = 0;
        rest.iter().for_each(|rest| rest.walk(&mut |_| size += 1));
        for name in required.into_iter().filter(|name| !withheld.contains(name)) {
            if !fields.contains_key(name) {
                self.spend(size, &parts[0].place)?;
                fields.insert(name.to_owned(), Field::new(rest.clone().unwrap_or_default()));
            }
        }
        Ok(Some(Type::Record { fields, rest: rest.map(Box::new) }))
    }
}

fn properties<'s>(part: &Part<'s>) -> Converted<Vec<(&'s str, Part<'s>)>> {
    let Some(properties) = part.get("properties") else { return Ok(Vec::new()) };
    match properties.schema {
        Value::Object(members) => {
            Ok(members.iter().map(|(name, schema)| (name.as_str(), properties.child(name, schema))).collect())
        }
        // PHP and Lua write an empty object so.
        Value::Array(items) if items.is_empty() => Ok(Vec::new()),
        _ => Err(properties.must_be("an object")),
    }
}

fn required_names<'s>(part: &Part<'s>) -> Converted<Vec<&'s str>> {
    let Some(required) = part.get("required").filter(|required| !required.schema.is_boolean()) else {
        return Ok(Vec::new());
    };
    let names = required.schema.as_array().and_then(|names| names.iter().map(Value::as_str).collect());
    names.ok_or_else(|| required.must_be("a list of names"))
}

fn may_be_null(ty: &Type) -> bool {
    match ty {
        Type::Union(alternatives) => alternatives.contains(&Type::Null),
        _ => matches!(ty, Type::Any | Type::Null),
    }
}
