//! The baseline's calls as the vocabulary takes them, with their results.
//!
//! A signature shows an id where an operation takes an entity, and lets an operand be left out that an entity holds.
//! The baseline gets the same lookups and the same filling as the parser would put in.

use intentc_base::Diagnostic;
use intentc_engine::{Error, Result};
use intentc_ir::Arguments;
use intentc_parse::native_chat::shown_params;
use intentc_run::{Backend, Call, FailureKind};
use serde_json::Value;

use super::reading::respell_references;
use crate::public::reference::{Part, Piece, Reference, pieces, substituted};
use crate::{Case, ToolCall};

pub(super) struct Ledger<'a> {
    case: &'a Case,
    backend: Option<&'a dyn Backend>,
    pub calls: Vec<ToolCall>,
    /// Of each of `calls`. Null where there is no backend.
    results: Vec<std::result::Result<Value, String>>,
    /// Where each call that the model wrote is in `calls`.
    places: Vec<usize>,
}

impl<'a> Ledger<'a> {
    pub fn new(case: &'a Case, backend: Option<&'a dyn Backend>) -> Ledger<'a> {
        Ledger { case, backend, calls: Vec::new(), results: Vec::new(), places: Vec::new() }
    }

    /// Enters a call that the model wrote, and gives what the model is to be told.
    pub fn enter(&mut self, mut call: ToolCall) -> Result<Value> {
        let earlier: Vec<&str> = self.places.iter().map(|place| self.calls[*place].name.as_str()).collect();
        call.arguments.values_mut().for_each(|value| respell_references(value, &earlier));
        let mut lookups = Vec::new();
        if self.case.native.is_none() {
            let moved = |reference: &Reference| {
                let call = *self.places.get(reference.call)?;
                Some(Reference { call, path: reference.path.clone() }.to_string().into())
            };
            call.arguments.values_mut().for_each(|value| *value = substituted(value, &moved));
            lookups = self.translate(&mut call)?;
        }
        let failed = lookups.into_iter().find_map(|place| self.results[place].clone().err());
        let place = self.make(call, failed)?;
        self.places.push(place);
        Ok(self.results[place].clone().unwrap_or_else(|message| format!("Error: {message}").into()))
    }

    /// Puts a lookup's result in place of each entity's id, and gives the places of those lookups.
    fn translate(&mut self, call: &mut ToolCall) -> Result<Vec<usize>> {
        let vocabulary = &*self.case.vocabulary;
        let Some(operation) = vocabulary.operations().get(&call.name) else { return Ok(Vec::new()) };
        let (params, mut lookups) = (shown_params(vocabulary, &call.name), Vec::new());
        for param in &params {
            let Some(resolver) = vocabulary.resolver_of(&operation.params[&param.name].ty) else { continue };
            let given = call.arguments.shift_remove(&param.shown).or_else(|| call.arguments.shift_remove(&param.name));
            let Some(id) = given else { continue };
            let gives_entity = |reference: &Reference| {
                let source = self.calls.get(reference.call).and_then(|call| vocabulary.operations().get(&call.name));
                reference.path.is_empty() && source.is_some_and(|source| source.returns == *resolver.entity)
            };
            if id.is_null() || whole_reference(&id).is_some_and(|reference| gives_entity(&reference)) {
                call.arguments.insert(param.name.clone(), id);
                continue;
            }
            let is_number_for_text = id.is_number() && vocabulary.conform(&id, resolver.id).is_err();
            let id = if is_number_for_text { id.to_string().into() } else { id };
            let arguments = Arguments::from_iter([(resolver.param.to_owned(), id)]);
            let place = self.look_up(ToolCall { name: resolver.operation.to_owned(), arguments })?;
            call.arguments.insert(param.name.clone(), Reference { call: place, path: Vec::new() }.to_string().into());
            lookups.push(place);
        }
        for param in params {
            if let Some((source, path)) = param.filled_from
                && let Some(mut reference) = call.arguments.get(&source).and_then(whole_reference)
            {
                reference.path.extend(path.into_iter().map(Part::Field));
                call.arguments.entry(param.name).or_insert(reference.to_string().into());
            }
        }
        Ok(lookups)
    }

    /// An equal lookup serves again, unless a write has been made on a backend since.
    fn look_up(&mut self, lookup: ToolCall) -> Result<usize> {
        let operations = self.case.vocabulary.operations();
        let writes = |call: &ToolCall| operations.get(&call.name).is_some_and(|operation| operation.effect.writes());
        let earlier = self.calls.iter().rposition(|call| *call == lookup);
        match earlier.filter(|place| self.backend.is_none() || !self.calls[*place..].iter().any(writes)) {
            Some(place) => Ok(place),
            None => self.make(lookup, None),
        }
    }

    fn make(&mut self, call: ToolCall, failed: Option<String>) -> Result<usize> {
        let result = match (failed, self.backend) {
            (Some(message), _) => Err(message),
            (None, Some(backend)) => self.send(&call, backend)?,
            (None, None) => Ok(Value::Null),
        };
        self.calls.push(call);
        self.results.push(result);
        Ok(self.calls.len() - 1)
    }

    /// Nothing is checked: no type and no precondition. A tool that cannot be reached is not the model's fault.
    fn send(&self, call: &ToolCall, backend: &dyn Backend) -> Result<std::result::Result<Value, String>> {
        let (op, vocabulary) = (call.name.as_str(), &self.case.vocabulary);
        if !vocabulary.operations().contains_key(op) {
            return Ok(Err(format!("there is no function `{op}`")));
        }
        let operation = vocabulary.on_the_wire(op);
        let known = |reference: &Reference| reference.within(self.results.get(reference.call)?.as_ref().ok()?).cloned();
        let mut args: Arguments =
            call.arguments.iter().map(|(name, value)| (name.clone(), substituted(value, &known))).collect();
        let scope = Arguments::from_iter([("context".to_owned(), self.case.context.value())]);
        for (name, supplied) in &operation.supplied {
            if !(operation.params.contains_key(name) && args.contains_key(name)) {
                args.extend(supplied.value.evaluate(&scope).map(|value| (name.clone(), value)));
            }
        }
        let idempotency_key = &format!("baseline-{}-{}", self.case.id, self.calls.len());
        match backend.call(&Call { op, operation: &operation, args: &args, idempotency_key }) {
            Err(failure) if failure.kind == FailureKind::Unavailable => {
                Err(Error::environment(Diagnostic::error("tool-unavailable", format!("`{op}`: {failure}"))))
            }
            result => Ok(result.map_err(|failure| failure.message)),
        }
    }
}

fn whole_reference(value: &Value) -> Option<Reference> {
    match &pieces(value.as_str()?)[..] {
        [Piece::Reference(reference)] => Some(reference.clone()),
        _ => None,
    }
}
