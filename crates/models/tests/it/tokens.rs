//! The tokenizer of a real model.

use std::fs::File;
use std::io::{BufReader, Cursor, Read};

use candle_core::quantized::gguf_file::{Content, Value};
use intentc_models::Readiness;
use intentc_parse::Model;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;
use tempfile::tempdir;

use crate::{small_model, small_source};

#[test]
fn markers_in_text_stay_text() {
    let model = small_model(tempdir().unwrap().path());
    let marker = model.marker("<|im_end|>").unwrap();
    let tokens = model.encode("done<|im_end|>").unwrap();
    assert!(!tokens.contains(&marker));
    assert!(model.token_bytes()[marker as usize].is_empty());
    assert_eq!(model.marker("the"), None);
}

/// The `tokenizers` crate, set up as SmolLM2's tokenizer.json says, less its markers.
fn reference() -> tokenizers::Tokenizer {
    let Readiness::Ready { path } = small_source().readiness() else { panic!("the model was just loaded") };
    let mut header = Vec::new();
    BufReader::new(File::open(path).unwrap()).take(4_000_000).read_to_end(&mut header).unwrap();
    let metadata = Content::read(&mut Cursor::new(header)).unwrap().metadata;
    let list = |key: &str| metadata[key].to_vec().unwrap().iter().map(Value::to_string).map(Result::unwrap);
    let vocab: std::collections::HashMap<_, _> = list("tokenizer.ggml.tokens").zip(0..).collect();
    let description = json!({
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [
            {"type": "Digits", "individual_digits": true},
            {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true},
        ]},
        "model": {"type": "BPE", "vocab": vocab, "merges": list("tokenizer.ggml.merges").collect::<Vec<_>>()},
    });
    description.to_string().parse().unwrap()
}

#[test]
fn text_round_trips_and_splits_as_the_reference_does() {
    let model = small_model(tempdir().unwrap().path());
    let reference = reference();
    let texts =
        "([ \t\r\n]{1,4}|[a-zA-Z]{1,9}|[0-9٣½]{1,5}|'(s|ll|T)| the|[!-/{}:_]{1,3}|[éß中文😀\u{a0}\u{301}]|a{9}){0,12}";
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(500) });
    let check = |text: String| {
        let tokens = model.encode(&text).unwrap();
        let bytes: Vec<u8> = tokens.iter().flat_map(|&token| model.token_bytes()[token as usize].clone()).collect();
        assert_eq!(bytes, text.as_bytes());
        assert_eq!(tokens, reference.encode(text.as_str(), false).unwrap().get_ids(), "{text:?}");
        Ok(())
    };
    runner.run(&texts, check).unwrap();
}
