//! What the model will probably write next. A pass costs little more for a few more tokens, so each takes a guess along,
//! and the questions that the guess gets right need no pass of their own. A wrong guess changes nothing but the time.

use std::collections::HashMap;

use intentc_ir::{Type, Vocabulary};
use serde_json::Value;

use super::compound::key_text;
use crate::grounding::{Ground, is_named_as_id, json_text, looks_like_id};
use crate::numbers::stated;
use crate::review::plain;
use crate::said::holds_whole;
use crate::tools::{Param, Tool};
use crate::wording::{names, stems};

/// A guess ends where the chance that all of it is right falls below this.
const WORTH_FEEDING: f64 = 0.22;
const LIKELY: f64 = 0.85;
const FAIR: f64 = 0.6;

pub(super) struct Outlook<'a> {
    vocabulary: &'a Vocabulary,
    ground: &'a Ground<'a>,
    stems: Vec<String>,
    /// The request's numbers, and its names and quotations, as JSON.
    numbers: Vec<String>,
    names: Vec<String>,
    /// What each operation's parameter was given last.
    last: HashMap<(&'a str, &'a str), String>,
    /// What ends a call.
    closing: String,
}

impl<'a> Outlook<'a> {
    pub fn new(request: &str, vocabulary: &'a Vocabulary, ground: &'a Ground<'a>, closing: String) -> Outlook<'a> {
        let numbers = stated(request).into_iter().filter(|number| number.is_in_digits && !number.is_in_word);
        let described: Vec<String> = vocabulary
            .operations()
            .iter()
            .flat_map(|(name, operation)| stems(&format!("{name} {}", operation.description)))
            .collect();
        let is_news = |name: &&str| stems(name).iter().any(|stem| !described.contains(stem));
        Outlook {
            vocabulary,
            ground,
            stems: stems(request),
            numbers: numbers.map(|number| number.spelling()).collect(),
            names: names(request).into_iter().filter(is_news).map(|name| Value::from(name).to_string()).collect(),
            last: HashMap::new(),
            closing,
        }
    }

    pub fn note(&mut self, tool: &'a Tool<'a>, param: &'a Param<'a>, text: &str) {
        self.last.insert((tool.name, param.name), text.to_owned());
    }

    /// The next call, from its operation's name on. `written` is the answer so far.
    pub fn call(&self, tools: &[Tool], written: &str) -> String {
        let merit = |tool: &&Tool| {
            let said = |text: &str| stems(text).iter().filter(|stem| self.stems.contains(stem)).count();
            let merit = 3 * said(tool.name) + said(&tool.operation.description);
            // An operation that has had its turn yields to another that the request speaks of.
            if written.contains(&Value::from(tool.name).to_string()) { merit.min(2) } else { merit }
        };
        let Some(tool) = tools.iter().rev().max_by_key(merit) else { return String::new() };
        let opening = format!("{}, \"arguments\": {{", Value::from(tool.name));
        let chance = if tools.len() == 1 { 1.0 } else { FAIR };
        let params: Vec<&Param> = tool.params.iter().collect();
        opening.clone() + &self.continued(tool, &params, &format!("{written}{opening}"), chance)
    }

    /// The rest of a call that may still be given `params`.
    pub fn operands(&self, tool: &Tool, params: &[&Param], written: &str) -> String {
        self.continued(tool, params, written, 1.0)
    }

    fn continued(&self, tool: &Tool, params: &[&Param], written: &str, chance: f64) -> String {
        let mut guess = Guess { text: written.to_owned(), chance };
        let is_whole = params.iter().all(|param| {
            let last = self.last.get(&(tool.name, param.name));
            if !param.is_required() {
                guess.chance *= LIKELY;
                let is_named = stems(param.name).iter().any(|stem| self.stems.contains(stem));
                let is_member = matches!(self.vocabulary.underlying(&param.field.ty), Type::Enum(_));
                let has_value = is_member && self.scalar(param.name, &param.field.ty, &guess.text).is_some();
                if last.is_none() && (param.filled_from.is_some() || !(is_named || has_value)) {
                    return true;
                }
            }
            guess.text += &key_text(param.shown, guess.text.ends_with('{'));
            self.value(param.name, &param.field.ty, last, &mut guess)
        });
        guess.text.split_off(written.len()) + if is_whole { &self.closing } else { "" }
    }

    /// What probably follows the operand for `param`, which is about to be written.
    pub fn after(&self, tool: &Tool, param: &Param, left: &[&Param], written: &str) -> String {
        let own = self.scalar(param.name, &param.field.ty, written).map(|(text, _)| text).unwrap_or_default();
        self.operands(tool, left, &format!("{written}{own} "))
    }

    /// Adds as much of a value as is worth feeding, and says whether that is all of it.
    fn value(&self, name: &str, ty: &Type, last: Option<&String>, guess: &mut Guess) -> bool {
        let fresh = self.scalar(name, ty, &guess.text);
        if let Some((text, likelihood)) = fresh.or_else(|| Some((last?.clone(), FAIR))) {
            return guess.add(&text, likelihood);
        }
        match self.vocabulary.underlying(ty) {
            Type::List(item, _) => {
                let mut is_whole = guess.add("[", FAIR) && self.value(name, item, None, guess);
                while is_whole && self.scalar(name, item, &guess.text).is_some() {
                    is_whole = guess.add(", ", LIKELY) && self.value(name, item, None, guess);
                }
                is_whole && guess.add("]", LIKELY)
            }
            Type::Record { fields, .. } => {
                guess.add("{", FAIR)
                    && fields.iter().enumerate().all(|(index, (name, field))| {
                        guess.add(&key_text(name, index == 0), LIKELY) && self.value(name, &field.ty, None, guess)
                    })
                    && guess.add("}", LIKELY)
            }
            Type::Boolean => guess.add("true", LIKELY),
            Type::String(_) | Type::Enum(_) => {
                guess.add("\"", 1.0);
                false
            }
            _ => false,
        }
    }

    /// The first particular of the request that fits `ty` and is not yet in `written`, with its chance of being right.
    fn scalar(&self, name: &str, ty: &Type, written: &str) -> Option<(String, f64)> {
        let is_used = |text: &str| holds_whole(written, text.trim_matches('"'));
        let fresh = |texts: &[String]| texts.iter().find(|text| !is_used(text)).cloned();
        let id = self.vocabulary.resolver_of(ty).map(|resolver| resolver.id);
        if id.is_some() || self.vocabulary.is_identifier(ty) || is_named_as_id(name) {
            let words = self.ground.asked(id.unwrap_or(ty));
            let ids = words.iter().map(json_text).filter(|word| looks_like_id(word));
            let ids: Vec<String> = ids.collect();
            return Some((fresh(&ids).or_else(|| ids.last().cloned())?, LIKELY));
        }
        match self.vocabulary.underlying(ty) {
            Type::Integer(_) => {
                let whole: Vec<String> = self.numbers.iter().filter(|text| !text.contains('.')).cloned().collect();
                Some((fresh(&whole)?, 0.75))
            }
            Type::Float(_) => Some((fresh(&self.numbers)?, 0.75)),
            Type::String(_) => Some((fresh(&self.names)?, FAIR)),
            Type::Enum(members) => {
                let said =
                    |member: &&Value| stems(&plain(member)).iter().filter(|stem| self.stems.contains(stem)).count();
                let named = members.iter().filter(|member| said(member) > 0);
                let best = named.max_by_key(|member| (!is_used(&json_text(member)), said(member)))?;
                Some((json_text(best), if is_used(&json_text(best)) { FAIR } else { LIKELY }))
            }
            _ => None,
        }
    }
}

struct Guess {
    text: String,
    /// That all of it is right.
    chance: f64,
}

impl Guess {
    /// False if `text` is not worth feeding.
    fn add(&mut self, text: &str, likelihood: f64) -> bool {
        self.chance *= likelihood;
        let is_worth = self.chance >= WORTH_FEEDING;
        // Its opening mark is sure, and lets the pass reach the value's first token.
        self.text += if is_worth { text } else { &text[..usize::from(text.starts_with('"'))] };
        is_worth
    }
}

/// How a string that begins as `begun` probably ends, if it is being copied from `request`, and whether it ends there.
pub(super) fn copying(request: &str, begun: &str) -> Option<(String, bool)> {
    const MOST_WORDS: usize = 3;
    let word = begun.rfind(' ').map_or(begun, |at| &begun[at..]);
    let (lower, at) = (request.to_ascii_lowercase(), |text: &str, within: &str| Some(within.find(text)? + text.len()));
    let start = at(begun, request)
        .or_else(|| at(&begun.to_ascii_lowercase(), &lower))
        .or_else(|| at(word, request))
        .filter(|_| !begun.is_empty())?;
    if let Some(name) = names(request).into_iter().find_map(|name| name.strip_prefix(begun)) {
        return Some((name.to_owned(), true));
    }
    let mut words = request[start..].split(' ');
    let mut rest = String::new();
    for (count, word) in words.by_ref().take(MOST_WORDS).enumerate() {
        if count > 0 && stems(word).is_empty() && !begun.contains(' ') {
            return Some((rest, true));
        }
        let bare = word.trim_end_matches(['.', ',', ';', ':', '!', '?', '"', '\'']);
        rest = [rest.as_str(), if count > 0 { " " } else { "" }, bare].concat();
        if bare.len() < word.len() {
            return Some((rest, true));
        }
    }
    Some((rest, words.next().is_none()))
}
