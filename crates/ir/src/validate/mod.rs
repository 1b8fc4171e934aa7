//! Runs the rules, one to a file, and reports all their faults at once.

mod cycle;
mod labels;
mod limits;
mod operands;
mod type_mismatch;
mod unknown_operation;
mod unresolved_entity;
mod untrusted_value;
mod valid_intent;

use std::collections::HashMap;

use intentc_base::Diagnostics;

use crate::{Context, Intent, Operation, Step, Vocabulary};
pub use limits::Limits;
pub use unresolved_entity::{Entities, EntityAnswer, EntityQuery, entity_queries};
pub use valid_intent::ValidIntent;

/// What every rule looks at.
struct Subject<'a> {
    intent: &'a Intent,
    vocabulary: &'a Vocabulary,
    context: &'a Context,
    /// The first step with each label.
    labelled: HashMap<&'a str, usize>,
}

impl<'a> Subject<'a> {
    fn operation(&self, step: &Step) -> Option<&'a Operation> {
        self.vocabulary.operations().get(&step.op.text)
    }

    /// The steps that `step` refers to or comes after.
    fn needs(&self, step: &Step) -> Vec<usize> {
        let mut needs: Vec<usize> =
            step.mentions().into_iter().filter_map(|name| self.labelled.get(name).copied()).collect();
        needs.sort_unstable();
        needs
    }
}

/// `entities` holds the caller's answers to [`entity_queries`]. Spans point into the text that `intent` was read from.
pub fn validate(
    intent: Intent,
    vocabulary: &Vocabulary,
    context: &Context,
    entities: &Entities,
    limits: &Limits,
) -> Result<ValidIntent, Diagnostics> {
    limits::check_size(&intent, limits)?;
    let labelled =
        intent.steps.iter().enumerate().rev().filter_map(|(index, step)| Some((step.label()?, index))).collect();
    let subject = Subject { intent: &intent, vocabulary, context, labelled };
    let mut faults = context.check(vocabulary);
    labels::check(&subject, &mut faults);
    unknown_operation::check(&subject, &mut faults);
    operands::check(&subject, &mut faults);
    type_mismatch::check(&subject, &mut faults);
    unresolved_entity::check(&subject, entities, &mut faults);
    let order = cycle::order(&subject, &mut faults);
    limits::check_reach(&subject, &order, limits, &mut faults);
    let untrusted = untrusted_value::check(&subject, &order, &mut faults);
    faults.sort_by_key(|fault| fault.span);
    faults.or(())?;
    Ok(ValidIntent::new(intent, order, untrusted, vocabulary, context))
}
