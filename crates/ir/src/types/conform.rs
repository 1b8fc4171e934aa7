//! Whether plain JSON is a value of a type. Domain types are erased here: only their rules apply.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use intentc_base::{Diagnostic, Hash, nearest, quoted_list, shorten};
use serde_json::{Number, Value};

use super::{Bounds, ListRules, TextRules, Type};
use crate::Vocabulary;
use crate::expr::{compare_numbers, equal};

/// Why a value is not of a type.
#[derive(Clone, Debug, PartialEq)]
pub struct Misfit {
    /// Where inside the value, such as `.items[2]`.
    pub path: String,
    /// A phrase that begins with "must".
    pub problem: String,
    pub help: String,
    /// The value is of another JSON kind altogether.
    pub(crate) wrong_kind: bool,
}

impl Misfit {
    fn new(problem: String, found: impl std::fmt::Display) -> Misfit {
        Misfit {
            path: String::new(),
            problem,
            help: format!("it is {}", shorten(&found.to_string(), 80)),
            wrong_kind: false,
        }
    }

    fn inside(mut self, step: std::fmt::Arguments) -> Misfit {
        self.path.insert_str(0, &step.to_string());
        Misfit { wrong_kind: false, ..self }
    }

    /// The misfit as a sentence about the value at `place`.
    pub fn explain(&self, place: &str) -> String {
        format!("`{place}{}` {} ({})", self.path, self.problem, self.help)
    }

    pub(crate) fn diagnostic(self, place: &str) -> Diagnostic {
        Diagnostic::error("invalid-value", format!("`{place}{}` {}", self.path, self.problem)).help(self.help)
    }
}

/// What each union said of each part of a value. Without it, alternatives that share a field cost 2^depth.
type Verdicts = HashMap<(*const Value, *const Type), Result<(), Misfit>>;

impl Vocabulary {
    /// Fields that a record does not declare are let through, because tools add fields to their results.
    pub fn conform(&self, value: &Value, ty: &Type) -> Result<(), Misfit> {
        self.conform_knowing(value, ty, &mut Verdicts::new())
    }

    fn conform_knowing(&self, value: &Value, ty: &Type, known: &mut Verdicts) -> Result<(), Misfit> {
        let wrong_kind = || Misfit { wrong_kind: true, ..Misfit::new(format!("must be {}", ty.with_article()), value) };
        match (self.underlying(ty), value) {
            (Type::Any, _) | (Type::Null, Value::Null) | (Type::Boolean, Value::Bool(_)) => Ok(()),
            (Type::Integer(bounds), Value::Number(number)) if Type::of_scalar(value) == Type::integer() => {
                bounds.check(number)
            }
            (Type::Float(bounds), Value::Number(number)) => bounds.check(number),
            (Type::String(rules), Value::String(text)) => rules.check(text),
            (Type::Enum(values), _) if values.iter().any(|known| equal(known, value)) => Ok(()),
            (Type::Enum(values), _) => {
                let shown = values.iter().map(|known| known.as_str().map_or_else(|| known.to_string(), str::to_owned));
                let mut misfit = Misfit::new(format!("must be one of {}", quoted_list(shown)), value);
                if let Some(near) =
                    value.as_str().and_then(|text| nearest(text, values.iter().filter_map(Value::as_str)))
                {
                    misfit.help = format!("did you mean \"{near}\"?");
                }
                Err(misfit)
            }
            (Type::List(item, rules), Value::Array(items)) => {
                rules.check(items.len(), items)?;
                (items.iter().enumerate()).try_for_each(|(index, value)| {
                    self.conform_knowing(value, item, known).map_err(|misfit| misfit.inside(format_args!("[{index}]")))
                })
            }
            (Type::Record { fields, rest }, Value::Object(members)) => {
                if let Some((name, _)) =
                    fields.iter().find(|(name, field)| !field.optional && !members.contains_key(*name))
                {
                    return Err(Misfit::new(format!("must have the field `{name}`"), value));
                }
                members.iter().try_for_each(|(key, value)| {
                    match fields.get(key).map(|field| &field.ty).or(rest.as_deref()) {
                        Some(ty) => self
                            .conform_knowing(value, ty, known)
                            .map_err(|misfit| misfit.inside(format_args!(".{key}"))),
                        None => Ok(()),
                    }
                })
            }
            (union @ Type::Union(_), _) => {
                let key = (std::ptr::from_ref(value), std::ptr::from_ref(union));
                if let Some(verdict) = known.get(&key) {
                    return verdict.clone();
                }
                let mut nearest = None;
                let fits = self.underlying_alternatives(union).into_iter().any(|alternative| {
                    let Err(misfit) = self.conform_knowing(value, alternative, known) else { return true };
                    nearest = nearest.take().or(Some(misfit).filter(|misfit| !misfit.wrong_kind));
                    false
                });
                let verdict = if fits { Ok(()) } else { Err(nearest.unwrap_or_else(wrong_kind)) };
                if value.is_array() || value.is_object() {
                    known.insert(key, verdict.clone());
                }
                verdict
            }
            _ => Err(wrong_kind()),
        }
    }
}

impl Bounds {
    fn check(&self, number: &Number) -> Result<(), Misfit> {
        type Holds = fn(Ordering) -> bool;
        let limits: [(_, _, Holds); 4] = [
            (&self.minimum, "at least", Ordering::is_ge),
            (&self.maximum, "at most", Ordering::is_le),
            (&self.exclusive_minimum, "more than", Ordering::is_gt),
            (&self.exclusive_maximum, "less than", Ordering::is_lt),
        ];
        for (limit, words, holds) in limits {
            if let Some(limit) = limit.as_ref().filter(|limit| !holds(compare_numbers(number, limit))) {
                return Err(Misfit::new(format!("must be {words} {limit}"), number));
            }
        }
        match &self.multiple_of {
            Some(unit) if !is_multiple(number, unit) => {
                Err(Misfit::new(format!("must be a multiple of {unit}"), number))
            }
            _ => Ok(()),
        }
    }
}

fn is_multiple(number: &Number, unit: &Number) -> bool {
    if let (Some(number), Some(unit)) = (number.as_i128(), unit.as_i128()) {
        return number.checked_rem(unit) == Some(0);
    }
    // Decimal steps such as 0.01 have no exact binary form.
    let times = number.as_f64().unwrap_or(f64::NAN) / unit.as_f64().unwrap_or(f64::NAN);
    (times - times.round()).abs() <= 4.0 * f64::EPSILON * times.abs()
}

fn check_count(count: usize, least: Option<usize>, most: Option<usize>, unit: &str) -> Result<(), Misfit> {
    let broken = least.filter(|least| count < *least).map(|least| format!("at least {least}"));
    match broken.or_else(|| most.filter(|most| count > *most).map(|most| format!("at most {most}"))) {
        Some(limit) => {
            Err(Misfit { help: format!("it has {count}"), ..Misfit::new(format!("must have {limit} {unit}"), "") })
        }
        None => Ok(()),
    }
}

impl TextRules {
    fn check(&self, text: &str) -> Result<(), Misfit> {
        check_count(text.chars().count(), self.min_length, self.max_length, "characters")?;
        let Some(pattern) = &self.pattern else { return Ok(()) };
        let misfit = || Misfit::new(format!("must match `{}`", pattern.as_str()), Value::from(text));
        match pattern.finds(text) {
            Ok(true) => Ok(()),
            Ok(false) => Err(misfit()),
            Err(help) => Err(Misfit { help, ..misfit() }),
        }
    }
}

impl ListRules {
    /// Checks a list of `length` items, of which `known` are at hand.
    pub(crate) fn check(&self, length: usize, known: &[Value]) -> Result<(), Misfit> {
        check_count(length, self.min_items, self.max_items, "items")?;
        let mut seen = HashSet::new();
        match known.iter().find(|item| self.unique && !seen.insert(Hash::of("item", 1, item))) {
            Some(item) => {
                Err(Misfit::new("must not repeat an item".to_owned(), format_args!("{item} that is repeated")))
            }
            None => Ok(()),
        }
    }
}
