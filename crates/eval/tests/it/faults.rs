//! What the validator catches of the faults that are put into right intents.

use intentc_base::Source;
use intentc_eval::coverage::generate;
use intentc_eval::faults::{Kind, Tally, inject};
use intentc_ir::{Context, Intent, Vocabulary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

use crate::coverage::vocabulary;

const POST: &str = r#"
[types]
UserId = "string"
AdminId = "UserId"
OrderId = "string"
Address = { base = "string", pattern = "@" }
[operations]
link = { params = { user = "UserId", order = "OrderId" } }
rename = { params = { from = "string", to = "string" } }
pad = { params = { text = "string", width = "integer" } }
inbox = { effect = "read", untrusted = true, returns = "string" }
clock = { effect = "read", returns = "string" }
mail = { params = { to = "string", body = "string" }, protected = ["to"] }
ban = { params = { users = "list<UserId>" } }
greet = { params = { to = "Address" } }"#;

fn intent(text: &str, vocabulary: &Vocabulary) -> Intent {
    Intent::parse(&Source::new("intent", text)).unwrap().annotated(vocabulary)
}

#[track_caller]
fn check(text: &str, kind: Kind, injected: usize, caught: [usize; 3]) {
    let vocabulary = vocabulary(POST);
    let tallies = inject(&intent(text, &vocabulary), &vocabulary, &Context::default(), 1);
    assert_eq!(tallies.into_iter().find(|tally| tally.kind == kind), Some(Tally { kind, injected, caught }));
}

#[test]
fn each_level_catches_its_own_swaps_and_none_catches_plain_strings() {
    check(r#"pad(text="a", width=2)"#, Kind::SwappedOperands, 1, [1, 1, 1]);
    check(r#"link(user="1", order="2")"#, Kind::SwappedOperands, 1, [0, 1, 1]);
    check("note = inbox()\nmail(to=\"me\", body=note)", Kind::SwappedOperands, 1, [0, 0, 1]);
    check(r#"rename(from="a", to="b")"#, Kind::SwappedOperands, 1, [0, 0, 0]);
}

#[test]
fn what_is_no_fault_is_not_counted() {
    check(r#"rename(from="a", to="a")"#, Kind::SwappedOperands, 0, [0, 0, 0]);
    check(r#"rename(from="a", to="b")"#, Kind::WrongDomainType, 0, [0, 0, 0]);
    // An AdminId is a UserId, which leaves an OrderId and an Address.
    check(r#"ban(users=["1"])"#, Kind::WrongDomainType, 2, [0, 2, 2]);
    let vocabulary = vocabulary(POST);
    assert_eq!(inject(&intent("pad(width=2)", &vocabulary), &vocabulary, &Context::default(), 1), []);
}

#[test]
fn a_wrong_domain_type_with_a_fitting_value_needs_nominal_types() {
    check(r#"greet(to="a@example.com")"#, Kind::WrongDomainType, 3, [0, 3, 3]);
}

#[test]
fn a_wrong_operation_gets_the_operands_under_its_own_names() {
    // `mail` takes two strings too, and so does `link` once its domain types are erased.
    check(r#"rename(from="a", to="b")"#, Kind::WrongOperation, 7, [5, 6, 6]);
}

#[test]
fn every_wrong_domain_type_in_the_projects_suites_is_caught() {
    #[derive(Deserialize)]
    struct Suite {
        vocabulary: Option<String>,
        #[serde(default)]
        cases: Vec<Case>,
    }
    #[derive(Deserialize)]
    struct Case {
        #[serde(default)]
        context: Context,
        expected: Option<String>,
    }
    let mut totals = std::collections::BTreeMap::new();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../evals");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "toml")) {
        let suite: Suite = toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let Some(file) = suite.vocabulary else { continue };
        let vocabulary = vocabulary(&std::fs::read_to_string(folder.join(file)).unwrap());
        for (case, seed) in suite.cases.iter().zip(0..) {
            let Some(text) = &case.expected else { continue };
            let tallies = inject(&intent(text, &vocabulary), &vocabulary, &case.context, seed);
            assert_eq!(tallies.len(), 3, "{text}");
            for Tally { kind, injected, caught } in tallies {
                let total: &mut [usize; 4] = totals.entry(kind).or_default();
                total.iter_mut().zip([injected].into_iter().chain(caught)).for_each(|(sum, count)| *sum += count);
            }
        }
    }
    println!("injected, and caught at each level: {totals:?}");
    let [injected, structural, nominal, all] = totals[&Kind::WrongDomainType];
    assert!(injected > 500 && structural < injected);
    assert_eq!([nominal, all], [injected; 2]);
}

/// Domain types that may be based on earlier ones, and operations that take and give them in lists, options and records.
fn vocabularies() -> impl Strategy<Value = String> {
    let definition = (0..10_usize, 0..6_usize, 0..6_usize);
    let place = || (0..6_usize, 0..6_usize, 0..6_usize);
    let operations = prop::collection::vec((place(), place(), place()), 1..4);
    (prop::collection::vec(definition, 6), operations).prop_map(|(types, operations)| {
        let mut text = String::new();
        for (index, (form, a, b)) in types.into_iter().enumerate() {
            let (a, b) = (a % index.max(1), b % index.max(1));
            let definition = match if index == 0 { form % 5 } else { form } {
                0 | 1 => "'string'".to_owned(),
                2 => "'integer'".to_owned(),
                3 => "{ values = ['a', 'b'] }".to_owned(),
                4 => "'any'".to_owned(),
                5 => format!("'T{a}'"),
                6 => format!("'T{a} | T{b}'"),
                7 => format!("'list<T{a}>'"),
                8 => format!("{{ type = 'T{a}', alias = true }}"),
                _ => format!("{{ fields = {{ x = 'T{a}', y = 'T{b}' }} }}"),
            };
            text += &format!("types.T{index} = {definition}\n");
        }
        let written = |(form, a, b): (usize, usize, usize)| match form {
            0 => format!("'list<T{a}>'"),
            1 => format!("'T{a} | null'"),
            2 => format!("'T{a} | T{b}'"),
            3 => format!("{{ fields = {{ x = 'T{a}' }} }}"),
            _ => format!("'T{a}'"),
        };
        for (index, (p, q, result)) in operations.into_iter().enumerate() {
            let [p, q, result] = [p, q, result].map(written);
            text += &format!("operations.op{index} = {{ params = {{ p = {p}, q = {q} }}, returns = {result} }}\n");
        }
        text + "operations.source = { effect = 'read', returns.fields = { a = 'T1', b = 'T3', c = 'T5', d = 'list<T4>' } }"
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_wrong_domain_type_gets_through(text in vocabularies(), seed: u64) {
        let vocabulary = vocabulary(&text);
        let case = generate(&vocabulary, "op0", &Context::default()).unwrap();
        let intent = intent(&format!("found = source()\n{}", case.intent), &vocabulary);
        let tallies = inject(&intent, &vocabulary, &case.context, seed);
        prop_assert_eq!(tallies.len(), 3, "{} is not valid", intent);
        prop_assert_eq!(&tallies[1].caught[1..], [tallies[1].injected; 2], "{}", intent);
        prop_assert!(tallies.iter().all(|tally| tally.caught.is_sorted()), "{:?} for {}", tallies, intent);
        prop_assert_eq!(inject(&intent, &vocabulary, &case.context, seed), tallies);
    }
}
