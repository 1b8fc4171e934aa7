//! A weather station with three functions called `read`, and a requirement and a contract for each.

use crate::parcel::Parcel;

const CASE: [(&str, &str); 3] = [
    ("src/lib.rs", include_str!("../../cases/15-same-name-symbols/src/lib.rs")),
    ("src/rain.rs", include_str!("../../cases/15-same-name-symbols/src/rain.rs")),
    ("src/wind.rs", include_str!("../../cases/15-same-name-symbols/src/wind.rs")),
];

const TESTS: &str = "use parcel::{rain, wind};
#[test] fn rain_is_reported() { assert_eq!(rain::read(2), 4); }
#[test] fn wind_is_reported() { assert_eq!(wind::read(9), 3); }
#[test] fn gust_is_reported() { assert_eq!(wind::Gust(vec![1, 5]).read(), 5); }
";

pub fn contract(name: &str) -> String {
    format!("specs/task-{name}.spec.md")
}

/// The code and the accepted requirements.
pub fn without_contracts() -> Parcel {
    let station = Parcel::bare();
    CASE.iter().for_each(|(path, text)| station.write(path, text));
    station.write("tests/readings.rs", TESTS);
    for (name, clause) in [("rain", "rain in tenths"), ("wind", "wind in metres"), ("gust", "the strongest gust")] {
        let id = format!("REQ-{}", name.to_uppercase());
        let head = format!(
            "---\nkind: requirement\nid: {id}\ntitle: \"The {name}\"\nstatus: accepted\n---\n## Problem\nNobody knows.\n"
        );
        let body = format!("## Requirements\nThe station MUST report {clause}.\n## Scenarios\n{}", scenario(name));
        station.write(&format!("knowledge/requirements/req-{name}.md"), head + &body);
    }
    adopt(&station);
    station
}

pub fn station() -> Parcel {
    let station = without_contracts();
    for (name, symbol) in [("rain", "rain::read"), ("wind", "parcel::wind::read"), ("gust", "Gust::read")] {
        let head = format!("spec: task\nsatisfies: [REQ-{}]\n---\n## Intent\nRead.\n", name.to_uppercase());
        let bounds = format!("## Boundaries\n### Allowed Changes\n- src/**\n### Symbols\n- rust-atlas: {symbol}\n");
        let bound = scenario(name).replacen('\n', &format!("\nTest: {name}_is_reported\n"), 1);
        station.write(&contract(name), format!("{head}{bounds}## Completion Criteria\n{bound}"));
    }
    adopt(&station);
    station
}

fn scenario(name: &str) -> String {
    format!("Scenario: The {name} is reported\nGiven a station\nWhen a minute passes\nThen it is stored\n")
}

fn adopt(station: &Parcel) {
    station.commit();
    station.json(0, &["init", "--adopt"]);
    station.commit();
}
