//! NESTFUL's notation for the result of an earlier call, inside a string: `$var2.author[0].id$`.

use std::fmt;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Text(String),
    Reference(Reference),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reference {
    /// Counted from zero, where the notation counts from one.
    pub call: usize,
    pub path: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    Field(String),
    Index(usize),
}

impl Reference {
    /// Reads what stands between `$var` and the closing `$`.
    fn read(inside: &str) -> Option<Reference> {
        let until_next = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
        let (number, mut rest) = inside.split_at(until_next(inside));
        let mut path = Vec::new();
        while !rest.is_empty() {
            if let Some(after) = rest.strip_prefix('[') {
                let (index, after) = after.split_once(']')?;
                path.push(Part::Index(index.parse().ok()?));
                rest = after;
            } else {
                let after = rest.strip_prefix('.')?;
                let (field, after) = after.split_at(until_next(after));
                path.push(Part::Field(field.to_owned()));
                rest = after;
            }
        }
        Some(Reference { call: number.parse::<usize>().ok()?.checked_sub(1)?, path })
    }

    /// The part of its call's `result` that it names.
    pub fn within<'a>(&self, result: &'a Value) -> Option<&'a Value> {
        self.path.iter().try_fold(result, |value, part| match part {
            Part::Field(name) => value.get(name),
            Part::Index(index) => value.get(index),
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "$var{}", self.call + 1)?;
        self.path.iter().try_for_each(|part| match part {
            Part::Field(name) => write!(f, ".{name}"),
            Part::Index(index) => write!(f, "[{index}]"),
        })?;
        f.write_str("$")
    }
}

/// Any `$` that begins no reference is text.
pub(crate) fn pieces(text: &str) -> Vec<Piece> {
    let (mut pieces, mut done, mut from) = (Vec::new(), 0, 0);
    while let Some(offset) = text[from..].find("$var") {
        let start = from + offset;
        from = start + "$var".len();
        let Some((inside, _)) = text[from..].split_once('$') else { break };
        let Some(reference) = Reference::read(inside) else { continue };
        pieces.extend((done < start).then(|| Piece::Text(text[done..start].to_owned())));
        pieces.push(Piece::Reference(reference));
        from += inside.len() + 1;
        done = from;
    }
    pieces.extend((done < text.len()).then(|| Piece::Text(text[done..].to_owned())));
    pieces
}

/// `value` with each reference replaced by what `meaning` gives for it. Inside other text, that is spelt out.
pub(crate) fn substituted(value: &Value, meaning: &dyn Fn(&Reference) -> Option<Value>) -> Value {
    let of = |reference: &Reference| meaning(reference).unwrap_or_else(|| reference.to_string().into());
    let spelt = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Reference(reference) => match of(reference) {
            Value::String(text) => text,
            other => other.to_string(),
        },
    };
    match value {
        Value::String(text) => match &pieces(text)[..] {
            [Piece::Reference(reference)] => of(reference),
            pieces => pieces.iter().map(spelt).collect::<String>().into(),
        },
        Value::Array(items) => items.iter().map(|item| substituted(item, meaning)).collect(),
        Value::Object(members) => members.iter().map(|(key, item)| (key.clone(), substituted(item, meaning))).collect(),
        scalar => scalar.clone(),
    }
}
