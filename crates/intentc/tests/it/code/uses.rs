use serde_json::{Value, json};

use super::station::*;
use crate::parcel::assert_names;
use crate::sandbox::*;

fn tests_run(reply: &Value) -> usize {
    let checks = reply["contracts"].as_array().unwrap().iter().flat_map(|one| one["checks"].as_array().unwrap());
    checks.filter(|check| check["kind"] == "scenario").count()
}

#[test]
fn the_quick_loop_runs_what_is_affected_and_is_never_a_pass() {
    let station = station();
    station.edit("src/rain.rs", "pulses * 2", "pulses + pulses");
    let reply = station.json(0, &["verify", "--affected"]);
    assert_eq!((tests_run(&reply), &reply["passed"]), (1, &json!(false)));
    station.write("src/data.txt", "");
    assert_eq!(tests_run(&station.json(0, &["verify", "--affected"])), 3);
    assert_eq!(station.axes("REQ-RAIN"), "accepted active unproven");
    assert_names(&station.json(1, &["archive"]), "stale-evidence");

    station.remove("src/data.txt");
    station.edit("src/wind.rs", "/ 3", "/ 4");
    station.commit();
    assert_names(&station.json(1, &["verify", "--affected"]), "The wind is reported");
}

#[test]
fn the_plan_flags_units_that_would_meet() {
    let station = station();
    let plan = station.json(0, &["plan"]);
    assert_eq!(
        (&plan["collisions"], &plan["targets"]["WU-REQ-RAIN"][0]["node_id"]),
        (&json!([]), &json!("parcel::rain::read"))
    );
    assert!(
        plan["edges"]
            .as_array()
            .unwrap()
            .contains(&json!({"from": "WU-REQ-RAIN", "kind": "binds", "to": "parcel::rain::read"}))
    );

    station.edit(&contract("wind"), "parcel::wind::read", "parcel::wind");
    let expected =
        json!([{"units": ["WU-REQ-GUST", "WU-REQ-WIND"], "symbols": ["parcel::wind::Gust::read"], "paths": []}]);
    assert_eq!(station.json(0, &["plan"])["collisions"], expected);

    station.edit(&contract("wind"), "- src/**\n### Symbols\n- rust-atlas: parcel::wind", "- src/r*.rs\n- docs/**");
    assert_eq!(station.json(0, &["plan"])["collisions"][0]["units"], json!(["WU-REQ-RAIN", "WU-REQ-WIND"]));
    station.edit(&contract("rain"), "- src/**\n### Symbols\n- rust-atlas: rain::read", "- docs/new.md");
    assert_eq!(station.json(0, &["plan"])["collisions"][0]["paths"], json!(["docs/new.md"]));
}

#[test]
fn the_wiki_links_both_ways_and_reports_stale_pages() {
    let (station, page) = (station(), "knowledge/wiki/modules/src/rain.rs.md");
    station.passes();
    station.json(1, &["wiki", "--check"]);
    station.json(0, &["wiki"]);
    assert_eq!(station.axes("REQ-RAIN"), "accepted verified honored");
    assert!(
        ["(../../requirements/REQ-RAIN.md)", "```mermaid", "(../tests/readings.rs.md)"]
            .iter()
            .all(|part| station.read(page).contains(part))
    );
    assert!(station.read("knowledge/wiki/requirements/REQ-RAIN.md").contains("(../modules/src/rain.rs.md)"));

    station.append(page, "The gauge sticks in frost.\n");
    station.json(0, &["wiki", "--check"]);
    station.append("src/rain.rs", "pub fn thaw() {}\n");
    let pages = station.json(1, &["wiki", "--check"])["pages"].as_array().unwrap().clone();
    assert_eq!(each(&pages.into_iter().filter(|page| page["state"] != "fresh").collect(), "file"), page);
    station.json(0, &["wiki"]);
    assert!(station.read(page).contains("thaw") && station.read(page).ends_with("in frost.\n"));

    station.remove("src/rain.rs");
    station.remove("src/wind.rs");
    assert_eq!(codes(&station.json(0, &["wiki"])), "page-kept");
    assert!(
        station.read(page) == "The gauge sticks in frost.\n" && !station.path(&page.replace("rain", "wind")).exists()
    );
}
