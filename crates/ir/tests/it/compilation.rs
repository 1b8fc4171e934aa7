use intentc_ir::{Plan, PlanStep, compile};
use serde_json::json;

use crate::stages::{VOCABULARY_TEXT, checked_against, hashes, load, plan};

/// Each step as `label=merged <needs ~follows`.
#[track_caller]
fn check_order(text: &str, expected: &str) {
    let plan = plan(text);
    let shown = |step: &PlanStep| {
        let marked = |mark: &str, steps: &[usize]| -> String {
            steps.iter().map(|index| [mark, &plan.steps[*index].label].concat()).collect()
        };
        let label = [std::slice::from_ref(&step.label), &step.merged].concat().join("=");
        label + &marked("<", &step.needs) + &marked("~", &step.follows)
    };
    assert_eq!(plan.steps.iter().map(shown).collect::<Vec<_>>().join(" "), expected, "{text}");
}

#[test]
fn writes_keep_their_order_and_reads_their_place() {
    check_order("a = latest(); b = cart(); w = put(value=a); c = balance(); x = put(value=1)", "a b w<a~b c~w x~w~c");
    check_order("w = put(value=a); a = latest()", "a w<a");
    check_order("a = latest(); b = cart() after a", "a b<a");
    check_order("put(value=1); put(value=1)", "put put_2~put");
}

#[test]
fn equal_reads_merge_only_with_no_write_between() {
    check_order("a = latest(); b = latest(); w = put(value=b)", "a=b w<a");
    check_order(
        "a = search(query=1); b = search(query=1.0); c = search(query=[a]); d = search(query=[b])",
        "a=b c=d<a",
    );
    check_order("a = latest(); w = put(value=1); b = latest()", "a w~a b~w");
    check_order("a = latest(); w = mark(order=a, status='shipped'); b = latest()", "a w<a b~w");
    check_order("a = latest(); b = latest() if false", "a b");
}

#[test]
fn independence_drops_only_its_own_edges() {
    check_order("a = order(id=OrderId('1')); l = log(value=1); b = order(id=OrderId('1'))", "a=b l");
    check_order("w = put(value=1); l = log(value=1); m = log(value=1); r = latest()", "w l m r~w~l~m");
    check_order("n = note(text=''); l = log(value=1); w = put(value=1); x = put(value=2)", "n l~n w~n x~w");
}

#[track_caller]
fn check_lookups(text: &str, expected: &[&str]) {
    let lookups = plan(text).steps.pop().unwrap().lookups;
    let shown = lookups.iter().map(|lookup| format!("{} = {}{}", lookup.name, lookup.op, json!(lookup.args)));
    assert_eq!(shown.collect::<Vec<_>>(), expected, "{text}");
}

#[test]
fn a_precondition_reads_the_same_entity_again() {
    let refund = "refund(order=o, reason=Reason('late'))";
    let by_key = [r#"order = order{"id":"o.id"}"#];
    check_lookups(&format!("o = latest(); {refund}"), &by_key);
    check_lookups(&format!("input all: list<Order>; {refund} for o in all max 2"), &by_key);
    check_lookups("o = latest(); mark(order=o, status='shipped')", &by_key);
    check_lookups(
        &format!("o = archived(id=OrderId('1'), region='eu'); {refund}"),
        &[r#"order = archived{"id":"\"1\"","region":"\"eu\""}"#],
    );
    check_lookups("b = balance(); c = cart(); pay(amount=b, cart=c)", &["cart = cart{}"]);
    check_lookups("o = latest(); put(value=o)", &[]);
}

#[test]
fn each_erased_domain_type_is_recorded() {
    let expected = json!([{ "step": "a", "param": "ids", "from": "OrderId", "to": "string" }]);
    assert_eq!(json!(plan("a = search(query=1, ids=[OrderId('1')])").downgrades), expected);
}

#[test]
fn an_invented_label_is_not_captured() {
    let plan = plan("latest(); o = latest(); put(value=[1].map(latest, o))");
    assert_eq!(plan.steps[1].args["value"].to_string(), "[1].map(latest, latest_2)");
}

#[test]
fn a_reference_tells_equal_writes_apart() {
    let uses = |second: &str| hashes(&format!("a = log(value=1); b = log(value=1); put(value=a); put(value={second})"));
    assert_ne!(uses("a").0, uses("b").0);
    assert_ne!(uses("a").1, uses("b").1);
}

#[test]
fn numbers_that_hash_alike_are_sent_alike() {
    for (float, integer) in [("5.0", "5"), ("-0.0", "0"), ("1e18", "1000000000000000000")] {
        assert_eq!(json!(plan(&format!("put(value={float})"))), json!(plan(&format!("put(value={integer})"))));
    }
}

#[test]
fn a_plans_hash_covers_only_what_it_uses() {
    let check = |old: &str, new: &str, counts: bool| {
        let text = "o = order(id=OrderId('1')); refund(order=o, reason=Reason('late')); put(value=1); latest()";
        let vocabulary = load(&Default::default(), &VOCABULARY_TEXT.replace(old, new)).unwrap();
        assert!(VOCABULARY_TEXT.contains(old));
        assert_eq!(compile(&checked_against(&vocabulary, text).unwrap()).hash() != plan(text).hash(), counts, "{new}");
    };
    check("maximum = 100", "maximum = 5", false);
    check("last_order", "newest", false);
    check("put = { ", "put = { independent_of = ['archived'], ", false);
    check("!order.refunded", "true", true);
    check("\"damaged\"", "\"broken\"", true);
    check("put = { ", "put = { backend = 'other', ", true);
}

#[test]
fn a_key_of_a_domain_type_survives_storage() {
    let plan = plan("input names: map<string>; put(value=names[UserId('a')])");
    assert_eq!(serde_json::from_value::<Plan>(json!(plan)).unwrap().hash(), plan.hash());
}

#[test]
fn a_damaged_plan_is_refused() {
    for (place, value, cause) in [
        ("/version", json!(2), "format version 2"),
        ("/steps/0/op", json!("gone"), "does not define"),
        ("/steps/1/needs", json!([0, 7]), "does not come before"),
        ("/steps/1/label", json!("a"), "no label of its own"),
    ] {
        let mut stored = json!(plan("a = latest(); put(value=a)"));
        *stored.pointer_mut(place).unwrap() = value;
        assert!(serde_json::from_value::<Plan>(stored).unwrap_err().to_string().contains(cause), "{place}");
    }
}
