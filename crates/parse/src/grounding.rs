//! Where an id may come from: a whole word of the conversation, a value in the context, or an earlier result.

use intentc_ir::{Context, Expr, Type, Vocabulary};
use serde_json::Value;

use crate::rounds::Earlier;
use crate::said::Said;

/// Inside a word, these join: `a.b@c.org` and `45-82` are one word each.
const JOINERS: [char; 5] = ['-', '_', '.', '@', '+'];
const LONGEST_QUOTE: usize = 120;

/// A value that the model may give, and how it writes it.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub spelling: String,
    pub expr: Expr,
}

impl Candidate {
    pub fn literal(value: &Value) -> Candidate {
        Candidate { spelling: json_text(value), expr: value.clone().into() }
    }

    /// The fields `path` of `base`, which the model spells as `start`.
    pub fn reference(start: &str, base: Expr, path: &[String]) -> Candidate {
        let text = path.iter().fold(start.to_owned(), |text, field| format!("{text}.{field}"));
        Candidate {
            spelling: Value::from(text).to_string(),
            expr: path.iter().fold(base, |base, field| base.field(field)),
        }
    }
}

/// JSON with the spaces that models write.
pub(crate) fn json_text(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(json_text).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| format!("{}: {}", Value::from(&**key), json_text(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}

pub(crate) struct Ground<'a> {
    vocabulary: &'a Vocabulary,
    pub context: &'a Context,
    pub earlier: &'a [Earlier<'a>],
    /// The request and its context.
    pub said: Said,
    /// The request's words come first.
    words: Vec<String>,
    /// How many of them are the request's.
    asked: usize,
}

impl<'a> Ground<'a> {
    pub fn new(
        request: &str,
        context: &'a Context,
        earlier: &'a [Earlier<'a>],
        vocabulary: &'a Vocabulary,
    ) -> Ground<'a> {
        let mut words: indexmap::IndexSet<String> = whole_words(request).map(str::to_owned).collect();
        let asked = words.len();
        words.extend(context.turns.iter().rev().flat_map(|turn| whole_words(&turn.text)).map(str::to_owned));
        // A value of a domain type is offered by its type alone, so that a user's id never passes for an order's.
        for plain in context.values.values().filter(|typed| typed.ty.names().is_empty() && typed.result_of.is_none()) {
            each_scalar(&plain.value, &mut |text| words.extend(whole_words(text).chain([text]).map(str::to_owned)));
        }
        for read in
            earlier.iter().filter(|read| read.result.ty.names().iter().all(|name| vocabulary.types()[*name].alias))
        {
            let seen: std::collections::HashSet<&str> = whole_words(&read.shown).collect();
            each_scalar(&read.result.value, &mut |text| {
                words.extend(whole_words(text).chain([text]).filter(|word| seen.contains(word)).map(str::to_owned));
            });
        }
        let turns = context.turns.iter().map(|turn| turn.text.clone());
        let shown = earlier.iter().map(|read| read.shown.clone());
        let values =
            context.values.values().filter(|typed| typed.result_of.is_none()).map(|typed| typed.value.to_string());
        let said =
            Said::new(&turns.chain(shown).chain(values).chain([request.to_owned()]).collect::<Vec<_>>().join("\n"));
        Ground { vocabulary, context, earlier, said, words: words.into_iter().collect(), asked }
    }

    /// Each telling word of the request itself that is a value of `ty`.
    pub fn asked(&self, ty: &Type) -> Vec<Value> {
        let telling = self.words[..self.asked].iter().filter(|word| !crate::wording::stems(word).is_empty());
        telling.flat_map(|word| readings(word)).filter(|value| self.vocabulary.conform(value, ty).is_ok()).collect()
    }

    /// Each word that is a value of `ty`.
    pub fn words(&self, ty: &Type) -> Vec<Candidate> {
        let readings = self.words.iter().flat_map(|word| readings(word));
        readings
            .filter(|value| self.vocabulary.conform(value, ty).is_ok())
            .map(|value| Candidate::literal(&value))
            .collect()
    }

    /// Each part of the context that fits `ty`. The model names one by writing its value.
    pub fn known(&self, ty: &Type) -> Vec<Candidate> {
        let mut found = Vec::new();
        for (name, typed) in &self.context.values {
            for path in paths(self.vocabulary, &typed.ty, ty) {
                let value = path.iter().try_fold(&typed.value, |value, field| value.get(field));
                let expr = path.iter().fold(Expr::name("context").field(name), |base, field| base.field(field));
                let value = value.filter(|value| self.vocabulary.conform(value, ty).is_ok());
                found.extend(value.map(|value| Candidate { spelling: json_text(value), expr }));
            }
        }
        // The model has seen the items of an earlier round's lists, and may name one by its value.
        for read in self.earlier {
            let items = crate::lists::List::within("", &read.expr(), &read.result.ty, self.vocabulary);
            let seen = items.iter().flat_map(|list| list.items(ty, &read.result.value, self.vocabulary));
            found.extend(seen.filter(|item| read.shown.contains(&item.spelling)));
        }
        found
    }
}

/// The chains of fields from a `from` to a `to`. In a union of records, a field must fit in every one that has it.
pub(crate) fn paths(vocabulary: &Vocabulary, from: &Type, to: &Type) -> Vec<Vec<String>> {
    let end = |path: &[String]| path.iter().try_fold(from.clone(), |ty, field| vocabulary.field_type(&ty, field));
    let mut paths = vocabulary.paths(from, to);
    paths.retain(|path| end(path).is_some_and(|ty| vocabulary.assignable(&ty, to)));
    paths
}

/// A word as a string, and as the whole number that it spells if it does.
pub(crate) fn readings(word: &str) -> impl Iterator<Item = Value> {
    let number =
        word.parse::<serde_json::Number>().ok().filter(|number| !number.is_f64() && number.to_string() == word);
    [Value::from(word)].into_iter().chain(number.map(Value::Number))
}

fn each_scalar(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| each_scalar(item, visit)),
        Value::Object(members) => members.values().for_each(|member| each_scalar(member, visit)),
        Value::String(text) => visit(text),
        Value::Number(number) => visit(&number.to_string()),
        Value::Null | Value::Bool(_) => {}
    }
}

/// Words without the punctuation around them, runs between spaces such as URLs, and short quotations.
pub(crate) fn whole_words(text: &str) -> impl Iterator<Item = &str> {
    let is_edge = |c: char| !c.is_alphanumeric();
    let words = text.split(|c: char| !c.is_alphanumeric() && !JOINERS.contains(&c));
    let words = words.flat_map(|word| word.split("..")).flat_map(|word| word.split("--"));
    let words = words.map(move |word| word.trim_matches(is_edge));
    // "no.4582" and "order-4582" name 4582.
    let numbers = words.clone().filter_map(|word| {
        let (label, number) = word.split_once(['-', '.'])?;
        (label.chars().all(char::is_alphabetic) && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(number)
    });
    let runs = text.split_whitespace().map(|run| run.trim_matches(|c| ".,;:!?()[]<>\"'`“”‘’".contains(c)));
    let quoted = ['"', '`', '\''].into_iter().flat_map(move |quote| text.split(quote).skip(1).step_by(2));
    words
        .chain(numbers)
        .chain(runs)
        .chain(quoted.filter(|quote| quote.len() <= LONGEST_QUOTE))
        .filter(|word| !word.is_empty())
}

/// `id`, `order_id`, `userIds`, `email` and the like.
pub(crate) fn is_named_as_id(name: &str) -> bool {
    let last = crate::wording::split_name(name).pop().unwrap_or_default();
    ["id", "ids", "uuid", "uuids", "guid", "email", "emails", "sku", "sha"].contains(&last.as_str())
}

pub(crate) fn looks_like_id(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit() || c == '@')
}
