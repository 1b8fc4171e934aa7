//! Expressions against the `cel` crate, and where they differ from CEL on purpose.

use intentc_ir::{Arguments, Expr};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::generate::seeded;
use crate::stages::valid;

/// Fills the `#`s of one of `forms`, in order.
fn form(forms: &'static [&str], a: &BoxedStrategy<String>, b: &BoxedStrategy<String>) -> BoxedStrategy<String> {
    (select(forms), a.clone(), b.clone())
        .prop_map(|(form, a, b)| form.replacen('#', &a, 1).replacen('#', &b, 1))
        .boxed()
}

fn condition() -> BoxedStrategy<String> {
    let leaves = |texts: &'static [&str]| select(texts).prop_map(str::to_owned).boxed();
    let integer = leaves(&["0", "2", "-3", "n", "size(xs)", "xs[1]", "xs[5]", "m.a", "m.b"])
        .prop_recursive(3, 8, 2, |n| form(&["# + #", "# - #", "# * #", "# % #", "-(#)", "(n > 2 ? # : #)"], &n, &n))
        .boxed();
    let string = leaves(&["''", "'a'", "'b'", "s", "s + 'é'"]);
    let atom = prop_oneof![
        form(&["# < #", "# <= #", "# == #", "# != #", "# > #", "# >= #", "# in xs + [#]"], &integer, &integer),
        form(
            &["xs.all(x, # % x < #)", "xs.exists(x, # % x == #)", "xs.filter(x, x > #).map(x, x + #) == [3]"],
            &integer,
            &integer
        ),
        form(
            &["# < #", "# == #", "(#).contains(#)", "(#).startsWith(#)", "(#).endsWith(#)", "# in m"],
            &string,
            &string
        ),
        leaves(&["true", "false", "has(m.a)", "has(m.b)", "s.matches('^a.$')"]),
    ];
    atom.prop_recursive(3, 8, 2, |b| form(&["# && #", "# || #", "!(#)", "(#) == (#)", "((#) ? (#) : false)"], &b, &b))
        .boxed()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_well_typed_condition_agrees_with_cel(text in condition(), n in -5..5i64) {
        valid(&format!("input n: integer; input s: string; input xs: list<integer>; input m: map<integer>; cart() if {text}"));
        let scope = json!({ "n": n, "s": "ab", "xs": [0, 2, 3], "m": { "a": 1 } });
        let ours = Expr::parse(&text).unwrap().holds(scope.as_object().unwrap()).ok();
        let mut context = cel::Context::default();
        context.add_variable_from_value("n", n);
        context.add_variable_from_value("s", "ab");
        context.add_variable_from_value("xs", vec![0i64, 2, 3]);
        context.add_variable_from_value("m", std::collections::HashMap::from([("a", 1i64)]));
        let theirs = cel::Program::compile(&text).unwrap().execute(&context).ok();
        prop_assert_eq!(ours.map(cel::Value::Bool), theirs);
    }
}

#[track_caller]
fn check(text: &str, expected: Option<Value>) {
    assert_eq!(Expr::parse(text).unwrap().evaluate(&Arguments::new()).ok(), expected, "{text}");
}

#[test]
fn a_number_is_its_value_however_it_is_spelled() {
    check("7 / 2", Some(json!(3.5)));
    check("text(4 / 2, ' ', 1.50)", Some(json!("2 1.5")));
    check("['a', 'b'][1.0]", Some(json!("b")));
    check("9007199254740993 + 2.0", Some(json!(9007199254740995u64)));
    check("9007199254740993 == 9007199254740992", Some(json!(false)));
    check("18446744073709551615 + 1", None);
    check("1 / 0", None);
}

#[test]
fn an_item_that_settles_the_answer_outweighs_a_fault() {
    check("[0, 1].exists(x, 1 / x == 1)", Some(json!(true)));
    check("[0, 1].all(x, 1 / x == 1)", None);
}

#[test]
fn one_never_guesses() {
    check("[1, 2].one(x, x > 1)", Some(json!(2)));
    check("[1, 2].one(x, x > 0)", None);
    check("[1, 2].one(x, x > 2)", None);
}
