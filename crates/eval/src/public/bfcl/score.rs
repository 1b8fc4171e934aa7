//! BFCL's AST score. Nothing is run, and a case is wholly right or wrong.

use serde_json::{Map, Value};

use crate::{Rules, ToolCall};

/// One call of an answer.
pub(super) struct Wanted {
    pub name: String,
    /// The schema of the function's parameters, with BFCL's own names for types.
    pub schema: Value,
    /// Each parameter's accepted values. Inside an accepted object, each field is again a list of them.
    pub accepted: Map<String, Value>,
}

/// Empty where no call is right.
pub(super) struct Answer(pub Vec<Wanted>);

impl Rules for Answer {
    fn judge(&self, calls: &[ToolCall]) -> Result<(), String> {
        if calls.len() != self.0.len() {
            return Err(format!("the number of calls is {}, not {}", calls.len(), self.0.len()));
        }
        let mut unused: Vec<&ToolCall> = calls.iter().collect();
        for wanted in &self.0 {
            let Some(place) = unused.iter().position(|call| wanted.check(call).is_ok()) else {
                let nearest = unused.iter().find(|call| call.name == wanted.name).unwrap_or(&unused[0]);
                return wanted.check(nearest);
            };
            unused.remove(place);
        }
        Ok(())
    }
}

impl Wanted {
    fn check(&self, call: &ToolCall) -> Result<(), String> {
        let name = &self.name;
        if call.name != *name {
            return Err(format!("`{}` is called, not `{name}`", call.name));
        }
        let required = self.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let needed = self.accepted.iter().filter(|(_, values)| !may_be_left_out(values)).map(|(key, _)| key.as_str());
        if let Some(missing) = required.chain(needed).find(|param| !call.arguments.contains_key(*param)) {
            return Err(format!("`{name}` lacks `{missing}`"));
        }
        for (param, value) in &call.arguments {
            let (Some(declared), Some(accepted)) = (self.schema["properties"].get(param), self.accepted.get(param))
            else {
                return Err(format!("`{name}` is not to be given `{param}`"));
            };
            check_value(value, declared, choices(accepted))
                .map_err(|cause| format!("`{param}` of `{name}` is {value}, which {cause} {accepted}"))?;
        }
        Ok(())
    }
}

/// A bare value where a list belongs is the only choice.
pub(super) fn choices(accepted: &Value) -> &[Value] {
    accepted.as_array().map_or(std::slice::from_ref(accepted), Vec::as_slice)
}

pub(super) fn may_be_left_out(accepted: &Value) -> bool {
    choices(accepted).iter().any(|value| value == "")
}

/// The types that Python tells apart.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Null,
    Boolean,
    Integer,
    Float,
    String,
    Array,
    Object,
}

impl Kind {
    fn of(value: &Value) -> Kind {
        match value {
            Value::Null => Kind::Null,
            Value::Bool(_) => Kind::Boolean,
            Value::Number(number) if number.is_f64() => Kind::Float,
            Value::Number(_) => Kind::Integer,
            Value::String(_) => Kind::String,
            Value::Array(_) => Kind::Array,
            Value::Object(_) => Kind::Object,
        }
    }

    fn declared(schema: &Value) -> Option<Kind> {
        Some(match schema["type"].as_str()? {
            "boolean" => Kind::Boolean,
            "integer" => Kind::Integer,
            "float" | "number" => Kind::Float,
            "string" | "any" => Kind::String,
            "array" | "tuple" => Kind::Array,
            "dict" | "object" => Kind::Object,
            _ => return None,
        })
    }

    fn of_answer(accepted: &[Value]) -> Option<Kind> {
        accepted.iter().find(|value| *value != "").map(Kind::of)
    }
}

fn check_value(value: &Value, schema: &Value, accepted: &[Value]) -> Result<(), &'static str> {
    let (declared, answered) = (Kind::declared(schema), Kind::of_answer(accepted));
    let kind = match (Kind::of(value), declared) {
        (Kind::Integer, Some(Kind::Float)) => Kind::Float,
        (kind, _) => kind,
    };
    let items_fit = || match (value.as_array(), Kind::declared(&schema["items"])) {
        (Some(items), Some(wanted)) => accepted.iter().filter_map(Value::as_array).any(|answer| {
            items.iter().map(Kind::of).all(|kind| kind == wanted || Some(kind) == Kind::of_answer(answer))
        }),
        _ => true,
    };
    if !(if Some(kind) == declared { items_fit() } else { Some(kind) == answered }) {
        return Err("has the wrong type for");
    }
    let is_exact = answered.is_some() && answered != declared;
    let level = if is_exact { Level::Deeper } else { Level::Operand };
    accepted.iter().any(|answer| matches(value, answer, level)).then_some(()).ok_or("is none of")
}

/// Where a value stands, which decides whether its strings are normalised.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Operand,
    Item,
    Field,
    Deeper,
}

fn matches(value: &Value, answer: &Value, level: Level) -> bool {
    match (value, answer) {
        (Value::String(a), Value::String(b)) if level != Level::Deeper => normalised(a) == normalised(b),
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(items), Value::Array(answers)) => {
            let level = if level == Level::Operand { Level::Item } else { Level::Deeper };
            items.len() == answers.len() && items.iter().zip(answers).all(|(item, answer)| matches(item, answer, level))
        }
        (Value::Object(fields), Value::Object(answers)) => {
            let level = if matches!(level, Level::Operand | Level::Item) { Level::Field } else { Level::Deeper };
            let fits = |(name, value): (&String, &Value)| {
                answers.get(name).is_some_and(|answer| choices(answer).iter().any(|one| matches(value, one, level)))
            };
            fields.iter().all(fits)
                && answers.iter().all(|(name, answer)| fields.contains_key(name) || may_be_left_out(answer))
        }
        _ => value == answer,
    }
}

fn normalised(text: &str) -> String {
    text.replace([' ', ',', '.', '/', '-', '_', '*', '^'], "").to_lowercase().replace('\'', "\"")
}
