//! Inputs that would never finish, or would overflow the stack, if the work grew with 2^depth or with the square of
//! their length.

use intentc_ir::Type;
use serde_json::json;

use crate::stages::{VOCABULARY, checked, checked_against, codes, load};

#[test]
fn deep_text_is_refused() {
    for (open, close) in
        [("[", "]"), ("(", ")"), ("!", ""), ("-", ""), ("{a:", "}"), ("1+", ""), ("", ".a"), ("1?1:", "")]
    {
        let text = format!("put(value={}x{})", open.repeat(100_000), close.repeat(100_000));
        assert_eq!(codes(&checked(&text).unwrap_err()), "limit-exceeded", "{open}{close}");
    }
}

#[test]
fn expressions_are_typed_in_bounded_time() {
    assert!(checked(&format!("put(value={}true{})", "true in [".repeat(30), "]".repeat(30))).is_ok());
    let doubling = format!("put(value=[1]{})", ".map(x, {a: x, b: x})".repeat(50));
    assert_eq!(codes(&checked(&doubling).unwrap_err()), "limit-exceeded");
}

#[test]
fn unions_with_many_routes_are_opened_once() {
    let level = |n: usize| {
        let next = n + 1;
        let lists = |name: &str| {
            format!(
                "{name}{n} = {{ alias = true, any_of = ['list<{name}{next}>', {{ items = '{name}{next}', unique = true }}] }}\n"
            )
        };
        format!("A{n} = 'A{next} | B{next}'\nB{n} = 'B{next} | A{next}'\n{}{}", lists("L"), lists("M"))
    };
    let levels: String = (0..40).map(level).collect();
    let text = format!("[types]\n{levels}A40 = 'string'\nB40 = 'string'\nL40 = 'string'\nM40 = 'string'");
    let vocabulary = load(&VOCABULARY, &text).unwrap();
    let named = |name: &str| Type::Named(name.to_owned());
    assert!(vocabulary.conform(&json!(1), &named("A0")).is_err());
    assert!(!vocabulary.assignable(&named("A0"), &named("OrderId")));
    assert!(!vocabulary.assignable(&named("L0"), &named("M0")));
    assert!(checked_against(&vocabulary, "input a: A0; put(value=size(a))").is_ok());
}

#[test]
fn alternatives_that_share_a_field_are_tried_once() {
    let branch = |kind: &str| format!("{{ fields = {{ next = 'Tree?', kind = {{ values = ['{kind}'] }} }} }}");
    let text = format!(
        "types.Tree = {{ alias = true, any_of = [{}, {}] }}\noperations.grow.params.tree = 'Tree'",
        branch("a"),
        branch("b")
    );
    let vocabulary = load(&VOCABULARY, &text).unwrap();
    for (leaf, fits) in [("b", true), ("c", false)] {
        let tree = (0..40).fold(json!({ "kind": leaf }), |next, _| json!({ "next": next, "kind": "b" }));
        assert_eq!(vocabulary.conform(&tree, &Type::Named("Tree".into())).is_ok(), fits);
        let intent = json!({ "steps": [{ "op": "grow", "args": { "tree": tree } }] });
        assert_eq!(checked_against(&vocabulary, &intent.to_string()).is_ok(), fits);
    }
}

#[test]
fn edges_grow_with_the_number_of_steps() {
    let pairs: String = (0..200).map(|n| format!("search(query={n})\nput(value={n})\n")).collect();
    let plan = crate::stages::plan(&format!("log(value=0)\n{pairs}"));
    assert!(plan.steps.iter().all(|step| step.follows.len() <= 2));
}

#[test]
fn a_long_list_of_records_is_typed_item_by_item() {
    let records: String = (0..50_000).map(|n| format!("{{id: {n}}},")).collect();
    assert!(checked(&format!("put(value=[{records}])")).is_ok());
    let record = |text: &str| serde_json::from_str::<Type>(&format!(r#"{{"fields": {{{text}}}}}"#)).unwrap();
    let (one, same) = (record(r#""a": "string", "b": "float""#), record(r#""b": "float", "a": "string""#));
    assert_eq!(Type::union([one.clone(), same]), one);
}

#[test]
fn a_vocabulary_that_is_wrong_throughout_gives_its_first_faults() {
    let types: String = (0..20_000).map(|n| format!("T{n} = 'U{n}'\n")).collect();
    assert_eq!(load(&VOCABULARY, &format!("[types]\n{types}")).unwrap_err().len(), 50);
}

#[test]
fn searching_a_long_text_counts_as_work() {
    let scope = json!({ "text": "a".repeat(1 << 20), "words": vec!["a"; 10_000] });
    let search = intentc_ir::Expr::parse("words.map(word, text.startsWith(word))").unwrap();
    assert!(search.evaluate(scope.as_object().unwrap()).unwrap_err().to_string().contains("too much work"));
}
