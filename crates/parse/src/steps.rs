//! The plumbing: lookups for the entities that calls need, labels, and references to earlier results.

use std::collections::BTreeSet;

use intentc_ir::{Expr, ExprKind, Function, Intent, Step, Type, Vocabulary, is_label};

use crate::grounding::{Candidate, paths};
use crate::lists::{EACH, List, ONE};
use crate::rounds::Earlier;
use crate::tools::introduces;
use crate::tools::is_plain;
use crate::wording::split_name;

pub(crate) struct Steps<'a> {
    vocabulary: &'a Vocabulary,
    /// The model counts these as its first calls.
    earlier: &'a [Earlier<'a>],
    /// Some may turn out not to be needed.
    lookups: Vec<Step>,
    /// One for each call that the model made.
    calls: Vec<Step>,
}

impl<'a> Steps<'a> {
    pub fn new(vocabulary: &'a Vocabulary, earlier: &'a [Earlier<'a>]) -> Steps<'a> {
        Steps { vocabulary, earlier, lookups: Vec::new(), calls: Vec::new() }
    }

    /// The result of looking up the `entity` with this `id`, which every step that needs it shares.
    pub fn entity(&mut self, entity: &Type, id: Expr) -> Expr {
        let Some(resolver) = self.vocabulary.resolver_of(entity) else { return id };
        let label = self.lookup(Step::new(resolver.operation, [(resolver.param, id)]));
        Expr::name(&label)
    }

    fn lookup(&mut self, step: Step) -> String {
        if let Some(label) = self.lookups.iter().find(|known| is_same(known, &step)).and_then(Step::label) {
            return label.to_owned();
        }
        let label = self.new_label(&step);
        self.lookups.push(step.labelled(&label));
        label
    }

    /// Whether `step` was made already, with no other write since.
    pub fn repeats(&self, step: &Step) -> bool {
        let last = self.calls.iter().rposition(|known| is_same(known, step));
        last.is_some_and(|last| self.writes(step) || !self.calls[last..].iter().any(|later| self.writes(later)))
    }

    /// A lookup that the model makes before any write is the same one that the compiler would insert.
    pub fn push(&mut self, step: Step) {
        let is_shared = self.vocabulary.operations()[&step.op.text].resolves
            && step.fan_out.is_none()
            && !self.calls.iter().any(|call| self.writes(call));
        let label = if is_shared { self.lookup(step.clone()) } else { self.new_label(&step) };
        self.calls.push(step.labelled(&label));
    }

    /// Each part of an earlier result that fits `ty`.
    pub fn results(&self, ty: &Type) -> Vec<Candidate> {
        let earlier = self.earlier.iter().zip(1..);
        let mut found: Vec<_> = earlier.flat_map(|(read, number)| read.parts(number, ty, self.vocabulary)).collect();
        for (call, number) in self.calls.iter().zip(self.earlier.len() + 1..) {
            let Some(label) = call.label() else { continue };
            let parts = paths(self.vocabulary, &self.returns(call), ty);
            found.extend(parts.iter().map(|path| Candidate::reference(&format!("${number}"), Expr::name(label), path)));
        }
        found
    }

    /// The fields of this round's results that have no domain type and fit `ty`, which has none either. A number serves as text.
    pub fn plain_results(&self, ty: &Type) -> Vec<Candidate> {
        let mut found = Vec::new();
        for (call, number) in self.calls.iter().zip(self.earlier.len() + 1..) {
            let (Some(label), returns) = (call.label(), self.returns(call)) else { continue };
            let fields = |ty: &Type| {
                let parts = paths(self.vocabulary, &returns, ty).into_iter().filter(|path| !path.is_empty());
                parts.map(move |path| Candidate::reference(&format!("${number}"), Expr::name(label), &path))
            };
            if is_plain(self.vocabulary, &returns) && is_plain(self.vocabulary, ty) {
                found.extend(fields(ty));
                if *ty == Type::string() {
                    let as_text = |field: Candidate| Candidate {
                        expr: ExprKind::Call(Function::Text, vec![field.expr]).into(),
                        ..field
                    };
                    found.extend(fields(&Type::float()).map(as_text));
                }
            }
        }
        found
    }

    pub fn has_called(&self, operation: &str) -> bool {
        self.calls.iter().any(|call| call.op.text == operation)
            || self.earlier.iter().any(|read| read.operation == operation)
    }

    /// The lists that reads gave, apart from those within an entity that was looked up.
    pub fn lists(&self) -> Vec<List> {
        let is_listing = |name: &str| {
            self.vocabulary.operations().get(name).is_some_and(|read| !read.effect.writes() && !read.resolves)
        };
        let earlier =
            self.earlier.iter().map(|read| is_listing(&read.operation).then(|| (read.expr(), read.result.ty.clone())));
        let calls = self.calls.iter().map(|call| {
            let label = call.label().filter(|_| is_listing(&call.op.text) || call.fan_out.is_some())?;
            Some((Expr::name(label), self.returns(call)))
        });
        let results = earlier.chain(calls).zip(1..).filter_map(|(result, number)| Some((result?, number)));
        results
            .flat_map(|((expr, ty), number)| List::within(&format!("${number}"), &expr, &ty, self.vocabulary))
            .collect()
    }

    /// What a guard on the first write, `step`, can look at: its own entities, and the results of the model's reads.
    pub fn seen_by(&self, step: &Step) -> Vec<(Expr, Type)> {
        let own = self.lookups.iter().filter(|lookup| names(step).any(|name| Some(name) == lookup.label()));
        let reads = own.chain(self.calls.iter().take_while(|call| !self.writes(call)));
        let reads: indexmap::IndexMap<_, _> =
            reads.filter_map(|read| Some((read.label()?, self.returns(read)))).collect();
        let earlier = self.earlier.iter().filter(|read| self.vocabulary.resolver_of(&read.result.ty).is_none());
        let earlier = earlier.map(|read| (read.expr(), read.result.ty.clone()));
        reads.into_iter().map(|(label, ty)| (Expr::name(label), ty)).chain(earlier).collect()
    }

    fn returns(&self, step: &Step) -> Type {
        let one = self.vocabulary.operations()[&step.op.text].returns.clone();
        if step.fan_out.is_some() { Type::list(one) } else { one }
    }

    /// Forgets all but the model's first `count` calls.
    pub fn truncate(&mut self, count: usize) {
        self.calls.truncate(count);
    }

    /// The one way in which an earlier result gives a value of the domain type `ty` that its call was not given.
    pub fn only_new_result(&mut self, ty: &Type) -> Option<Expr> {
        let vocabulary = self.vocabulary;
        let id = vocabulary.resolver_of(ty).map(|resolver| resolver.id);
        let is_new = |candidate: &Candidate, ty: &Type| {
            let call = self
                .calls
                .iter()
                .find(|call| call.label().is_some_and(|label| candidate.expr.free_names().contains(label)));
            call.is_some_and(|call| introduces(vocabulary, &vocabulary.operations()[&call.op.text], ty))
        };
        let ways =
            |ty: &Type| -> Vec<Candidate> { self.results(ty).into_iter().filter(|way| is_new(way, ty)).collect() };
        match (&ways(ty)[..], id.map(ways).as_deref()) {
            ([only], _) => Some(only.expr.clone()),
            ([], Some([id])) => Some(self.entity(ty, id.expr.clone())),
            _ => None,
        }
    }

    /// Puts `step` in the place of the model's call number `index`.
    pub fn revise(&mut self, index: usize, step: Step) {
        let call = &mut self.calls[index];
        (call.args, call.guard) = (step.args, step.guard);
        self.lookups
            .iter_mut()
            .filter(|lookup| lookup.label == call.label)
            .for_each(|lookup| lookup.args.clone_from(&call.args));
    }

    fn writes(&self, step: &Step) -> bool {
        self.vocabulary.operations()[&step.op.text].effect.writes()
    }

    /// Named after the result's type, or else after the operation.
    fn new_label(&self, step: &Step) -> String {
        let operation = &self.vocabulary.operations()[&step.op.text];
        let name = match &operation.returns {
            Type::Named(name) if operation.params.values().all(|param| param.ty != operation.returns) => name,
            _ => &step.op.text,
        };
        let stem =
            Some(split_name(name).join("_")).filter(|stem| is_label(stem)).unwrap_or_else(|| "result".to_owned());
        let is_taken = |label: &str| {
            [EACH, ONE].contains(&label)
                || self.lookups.iter().chain(&self.calls).any(|step| step.label() == Some(label))
        };
        let (mut label, mut number) = (stem.clone(), 1);
        while is_taken(&label) {
            number += 1;
            label = format!("{stem}_{number}");
        }
        label
    }

    /// The type of the entity that `expr` names, and the id by which it was looked up.
    pub fn lookup_of(&self, expr: &Expr) -> Option<(&Type, &Expr)> {
        let ExprKind::Name(label) = &expr.kind else { return None };
        let lookup = self.lookups.iter().find(|lookup| lookup.label() == Some(label))?;
        Some((&self.vocabulary.operations()[&lookup.op.text].returns, &lookup.args.first()?.value))
    }

    /// Lookups go first, so that a wrong id stops everything. One waits only for a step that gives or may create its id.
    pub fn intent(&self) -> Intent {
        let is_lookup = |call: &Step| self.lookups.iter().any(|lookup| lookup.label == call.label);
        let mut steps: Vec<Step> = self.calls.iter().filter(|call| !is_lookup(call)).cloned().collect();
        let mut needed: BTreeSet<&str> = self.calls.iter().flat_map(|call| names(call).chain(call.label())).collect();
        for lookup in self.lookups.iter().rev() {
            if lookup.label().is_some_and(|label| needed.contains(label)) {
                needed.extend(names(lookup));
            }
        }
        for lookup in self.lookups.iter().filter(|lookup| lookup.label().is_some_and(|label| needed.contains(label))) {
            let uses = |step: &Step, other: &Step| names(step).any(|name| Some(name) == other.label());
            let creates = |step: &Step| {
                self.writes(step) && step.expressions().any(|id| lookup.expressions().any(|own| own == id))
            };
            let first_use = steps.iter().position(|step| uses(step, lookup)).unwrap_or(steps.len());
            let waits = steps[..first_use].iter().rposition(|step| uses(lookup, step) || creates(step));
            let start = waits.map_or(0, |index| index + 1);
            let place = start + steps[start..first_use].iter().take_while(|step| is_lookup(step)).count();
            steps.insert(place, lookup.clone());
        }
        let referred: BTreeSet<String> = steps.iter().flat_map(names).map(str::to_owned).collect();
        for step in &mut steps {
            // A label that only repeats the operation's name says nothing.
            let stem = split_name(&step.op.text).join("_");
            step.label.take_if(|label| label.text.starts_with(&stem) && !referred.contains(&label.text));
        }
        Intent { inputs: Vec::new(), steps }
    }
}

fn names(step: &Step) -> impl Iterator<Item = &str> {
    step.expressions().flat_map(Expr::free_names)
}

fn is_same(a: &Step, b: &Step) -> bool {
    a.op == b.op && a.args == b.args && a.fan_out == b.fan_out
}
