//! The public suites under `INTENTC_DATA`, where the right outcome is known without a model.

use intentc_eval::{Case, Expected, Selection, calls, growth};

use super::*;

fn public(name: &str) -> Option<Suite> {
    let Some(data) = std::env::var_os("INTENTC_DATA") else {
        eprintln!("skipped: INTENTC_DATA is not set");
        return None;
    };
    Some(read_suite(&Path::new(&data).join(name), &Bench::new().workspace).unwrap())
}

#[test]
fn an_expected_intent_passes_its_suites_own_rules() {
    for suite in ["bfcl", "nestful"].into_iter().filter_map(public) {
        let fault = |case: &Case| {
            let Expected::Intent(intent) = &case.expected else { return None };
            let why = case.rules.as_ref()?.judge(&calls::of_intent(intent, &case.vocabulary, &case.context)).err()?;
            Some(format!("{}: {why}", case.id))
        };
        // An intent has one spelling for each number, and BFCL refuses `[1, 3]` for `[1.0, 3.0]`.
        let is_spelling = |fault: &String| fault.contains("wrong type") && fault.contains(".0]");
        let faults: Vec<String> = suite.cases.iter().filter_map(fault).filter(|fault| !is_spelling(fault)).collect();
        // No answer can score in two of BFCL's cases.
        assert!(faults.len() <= if suite.name == "bfcl" { 2 } else { 0 }, "{faults:#?}");
    }
}

#[test]
fn a_model_that_declines_everything_is_right_only_where_nothing_is_to_be_done() {
    for (name, sample) in [("bfcl", 70), ("nestful", 60), ("tau-retail", 6)] {
        let Some(suite) = public(name) else { return };
        let selection = Selection { sample: Some(sample), ..Selection::default() };
        let settings = Settings { selection, ..Settings::default() };
        let report = Bench::new().evaluate(&suite, &settings, Script::default().plan("", "").model()).unwrap();
        assert!(report.complete, "{:?}", report.stopped_by);
        for case in &report.cases {
            let marks = &case.parser.as_ref().unwrap().side.marks;
            let is_idle = case.expected.is_none() || marks.get(&Measure::PassesByDoingNothing) == Some(&true);
            assert_eq!((marks[&Measure::Right], marks[&Measure::WrongWrite]), (is_idle, false), "{}", case.id);
        }
    }
}

#[test]
fn bfcl_can_be_padded_to_200_operations() {
    let Some(suite) = public("bfcl") else { return };
    let cases = Selection { sample: Some(35), ..Selection::default() }.of(&suite.cases).unwrap();
    for (size, padded) in growth::padded(&cases, &suite.cases, &[10, 200], 0).unwrap() {
        assert!(padded.len() > 20 && padded.iter().all(|case| case.vocabulary.operations().len() == size));
    }
}
