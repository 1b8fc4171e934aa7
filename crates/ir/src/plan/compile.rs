//! From a valid intent to a plan.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use intentc_base::Hash;

use super::{Downgrade, Lookup, Plan, PlanStep, Sequencer};
use crate::identity::VERSION;
use crate::scanner::continues_word;
use crate::{Effect, Expr, ExprKind, FanOut, Step, Type, ValidIntent, Vocabulary, is_label};

pub fn compile(valid: &ValidIntent) -> Plan {
    let vocabulary = valid.vocabulary();
    let mut compiler = Compiler { vocabulary, steps: Vec::new(), places: HashMap::new(), hashes: HashMap::new() };
    let mut sequencer = Sequencer::new(valid.intent(), vocabulary);
    let mut reads: HashMap<Hash, usize> = HashMap::new();
    let labels = labels(valid);
    for (((step, identity), label), untrusted) in valid.ordered_steps().zip(&labels).zip(valid.untrusted_operands()) {
        let index = compiler.steps.len();
        let is_read = vocabulary.operations()[&step.op.text].effect == Effect::Read;
        let place = if is_read { *reads.entry(identity).or_insert(index) } else { index };
        if place == index {
            let compiled = compiler.step(step, label, sequencer.follows(&step.op.text));
            compiler.hashes.insert(label, compiled.hash);
            compiler.steps.push(PlanStep { untrusted: untrusted.clone(), ..compiled });
            sequencer.push(&step.op.text, index);
        } else {
            compiler.steps[place].merged.push(label.clone());
        }
        compiler.places.insert(label, place);
    }
    let steps = compiler.steps;
    let inputs: IndexMap<_, _> =
        valid.intent().inputs.iter().map(|input| (input.name.text.clone(), input.ty.clone())).collect();
    let used = steps
        .iter()
        .flat_map(|step| step.lookups.iter().map(|lookup| lookup.op.as_str()).chain([step.op.as_str()]))
        .collect();
    Plan {
        version: VERSION,
        downgrades: steps.iter().flat_map(|step| downgrades(step, vocabulary)).collect(),
        vocabulary: vocabulary.slice(&used, inputs.values()),
        inputs,
        steps,
    }
}

/// A label for each step in order: its own, or one made from its operation's name.
fn labels(valid: &ValidIntent) -> Vec<String> {
    let intent = valid.intent();
    let mut taken: HashSet<String> = intent.inputs.iter().map(|input| input.name.text.clone()).collect();
    for step in &intent.steps {
        taken.extend(
            step.label()
                .into_iter()
                .chain(step.fan_out.as_ref().map(|fan_out| fan_out.item.as_str()))
                .map(str::to_owned),
        );
        // A merged read is referred to by the label of the first, which an item of the same name would capture.
        for expr in step.expressions() {
            expr.walk(&mut |part| {
                if let ExprKind::Each { item, .. } = &part.kind {
                    taken.insert(item.clone());
                }
            });
        }
    }
    let mut counts: HashMap<String, usize> = HashMap::new();
    let mut invent = |op: &str| {
        let word: String = op.chars().map(|c| if continues_word(c) { c } else { '_' }).collect();
        let stem = if is_label(&word) { word } else { format!("step_{word}") };
        let count = counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let label = if *count == 1 { stem.clone() } else { format!("{stem}_{count}") };
            if taken.insert(label.clone()) {
                return label;
            }
        }
    };
    valid.ordered_steps().map(|(step, _)| step.label().map_or_else(|| invent(&step.op.text), str::to_owned)).collect()
}

struct Compiler<'a> {
    vocabulary: &'a Vocabulary,
    steps: Vec<PlanStep>,
    /// The step that each label has become.
    places: HashMap<&'a str, usize>,
    hashes: HashMap<&'a str, Hash>,
}

impl Compiler<'_> {
    fn step(&self, step: &Step, label: &str, mut follows: Vec<usize>) -> PlanStep {
        let params = &self.vocabulary.operations()[&step.op.text].params;
        let mut args: IndexMap<_, _> =
            step.args.iter().map(|arg| (arg.name.text.clone(), self.operand(&arg.value))).collect();
        args.sort_by_cached_key(|name, _| params.get_index_of(name));
        let args = self.with_supplied(&step.op.text, args);
        let needs: BTreeSet<usize> =
            step.mentions().into_iter().filter_map(|name| self.places.get(name).copied()).collect();
        follows.retain(|index| !needs.contains(index));
        let mut compiled = PlanStep {
            label: label.to_owned(),
            hash: Hash::of_bytes(&[]),
            op: step.op.text.clone(),
            lookups: self.lookups(&step.op.text, &args),
            args,
            fan_out: step
                .fan_out
                .as_ref()
                .map(|fan_out| FanOut { list: self.operand(&fan_out.list), ..fan_out.clone() }),
            guard: step.guard.as_ref().map(|guard| self.operand(guard)),
            needs: needs.into_iter().collect(),
            follows,
            untrusted: Vec::new(),
            merged: Vec::new(),
        };
        compiled.hash = compiled.parts(&self.steps).hash(&self.hashes, BTreeSet::new());
        compiled
    }

    fn operand(&self, expr: &Expr) -> Expr {
        let mut operand = expr.clone().erased();
        operand.substitute(&|name| self.places.get(name).map(|place| Expr::name(&self.steps[*place].label)));
        operand
    }

    fn with_supplied(&self, op: &str, mut args: IndexMap<String, Expr>) -> IndexMap<String, Expr> {
        let supplied: Vec<_> = self.vocabulary.operations()[op].supplying(|name| args.contains_key(name)).collect();
        args.extend(supplied.into_iter().map(|(name, supplied)| (name.clone(), supplied.value.clone().erased())));
        args
    }

    /// How to read again each entity that a precondition of `op` looks at.
    fn lookups(&self, op: &str, args: &IndexMap<String, Expr>) -> Vec<Lookup> {
        let vocabulary = self.vocabulary;
        let operation = &vocabulary.operations()[op];
        let judged: BTreeSet<&str> =
            operation.requires.iter().flat_map(|condition| condition.that.free_names()).collect();
        let lookup = |(name, operand): (&String, &Expr)| {
            let ty = vocabulary.without_null(operation.operand_type(name)?);
            let read =
                if let ExprKind::Name(label) = &operand.kind { self.places.get(label.as_str()).copied() } else { None }
                    .filter(|index| {
                        vocabulary.operations()[&self.steps[*index].op].effect == Effect::Read
                            && self.steps[*index].fan_out.is_none()
                    });
            let by_key = || {
                let entity = vocabulary.unalias(&ty);
                let mut resolvers = vocabulary.resolvers().filter(|found| vocabulary.unalias(found.entity) == entity);
                resolvers.find_map(|resolver| {
                    let id = operand.clone().field(&vocabulary.key_field(resolver)?);
                    Some((resolver.operation.to_owned(), IndexMap::from([(resolver.param.to_owned(), id)])))
                })
            };
            let source = read.map(|index| &self.steps[index]);
            let again = |source: &PlanStep| (source.op.clone(), source.args.clone());
            // A resolver is asked just what it was asked before: another may look in another place. Any other read
            // may give a different thing next time, and a number or a list is a value that was chosen, not an entity.
            let resolved = source.filter(|source| vocabulary.operations()[&source.op].resolves);
            let is_record = || vocabulary.shapes(&ty).iter().all(|shape| matches!(shape, Type::Record { .. }));
            let (op, args) =
                resolved.map(again).or_else(by_key).or_else(|| source.filter(|_| is_record()).map(again))?;
            Some(Lookup { name: name.clone(), args: self.with_supplied(&op, args), op, unless_fresh: read })
        };
        let seen = operation.sees.iter().filter_map(|(name, param)| {
            let resolver = vocabulary.resolver_for(operation, param)?;
            let mut id = IndexMap::from([(resolver.param.to_owned(), args.get(param)?.clone())]);
            let shared = vocabulary.shared_operands(operation, resolver).into_iter();
            id.extend(shared.filter_map(|name| Some((name.clone(), args.get(name)?.clone()))));
            Some(Lookup {
                name: name.clone(),
                op: resolver.operation.to_owned(),
                args: self.with_supplied(resolver.operation, id),
                unless_fresh: None,
            })
        });
        args.iter()
            .filter(|(name, operand)| judged.contains(name.as_str()) && operand.constant().is_none())
            .filter_map(lookup)
            .chain(seen)
            .collect()
    }
}

fn downgrades(step: &PlanStep, vocabulary: &Vocabulary) -> Vec<Downgrade> {
    let operation = &vocabulary.operations()[&step.op];
    let of_param = |param: &String| {
        let downgrade = |name: &str| {
            let wire = vocabulary.shapes(&Type::Named(name.to_owned())).into_iter().map(|shape| match shape {
                Type::Record { .. } => "record".to_owned(),
                Type::List(..) => "list".to_owned(),
                scalar => scalar.to_string(),
            });
            let to = wire.collect::<Vec<_>>().join(" | ");
            Downgrade { step: step.label.clone(), param: param.clone(), from: name.to_owned(), to }
        };
        operation
            .operand_type(param)
            .into_iter()
            .flat_map(|ty| vocabulary.domain_types_in(ty))
            .map(downgrade)
            .collect::<Vec<_>>()
    };
    step.args.keys().flat_map(of_param).collect()
}
