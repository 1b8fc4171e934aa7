use std::collections::BTreeSet;

use intentc_base::Source;
use intentc_ir::{Intent, Plan, compile};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use crate::generate::{any_intent, seeded, sketches, written};
use crate::stages::{WHOLE_LANGUAGE, checked, checked_against, hashes, valid};

/// Takes `text` as far as it goes. A fault must render, and a plan must survive storage.
fn check_any_text(text: &str) {
    match checked(text) {
        Err(faults) => assert!(faults.to_string().starts_with("error[") && json!(faults).is_array()),
        Ok(valid) => {
            let plan = compile(&valid);
            assert_eq!(serde_json::from_str::<Plan>(&json!(plan).to_string()).unwrap().hash(), plan.hash());
            let again = checked_against(valid.vocabulary(), &valid.intent().to_string()).unwrap();
            assert_eq!((again.hash(), compile(&again).hash()), (valid.hash(), plan.hash()));
        }
    }
}

#[test]
fn an_intent_is_valid_against_the_vocabulary_that_it_keeps() {
    for text in [WHOLE_LANGUAGE, "put(value=context.user)", "input o: Order; mark(order=o, status='shipped')"] {
        valid(text);
        check_any_text(text);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn text_and_json_round_trip(intent in any_intent()) {
        prop_assert_eq!(&Intent::parse(&Source::new("text", intent.to_string())).unwrap(), &intent);
        prop_assert_eq!(&Intent::from_json(&Source::new("json", intent.to_json().to_string())).unwrap(), &intent);
        check_any_text(&intent.to_string());
    }

    #[test]
    fn a_hash_ignores_style(steps in sketches()) {
        prop_assert_eq!(hashes(&written(&steps, false)), hashes(&written(&steps, true)));
        check_any_text(&written(&steps, true));
    }

    #[test]
    fn order_counts_only_where_there_is_a_write(steps in sketches(), at in any::<Index>()) {
        let at = at.index(steps.len() - 1);
        let mut steps = steps;
        steps[at + 1].target.take_if(|target| *target == at);
        let before = hashes(&written(&steps, false));
        steps.swap(at, at + 1);
        let after = hashes(&written(&steps, false));
        let counts = steps[at].writes || steps[at + 1].writes;
        prop_assert_eq!((before.0 != after.0, before.1 != after.1), (counts, counts));
    }

    #[test]
    fn no_ordering_edge_is_lost(ops in vec(select(&["order", "search", "put", "log", "note"][..]), 2..10)) {
        let line = |(n, op): (usize, &&str)| match *op {
            "order" => format!("order(id=OrderId('{n}'))\n"),
            "search" => format!("search(query={n})\n"),
            "note" => "note(text='')\n".to_owned(),
            _ => format!("{op}(value=1)\n"),
        };
        let plan = compile(&valid(&ops.iter().enumerate().map(line).collect::<String>()));
        let conflict = |a: &str, b: &str| {
            let independent = [(a, b), (b, a)].iter().any(|pair| matches!(pair, ("log", "log" | "order" | "put")));
            !independent && [a, b].iter().any(|op| !["order", "search"].contains(op))
        };
        let mut before: Vec<BTreeSet<usize>> = Vec::new();
        for (n, step) in plan.steps.iter().enumerate() {
            prop_assert!(step.follows.iter().all(|other| conflict(ops[*other], ops[n])));
            let all = step.follows.iter().flat_map(|other| before[*other].iter().chain([other])).copied().collect();
            before.push(all);
            prop_assert!((0..n).all(|other| !conflict(ops[other], ops[n]) || before[n].contains(&other)));
        }
    }

    #[test]
    fn any_other_change_counts(steps in sketches(), at in any::<Index>(), change in 0..6) {
        let mut changed = steps.clone();
        let step = &mut changed[at.index(steps.len())];
        match change {
            0 => step.writes = !step.writes,
            1 if step.id > 1 => step.target = Some(step.target.map_or(0, |target| (target + 1) % step.id)),
            2 => step.guard = Some(step.guard.map_or(0, |guard| guard + 1)),
            3 => step.bound = Some(step.bound.map_or(1, |bound| bound + 1)),
            _ => step.literal += 1,
        }
        let (before, after) = (hashes(&written(&steps, false)), hashes(&written(&changed, false)));
        prop_assert!(before.0 != after.0 && before.1 != after.1);
    }
}

const FRAGMENTS: &[&str] = &[
    "", "(", ")", "[", "]", "{", "}", "\"", "'", "\\", "\n", "\r", "\t", "#", "é", "-", ".", ",", "=", "?", ":",
    " if ", " for ", " after ", "first", "paid", "me", "1e999", "0", "null", "\u{0}", "\u{2028}", "😀",
];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn mutated_text_never_panics(json in any::<bool>(), edits in vec((any::<Index>(), 0..6usize, select(FRAGMENTS)), 1..3)) {
        let intent = Intent::parse(&Source::new("text", WHOLE_LANGUAGE)).unwrap();
        let mut text = if json { intent.to_json().to_string() } else { intent.to_string() };
        for (at, length, fragment) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.ceil_char_boundary(start + length), fragment);
        }
        check_any_text(&text);
    }

    #[test]
    fn random_text_never_panics(fragments in vec(select(FRAGMENTS), 0..12)) {
        check_any_text(&fragments.concat());
        check_any_text(&format!("put(value={})", fragments.concat()));
    }
}
