//! The real validator, over a vocabulary from which the types of the higher levels have been taken.

use std::collections::BTreeSet;

use intentc_base::Hash;
use intentc_ir::{Context, Effect, Expr, ExprKind, Extension, Intent, Limits, Operation, Vocabulary, validate};

pub(super) fn hash_if_valid(intent: &Intent, vocabulary: &Vocabulary, context: &Context) -> Option<Hash> {
    validate(intent.clone(), vocabulary, context, &Vec::new(), &Limits::default()).ok().map(|valid| valid.hash())
}

pub(super) struct Levels<'a> {
    /// Each domain type is only another name for its base, whose patterns, bounds and closed sets still hold.
    structural: Option<Vocabulary>,
    /// Each operation is a trusted read, and no parameter is protected.
    nominal: Option<Vocabulary>,
    whole: &'a Vocabulary,
    context: &'a Context,
}

impl<'a> Levels<'a> {
    /// Only the operations of `intents` are kept, since admitting a large vocabulary takes long.
    pub fn new(whole: &'a Vocabulary, context: &'a Context, intents: impl Iterator<Item = &'a Intent>) -> Levels<'a> {
        let used: BTreeSet<&String> = intents.flat_map(|intent| &intent.steps).map(|step| &step.op.text).collect();
        let kept = whole.operations().iter().filter(|(name, operation)| operation.resolves || used.contains(name));
        let without_effects = kept.map(|(name, operation)| {
            let Operation { resolves, params, supplied, returns, .. } = operation.clone();
            let read = Operation { effect: Effect::Read, resolves, params, supplied, returns, ..Operation::default() };
            (name.clone(), read)
        });
        let nominal = Extension::new(whole.types().clone(), without_effects.collect());
        let mut structural = nominal.clone();
        structural.types.values_mut().for_each(|definition| definition.alias = true);
        structural.operations.values_mut().for_each(|operation| operation.resolves = false);
        let admitted = |extension| Vocabulary::built_in(extension).ok();
        Levels { structural: admitted(structural), nominal: admitted(nominal), whole, context }
    }

    /// Whether `intent` is valid at levels 0, 1 and 2.
    pub fn accept(&self, intent: &Intent) -> [bool; 3] {
        let mut plain = intent.clone();
        plain.steps.iter_mut().flat_map(|step| &mut step.args).for_each(|arg| erase(&mut arg.value));
        [(&plain, self.structural.as_ref()), (intent, self.nominal.as_ref()), (intent, Some(self.whole))].map(
            |(intent, vocabulary)| vocabulary.is_some_and(|known| hash_if_valid(intent, known, self.context).is_some()),
        )
    }
}

/// A bare literal is held to the rules of its place, where `UserId("7")` would be held only to its own.
fn erase(expr: &mut Expr) {
    match &mut expr.kind {
        ExprKind::Domain(_, inner) => {
            erase(inner);
            *expr = (**inner).clone();
        }
        ExprKind::List(items) => items.iter_mut().for_each(erase),
        ExprKind::Record(members) => members.iter_mut().for_each(|(_, value)| erase(value)),
        _ => {}
    }
}
