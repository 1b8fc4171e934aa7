//! Lists and records. The model says only whether there is more, and which optional field is next.

use indexmap::IndexMap;
use intentc_ir::{Expr, ExprKind, Field, ListRules, TextRules, Type};
use serde_json::Value;

use super::second_thought::IN_MIND;
use super::value::{Form, Place};
use super::{Decoder, binary};
use crate::answer::Pick;
use crate::{Choice, ParseError};

impl Decoder<'_, '_> {
    pub(super) fn list(&mut self, item: &Type, rules: &ListRules, place: &Place) -> Result<Option<Expr>, ParseError> {
        self.answer.write("[");
        let mut items: Vec<Expr> = Vec::new();
        loop {
            let place = place.item(items.len());
            if items.len() >= rules.min_items.unwrap_or(0) {
                let mut options = match items.is_empty() {
                    true => self.forms(item, &place).iter().flat_map(Form::openings).collect(),
                    false => vec![",".to_owned()],
                };
                if options.is_empty() {
                    // The list may be empty, but only if the model has nothing to put in it.
                    options.push("\"".to_owned());
                }
                options.insert(0, "]".to_owned());
                let pick = self.answer.pick(&options)?;
                self.shape.push(shape_choice(format!("whether {} is given", place.about), pick.index > 0, &pick));
                if pick.index == 0 {
                    break;
                }
            }
            if rules.max_items == Some(items.len()) {
                return Ok(None);
            }
            self.answer.write(if items.is_empty() { "" } else { ", " });
            let Some(value) = self.value(item, &place)? else { return Ok(None) };
            items.push(value);
        }
        self.answer.write("]");
        let constants = Value::from_iter(items.iter().filter_map(Expr::constant));
        let unique = Type::List(Type::Any.into(), ListRules { unique: rules.unique, ..ListRules::default() });
        let is_sound =
            items.len() >= rules.min_items.unwrap_or(0) && self.vocabulary.conform(&constants, &unique).is_ok();
        Ok(is_sound.then(|| ExprKind::List(items).into()))
    }

    pub(super) fn record(
        &mut self,
        fields: &IndexMap<String, Field>,
        rest: Option<&Type>,
        place: &Place,
    ) -> Result<Option<Expr>, ParseError> {
        self.answer.write("{");
        let mut members: Vec<(String, Expr)> = Vec::new();
        loop {
            let is_first = members.is_empty();
            let is_new = |key: &str| members.iter().all(|(known, _)| known != key);
            let left = || fields.iter().filter(|(key, _)| is_new(key));
            let key = if let Some((key, _)) = left().find(|(_, field)| !field.optional) {
                self.answer.write(&key_text(key, is_first));
                key.clone()
            } else if rest.is_none() {
                let keys: Vec<(&str, &Type)> = left().map(|(key, field)| (key.as_str(), &field.ty)).collect();
                let Some(index) = self.optional_key(&keys, is_first)? else { break };
                keys[index].0.to_owned()
            } else if self.answer.pick(&["}", if is_first { "\"" } else { "," }])?.index == 0 {
                break;
            } else {
                self.answer.write(if is_first { "" } else { ", " });
                let written = self.answer.string(&TextRules::default(), self.request, ":")?;
                let key = written.and_then(|written| serde_json::from_str::<String>(&written.text).ok());
                let Some(key) = key.filter(|key| is_new(key)) else { return Ok(None) };
                self.answer.write(": ");
                key
            };
            let Some(ty) = fields.get(&key).map(|field| &field.ty).or(rest) else { return Ok(None) };
            let Some(value) = self.value(ty, &place.field(&key))? else { return Ok(None) };
            members.push((key, value));
        }
        self.answer.write("}");
        Ok(Some(ExprKind::Record(members).into()))
    }

    /// Writes whichever of `keys` the model wants next, unless it would rather close the record.
    pub(super) fn optional_key(&mut self, keys: &[(&str, &Type)], is_first: bool) -> Result<Option<usize>, ParseError> {
        let texts = keys.iter().map(|(key, _)| key_text(key, is_first).trim_end().to_owned());
        let options: Vec<String> = ["}".to_owned()].into_iter().chain(texts).collect();
        let mut pick = self.answer.pick(&options)?;
        if let (0, Some((_, probability))) = (pick.index, pick.runner_up)
            && probability >= IN_MIND
            && keys.iter().any(|(_, ty)| self.names_member(ty))
        {
            let index = self.answer.pick(&options[1..])?.index;
            if self.names_member(keys[index].1) {
                pick = Pick { index: index + 1, probability, runner_up: Some((0, pick.probability)) };
            }
        }
        let closest =
            [Some(pick.index), pick.runner_up.map(|(index, _)| index)].into_iter().flatten().find(|index| *index > 0);
        if let Some(index) = closest {
            self.shape.push(shape_choice(format!("whether {} is given", keys[index - 1].0), pick.index > 0, &pick));
        }
        let Some(index) = pick.index.checked_sub(1) else { return Ok(None) };
        self.answer.write(&key_text(keys[index].0, is_first));
        Ok(Some(index))
    }
}

/// Between going on and closing, it is no doubt that the model would have gone on in another way.
fn shape_choice(about: String, goes_on: bool, pick: &Pick) -> Choice {
    let contrary = pick.runner_up.filter(|(index, _)| !goes_on || *index == 0).map_or(0.0, |(_, chance)| chance);
    let probability = 1.0 - contrary / (contrary + pick.probability).max(f64::MIN_POSITIVE);
    binary(&about, if goes_on { ["yes", "no"] } else { ["no", "yes"] }, probability)
}

pub(super) fn key_text(key: &str, is_first: bool) -> String {
    format!("{}{}: ", if is_first { "" } else { ", " }, Value::from(key))
}
