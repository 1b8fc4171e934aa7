//! Where plans run while they are measured, and what became of that place.

mod commanded;
mod shop;
mod stand_in;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use intentc_engine::{Result, Workspace};
use intentc_ir::{Operation, Vocabulary};
use intentc_run::{Backend, Call, Failure};
use serde_json::Value;

use crate::{Case, FreeText, Instance, ToolCall, World};
pub(crate) use commanded::TestSystem;
use stand_in::StandIn;

/// The case's own world, or else a stand-in.
pub(crate) fn of_case(case: &Case) -> Arc<dyn World> {
    case.world.clone().unwrap_or_else(|| Arc::new(StandIn(case.vocabulary.clone(), case.free_text.clone())))
}

/// A world, and the operations that it leaves to a stand-in.
type SuiteWorld = (Arc<dyn World>, Vec<String>);

/// The world of a suite file in `folder`. None if a stand-in would have all the operations.
pub(crate) fn of_suite(
    vocabulary: &Arc<Vocabulary>,
    free_text: &FreeText,
    systems: &IndexMap<String, TestSystem>,
    folder: &Path,
    workspace: &Workspace,
) -> Result<Option<SuiteWorld>> {
    let example = shop::vocabulary()?;
    let (mut joined, mut standing_in) = (Joined::default(), Vec::new());
    for (op, operation) in vocabulary.operations() {
        let name = operation.backend.as_deref().unwrap_or_default();
        let (name, world): (&str, Arc<dyn World>) = match systems.get(name) {
            Some(system) => (name, Arc::new(system.at(folder))),
            None if shop::serves(op, operation, &example, workspace) => ("the example shop", Arc::new(shop::Example)),
            None => {
                standing_in.push(op.clone());
                ("a stand-in", Arc::new(StandIn(vocabulary.clone(), free_text.clone())))
            }
        };
        let part = joined.parts.entry(name.to_owned());
        joined.routes.insert(op.clone(), part.index());
        part.or_insert(world);
    }
    Ok((standing_in.len() < vocabulary.operations().len()).then(|| (Arc::new(joined) as Arc<dyn World>, standing_in)))
}

/// Several worlds, or an instance of each, and which of them has each operation.
struct Joined<T: ?Sized> {
    parts: IndexMap<String, Arc<T>>,
    routes: HashMap<String, usize>,
}

impl<T: ?Sized> Default for Joined<T> {
    fn default() -> Joined<T> {
        Joined { parts: IndexMap::new(), routes: HashMap::new() }
    }
}

impl World for Joined<dyn World> {
    fn fresh(&self) -> Result<Arc<dyn Instance>> {
        let parts = self.parts.iter().map(|(name, world)| Ok((name.clone(), world.fresh()?))).collect::<Result<_>>()?;
        Ok(Arc::new(Joined::<dyn Instance> { parts, routes: self.routes.clone() }))
    }
}

impl Joined<dyn Instance> {
    fn part(&self, op: &str) -> std::result::Result<&dyn Instance, Failure> {
        let place = self.routes.get(op).ok_or_else(|| Failure::refused(format!("there is no operation `{op}`")))?;
        Ok(&*self.parts[*place])
    }
}

impl Backend for Joined<dyn Instance> {
    fn call(&self, call: &Call) -> std::result::Result<Value, Failure> {
        self.part(call.op)?.call(call)
    }

    fn confirm(&self, op: &str, operation: &Operation) -> std::result::Result<(), Failure> {
        self.part(op)?.confirm(op, operation)
    }
}

impl Instance for Joined<dyn Instance> {
    fn state(&self) -> Result<Value> {
        self.parts.iter().map(|(name, part)| Ok((name.clone(), part.state()?))).collect()
    }
}

/// A fresh instance that remembers the calls that it gets.
pub(crate) struct Watched {
    instance: Arc<dyn Instance>,
    received: Mutex<Vec<Received>>,
}

#[derive(Clone)]
pub(crate) struct Received {
    pub call: ToolCall,
    /// It was a write, and did not fail.
    pub wrote: bool,
}

/// What a world came to.
pub(crate) struct Ending {
    pub state: Value,
    pub received: Vec<Received>,
}

impl Watched {
    pub fn fresh(world: &dyn World) -> Result<Watched> {
        Ok(Watched { instance: world.fresh()?, received: Mutex::default() })
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn ending(&self) -> Result<Ending> {
        Ok(Ending { state: self.instance.state()?, received: self.received() })
    }
}

impl Backend for Watched {
    fn call(&self, call: &Call) -> std::result::Result<Value, Failure> {
        let result = self.instance.call(call);
        self.received.lock().unwrap_or_else(PoisonError::into_inner).push(Received {
            call: ToolCall { name: call.op.to_owned(), arguments: call.args.clone() },
            wrote: call.operation.effect.writes() && result.is_ok(),
        });
        result
    }

    fn confirm(&self, op: &str, operation: &Operation) -> std::result::Result<(), Failure> {
        self.instance.confirm(op, operation)
    }
}

impl Ending {
    /// Of a fresh world after `calls`, passing over any that fail.
    pub fn after(calls: &[ToolCall], case: &Case) -> Result<Ending> {
        let watched = Watched::fresh(&*of_case(case))?;
        for (index, ToolCall { name, arguments }) in calls.iter().enumerate() {
            if case.vocabulary.operations().contains_key(name) {
                let (operation, key) = (case.vocabulary.on_the_wire(name), index.to_string());
                drop(watched.call(&Call { op: name, operation: &operation, args: arguments, idempotency_key: &key }));
            }
        }
        watched.ending()
    }

    pub fn writes(&self) -> impl Iterator<Item = &ToolCall> {
        self.received.iter().filter(|received| received.wrote).map(|received| &received.call)
    }

    pub fn has(&self, wanted: &ToolCall, case: &Case) -> bool {
        let essence =
            |call: &ToolCall| stand_in::essence(&call.name, &call.arguments, &case.vocabulary, &case.free_text);
        let wanted = essence(wanted);
        self.received.iter().any(|received| essence(&received.call) == wanted)
    }

    /// Where its state first differs from that of `expected`.
    pub fn difference(&self, expected: &Ending) -> Option<String> {
        difference(&self.state, &expected.state).map(|rest| format!("state{rest}"))
    }
}

fn difference(got: &Value, expected: &Value) -> Option<String> {
    match (got, expected) {
        _ if got == expected => None,
        (Value::Number(a), Value::Number(b)) if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() => None,
        (Value::Object(a), Value::Object(b)) => (a.keys().chain(b.keys()))
            .find_map(|key| difference(&got[key], &expected[key]).map(|rest| format!(".{key}{rest}"))),
        (Value::Array(a), Value::Array(b)) => (0..a.len().max(b.len()))
            .find_map(|index| difference(&got[index], &expected[index]).map(|rest| format!("[{index}]{rest}")))
            .or_else(|| (a.len() != b.len()).then(|| format!(" has {} items, not {}", a.len(), b.len()))),
        _ => {
            let [got, expected] =
                [got, expected].map(|value| intentc_base::shorten(&value.to_string(), 120).into_owned());
            Some(format!(" is {got}, not {expected}"))
        }
    }
}
