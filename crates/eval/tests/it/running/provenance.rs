//! A link that is tampered with or missing makes provenance incomplete.

use intentc_engine::Parser;
use intentc_engine::request::{Given, Lookups};
use intentc_eval::provenance::check;

use super::*;

const WORDS: &str = "Refund damaged 4582";

fn after(damage: &str, words: &str) -> std::result::Result<(), String> {
    let bench = Bench::new();
    let case = bench.shop(&[case(WORDS, "")]).cases.remove(0);
    let (script, vocabulary) = (Script::default().plan(WORDS, &refund("damaged_item")), case.vocabulary.clone());
    let parser = Parser {
        model: "scripted".to_owned(),
        parse: Box::new(move |words, context| {
            Ok(intentc_parse::parse_hosted(words, context, &vocabulary, &script, &Default::default())?)
        }),
    };
    let world = case.world.unwrap().fresh().unwrap();
    let scratch = bench.workspace.scratch(&bench.path("scratch"), (*case.vocabulary).clone(), parser, world).unwrap();
    let submission = scratch.submit_request(WORDS, &Given::default(), Lookups::Make).unwrap();
    let view = scratch.begin_run(submission).unwrap().approve().unwrap();
    let store = rusqlite::Connection::open(bench.path("scratch/.intentc/store.db")).unwrap();
    store.execute_batch(&format!("PRAGMA foreign_keys = off; {damage}")).unwrap();
    check(&scratch, view.provenance, words)
}

#[test]
fn every_link_counts() {
    assert_eq!(after("", WORDS), Ok(()));
    assert!(after("", "Refund another").is_err());
    for damage in [
        "UPDATE objects SET body = replace(body, 'Refund damaged', 'Refund wet')",
        "UPDATE objects SET body = replace(body, 'scripted', 'another model')",
        "UPDATE objects SET body = replace(body, 'damaged_item', 'changed_mind')",
        "UPDATE journal SET event = replace(event, 'Customer', 'Stranger')",
        "UPDATE runs SET report = replace(report, 'Customer', 'Stranger')",
        "UPDATE runs SET report = NULL",
        "UPDATE runs SET provenance = NULL",
        "UPDATE runs SET approval = NULL",
        "DELETE FROM journal WHERE position = (SELECT max(position) FROM journal)",
        "DELETE FROM objects WHERE kind = 'submission'",
        "DELETE FROM runs",
    ] {
        assert!(after(damage, WORDS).is_err(), "{damage}");
    }
}
