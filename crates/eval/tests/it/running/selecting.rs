//! Parts, samples, and vocabularies of a given size.

use std::sync::Arc;

use intentc_eval::{Case, Part, Selection, growth};
use sha2::{Digest, Sha256};

use super::*;

fn grouped(sizes: &[usize]) -> Vec<Case> {
    let plain = Bench::new().shop(&[case("a", "")]).cases.remove(0);
    let numbers = sizes.iter().enumerate().flat_map(|(group, size)| (0..*size).map(move |number| (group, number)));
    numbers
        .map(|(group, number)| Case { id: format!("{group}_{number}"), group: group.to_string(), ..plain.clone() })
        .collect()
}

fn ids(cases: &[Case], selection: Selection) -> Vec<String> {
    selection.of(cases).unwrap().into_iter().map(|case| case.id.clone()).collect()
}

#[test]
fn parts_go_by_the_plain_hash_of_the_id_whatever_the_seed() {
    let cases = grouped(&[23, 40]);
    let mut ordered: Vec<&str> = cases[..23].iter().map(|case| &*case.id).collect();
    ordered.sort_by_key(|id| Sha256::digest(id));
    for (seed, part, range) in [(0, Part::Tune, 0..5), (1, Part::Calibrate, 5..10), (2, Part::Test, 10..23)] {
        let mut got = ids(&cases, Selection { groups: vec!["0".to_owned()], part: Some(part), sample: None, seed });
        got.sort_by_key(|id| Sha256::digest(id));
        assert_eq!(got, ordered[range]);
    }
    let unknown = Selection { groups: vec!["2".to_owned()], ..Selection::default() };
    assert_eq!(unknown.of(&cases).err().unwrap().diagnostics[0].code, "unknown-group");
    let tuning = Selection { part: Some(Part::Tune), ..Selection::default() };
    assert_eq!(tuning.of(&cases[..3]).err().unwrap().diagnostics[0].code, "no-cases");
}

#[test]
fn a_sample_takes_from_each_group_in_turn_and_begins_any_larger_one() {
    let cases = grouped(&[2, 30, 9]);
    let sample = |size, seed| ids(&cases, Selection { sample: Some(size), seed, ..Selection::default() });
    assert_eq!(sample(10, 0).iter().map(|id| &id[..1]).collect::<String>(), "0120121212");
    assert!((1..45).all(|size| sample(size + 1, 7).starts_with(&sample(size, 7))));
    assert_ne!(sample(10, 0), sample(10, 1));
}

#[test]
fn cases_share_a_padded_vocabulary_of_just_the_size() {
    let bench = Bench::new();
    let operations = (0..12).map(|n| format!("op{n} = {{ description = 'Do task {n}.', params = {{ id = 'Id' }} }}\n"));
    bench.write("many.toml", &format!("types.Id.base = 'string'\n[operations]\n{}", operations.collect::<String>()));
    let pairs: Vec<_> = (0..5).map(|n| (format!("Do task {n} on x{n}"), format!("op{n}(id=\"x{n}\")"))).collect();
    let cases: String = pairs.iter().map(|(request, expected)| case(request, expected)).collect();
    let suite = bench.read(&format!("vocabulary = 'many.toml'\n{cases}{}", case("Bake", ""))).unwrap();
    let all: Vec<&Case> = suite.cases.iter().collect();
    for ((size, cases), shared) in growth::padded(&all, &suite.cases, &[3, 8], 0).unwrap().into_iter().zip([2, 1]) {
        let has_own = |case: &Case| case.vocabulary.operations().contains_key(&format!("op{}", &case.id[8..9]));
        assert!(
            cases.len() == 5 && cases.iter().all(|case| has_own(case) && case.vocabulary.operations().len() == size)
        );
        assert_eq!(cases.chunk_by(|a, b| Arc::ptr_eq(&a.vocabulary, &b.vocabulary)).count(), shared);
    }
    let error = growth::padded(&all, &suite.cases, &[13], 0).err().unwrap();
    assert!(error.diagnostics[0].message.contains("12 operations"), "{error}");

    let script =
        pairs[1..].iter().fold(Script::default(), |script, (request, expected)| script.plan(request, expected));
    let settings = Settings { sizes: vec![3, 8], ..Settings::default() };
    let report = bench.evaluate(&suite, &settings, script.plan(&pairs[0].0, "").plan("Bake", "").model()).unwrap();
    let missed: Vec<_> =
        report.growth.iter().map(|size| (size.operations, size.missed.count, size.missed.of)).collect();
    assert_eq!((missed, report.complete), (vec![(3, 1, 5), (8, 1, 5)], true));
}
