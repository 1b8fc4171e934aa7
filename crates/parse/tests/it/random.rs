//! Whatever the scores and the vocabulary, decoding ends and gives a well-typed intent.

use std::hash::{DefaultHasher, Hash, Hasher};

use intentc_base::Source;
use intentc_ir::{Context, Extension, Vocabulary};
use intentc_parse::{Options, Parse, QuestionKind, parse};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Map, Value, json};

use crate::models::Fake;
use crate::{assert_well_typed, kinds};

fn fields(ty: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let name = prop::sample::select(vec!["a", "b-c", "user_id", "é", "note"]);
    prop::collection::vec((name, ty, prop::bool::weighted(0.3)), 0..3).prop_map(|fields| {
        let field = |(name, mut ty, optional): (&str, Value, bool)| {
            ty["optional"] = optional.into();
            (name.to_owned(), ty)
        };
        fields.into_iter().map(field).collect::<Map<_, _>>().into()
    })
}

fn types() -> impl Strategy<Value = Value> {
    let names = ["any", "null", "boolean", "integer", "float", "string", "Thing", "ThingId", "Email", "Size", "Tree"];
    let mut leaves: Vec<Value> = names.map(|name| json!({"type": name})).into();
    leaves.extend([
        json!({"type": "integer", "minimum": 0, "maximum": 500}),
        json!({"type": "float", "exclusive_minimum": 0, "multiple_of": 0.5}),
        json!({"type": "string", "pattern": "^[a-c]{1,3}$"}),
        json!({"type": "string", "min_length": 1, "max_length": 4}),
        json!({"values": ["x", "xy", 1, 12, null, [1], {"k": "\"" }]}),
    ]);
    prop::sample::select(leaves).prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            (inner.clone(), 0..2, any::<bool>()).prop_map(|(item, least, unique)| {
                json!({"items": item, "min_items": least, "max_items": 3, "unique": unique})
            }),
            inner.clone().prop_map(|item| json!({"items": item})),
            inner.clone().prop_map(|rest| json!({"rest": rest})),
            fields(inner.clone()).prop_map(|fields| json!({"fields": fields})),
            prop::collection::vec(inner, 2..4).prop_map(|alternatives| json!({"any_of": alternatives})),
        ]
    })
}

fn vocabularies() -> impl Strategy<Value = Vocabulary> {
    prop::collection::vec((fields(types()), types(), any::<bool>()), 1..4).prop_map(|operations| {
        let mut file = json!({
            "types": {
                "ThingId": {"type": "string", "pattern": "^[0-9]+$"},
                "Email": {"type": "string", "pattern": "@"},
                "Size": {"values": ["big", "small"]},
                "Thing": {"fields": {"id": "ThingId", "owner": "Email", "size": "Size"}},
                "Tree": {"fields": {"children": "list<Tree>"}},
            },
            "operations": {"get": {"effect": "read", "resolves": true, "params": {"id": "ThingId"}, "returns": "Thing"}},
        });
        for (index, (params, returns, reads)) in operations.into_iter().enumerate() {
            let effect = if reads { "read" } else { "write" };
            file["operations"][format!("{index}-op").replace('0', "x").replace('1', "y").replace('2', "z")] =
                json!({"effect": effect, "params": params, "returns": returns});
        }
        let extension = Extension::read(&Source::new("vocabulary", file.to_string())).unwrap();
        Vocabulary::default().extended(&[extension]).unwrap()
    })
}

/// Noise, tilted towards naming an operation, ending values, making further calls and copying an id, and away from
/// giving up: pure noise would leave nearly every operand missing.
fn noise(seed: u64) -> Fake {
    Fake::new(Box::new(move |text, spellings| {
        let tail = &text[text.len().saturating_sub(200)..];
        let mut hasher = DefaultHasher::new();
        (seed, text.len(), tail).hash(&mut hasher);
        let mut state = hasher.finish() | 1;
        let mut random = || {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
            (state >> 40) as f32 / (1 << 24) as f32
        };
        let is_second_look = tail.ends_with(b"):") || tail.ends_with(b"): ") || tail.ends_with(b": un");
        let named = tail.windows(7).rposition(|key| key == b"\"name\":").map_or(tail, |at| &tail[at + 7..]);
        let spells_name = |spelling: &[u8]| {
            [" \"x-op\"", " \"y-op\"", " \"z-op\"", " \"get\""].iter().any(|name| {
                name.as_bytes().strip_prefix(named).is_some_and(|rest| spelling != b" " && rest.starts_with(spelling))
            })
        };
        let mut logit = |spelling: &Vec<u8>| match &spelling[..] {
            spelling if spells_name(spelling) => 20.0 + random(),
            b"u" if is_second_look || tail.ends_with(b"\"name\": \"") => -20.0,
            b"$" | b"1" | b"[" | b"*" if tail.ends_with(b": \"") || tail.ends_with(b"$") => random() * 16.0,
            b"\n" if tail.ends_with(b"</tool_call>") => random() * 24.0,
            b"<tool_call>" if tail.ends_with(b"</tool_call>\n") => 24.0,
            b"<|im_end|>" | b"12" | b"\"" | b"," | b"]" | b"}" => random() * 13.0,
            _ => random() * 6.0,
        };
        spellings.iter().map(&mut logit).collect()
    }))
}

#[test]
fn random_scores_give_only_well_typed_intents() {
    let context =
        json!({"values": {"mine": {"type": "ThingId", "value": "7"}, "note": {"type": "string", "value": "a b"}}});
    let context: Context = serde_json::from_value(context).unwrap();
    let mut later = context.clone();
    let things =
        json!({"type": "list<Thing>", "value": [{"id": "3", "owner": "a@b", "size": "big"}], "result_of": "x-op()"});
    later.values.insert("things".to_owned(), serde_json::from_value(things).unwrap());
    let complete = std::cell::Cell::new(0);
    let config = Config { cases: 200, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let check = |(vocabulary, seed): (Vocabulary, u64)| {
        let request = "x op, y op, z op: get 12 for a@b.example, big small true false xy 1 0";
        let context = if seed % 3 == 0 { &later } else { &context };
        let options = Options { max_calls: 4, ..Options::default() };
        let parsed = parse(request, context, &vocabulary, &mut noise(seed), &options).unwrap();
        assert_well_typed(&parsed, &vocabulary, context);
        assert!((0.0..=1.0).contains(&parsed.confidence));
        assert_eq!(serde_json::from_value::<Parse>(serde_json::to_value(&parsed).unwrap()).unwrap(), parsed);
        let has_operands = parsed.intent.steps.iter().any(|step| !step.args.is_empty());
        complete
            .set(complete.get() + usize::from(has_operands && !kinds(&parsed).contains(&QuestionKind::MissingValue)));
        Ok(())
    };
    runner.run(&(vocabularies(), any::<u64>()), check).unwrap();
    assert!(complete.get() >= 10, "only {} intents were complete, which shows little", complete.get());
}
