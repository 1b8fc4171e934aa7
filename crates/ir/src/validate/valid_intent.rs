//! The proof that an intent passed every rule.

use std::collections::{BTreeSet, HashMap};

use intentc_base::Hash;
use serde_json::json;

use crate::identity::{Parts, Repeats, VERSION};
use crate::plan::Sequencer;
use crate::{Context, Effect, ExprKind, Intent, Step, Type, Vocabulary};

/// An intent that passed every check against one vocabulary. Only [`validate`](super::validate) makes one.
#[derive(Clone, Debug)]
pub struct ValidIntent {
    intent: Intent,
    /// Each step's index and identity, such that a step comes after those that it needs.
    order: Vec<(usize, Hash)>,
    /// For each step, its operands that come from an untrusted result.
    untrusted: Vec<Vec<String>>,
    vocabulary: Vocabulary,
}

impl ValidIntent {
    pub(super) fn new(
        intent: Intent,
        order: Vec<usize>,
        untrusted: Vec<Vec<String>>,
        vocabulary: &Vocabulary,
        context: &Context,
    ) -> ValidIntent {
        let vocabulary = relevant(&intent, vocabulary, context);
        let writes = |index: &usize| vocabulary.operations()[&intent.steps[*index].op.text].effect.writes();
        let mut sequencer = Sequencer::new(&intent, &vocabulary);
        let mut repeats = Repeats::default();
        let mut targets = HashMap::new();
        let mut identities = HashMap::new();
        let mut last_write = None;
        for &index in &order {
            let step = &intent.steps[index];
            let place = if writes(&index) { Vec::from_iter(last_write) } else { sequencer.follows(&step.op.text) };
            let mut identity = parts(step).hash(&targets, place.iter().map(|earlier| identities[earlier]).collect());
            if vocabulary.operations()[&step.op.text].effect != Effect::Read {
                identity = repeats.distinct(identity);
            }
            targets.extend(step.label().map(|label| (label, identity)));
            identities.insert(index, identity);
            if writes(&index) {
                sequencer.push(&step.op.text, index);
                last_write = Some(index);
            }
        }
        ValidIntent {
            order: order.into_iter().map(|index| (index, identities[&index])).collect(),
            intent,
            untrusted,
            vocabulary,
        }
    }

    pub fn intent(&self) -> &Intent {
        &self.intent
    }

    /// As much of the vocabulary as it takes to validate and compile this intent again.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Labels, the order of arguments and the order of independent reads are outside it; the order of writes is inside.
    pub fn hash(&self) -> Hash {
        let mut identities: Vec<Hash> = self.order.iter().map(|(_, identity)| *identity).collect();
        identities.sort_unstable();
        let mut content = json!({ "steps": identities });
        if !self.intent.inputs.is_empty() {
            content["inputs"] =
                self.intent.inputs.iter().map(|input| (input.name.text.as_str(), json!(input.ty))).collect();
        }
        Hash::of("intent", VERSION, &content)
    }

    /// In the order of [`ValidIntent::ordered_steps`].
    pub(crate) fn untrusted_operands(&self) -> impl Iterator<Item = &Vec<String>> {
        self.order.iter().map(|(index, _)| &self.untrusted[*index])
    }

    pub(crate) fn ordered_steps(&self) -> impl Iterator<Item = (&Step, Hash)> {
        self.order.iter().map(|(index, identity)| (&self.intent.steps[*index], *identity))
    }
}

fn parts(step: &Step) -> Parts<'_> {
    Parts {
        op: &step.op.text,
        args: step.args.iter().map(|arg| (arg.name.text.as_str(), &arg.value)).collect(),
        fan_out: step.fan_out.as_ref(),
        guard: step.guard.as_ref(),
        after: step.after.iter().map(|label| label.text.as_str()).collect(),
    }
}

/// The intent's operations, the resolvers of their parameters, and every type that these, the intent or the
/// context mention.
fn relevant(intent: &Intent, vocabulary: &Vocabulary, context: &Context) -> Vocabulary {
    let mut operations: BTreeSet<&str> = intent.steps.iter().map(|step| step.op.text.as_str()).collect();
    let params: Vec<&Type> =
        operations.iter().flat_map(|op| vocabulary.operations()[*op].params.values()).map(|param| &param.ty).collect();
    let named = vocabulary.reachable(params);
    let resolvers = (vocabulary.resolvers())
        .filter(|resolver| vocabulary.unalias(resolver.entity).names().iter().any(|name| named.contains(name)));
    operations.extend(resolvers.map(|resolver| resolver.operation));
    let mut types: Vec<Type> = intent.inputs.iter().map(|input| input.ty.clone()).chain([context.ty()]).collect();
    for expr in intent.steps.iter().flat_map(Step::expressions) {
        expr.walk(&mut |part| {
            if let ExprKind::Domain(name, _) = &part.kind {
                types.push(Type::Named(name.clone()));
            }
        });
    }
    vocabulary.slice(&operations, types.iter())
}
