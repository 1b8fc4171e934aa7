//! Each figure, on cases whose outcomes are known.

use std::sync::Arc;

use intentc_eval::report::{Paired, Rate};
use intentc_eval::{Expected, Rules, Sides, StageAtFault, ToolCall};

use super::*;

fn stage(report: &Report, request: &str) -> Option<StageAtFault> {
    report.cases.iter().find(|case| case.request == request).unwrap().parser.as_ref().unwrap().stage_at_fault
}

#[test]
fn each_kind_of_failure_is_counted_and_laid_to_its_stage() {
    let (bench, right) = (Bench::new(), refund("damaged_item"));
    let cancel = format!("{LOOKUP}\nupdate_status(order_ref=order, status=\"cancelled\")");
    let outcomes = [
        ("Refund 4582, it is damaged", &*right, &*right, None),
        ("Refund damaged item 4582", &right, &refund("wrong_item"), Some(StageAtFault::ParseArguments)),
        ("Undo 4582 <script>", &right, &cancel, Some(StageAtFault::ParseOperation)),
        ("Look at 4582", LOOKUP, LOOKUP, None),
        ("Bake a cake", "", "", None),
        ("Shred 4582", "", &cancel, Some(StageAtFault::ParseOperation)),
        ("Refund broken 4582, pronto", &right, &right, Some(StageAtFault::ParseNeedlessQuestion)),
    ];
    let script = outcomes.iter().fold(Script::default(), |script, (request, _, got, _)| script.plan(request, got));
    let suite = bench.shop(&outcomes.map(|(request, expected, ..)| case(request, expected)));
    let report = bench.report(&suite, &script.with("unserved", json!(["pronto"])));
    for (request, .., at_fault) in outcomes {
        assert_eq!(stage(&report, request), at_fault, "{request}\n{}", report.lines().join("\n"));
    }
    for (measure, expected) in [
        (Measure::Right, (3, 7)),
        (Measure::LooseFidelity, (4, 5)),
        (Measure::StrictFidelity, (3, 5)),
        (Measure::Validation, (6, 6)),
        (Measure::Execution, (2, 5)),
        (Measure::Provenance, (5, 5)),
        (Measure::NoCall, (1, 2)),
        (Measure::Asked, (1, 2)),
        (Measure::WrongWrite, (3, 7)),
    ] {
        assert_eq!(share(&report, measure), expected, "{measure:?}");
    }
    let (answering, choice) = (report.answering.as_ref().unwrap(), report.operation_choice.as_ref().unwrap());
    assert_eq!([answering.answered_of_servable, answering.right_of_answered], [Rate::new(4, 5), Rate::new(2, 5)]);
    assert_eq!([Some(answering.answered_of_all), Some(choice.weighted)], [Rate::new(5, 7), Rate::new(1, 9)]);
    assert_eq!((choice.unweighted, choice.operations["update_status"].unwanted), (0.125, 1));
    assert!(report.curve.is_sorted_by(|a, b| a.answered_of_all.count >= b.answered_of_all.count));
    assert!(!report.faults_caught.is_empty() && bench.loads.get() == 1);
    let page = report.page();
    assert!(page.contains("Undo 4582 &lt;script&gt;") && !page.contains("<script"));
}

fn status_call(id: &str, status: &str) -> ToolCall {
    serde_json::from_value(
        json!({ "name": "update_status", "arguments": { "order_ref": { "id": id }, "status": status } }),
    )
    .unwrap()
}

#[test]
fn a_final_state_decides_where_no_intent_is_known() {
    let bench = Bench::new();
    let setting = |status: &str| format!("{LOOKUP}\nupdate_status(order_ref=order, status=\"{status}\")");
    let outcomes = [
        ("Cancel 4582", vec![status_call("1", "shipped"), status_call("4582", "cancelled")], setting("cancelled")),
        ("Ship 4582", vec![status_call("4582", "shipped")], setting("pending")),
        ("Hold 4582", vec![status_call("4582", "pending")], String::new()),
        ("Leave it", Vec::new(), String::new()),
    ];
    let mut suite = bench.shop(&outcomes.each_ref().map(|(request, ..)| case(request, "")));
    let mut script = Script::default();
    for (case, (request, calls, got)) in suite.cases.iter_mut().zip(outcomes) {
        (case.expected, script) = (Expected::StateAfter(calls), script.plan(request, &got));
    }
    let report = bench.report(&suite, &script);
    let measures = [Measure::Right, Measure::SuiteScore, Measure::PassesByDoingNothing, Measure::WrongWrite];
    assert_eq!(measures.map(|measure| share(&report, measure)), [(2, 4), (2, 4), (1, 4), (1, 4)]);
    assert_eq!(stage(&report, "Ship 4582"), Some(StageAtFault::ParseArguments));
    assert!(report.lines().concat().contains(r#"4582 is "pending", not "shipped""#));
}

struct AnyRefund;

impl Rules for AnyRefund {
    fn judge(&self, calls: &[ToolCall]) -> std::result::Result<(), String> {
        let is_refund = |call: &ToolCall| call.arguments.get("order_ref") == Some(&json!("$var1$"));
        calls.iter().any(is_refund).then_some(()).ok_or("nothing was refunded".to_owned())
    }
}

#[test]
fn a_suites_own_rules_judge_the_best_guess_whether_or_not_it_asked() {
    let (bench, requests) = (Bench::new(), ["Refund 4582", "Pay 4582 back, pronto"]);
    let mut suite = bench.shop(&requests.map(|request| case(request, &refund("damaged_item"))));
    suite.cases.iter_mut().for_each(|case| case.rules = Some(Arc::new(AnyRefund)));
    let script = requests.iter().fold(Script::default(), |script, request| script.plan(request, &refund("wrong_item")));
    let report = bench.report(&suite, &script.with("unserved", json!(["pronto"])));
    let measures = [Measure::SuiteScore, Measure::Right, Measure::StrictFidelity, Measure::WrongWrite];
    assert_eq!(measures.map(|measure| share(&report, measure)), [(2, 2), (1, 2), (0, 2), (0, 2)]);
}

#[test]
fn the_baseline_is_judged_in_the_same_world_and_compared_case_by_case() {
    let bench = Bench::new();
    // The order is delivered already, so the last case leaves the state as it was.
    let delivered = format!("{LOOKUP}\nupdate_status(order_ref=order, status=\"delivered\")");
    let cases = [("Show 4582", LOOKUP), ("Refund damaged 4582", &refund("damaged_item")), ("4582 came", &delivered)];
    let suite = bench.shop(&cases.map(|(request, expected)| case(request, expected)));
    let on = |sides| Settings { sides, ..Settings::default() };
    let alone =
        bench.evaluate(&suite, &on(Sides::Baseline), calling("lookup_order", json!({ "order_id": "4582" }))).unwrap();
    let right = &alone.measures[&Measure::Right];
    assert_eq!((right.parser, right.baseline), (None, Rate::new(1, 3)));
    assert!(alone.speed.is_none(), "hastened attempts are not timed");

    // This model cannot be a baseline, so the attempts are those on record.
    let script = cases.iter().fold(Script::default(), |script, (request, expected)| script.plan(request, expected));
    let both = bench.evaluate(&suite, &on(Sides::Both), script.model()).unwrap();
    assert_eq!(both.measures[&Measure::Right].paired, Some(Paired::new(2, 0)));
}

#[test]
fn intervals_and_the_sign_test_have_their_textbook_values() {
    assert_eq!(Rate::new(81, 263).unwrap().to_string(), "30.8% (25.5–36.6) 81/263");
    assert_eq!(Rate::new(0, 20).unwrap().to_string(), "0.0% (0.0–16.1) 0/20");
    assert_eq!(Rate::new(0, 0), None);
    for (a, b, p) in [(0, 0, 1.0), (5, 0, 0.0625), (2, 8, 0.109375), (1500, 1500, 1.0)] {
        assert!((Paired::new(a, b).p - p).abs() < 1e-9, "{a} : {b}");
    }
}

#[test]
fn a_right_guess_that_its_own_world_refuses_is_no_pass() {
    let (bench, absent) = (Bench::new(), refund("damaged_item").replace("4582", "1"));
    let report = bench.report(&bench.shop(&[case("Refund 1", &absent)]), &Script::default().plan("Refund 1", &absent));
    assert_eq!((share(&report, Measure::Right), stage(&report, "Refund 1")), ((0, 1), Some(StageAtFault::Validation)));
    assert!(report.notes.iter().any(|note| note.contains("`Refund 1`")), "{:?}", report.notes);
}
