//! What a new import would allow that the old one did not.

use intentc_ir::{Condition, Effect, Operation, Vocabulary};
use serde_json::Value;

use super::inclusion::Inclusion;

/// Each way in which `after` lets more be done than `before`, as a sentence.
pub fn widenings(before: &Vocabulary, after: &Vocabulary) -> Vec<String> {
    let inclusion = Inclusion::new(after, before);
    let mut found = Vec::new();
    for (name, new) in after.operations() {
        // A part of a split operation is measured against the whole.
        let wholes = name.rmatch_indices('.').filter_map(|(dot, _)| before.operations().get(&name[..dot]));
        let mut wholes = wholes.filter(|whole| whole.call.is_some() && target(whole) == target(new));
        match before.operations().get(name).or_else(|| wholes.next()) {
            None => found.push(format!("`{name}` is a new operation, with the effect `{}`", new.effect)),
            Some(old) => {
                of_operands(name, old, new, &inclusion, &mut found);
                of_guards(name, old, new, &mut found);
                let gained = new.independent_of.difference(&old.independent_of);
                let is_part_of_named = |other: &str| {
                    !before.operations().contains_key(other)
                        && other.match_indices('.').any(|(dot, _)| old.independent_of.contains(&other[..dot]))
                };
                let gained = gained.filter(|other| !is_part_of_named(other));
                found.extend(gained.map(|other| format!("`{name}` no longer keeps its order with `{other}`")));
            }
        }
    }
    found
}

fn of_operands(name: &str, old: &Operation, new: &Operation, inclusion: &Inclusion, found: &mut Vec<String>) {
    let names: indexmap::IndexSet<&String> =
        [new, old].into_iter().flat_map(|operation| operation.params.keys().chain(operation.supplied.keys())).collect();
    for param in names {
        let mut say = |change: &str| found.push(format!("`{param}` of `{name}` {change}"));
        let (was, is) = (old.params.get(param), new.params.get(param));
        let (gave, gives) = (old.supplied.get(param), new.supplied.get(param));
        let was_required = was.is_some_and(|field| !field.optional);
        match (old.operand_type(param), new.operand_type(param)) {
            (None, _) => say("is a new parameter"),
            (Some(_), None) if was_required || gave.is_some() => say("is no longer sent"),
            (Some(_), None) => {}
            _ if was.is_none() && is.is_some() => say("is no longer fixed"),
            (Some(outer), Some(inner)) => {
                let may_be_left_out = is.is_some_and(|field| field.optional);
                if was_required && may_be_left_out {
                    say("is no longer required");
                }
                let constant = gives.filter(|_| is.is_none()).and_then(|supplied| supplied.value.constant());
                let is_same_constant = was.is_none() && constant.is_some();
                if !is_same_constant && !inclusion.holds(inner, outer) {
                    say("accepts values that it did not");
                }
                match (gave, gives) {
                    (Some(gave), Some(gives)) if was.is_none() || may_be_left_out => {
                        let (gave, gives) = (&gave.value, &gives.value);
                        if gave != gives && (gave.constant().is_none() || gave.constant() != gives.constant()) {
                            say(&format!("is given `{gives}` in place of `{gave}`"));
                        }
                    }
                    (Some(_), None) if may_be_left_out => say("no longer has its default"),
                    (None, None) if may_be_left_out && !was_required => {
                        if let Some((was, is)) = was.and_then(|field| field.default.as_ref()).zip(is)
                            && is.default.as_ref() != Some(was)
                        {
                            say(&format!("no longer defaults to {was}"));
                        }
                    }
                    _ => {}
                }
            }
        }
        if old.protected.contains(param) && !new.protected.contains(param) && new.operand_type(param).is_some() {
            say("is no longer protected");
        }
    }
}

fn of_guards(name: &str, old: &Operation, new: &Operation, found: &mut Vec<String>) {
    let consequence = match (old.effect, new.effect) {
        (Effect::Write | Effect::Idempotent, Effect::Read) => Some("may run unasked"),
        (Effect::Write, Effect::Idempotent) => Some("may be retried"),
        (Effect::Read, Effect::Write | Effect::Idempotent) => Some("changes things"),
        _ => None,
    };
    found.extend(
        consequence
            .map(|so| format!("`{name}` has the effect `{}` in place of `{}`, so it {so}", new.effect, old.effect)),
    );
    for (key, had, has) in [("requires", &old.requires, &new.requires), ("ensures", &old.ensures, &new.ensures)] {
        for Condition { that, .. } in had {
            let sees_the_same =
                that.free_names().into_iter().all(|entity| old.sees.get(entity) == new.sees.get(entity));
            if !sees_the_same || has.iter().all(|kept| kept.that != *that) {
                found.push(format!("`{name}` no longer {key} `{that}`"));
            }
        }
    }
    if old.untrusted && !new.untrusted {
        found.push(format!("the result of `{name}` is now trusted"));
    }
    if old.backend != new.backend || target(old) != target(new) {
        found.push(format!("`{name}` calls something other than it did"));
    }
}

/// A fingerprint changes with any word of a tool's description.
fn target(operation: &Operation) -> Option<Value> {
    let mut call = operation.call.clone()?;
    if let Some(members) = call.as_object_mut() {
        members.remove("fingerprint");
    }
    Some(call)
}
