//! The records of a model's answers.

use intentc_eval::Sides;

use super::*;

const PARSES: &str = "out/parses.jsonl";

fn lookups(requests: &[&str]) -> Script {
    requests.iter().fold(Script::default(), |script, request| script.plan(request, LOOKUP))
}

#[test]
fn only_what_is_missing_torn_or_changed_is_asked_again() {
    let (bench, requests) = (Bench::new(), ["Show 4582", "Find 4582", "Get 4582"]);
    let mut suite = bench.shop(&requests.map(|request| case(request, LOOKUP)));
    let order: Vec<&str> =
        Settings::default().selection.of(&suite.cases).unwrap().iter().map(|case| &*case.id).collect();
    let lines = || std::fs::read_to_string(bench.path(PARSES)).unwrap();

    let cut_short = bench.report(&suite, &lookups(&order[..2]));
    assert!(!cut_short.complete && cut_short.stopped_by.is_some());
    assert_eq!((share(&cut_short, Measure::Right), cut_short.selected), ((2, 2), 3));
    bench.write(PARSES, &lines()[..lines().len() - 20]);
    assert!(bench.report(&suite, &lookups(&order[1..])).complete);
    assert_eq!((lines().lines().count(), bench.loads.get()), (4, 2));

    // A mended expectation is a new verdict on the same answer.
    suite.cases[0].expected = intentc_eval::Expected::Question;
    assert_eq!(share(&bench.report(&suite, &Script::default()), Measure::Right), (2, 3));
    assert_eq!(bench.loads.get(), 2);
    bench.write("shop.toml", &intentc_tools::shop::VOCABULARY.replace("Open a support", "Start a support"));
    bench.report(&bench.shop(&[case(requests[0], LOOKUP)]), &lookups(&requests));
    assert_eq!(bench.loads.get(), 3);
}

#[test]
fn records_of_version_1_are_read_and_newer_ones_refused() {
    let bench = Bench::new();
    let suite = bench.shop(&[case("Show 4582", LOOKUP)]);
    let on = |sides| Settings { sides, ..Settings::default() };
    bench.report(&suite, &Script::default().plan("Show 4582", ""));
    bench.evaluate(&suite, &on(Sides::Baseline), calling("nothing", json!({}))).unwrap();
    for (file, pinned) in [
        (PARSES, include_str!("../../fixtures/parses-1.jsonl")),
        ("out/baseline.jsonl", include_str!("../../fixtures/baseline-1.jsonl")),
    ] {
        let written: Value = serde_json::from_slice(&std::fs::read(bench.path(file)).unwrap()).unwrap();
        bench.write(file, &pinned.replace("KEY", written["key"].as_str().unwrap()));
    }
    let report = bench.evaluate(&suite, &on(Sides::Both), Script::default().model()).unwrap();
    let right = &report.measures[&Measure::Right];
    assert_eq!([right.parser.unwrap().count, right.baseline.unwrap().count], [1, 1]);
    assert_eq!(report.speed_where_both_called.unwrap().times_faster, Some(2.5));
    let answered: Vec<usize> = report.curve.iter().map(|point| point.answered_of_all.count).collect();
    assert_eq!(answered, [1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0]);

    bench.write(PARSES, "{\"version\":2}\n");
    let error = bench.evaluate(&suite, &on(Sides::Parser), Script::default().model()).err().unwrap();
    assert!(error.diagnostics[0].message.contains("parses.jsonl:1 has format version 2"), "{error}");
    bench.write(PARSES, "\ngarbage\n");
    let error = bench.evaluate(&suite, &on(Sides::Parser), Script::default().model()).err().unwrap();
    assert!(error.diagnostics[0].message.contains("parses.jsonl:2 is damaged"), "{error}");
}
