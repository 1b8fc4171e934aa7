//! A person's change to one value of a plan that waits for approval. It gives another hash, which waits in its turn.

use intentc_base::{Diagnostic, did_you_mean};
use intentc_ir::{Expr, Intent, Type};
use intentc_store::RunStatus;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Given, OpenRun, RunView, Submission};
use crate::Result;

const INPUT: &str = "input";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub place: String,
    /// These two are in the intent language.
    pub from: String,
    pub to: String,
    pub by: String,
    pub at: String,
}

impl Correction {
    /// The step's index and the operand's name, unless it is of an input.
    pub(super) fn operand(&self) -> Option<(usize, String)> {
        let (number, name) = self.place.split_once('.')?;
        Some((number.parse::<usize>().ok()?.checked_sub(1)?, name.to_owned()))
    }
}

/// A value that is written out in an intent, or given for one of its inputs.
pub struct Literal {
    /// `2.reason` for an operand of the intent's second step, or `input.NAME`.
    pub place: String,
    /// The operation, or `input`.
    pub of: String,
    pub name: String,
    pub value: Value,
    pub ty: Type,
}

impl Submission {
    pub fn literals(&self) -> Vec<Literal> {
        let Some(compiled) = &self.compiled else { return Vec::new() };
        let (intent, proposal) = (self.intent(), &compiled.proposal);
        let inputs = proposal.bindings.inputs.iter().filter_map(|(name, value)| {
            let (ty, place) = (proposal.plan.inputs.get(name)?.clone(), format!("{INPUT}.{name}"));
            Some(Literal { place, of: INPUT.to_owned(), name: name.clone(), value: value.clone(), ty })
        });
        let arguments =
            (1..).zip(&intent.steps).flat_map(|(number, step)| step.args.iter().map(move |arg| (number, step, arg)));
        let operands = arguments.filter_map(|(number, step, arg): (usize, _, _)| {
            let (of, name) = (step.op.text.clone(), arg.name.text.clone());
            let ty = compiled.vocabulary.operations().get(&of)?.params.get(&name)?.ty.clone();
            Some(Literal { place: format!("{number}.{name}"), of, name, value: arg.value.constant()?, ty })
        });
        inputs.chain(operands).collect()
    }
}

/// Those of inputs leave the intent as it is.
pub(super) fn corrected(intent: &Intent, corrections: &[Correction]) -> Intent {
    let mut intent = intent.clone();
    let mut make = |correction: &Correction| {
        let (index, name) = correction.operand()?;
        let step = intent.steps.get_mut(index)?;
        step.args.iter_mut().find(|arg| arg.name.text == name)?.value = Expr::parse(&correction.to).ok()?;
        Some(())
    };
    corrections.iter().for_each(|correction| _ = make(correction));
    intent
}

impl OpenRun<'_> {
    /// `typed` is a literal of the intent language, or bare text. If the result is not valid, the run stays as it was.
    pub fn correct(&mut self, shown: &str, place: &str, typed: &str) -> Result<RunView> {
        let before = self.check_shown(shown)?;
        let workspace = self.workspace;
        if workspace.store()?.approval_of(self.id())?.is_some() {
            let begun = Diagnostic::error("not-waiting", "a run that has been approved once cannot be corrected");
            return Err(begun.help("reject it, and submit what is still wanted").into());
        }
        let (literals, vocabulary) = (self.submission.literals(), workspace.vocabulary()?);
        let literal = literals.iter().find(|literal| literal.place == place).ok_or_else(|| {
            Diagnostic::error("bad-input", format!("the plan has no written value at `{place}`"))
                .help(did_you_mean(place, literals.iter().map(|literal| literal.place.as_str())))
        })?;
        let value = super::given::input(&literal.name, typed, &literal.ty, vocabulary)
            .map_err(|why| Diagnostic::error("bad-input", why))?;
        let written = |value: &Value| vocabulary.annotate(value.clone().into(), &literal.ty).to_string();
        let (from, to, by, at) = (written(&literal.value), written(&value), workspace.person(), intentc_store::now());
        let correction = Correction { place: place.to_owned(), from, to, by, at };

        let (mut changed, mut given) = (self.submission.clone(), Given::default());
        match place.starts_with(INPUT) {
            true => drop(given.inputs.insert(literal.name.clone(), value.to_string())),
            false => changed.text = corrected(&changed.intent(), std::slice::from_ref(&correction)).to_string(),
        }
        changed.corrections.push(correction);
        let submission = workspace.resubmit(self.place.as_ref(), &changed, &given)?;
        submission.faults.clone().or(())?;
        workspace.store()?.withdraw(before)?;
        self.replace(submission)?;
        self.rest(RunStatus::Waiting, None)
    }
}
