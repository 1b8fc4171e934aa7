//! Requests that only ask, over operations that only tell.

use intentc_ir::Context;
use intentc_parse::QuestionKind::{MissingValue, NoOperation, Uncertain, Unserved};
use intentc_parse::{Options, Parse, parse};

use crate::models::Script;
use crate::{assert_intent, kinds, parsed_with, vocabulary};

const GARDEN: &str = r#"
[operations.seed_yield]
description = "Estimate the harvest of a bed."
effect_assumed = true
params = { area = "float", share = "float?", season = { values = ["spring", "autumn"], optional = true } }

[operations.frost_date]
description = "Get the last frost of a town."
effect_assumed = true
params = { town = "string" }
"#;

fn garden(request: &str, script: Script) -> Parse {
    parsed_with(&vocabulary(GARDEN), &Context::default(), request, script)
}

#[test]
fn a_number_counts_as_given_however_the_request_spells_it() {
    for (spelt, number) in [("1,500", "1500"), ("1.5 thousand", "1500"), ("twenty five", "25"), ("a dozen", "12")] {
        let call = format!(r#"seed_yield {{"area": {number}}}"#);
        let parsed = garden(&format!("What is the seed yield of an area of {spelt}?"), Script::calls(&[&call]));
        assert_intent(&parsed, &[&format!("seed_yield(area={number})")]);
    }
    let script = Script::calls(&[r#"seed_yield {"area": 8, "share": 0.04}"#]);
    assert_intent(&garden("What is the seed yield of area 8 at 4%?", script), &["seed_yield(area=8, share=0.04)"]);
}

#[test]
fn a_number_that_the_model_only_guesses_is_asked_for() {
    let script = Script::calls(&[r#"seed_yield {"area": 7}"#]).or_calls(0.9, &[r#"seed_yield {"area": 9}"#]);
    assert_eq!(kinds(&garden("What is the seed yield?", script.finds("unknown"))), [MissingValue]);
}

#[test]
fn a_number_that_no_call_uses_is_asked_about() {
    let script = Script::calls(&[r#"seed_yield {"area": 8}"#]);
    assert_eq!(kinds(&garden("What is the seed yield of areas 8 and 30?", script)), [Unserved]);
}

#[test]
fn an_operation_that_is_made_for_something_else_is_not_called() {
    let request = "How deep is the river at Leeds?";
    let script = |label| Script::calls(&[r#"frost_date {"town": "Leeds"}"#]).reads(request, label);
    let parsed = garden(request, script("different"));
    assert_eq!((kinds(&parsed), parsed.intent.steps.len()), (vec![NoOperation], 0));
    assert_intent(&garden(request, script("same")), &[r#"frost_date(town="Leeds")"#]);
}

#[test]
fn a_question_never_stands_for_an_operation_that_also_acts() {
    let descriptions = [("Find a seat and book it.", true), ("Check in a guest.", true), ("Find a seat.", false)];
    for (description, is_assumed) in descriptions {
        let seat = format!("description = '{description}', effect_assumed = {is_assumed}, params.row = 'integer'");
        let (seats, script) =
            (vocabulary(&format!("operations.seat = {{ {seat} }}")), Script::calls(&[r#"seat {"row": 4}"#]));
        let parsed = parsed_with(&seats, &Context::default(), "is there a seat in row 4?", script);
        assert_eq!(kinds(&parsed), [Uncertain], "{description}");
    }
}

#[test]
fn a_stated_number_does_not_replace_one_that_it_only_begins() {
    let script = Script::calls(&[r#"seed_yield {"area": 25}"#]).or_calls(0.3, &[r#"seed_yield {"area": 31}"#]);
    let parsed = garden("What is the seed yield of 2 beds of 12.5 each?", script);
    assert_eq!(parsed.intent.to_string().trim(), "seed_yield(area=25)");
}

#[test]
fn where_the_model_is_in_two_minds_the_words_decide() {
    let season =
        Script::calls(&[r#"seed_yield {"area": 8}"#]).or_calls(0.6, &[r#"seed_yield {"area": 8, "season": "autumn"}"#]);
    let parsed = garden("What is the seed yield of area 8 in autumn?", season);
    assert_eq!(parsed.intent.to_string().trim(), r#"seed_yield(area=8, season="autumn")"#);

    let below = Script::calls(&[r#"seed_yield {"area": 399}"#]).or_calls(0.6, &[r#"seed_yield {"area": 400}"#]);
    let parsed = garden("What is the seed yield of an area under 400?", below);
    assert_eq!(parsed.intent.to_string().trim(), "seed_yield(area=400)");

    let (first, second) = (r#"seed_yield {"area": 8}"#, r#"frost_date {"town": "Leeds"}"#);
    let script = || Script::calls(&[first]).or_calls(0.6, &[first, second]);
    let steps = |request| garden(request, script()).intent.steps.len();
    assert_eq!(steps("What is the seed yield of area 8, and the frost date of Leeds?"), 2);
    assert_eq!(steps("What is the seed yield of area 8, but not the frost date of Leeds?"), 1);
}

#[test]
fn a_right_guess_at_the_answer_saves_its_passes_and_a_wrong_one_changes_nothing() {
    let passes = |area: u32, share: u32| {
        let mut model = Script::calls(&[&format!(r#"seed_yield {{"area": {area}, "share": {share}}}"#)]).model();
        let request = "What is the seed yield of area 800 with a share of 35?";
        let parsed = parse(request, &Context::default(), &vocabulary(GARDEN), &mut model, &Options::default());
        assert_intent(&parsed.unwrap(), &[&format!("seed_yield(area={area}, share={share})")]);
        model.passes
    };
    assert!(passes(800, 35) < passes(35, 800));
}

#[test]
fn a_percentage_is_a_fraction_unless_its_parameter_says_otherwise() {
    let script = || Script::calls(&[r#"seed_yield {"area": 8, "share": 7.3}"#]);
    let request = "What is the seed yield of area 8 at 7.3%?";
    assert_intent(&garden(request, script()), &["seed_yield(area=8, share=0.073)"]);
    let with = |from: &str, to: &str, request| {
        parsed_with(&vocabulary(&GARDEN.replace(from, to)), &Context::default(), request, script())
    };
    let in_percent = with("\"float?\"", "{ type = 'float', description = 'In percent.' }", request);
    assert_intent(&in_percent, &["seed_yield(area=8, share=7.3)"]);
    let action = with("effect_assumed = true", "", "set the seed yield of area 8 to a share of 7.3%");
    assert_eq!(kinds(&action).first(), Some(&MissingValue));
}
