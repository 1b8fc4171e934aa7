//! A world for operations that have none: results are made from their types, and its state is the writes that it got.

use std::sync::{Arc, Mutex, PoisonError};

use intentc_base::Hash;
use intentc_engine::Result;
use intentc_ir::{Arguments, Vocabulary};
use intentc_run::{Backend, Call, Failure};
use serde_json::{Value, json};

use crate::{FreeText, Instance, World, samples};

pub(super) struct StandIn(pub Arc<Vocabulary>, pub FreeText);

struct Listening {
    vocabulary: Arc<Vocabulary>,
    free_text: FreeText,
    writes: Mutex<Vec<Value>>,
}

impl World for StandIn {
    fn fresh(&self) -> Result<Arc<dyn Instance>> {
        Ok(Arc::new(Listening { vocabulary: self.0.clone(), free_text: self.1.clone(), writes: Mutex::default() }))
    }
}

/// A call less its free text, and less operands that only spell out a default.
fn essential(op: &str, args: &Arguments, vocabulary: &Vocabulary, free_text: &FreeText) -> Value {
    let param = |name: &str| vocabulary.operations().get(op)?.params.get(name);
    let mut args = args.clone();
    args.retain(|name, value| {
        param(name).is_none_or(|param| !free_text.has(op, name) && param.default.as_ref() != Some(value))
    });
    json!({ op: args })
}

/// Equal for calls that do the same.
pub(super) fn essence(op: &str, args: &Arguments, vocabulary: &Vocabulary, free_text: &FreeText) -> Hash {
    Hash::of("call", 1, &essential(op, args, vocabulary, free_text))
}

impl Backend for Listening {
    fn call(&self, call: &Call) -> std::result::Result<Value, Failure> {
        if call.operation.effect.writes() {
            let write = essential(call.op, call.args, &self.vocabulary, &self.free_text);
            self.writes.lock().unwrap_or_else(PoisonError::into_inner).push(write);
        }
        result(call, &self.vocabulary, &self.free_text)
            .ok_or_else(|| Failure::refused("the stand-in cannot make up a result of this type"))
    }
}

impl Instance for Listening {
    fn state(&self) -> Result<Value> {
        let mut writes = self.writes.lock().unwrap_or_else(PoisonError::into_inner).clone();
        // Independent writes arrive in any order.
        if self.vocabulary.operations().values().any(|operation| !operation.independent_of.is_empty()) {
            writes.sort_by_cached_key(|write| Hash::of("call", 1, write));
        }
        Ok(writes.into())
    }
}

/// It differs with the call, so that a wrong read shows in the writes after it. A field named like an operand repeats
/// it, as conditions tend to demand.
fn result(call: &Call, vocabulary: &Vocabulary, free_text: &FreeText) -> Option<Value> {
    let returns = &vocabulary.operations().get(call.op)?.returns;
    let variant = usize::from_str_radix(&essence(call.op, call.args, vocabulary, free_text).short()[..6], 16).ok()?;
    let mut made = samples::full(vocabulary, returns, call.op, variant)?;
    for (name, field) in vocabulary.fields(returns) {
        let alike = call.args.iter().filter(|(arg, _)| **arg == name || (name == "id" && arg.ends_with("_id")));
        let given = alike.map(|(_, value)| value).find(|value| vocabulary.conform(value, &field.ty).is_ok());
        if let Some((place, given)) = made.get_mut(&name).zip(given) {
            place.clone_from(given);
        }
    }
    Some(made)
}
