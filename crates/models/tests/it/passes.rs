//! The forward pass and its attention state, on a real model.

use std::fs;

use intentc_models::EmbeddedModel;
use intentc_parse::{ChatFormat, Model, Token};
use tempfile::tempdir;

use crate::small_model;

/// Longer than one pass.
fn story(model: &EmbeddedModel) -> Vec<Token> {
    model.encode(&(0..7).map(|day| format!("On day {day} the parcel moved on. ")).collect::<String>()).unwrap()
}

#[test]
fn it_answers_a_question() {
    let states = tempdir().unwrap();
    let mut model = small_model(states.path());
    assert_eq!(model.format(), ChatFormat::ChatMl);
    let [start, end] = ["<|im_start|>", "<|im_end|>"].map(|name| vec![model.marker(name).unwrap()]);
    let [question, line, role] =
        ["user\nWhat is the capital of France?", "\n", "assistant\n"].map(|text| model.encode(text).unwrap());
    let mut next = [start.clone(), question, end, line, start, role].concat();
    let mut answer = Vec::new();
    for _ in 0..7 {
        let logits = model.feed(&next, 1).unwrap().remove(0);
        let best = (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b])).unwrap();
        answer.extend(&model.token_bytes()[best]);
        next = vec![best as Token];
    }
    assert_eq!(String::from_utf8(answer).unwrap(), "The capital of France is Paris.");
}

#[test]
fn logits_do_not_depend_on_how_tokens_are_split_into_passes() {
    let states = tempdir().unwrap();
    let mut model = small_model(states.path());
    let tokens = story(&model);
    let whole = model.feed(&tokens, tokens.len()).unwrap();
    assert_eq!((whole.len(), whole[0].len()), (tokens.len(), model.token_bytes().len()));
    for size in [1, 5] {
        model.truncate(0);
        let split: Vec<_> = tokens.chunks(size).flat_map(|pass| model.feed(pass, pass.len()).unwrap()).collect();
        assert!(split == whole, "in passes of {size}");
    }
    for scored in [0, 1, 40] {
        model.truncate(0);
        assert!(model.feed(&tokens, scored).unwrap() == whole[tokens.len() - scored..], "scoring {scored}");
    }
}

#[test]
fn truncating_forgets_a_detour() {
    let states = tempdir().unwrap();
    let mut model = small_model(states.path());
    let tokens = story(&model);
    let straight = model.feed(&tokens[..24], 1).unwrap();
    model.truncate(19);
    model.feed(&[500, 600, 700, 800, 900, 1000, 1100], 0).unwrap();
    model.truncate(19);
    model.truncate(1000);
    assert!(model.feed(&tokens[19..24], 1).unwrap() == straight);
}

#[test]
fn kept_state_changes_no_logit_whatever_becomes_of_it() {
    let states = tempdir().unwrap();
    let mut model = small_model(states.path());
    let tokens = story(&model);
    let expected = model.feed(&tokens[..40], 1).unwrap();
    let check = |model: &mut EmbeddedModel, length: usize| {
        model.prime(&tokens[..length]).unwrap();
        assert!(model.feed(&tokens[length..40], 1).unwrap() == expected, "after {length} tokens");
    };
    check(&mut model, 35);
    let file = fs::read_dir(states.path()).unwrap().next().unwrap().unwrap().path();
    let good = fs::read(&file).unwrap();
    let mut flipped = good.clone();
    flipped[1001] ^= 0x40;
    for damaged in [&flipped[..], &good[..good.len() / 2], &good[..2], b""] {
        fs::write(&file, damaged).unwrap();
        check(&mut small_model(states.path()), 35);
        assert_eq!(fs::read(&file).unwrap().len(), good.len());
    }
    for length in [35, 20, 38, 0] {
        check(&mut small_model(states.path()), length);
    }
    model.prime(&[&tokens[..10], &[500, 600]].concat()).unwrap();
    check(&mut model, 35);
    // A file is in the way of this cache.
    check(&mut small_model(&file), 35);
}

#[test]
fn impossible_passes_are_refused_and_change_nothing() {
    let states = tempdir().unwrap();
    let mut model = small_model(states.path());
    let expected = model.feed(&[500, 600], 1).unwrap();
    model.truncate(1);
    assert_eq!(model.feed(&[1, 999_999], 1).unwrap_err().0, "the model has no token 999999");
    assert_eq!(model.feed(&[1], 2).unwrap_err().0, "cannot score 2 positions of 1 tokens");
    let too_long = "the prompt needs 8193 tokens, but the model holds at most 8192";
    assert_eq!(model.feed(&[1; 8192], 0).unwrap_err().0, too_long);
    assert_eq!(model.prime(&[1; 8193]).unwrap_err().0, too_long);
    assert!(model.feed(&[], 0).unwrap().is_empty());
    assert!(model.feed(&[600], 1).unwrap() == expected);
}
