//! Requests that take several rounds: the reads that earlier rounds made, and when to stop at the reads of this one.

use intentc_base::Source;
use intentc_ir::{Context, Expr, ExprKind, Intent, Operation, Step, Type, TypedValue, Vocabulary};
use serde_json::{Map, Value};

use crate::decode::{Basis, Call, Draft};
use crate::grounding::{Candidate, json_text, paths};
use crate::review::{Doubt, Review};
use crate::wording::{has_negation, is_condition, phrases};

/// How many characters the model sees of one result, and of all together.
pub(crate) const SHOWN_OF_ONE: usize = 2000;
const SHOWN_OF_ALL: usize = 6000;

/// A read of an earlier round.
pub(crate) struct Earlier<'a> {
    /// Of its result in the context.
    name: &'a str,
    pub result: &'a TypedValue,
    pub operation: String,
    pub arguments: Map<String, Value>,
    /// The result as the model sees it.
    pub shown: String,
    pub is_cut: bool,
}

impl<'a> Earlier<'a> {
    pub fn all(context: &'a Context) -> Vec<Earlier<'a>> {
        let results =
            || context.values.iter().filter_map(|(name, typed)| Some((name, typed, typed.result_of.as_ref()?)));
        let room = SHOWN_OF_ONE.min(SHOWN_OF_ALL / results().count().max(1));
        let read = |(name, result, call): (&'a String, &'a TypedValue, &String)| {
            let step =
                Intent::parse(&Source::new("result_of", call.clone())).ok().and_then(|mut read| read.steps.pop());
            let step = step.unwrap_or_else(|| Step { op: call.into(), ..Step::default() });
            let (shown, is_cut) = shown(&result.value, room);
            let arguments = arguments(&step, context);
            Earlier { name, result, operation: step.op.text, arguments, shown, is_cut }
        };
        results().map(read).collect()
    }

    pub fn is(&self, step: &Step, context: &Context) -> bool {
        self.operation == step.op.text && self.arguments == arguments(step, context)
    }

    pub fn expr(&self) -> Expr {
        Expr::name("context").field(self.name)
    }

    /// Each part of the result that fits `ty`, if this is call `number`. One of unknown type is judged by its value.
    pub fn parts(&self, number: usize, ty: &Type, vocabulary: &Vocabulary) -> Vec<Candidate> {
        let mut found = paths(vocabulary, &self.result.ty, ty);
        if *vocabulary.unalias(&self.result.ty) == Type::Any && vocabulary.assignable(&Type::Any, ty) {
            let keys = self.result.value.as_object().into_iter().flat_map(Map::keys);
            let shown = keys.filter(|key| intentc_ir::is_label(key) && self.shown.contains(*key));
            found.extend([Vec::new()].into_iter().chain(shown.map(|key| vec![key.clone()])));
        }
        found.retain(|path| {
            let value = path.iter().try_fold(&self.result.value, |value, field| value.get(field));
            value.is_some_and(|value| vocabulary.conform(value, ty).is_ok())
        });
        found.iter().map(|path| Candidate::reference(&format!("${number}"), self.expr(), path)).collect()
    }
}

/// A result in at most `room` characters, and whether it was cut.
pub(crate) fn shown(result: &Value, room: usize) -> (String, bool) {
    let text = result.as_str().map_or_else(|| json_text(result), str::to_owned);
    match text.char_indices().nth(room) {
        Some((at, _)) => (format!("{}\n[the rest is left out]", &text[..at]), true),
        None => (text, false),
    }
}

/// An operand whose value is not known before the run is given as its text.
fn arguments(step: &Step, context: &Context) -> Map<String, Value> {
    let value = |expr: &Expr| known(expr, context).unwrap_or_else(|| expr.to_string().into());
    step.args.iter().map(|arg| (arg.name.text.clone(), value(&arg.value))).collect()
}

fn known(expr: &Expr, context: &Context) -> Option<Value> {
    match &expr.kind {
        ExprKind::Field(base, name) if **base == Expr::name("context") => Some(context.values.get(name)?.value.clone()),
        ExprKind::Field(base, name) => known(base, context)?.get(name).cloned(),
        _ => expr.constant(),
    }
}

/// Whether it is a read whose result has no domain type, so that only seeing the result tells what it is good for.
pub(crate) fn is_opaque(operation: &Operation, vocabulary: &Vocabulary) -> bool {
    let is_alias = |name: &&str| vocabulary.types().get(*name).is_some_and(|definition| definition.alias);
    !operation.effect.writes() && !operation.resolves && operation.returns.names().iter().all(is_alias)
}

/// The probability of the least likely value that the model wrote itself and that is nowhere in `said`, if there is one.
pub(crate) fn weakest_unsaid(call: &Call, said: &str) -> Option<f64> {
    let constants =
        call.operands.iter().filter(|operand| operand.expr.as_ref().is_some_and(|expr| expr.free_names().is_empty()));
    (constants.flat_map(|operand| &operand.values))
        .filter(|value| matches!(value.basis, Basis::Prose | Basis::Exact) && !said.contains(&value.choice.chosen))
        .map(|value| value.choice.probability)
        .reduce(f64::min)
}

/// How many of the first calls are reads whose results the model must see before it can serve the rest of the request.
pub(crate) fn reads_to_run(draft: &Draft, review: &Review, request: &str, vocabulary: &Vocabulary) -> Option<usize> {
    let writes = |call: &Call| call.tool.operation.effect.writes();
    let lacks = |call: &Call| call.operands.iter().any(|operand| operand.expr.is_none());
    let has_condition = draft.calls.iter().all(|call| call.guard.is_none())
        && phrases(request).iter().any(|phrase| is_condition(phrase));
    let first = draft.calls.iter().take_while(|call| !writes(call)).position(|call| {
        is_opaque(call.tool.operation, vocabulary) || (has_condition && !call.tool.operation.resolves)
    })?;
    // A read could have referred to the declared fields of a result, so its own words are no guess at them.
    let is_declared = !draft.calls[first].tool.results.is_empty();
    let is_guess =
        |call: &Call| lacks(call) || ((writes(call) || !is_declared) && weakest_unsaid(call, request).is_some());
    let count = draft.calls.iter().skip(first + 1).position(|call| writes(call) || is_guess(call));
    let count = count.map_or(draft.calls.len(), |offset| first + 1 + offset);
    let (reads, rest) = draft.calls.split_at(count);

    // A write that takes nothing from the reads before it may be a guess at what they give.
    let is_blind =
        |call: &Call| call.step().expressions().all(|expr| expr.free_names().iter().all(|name| *name == "context"));
    let waits = rest.iter().any(|call| is_guess(call) || (writes(call) && is_blind(call)));
    let can_write = vocabulary.operations().values().any(|operation| operation.effect.writes());
    let is_left = review.doubts.iter().any(|doubt| matches!(doubt, Doubt::Unserved(_)));
    // A read on the way to a write need not be named, unless the request may forbid it or a result may have prompted it.
    let is_doubted = review.doubts.iter().any(|doubt| matches!(doubt, Doubt::Unasked(index) if *index < count))
        && (has_negation(request) || !draft.earlier.is_empty() || (rest.is_empty() && !review.wants_write));
    let goes_on = waits || has_condition || (is_left && can_write);
    (goes_on && !is_doubted && !reads.iter().any(lacks)).then_some(count)
}
