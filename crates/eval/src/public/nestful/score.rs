//! The full-sequence match: the same calls with equal arguments, joined in the same way.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::HAND_BACK;
use crate::public::reference::{Piece, pieces};
use crate::{Rules, ToolCall};

pub(super) struct Sequence {
    /// Each call refers only to those before it.
    pub calls: Vec<ToolCall>,
    /// By API, and then by parameter.
    pub defaults: IndexMap<String, IndexMap<String, Value>>,
}

impl Rules for Sequence {
    fn judge(&self, calls: &[ToolCall]) -> Result<(), String> {
        let count = calls.iter().filter(|call| call.name != HAND_BACK).count();
        if count != self.calls.len() {
            return Err(format!("the number of calls is {count}, not {}", self.calls.len()));
        }
        self.pair(calls, &mut Vec::new()).map_err(|furthest| {
            let wanted = &self.calls[furthest];
            format!("no call matches `{}` with {}", wanted.name, Value::from(wanted.arguments.clone()))
        })
    }
}

impl Sequence {
    /// Finds a given call for each wanted one that has no partner yet, or says which was the furthest without one.
    fn pair(&self, given: &[ToolCall], partners: &mut Vec<usize>) -> Result<(), usize> {
        let Some(wanted) = self.calls.get(partners.len()) else { return Ok(()) };
        let mut furthest = partners.len();
        for (place, call) in given.iter().enumerate() {
            if partners.contains(&place) || !self.same_call(wanted, call, Pairing { partners, place }) {
                continue;
            }
            partners.push(place);
            let Err(reached) = self.pair(given, partners) else { return Ok(()) };
            partners.pop();
            furthest = furthest.max(reached);
        }
        Err(furthest)
    }

    fn same_call(&self, wanted: &ToolCall, given: &ToolCall, pairing: Pairing) -> bool {
        let telling = |call: &ToolCall| {
            let default = |name: &String| self.defaults.get(&call.name)?.get(name);
            let mut arguments = call.arguments.clone();
            arguments.retain(|name, value| !default(name).is_some_and(|default| pairing.same(default, value)));
            arguments
        };
        wanted.name == given.name && pairing.same_members(&telling(wanted), &telling(given))
    }
}

#[derive(Clone, Copy)]
struct Pairing<'a> {
    /// The given call that stands for each wanted one.
    partners: &'a [usize],
    /// Of the given call that is being compared.
    place: usize,
}

impl Pairing<'_> {
    fn same_members(self, wanted: &Map<String, Value>, given: &Map<String, Value>) -> bool {
        wanted.len() == given.len()
            && wanted.iter().all(|(name, wanted)| given.get(name).is_some_and(|given| self.same(wanted, given)))
    }

    fn same(self, wanted: &Value, given: &Value) -> bool {
        match (wanted, given) {
            (Value::Object(wanted), Value::Object(given)) => self.same_members(wanted, given),
            (Value::Array(wanted), Value::Array(given)) => {
                wanted.len() == given.len() && wanted.iter().zip(given).all(|(wanted, given)| self.same(wanted, given))
            }
            (Value::String(wanted), Value::String(given)) => {
                let (wanted, given) = (pieces(wanted.trim()), pieces(&closed(given.trim())));
                wanted.len() == given.len() && wanted.iter().zip(&given).all(|pair| self.same_piece(pair))
            }
            (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
            (Value::String(text), scalar @ (Value::Number(_) | Value::Bool(_)))
            | (scalar @ (Value::Number(_) | Value::Bool(_)), Value::String(text)) => {
                let read = serde_json::from_str::<Value>(&text.to_lowercase());
                read.is_ok_and(|read| !read.is_string() && self.same(&read, scalar))
            }
            _ => wanted == given,
        }
    }

    fn same_piece(self, pair: (&Piece, &Piece)) -> bool {
        match pair {
            (Piece::Text(wanted), Piece::Text(given)) => wanted.trim().to_lowercase() == given.trim().to_lowercase(),
            (Piece::Reference(wanted), Piece::Reference(given)) => {
                self.partners.get(wanted.call) == Some(&given.call)
                    && given.call < self.place
                    && wanted.path == given.path
            }
            _ => false,
        }
    }
}

/// A lone reference is understood without its closing `$`.
fn closed(text: &str) -> String {
    let is_open = text.strip_prefix("$var").is_some_and(|rest| !rest.contains('$'));
    if is_open { format!("{text}$") } else { text.to_owned() }
}
