//! Plausible values of a type, which are the same each time.

mod text;

use intentc_ir::{Bounds, ListRules, Type, Vocabulary};
use intentc_parse::split_name;
use serde_json::{Map, Number, Value, json};

const MAX_DEPTH: usize = 24;
/// Optional fields are given this deep at most, since they may hold their own type.
const OPTIONAL_DEPTH: usize = 6;
/// Recursive unions and large `min_items` would otherwise have no bound on their work.
const MAX_PARTS: usize = 20_000;

/// A value of `ty` with no more fields than it needs, or none if its rules could not be met. `name` is that of its
/// place, and suggests what it looks like. Different `variant`s differ, as far as the type has room.
pub fn least(vocabulary: &Vocabulary, ty: &Type, name: &str, variant: usize) -> Option<Value> {
    Sampler { vocabulary, optional_depth: 0, parts: 0, open: Vec::new() }.value(ty, name, variant, 0)
}

/// As [`least`], but with optional fields, as a tool's result would have them.
pub fn full(vocabulary: &Vocabulary, ty: &Type, name: &str, variant: usize) -> Option<Value> {
    let mut sampler = Sampler { vocabulary, optional_depth: OPTIONAL_DEPTH, parts: 0, open: Vec::new() };
    sampler.value(ty, name, variant, 0).or_else(|| least(vocabulary, ty, name, variant))
}

struct Sampler<'a> {
    vocabulary: &'a Vocabulary,
    optional_depth: usize,
    parts: usize,
    /// The named types that the value at hand is inside. None is entered again, so recursion ends at once.
    open: Vec<&'a str>,
}

impl<'a> Sampler<'a> {
    fn value(&mut self, ty: &'a Type, name: &str, variant: usize, depth: usize) -> Option<Value> {
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            return None;
        }
        let vocabulary = self.vocabulary;
        let fits = |value: &Value| vocabulary.conform(value, ty).is_ok();
        match ty {
            Type::Null => Some(Value::Null),
            Type::Boolean => Some(variant.is_multiple_of(2).into()),
            Type::Any => text::candidates(&Default::default(), name, variant).next().map(Value::from),
            Type::String(rules) => text::candidates(rules, name, variant).map(Value::from).find(fits),
            // Many tools declare counts and ids as floats, so a float is whole too where it may be.
            Type::Integer(bounds) | Type::Float(bounds) => numbers(bounds, whole_number(name, variant)).find(fits),
            Type::Enum(values) => {
                let present: Vec<&Value> = values.iter().filter(|value| !value.is_null() && *value != "").collect();
                present.get(variant % present.len().max(1)).copied().or(values.first()).cloned()
            }
            Type::List(item, rules) => self.list(item, rules, name, variant, depth),
            Type::Record { fields, rest } => {
                let mut members = Map::new();
                for (index, (key, field)) in fields.iter().enumerate() {
                    if !field.optional || depth < self.optional_depth {
                        match self.value(&field.ty, key, variant.wrapping_add(index), depth + 1) {
                            None if !field.optional => return None,
                            value => members.extend(value.map(|value| (key.clone(), value))),
                        }
                    }
                }
                // Nobody asks for an empty record.
                if members.is_empty() {
                    let declared = fields.iter().map(|(key, field)| (key.as_str(), &field.ty));
                    let mut places = declared.chain(rest.as_deref().map(|ty| ("colour", ty)));
                    members.extend(
                        places.find_map(|(key, ty)| Some((key.to_owned(), self.value(ty, key, variant, depth + 1)?))),
                    );
                }
                Some(members.into())
            }
            Type::Union(_) => {
                let mut alternatives = vocabulary.alternatives(ty);
                alternatives.sort_by_key(|ty| **ty == Type::Null);
                alternatives.into_iter().find_map(|ty| self.value(ty, name, variant, depth + 1))
            }
            Type::Named(own) if self.open.contains(&own.as_str()) => None,
            Type::Named(own) => {
                let definition = vocabulary.types().get(own)?;
                self.open.push(own);
                let value = self.value(&definition.ty, if definition.alias { name } else { own }, variant, depth + 1);
                self.open.pop();
                value
            }
        }
    }

    fn list(&mut self, item: &'a Type, rules: &ListRules, name: &str, variant: usize, depth: usize) -> Option<Value> {
        let least = rules.min_items.unwrap_or(0);
        let wanted = least.max(1).min(rules.max_items.unwrap_or(usize::MAX));
        let mut items = Vec::new();
        for next in 0..wanted.saturating_mul(4) {
            let Some(value) = self.value(item, name, variant.wrapping_add(next), depth + 1) else { break };
            if !(rules.unique && items.contains(&value)) {
                items.push(value);
            }
            if items.len() == wanted {
                break;
            }
        }
        (items.len() >= least).then(|| items.into())
    }
}

fn whole_number(name: &str, variant: usize) -> f64 {
    let first = match split_name(name).last().map(String::as_str) {
        Some("id" | "ids" | "number") => 4821,
        Some("year") => 2024,
        _ => 3,
    };
    (first + variant % 1000) as f64
}

/// `liked`, and then numbers just inside each bound.
fn numbers(bounds: &Bounds, liked: f64) -> impl Iterator<Item = Value> {
    let float = |bound: Option<&Number>| bound.and_then(Number::as_f64);
    let low = float(bounds.minimum.as_ref().or(bounds.exclusive_minimum.as_ref()));
    let high = float(bounds.maximum.as_ref().or(bounds.exclusive_maximum.as_ref()));
    let unit = float(bounds.multiple_of.as_ref());
    let step = unit.unwrap_or(1.0);
    let near = [
        Some(liked),
        Some(liked * step),
        low.map(|low| low + liked * step),
        high.map(|high| high - liked * step),
        low.zip(high).map(|(low, high)| low + (liked * step) % (high - low + step)),
        low.zip(high).map(|(low, high)| low.midpoint(high)),
        low.map(|low| low + step),
        high.map(|high| high - step),
    ];
    let rounded = near.into_iter().flatten().flat_map(move |number| {
        let number = unit.map_or(number, |unit| (number / unit).round() * unit);
        [(number * 1e6).round() / 1e6, number, number.ceil(), number.floor()]
    });
    let spelt = rounded.filter(|number| number.is_finite()).map(|number| {
        if number.fract() == 0.0 && number.abs() < 2f64.powi(53) { json!(number as i64) } else { json!(number) }
    });
    spelt.chain([bounds.minimum.clone(), bounds.maximum.clone()].into_iter().flatten().map(Value::Number))
}
