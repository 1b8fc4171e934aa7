//! `cycle`: steps wait for each other, or a step needs a write that is written after it, or a read that is written
//! after a later write.
//!
//! A read that an earlier step needs is moved up to just before that step. A write is never moved, and no read is moved
//! past another write, because their written order is part of what the intent means.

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
    let writes: Vec<usize> = (0..steps.len())
        .filter(|index| subject.operation(&steps[*index]).is_some_and(|operation| operation.effect.writes()))
        .collect();
    let mut visits = vec![Visit::NotYet; steps.len()];
    let mut order = Vec::with_capacity(steps.len());
    for first in 0..steps.len() {
        if visits[first] != Visit::NotYet {
            continue;
        }
        visits[first] = Visit::Open;
        let mut path = vec![(first, subject.needs(&steps[first]).into_iter())];
        let next_write = writes.get(writes.partition_point(|write| *write <= first)).copied();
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
                    if let Some(write) = next_write.filter(|write| *write <= needed) {
                        later_write.get_or_insert((needed, write));
                    }
                    visits[needed] = Visit::Open;
                    path.push((needed, subject.needs(&steps[needed]).into_iter()));
                }
            }
        }
        let fault = match (circle, later_write) {
            (Some(circle), _) => Diagnostic::error("cycle", format!("these steps wait for each other: {circle}"))
                .help("remove one of the references"),
            (None, Some((needed, write))) => {
                let (place, rule) = match writes.binary_search(&needed) {
                    Ok(_) => ("a write that is written after it".to_owned(), "writes keep their written order"),
                    Err(_) => (format!("which is read after `{}`", name(write)), "reads keep their place among writes"),
                };
                Diagnostic::error("cycle", format!("`{}` needs `{}`, {place}", name(first), name(needed)))
                    .help(format!("{rule}, so move `{}` up", name(needed)))
            }
            (None, None) => continue,
        };
        faults.push(fault.at(steps[first].label.as_ref().unwrap_or(&steps[first].op).span));
    }
    order
}
