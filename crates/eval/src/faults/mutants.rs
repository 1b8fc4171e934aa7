//! Every way to put one fault into an intent. What counts as a fault is decided here, without asking the validator.

use intentc_ir::{Context, Expr, ExprKind, Intent, Step, Type, Vocabulary};
use serde_json::Value;

use crate::samples;

/// How many fields deep a wrong reference may reach.
const REFERENCE_DEPTH: usize = 2;

pub(super) struct Mutation {
    index: usize,
    step: Step,
    /// A domain type with another base. These are used only when there are too few of the subtler kind.
    pub is_glaring: bool,
}

impl Mutation {
    pub fn applied_to(self, intent: &Intent) -> Intent {
        let mut mutant = intent.clone();
        mutant.steps[self.index] = self.step;
        mutant
    }
}

pub(super) fn swapped_operands(intent: &Intent) -> Vec<Mutation> {
    let mut found = Vec::new();
    for (index, right) in intent.steps.iter().enumerate() {
        for (a, b) in (0..right.args.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let mut step = right.clone();
            (step.args[a].value, step.args[b].value) = (right.args[b].value.clone(), right.args[a].value.clone());
            found.push(Mutation { index, step, is_glaring: false });
        }
    }
    found
}

/// The operands go to the other operation's parameters, by name and then in order, so that a mere name gives nothing away.
pub(super) fn wrong_operations(intent: &Intent, vocabulary: &Vocabulary) -> Vec<Mutation> {
    let mut found = Vec::new();
    for (index, right) in intent.steps.iter().enumerate() {
        for (op, operation) in vocabulary.operations().iter().filter(|(op, _)| **op != right.op.text) {
            let is_free = |name: &String| right.args.iter().all(|arg| arg.name.text != *name);
            let mut free: Vec<_> = operation.params.iter().filter(|(name, _)| is_free(name)).collect();
            free.sort_by_key(|(_, param)| param.optional);
            let mut step = Step { op: op.into(), ..right.clone() };
            let homeless = step.args.iter_mut().filter(|arg| !operation.params.contains_key(&arg.name.text));
            homeless.zip(free).for_each(|(arg, (name, _))| arg.name = name.into());
            found.push(Mutation { index, step, is_glaring: false });
        }
    }
    found
}

pub(super) fn wrong_domain_types(intent: &Intent, vocabulary: &Vocabulary, context: &Context) -> Vec<Mutation> {
    let mut strays = Strays { vocabulary, literals: Vec::new(), references: Vec::new() };
    for (name, definition) in vocabulary.types().iter().filter(|(_, definition)| !definition.alias) {
        let ty = Type::Named(name.clone());
        // A literal that holds an entity would be refused for that alone.
        if !holds_entity(vocabulary, &ty) {
            strays.literals.extend(samples::least(vocabulary, &definition.ty, name, 0).map(|value| (ty, value)));
        }
    }
    for (name, typed) in &context.values {
        strays.add_references(Expr::name("context").field(name), &typed.ty, 0);
    }
    for input in &intent.inputs {
        strays.add_references(Expr::name(&input.name.text), &input.ty, 0);
    }
    let mut found = Vec::new();
    for (index, right) in intent.steps.iter().enumerate() {
        let operation = &vocabulary.operations()[&right.op.text];
        for (place, arg) in right.args.iter().enumerate() {
            for (value, is_glaring) in strays.within(&arg.value, &operation.params[&arg.name.text].ty) {
                let mut step = right.clone();
                step.args[place].value = value;
                found.push(Mutation { index, step, is_glaring });
            }
        }
        // Only earlier results are used, so that no mutant is refused as a cycle.
        if let Some(label) = right.label() {
            let one = operation.returns.clone();
            strays.add_references(Expr::name(label), &if right.fan_out.is_some() { Type::list(one) } else { one }, 0);
        }
    }
    found
}

fn holds_entity(vocabulary: &Vocabulary, ty: &Type) -> bool {
    let names = vocabulary.underlying(ty).names().into_iter().chain(ty.names());
    names.into_iter().any(|name| vocabulary.resolver_of(&Type::Named(name.to_owned())).is_some())
}

/// Values of domain types, to be put where they do not belong.
struct Strays<'a> {
    vocabulary: &'a Vocabulary,
    literals: Vec<(Type, Value)>,
    references: Vec<(Type, Expr)>,
}

impl Strays<'_> {
    fn add_references(&mut self, expr: Expr, ty: &Type, depth: usize) {
        for (name, field) in self.vocabulary.fields(ty).into_iter().filter(|_| depth < REFERENCE_DEPTH) {
            self.add_references(expr.clone().field(&name), &field.ty, depth + 1);
        }
        self.references.push((ty.clone(), expr));
    }

    /// `expr` with itself or one of its parts replaced, and whether the replacement has another base.
    fn within(&self, expr: &Expr, wanted: &Type) -> Vec<(Expr, bool)> {
        let vocabulary = self.vocabulary;
        let mut found = Vec::new();
        let own = expr.constant();
        for (ty, sample) in self.literals.iter().filter(|(ty, _)| self.is_other_domain(ty, wanted)) {
            let value = own.as_ref().filter(|own| vocabulary.conform(own, ty).is_ok()).unwrap_or(sample);
            found.push((vocabulary.annotate(value.clone().into(), ty), self.base(ty) != self.base(wanted)));
        }
        for (ty, reference) in self.references.iter().filter(|(ty, _)| self.is_other_domain(ty, wanted)) {
            found.push((reference.clone(), self.base(ty) != self.base(wanted)));
        }
        let mut inside = |part: &Expr, ty: &Type, rebuilt: &dyn Fn(Expr) -> ExprKind| {
            found.extend(self.within(part, ty).into_iter().map(|(part, glaring)| (rebuilt(part).into(), glaring)));
        };
        let present = vocabulary.without_null(wanted);
        match (&expr.kind, vocabulary.unalias(&present)) {
            (ExprKind::Domain(name, inner), _) => {
                inside(inner, &vocabulary.types()[name].ty, &|part| ExprKind::Domain(name.clone(), part.into()));
            }
            (ExprKind::List(items), Type::List(ty, _)) => {
                for (at, item) in items.iter().enumerate() {
                    inside(item, ty, &|part| ExprKind::List([&items[..at], &[part], &items[at + 1..]].concat()));
                }
            }
            (ExprKind::Record(members), Type::Record { fields, rest }) => {
                for (at, (key, value)) in members.iter().enumerate() {
                    let ty = fields.get(key).map(|field| &field.ty).or(rest.as_deref()).unwrap_or(&Type::Any);
                    inside(value, ty, &|part| {
                        ExprKind::Record([&members[..at], &[(key.clone(), part)], &members[at + 1..]].concat())
                    });
                }
            }
            _ => {}
        }
        found
    }

    /// Whether both are domain types, or lists of them, and `given` is not a kind of `wanted`.
    fn is_other_domain(&self, given: &Type, wanted: &Type) -> bool {
        let vocabulary = self.vocabulary;
        let (mut given, mut wanted) = (vocabulary.unalias(given), vocabulary.unalias(wanted));
        if let (Type::List(a, _), Type::List(b, _)) = (given, wanted) {
            (given, wanted) = (vocabulary.unalias(a), &**b);
        }
        let wanted = vocabulary.alternatives(wanted);
        matches!(given, Type::Named(_))
            && wanted.iter().any(|ty| matches!(ty, Type::Named(_)))
            && !wanted.contains(&&Type::Any)
            && !self.is_kind_of(given, &wanted)
    }

    fn is_kind_of(&self, given: &Type, wanted: &[&Type]) -> bool {
        let Type::Named(name) = given else { return false };
        let bases = self.vocabulary.alternatives(&self.vocabulary.types()[name].ty);
        wanted.contains(&given) || bases.into_iter().all(|base| self.is_kind_of(base, wanted))
    }

    fn base(&self, ty: &Type) -> std::mem::Discriminant<Type> {
        match self.vocabulary.underlying(&self.vocabulary.without_null(ty)) {
            Type::Enum(values) if values.iter().all(Value::is_string) => std::mem::discriminant(&Type::string()),
            base => std::mem::discriminant(base),
        }
    }
}
