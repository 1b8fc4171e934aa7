use serde_json::Value;

use super::station::*;
use crate::parcel::*;
use crate::sandbox::*;

const BINDINGS: &str = ".intentc/code-bindings.json";

fn declaring(symbol: &str) -> Parcel {
    let parcel = Parcel::new();
    parcel.edit(CONTRACT, "- src/**\n", &format!("- src/**\n### Symbols\n- rust-atlas: {symbol}\n"));
    parcel.try_to_accept();
    parcel.commit();
    parcel
}

#[test]
fn namesakes_are_told_apart() {
    let station = station();
    let found = station.json(0, &["code", "find", "read"]);
    assert_eq!(each(&found["symbols"], "id"), "parcel::rain::read parcel::wind::read parcel::wind::Gust::read");
    assert_eq!(each(&found["symbols"], "file"), "src/rain.rs src/wind.rs src/wind.rs");
    assert_eq!(each(&station.json(0, &["link"])["entries"], "requirement_id"), "REQ-GUST REQ-RAIN REQ-WIND");

    for (file, from, requirement) in
        [("rain", "* 2", "REQ-RAIN"), ("wind", "/ 3", "REQ-WIND"), ("wind", "max()", "REQ-GUST")]
    {
        station.edit(&format!("src/{file}.rs"), from, &format!("{from}.clone()"));
        assert_eq!(each(&station.json(0, &["code", "impact"])["requirements"], "id"), requirement);
        station.commit();
    }
    assert_eq!(station.json(0, &["code", "impact", "--base", "HEAD~2"])["tests"].as_array().unwrap().len(), 2);
    assert_eq!(each(&station.json(0, &["code", "impact", "rain::read"])["tests"], "name"), "rain_is_reported");
    assert_eq!(codes(&station.json(1, &["code", "show", "read"])), "symbol-ambiguous");

    station.edit(&contract("rain"), "rain::read", "read");
    let refused = station.json(1, &["link"]);
    assert_names(&refused, "`parcel::rain::read`, `parcel::wind::read`, `parcel::wind::Gust::read`");
    assert!(!station.read(BINDINGS).contains("rain::read") && refused["unbound"][0] == "WU-REQ-RAIN");
}

#[test]
fn bindings_are_typed_and_touch_no_tracked_file() {
    let parcel = declaring("parcel::accepts");
    parcel.json(0, &["link"]);
    assert_eq!(parcel.git(&["status", "--porcelain"]), "");
    let pinned: Value = serde_json::from_str(include_str!("../../fixtures/code-bindings-1.json")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&parcel.read(BINDINGS)).unwrap(), pinned, "{}", parcel.read(BINDINGS));

    parcel.passes();
    let checks = &parcel.json(0, &["why", "REQ-WEIGHT"])["chain"][0]["checks"];
    let targets: Value =
        checks.as_array().unwrap().iter().filter_map(|check| check["targets"].get(0).cloned()).collect();
    assert_eq!(each(&targets, "node_id"), "parcel::rejects_heavy_parcel parcel::accepts");
    assert_eq!(targets[1], pinned["entries"][0]["targets"][0]);
}

#[test]
fn a_vanished_symbol_suggests_its_new_name() {
    let parcel = declaring("parcel::accepts");
    parcel.json(0, &["link"]);
    parcel.edit(CODE, "accepts", "admits");
    parcel.append(CODE, "pub fn accept(_: &str) {}\n");
    assert_names(&parcel.json(1, &["link"]), "it seems to be `parcel::admits` now");
    assert!(!parcel.read(BINDINGS).contains("parcel::accepts"));
    assert_eq!(each(&parcel.json(0, &["code", "impact"])["requirements"], "id"), "REQ-WEIGHT");
    assert!(codes(&parcel.json(0, &["plan"])).contains("symbol-missing"));
    parcel.commit();
    let reply = parcel.fails("it seems to be `parcel::admits` now");
    parcel.answer(&reply, "pass");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active honored");
}

#[test]
fn a_provider_is_part_of_the_policy_and_binds_nothing_when_it_fails() {
    let parcel = declaring("parcel::accepts");
    parcel.append("intentc.toml", "\n[code.providers.ruby]\ncommand = [\"false\"]\nfiles = [\"*.rb\"]\n");
    parcel.edit(CONTRACT, "rust-atlas: parcel::accepts", "ruby: Cart");
    parcel.try_to_accept();
    assert_names(&parcel.json(1, &["link"]), "the provider `ruby` gave nothing");
    assert_eq!(codes(&parcel.json(4, &["code", "build"])), "provider-failed");
    assert_eq!(codes(&parcel.json(4, &["wiki"])), "provider-failed");
    assert_names(&parcel.fails("symbols-unavailable"), "policy-not-accepted");
    parcel.edit(CONTRACT, "### Symbols", "### Forbidden");
    assert_names(&parcel.json(1, &["link"]), "cannot bound a change");
}

#[test]
fn suggestions_lead_to_a_draft_that_a_person_completes() {
    let station = without_contracts();
    let suggestions = &station.json(0, &["link"])["suggestions"];
    let firsts: Value = suggestions.as_array().unwrap().iter().map(|unit| unit["targets"][0].clone()).collect();
    assert_eq!(each(&firsts, "file"), "src/wind.rs src/rain.rs src/wind.rs");
    assert!(string(&firsts[0]["node_id"]).contains("Gust") && !station.read(BINDINGS).contains("Gust"));

    let drafted = station.json(0, &["contract", "draft", "REQ-RAIN"]);
    let file = string(&drafted["contracts"][0]["file"]);
    for part in
        ["- `src/**`\n- `tests/**`\n", "- rust-atlas: `parcel::rain::read`\n", "already: rain_is_reported -->\n"]
    {
        assert!(station.read(file).contains(part), "{part}\n{}", station.read(file));
    }
    station.json(0, &["contract", "accept", file]);
    assert_names(&station.json(1, &["verify", file]), "placeholder");
}

#[test]
fn a_draft_declares_no_symbol_for_its_packages_name_alone() {
    let parcel = Parcel::new();
    parcel.write(CODE, "pub fn add(left: u64) -> u64 { left }\n");
    parcel.json(0, &["contract", "withdraw", CONTRACT]);
    parcel.remove(CONTRACT);
    let drafted = parcel.json(0, &["contract", "draft", "REQ-WEIGHT"]);
    let text = parcel.read(string(&drafted["contracts"][0]["file"]));
    assert!(text.contains("src/**") && !text.contains("parcel::add"), "{text}");
}
