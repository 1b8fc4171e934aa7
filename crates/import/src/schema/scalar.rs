//! Numbers, strings and closed sets. Of several limits the tightest holds, and results are held to none.

use std::cmp::Ordering;
use std::collections::HashSet;

use intentc_base::Hash;
use intentc_ir::{Bounds, Pattern, TextRules, Type, Vocabulary};
use serde_json::{Number, Value};

use super::{Conversion, Converted, Direction, Kind, Part, either};

impl<'a: 's, 's> Conversion<'_, 'a, 's> {
    pub(super) fn scalar(&mut self, kind: Kind, parts: &[Part<'s>]) -> Converted<Type> {
        Ok(match kind {
            Kind::Null => Type::Null,
            Kind::Boolean => Type::Boolean,
            Kind::Integer => Type::Integer(self.bounds(parts)?),
            Kind::Number => Type::Float(self.bounds(parts)?),
            Kind::String => Type::String(self.text_rules(parts)?),
            Kind::Array | Kind::Object => Type::Any,
        })
    }

    fn bounds(&mut self, parts: &[Part<'s>]) -> Converted<Bounds> {
        let mut bounds = Bounds::default();
        for part in parts.iter().filter(|_| self.direction == Direction::Sent) {
            for (keyword, strict_keyword, tighter, inclusive, exclusive) in [
                ("minimum", "exclusiveMinimum", Ordering::Greater, &mut bounds.minimum, &mut bounds.exclusive_minimum),
                ("maximum", "exclusiveMaximum", Ordering::Less, &mut bounds.maximum, &mut bounds.exclusive_maximum),
            ] {
                // Until draft 6 the strict keyword is a flag on the other.
                match part.schema[strict_keyword] {
                    Value::Bool(true) => tighten(exclusive, number(part, keyword)?, tighter),
                    Value::Bool(false) => tighten(inclusive, number(part, keyword)?, tighter),
                    _ => {
                        tighten(inclusive, number(part, keyword)?, tighter);
                        tighten(exclusive, number(part, strict_keyword)?, tighter);
                    }
                }
            }
        }
        for unit in self.limits(parts, "multipleOf") {
            let positive = unit.schema.as_number().filter(|unit| unit.as_f64().is_some_and(|unit| unit > 0.0));
            let positive = positive.ok_or_else(|| unit.must_be("a number above 0"))?;
            if bounds.multiple_of.get_or_insert_with(|| positive.clone()) != positive {
                self.leave(&unit.place, "a type holds only one `multipleOf`");
            }
        }
        Ok(bounds)
    }

    fn text_rules(&mut self, parts: &[Part<'s>]) -> Converted<TextRules> {
        let format = parts.iter().find_map(|part| match part.schema["type"].as_str() {
            Some("file") => Some("binary"),
            _ => part.schema["format"].as_str(),
        });
        let (min_length, max_length) = self.counts(parts, "minLength", "maxLength")?;
        let mut rules = TextRules { pattern: None, format: format.map(str::to_owned), min_length, max_length };
        for written in self.limits(parts, "pattern") {
            let text = written.schema.as_str().ok_or_else(|| written.must_be("a string"))?;
            let pattern = self.schemas.patterns.entry(text.to_owned()).or_insert_with(|| Pattern::new(text)).clone();
            if let Err(why) = pattern.finds("") {
                self.leave(&written.place, &why);
            } else if rules.pattern.get_or_insert(pattern).as_str() != text {
                self.leave(&written.place, "a type holds only one `pattern`");
            }
        }
        Ok(rules)
    }

    /// Each use of a keyword that binds only what is sent.
    pub(super) fn limits(&self, parts: &[Part<'s>], keyword: &str) -> Vec<Part<'s>> {
        parts.iter().filter(|_| self.direction == Direction::Sent).filter_map(|part| part.get(keyword)).collect()
    }

    pub(super) fn counts(
        &self,
        parts: &[Part<'s>],
        least: &str,
        most: &str,
    ) -> Converted<(Option<usize>, Option<usize>)> {
        let all = |keyword| self.limits(parts, keyword).iter().map(count).collect::<Converted<Vec<usize>>>();
        Ok((all(least)?.into_iter().max(), all(most)?.into_iter().min()))
    }

    /// The values that every `enum` and `const` allows, if there is one.
    pub(super) fn values(&mut self, parts: &[Part<'s>]) -> Converted<Option<Vec<&'s Value>>> {
        let mut common: Option<Vec<&Value>> = None;
        for (part, keyword) in parts.iter().flat_map(|part| [(part, "enum"), (part, "const")]) {
            let Some(set) = part.get(keyword) else { continue };
            let values = match keyword {
                "enum" => set.schema.as_array().ok_or_else(|| set.must_be("a list"))?,
                _ => std::slice::from_ref(set.schema),
            };
            self.spend(values.len() / 16, &set.place)?;
            let kinds = Kind::declared(std::slice::from_ref(part))?;
            if !values.iter().any(|value| kinds.as_ref().is_none_or(|kinds| Kind::of(value).is_among(kinds))) {
                self.leave(&set.place, &format!("`{keyword}` has no value of the declared type"));
                continue;
            }
            let identity = |value: &Value| Hash::of("value", 1, value);
            let mut allowed: HashSet<Hash> = values.iter().map(identity).collect();
            common.get_or_insert_with(|| values.iter().collect()).retain(|value| allowed.remove(&identity(value)));
        }
        Ok(common)
    }

    /// Those of `values` that the other keywords allow too.
    pub(super) fn closed_set(
        &mut self,
        values: Vec<&Value>,
        parts: &[Part<'s>],
        kinds: Option<&[Kind]>,
    ) -> Converted<Option<Type>> {
        let (text, number) = (self.scalar(Kind::String, parts)?, self.scalar(Kind::Number, parts)?);
        let rules = Vocabulary::default();
        let (nulls, others): (Vec<Value>, Vec<Value>) = (values.into_iter())
            .filter(|value| kinds.is_none_or(|kinds| Kind::of(value).is_among(kinds)))
            .filter(|value| !value.is_string() || rules.conform(value, &text).is_ok())
            .filter(|value| !value.is_number() || rules.conform(value, &number).is_ok())
            .cloned()
            .partition(Value::is_null);
        let set = (!others.is_empty()).then_some(Type::Enum(others));
        Ok(either(set.into_iter().chain(nulls.first().map(|_| Type::Null))))
    }
}

fn number(part: &Part, keyword: &str) -> Converted<Option<Number>> {
    let limit = part.get(keyword);
    limit.map(|limit| limit.schema.as_number().cloned().ok_or_else(|| limit.must_be("a number"))).transpose()
}

fn count(limit: &Part) -> Converted<usize> {
    let whole = limit.schema.as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0);
    // Nothing is that long, and a vocabulary in TOML cannot hold more.
    whole
        .map(|count| (count as usize).min(isize::MAX as usize))
        .ok_or_else(|| limit.must_be("a whole number, 0 or more"))
}

fn tighten(limit: &mut Option<Number>, new: Option<Number>, tighter: Ordering) {
    let Some(new) = new else { return };
    let order = |old: &Number| match (new.as_i128(), old.as_i128()) {
        (Some(new), Some(old)) => Some(new.cmp(&old)),
        _ => new.as_f64().partial_cmp(&old.as_f64()),
    };
    if limit.as_ref().is_none_or(|old| order(old) == Some(tighter)) {
        *limit = Some(new);
    }
}
