//! `cycle`: steps wait for each other, or a step needs a write that is written after it.
//!
//! A read that an earlier step needs is moved up to just before that step. A write is never moved, because the written
//! order of writes is part of what the intent means.

use intentc_base::{Diagnostic, Diagnostics};

use super::Subject;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

/// The steps in their written order, but with each after those that it needs.
pub(super) fn order(subject: &Subject, faults: &mut Diagnostics) -> Vec<usize> {
    let steps = &subject.intent.steps;
    let name = |index: usize| steps[index].label().unwrap_or(&steps[index].op.text);
    let mut visits = vec![Visit::NotYet; steps.len()];
    let mut order = Vec::with_capacity(steps.len());
    for first in 0..steps.len() {
        if visits[first] != Visit::NotYet {
            continue;
        }
        visits[first] = Visit::Open;
        let mut path = vec![(first, subject.needs(&steps[first]).into_iter())];
        let (mut circle, mut later_write) = (None, None);
        while let Some((current, needs)) = path.last_mut() {
            match needs.next().map(|needed| (needed, visits[needed])) {
                None => {
                    visits[*current] = Visit::Done;
                    order.push(*current);
                    path.pop();
                }
                Some((_, Visit::Done)) => {}
                Some((needed, Visit::Open)) => {
                    let members = path.iter().map(|(index, _)| *index).skip_while(|index| *index != needed);
                    circle.get_or_insert_with(|| {
                        members.take(20).chain([needed]).map(name).collect::<Vec<_>>().join(" → ")
                    });
                }
                Some((needed, Visit::NotYet)) => {
                    if subject.operation(&steps[needed]).is_some_and(|operation| operation.effect.writes()) {
                        later_write.get_or_insert(needed);
                    }
                    visits[needed] = Visit::Open;
                    path.push((needed, subject.needs(&steps[needed]).into_iter()));
                }
            }
        }
        let fault = match (circle, later_write) {
            (Some(circle), _) => Diagnostic::error("cycle", format!("these steps wait for each other: {circle}"))
                .help("remove one of the references"),
            (None, Some(write)) => Diagnostic::error(
                "cycle",
                format!("`{}` needs `{}`, a write that is written after it", name(first), name(write)),
            )
            .help(format!("writes keep their written order, so move `{}` up", name(write))),
            (None, None) => continue,
        };
        faults.push(fault.at(steps[first].label.as_ref().unwrap_or(&steps[first].op).span));
    }
    order
}
