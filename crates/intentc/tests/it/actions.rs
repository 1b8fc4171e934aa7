//! The cases in `tests/cases`, each played by a scripted MCP server.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::*;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

/// Imports the case's server as `mock`, and gives what that printed.
fn import(case: &str, exit: i32) -> (Sandbox, String) {
    let sandbox = Sandbox::empty();
    sandbox.json(0, &["init"]);
    for file in std::fs::read_dir(format!("{TESTS}/cases/{case}")).unwrap().map(Result::unwrap) {
        sandbox.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    let server = format!("{TESTS}/mock_server.py");
    let printed = sandbox.text(exit, &["vocab", "import", "--name", "mock", "--mcp", "--", "python3", &server]);
    (sandbox, printed)
}

fn case(case: &str, intent: &str) -> Sandbox {
    let sandbox = import(case, 0).0;
    sandbox.write("case.intent", intent);
    sandbox
}

fn requests(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.read("requests.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The server was asked for each reply in its script once, and for nothing else but its list.
#[track_caller]
fn assert_played(sandbox: &Sandbox) {
    let (script, requests): (Value, _) =
        (serde_json::from_str(&sandbox.read("script.json")).unwrap(), requests(sandbox));
    assert!(requests.iter().all(|request| request["expected"] == true), "{requests:?}");
    let played = requests.iter().filter(|request| !request["reply"].is_null()).count();
    assert_eq!(played, script["replies"].as_array().unwrap().len(), "{requests:?}");
}

#[track_caller]
fn results(sandbox: &Sandbox) -> Value {
    let run = sandbox.json(0, &["run", "case.intent", "--yes"]);
    assert_played(sandbox);
    run["steps"].as_array().unwrap().iter().map(|step| step["result"].clone()).collect()
}

#[test]
fn each_name_reaches_the_server_in_its_own_spelling() {
    // Reads would otherwise run side by side, and the script has an order.
    let intent = "heat = \"kiln.status\"()\nkiln_status() after heat\n\"kiln.firing.start\"(cone=6)";
    let expected = json!([{ "celsius": 21 }, { "booked": false }, "Firing started."]);
    assert_eq!(results(&case("05-dotted-names", intent)), expected);
}

#[test]
fn every_page_is_imported() {
    let sandbox = import("06-paged-list", 0).0;
    assert_played(&sandbox);
    let from_file = Sandbox::empty();
    from_file.json(0, &["init"]);
    from_file.json(0, &["vocab", "import", sandbox.path("tools.json").to_str().unwrap(), "--name", "mock"]);
    let [live, filed] = [sandbox, from_file].map(|sandbox| {
        serde_json::from_str::<Value>(&sandbox.read("vocabulary/mock.imported.json")).unwrap()["operations"].take()
    });
    assert_eq!((live.as_object().unwrap().len(), &live), (5, &filed));
}

#[test]
fn a_repeated_cursor_stops_the_listing() {
    let (sandbox, printed) = import("07-stuck-cursor", 1);
    assert!(printed.contains("repeated the cursor \"more\""), "{printed}");
    assert_played(&sandbox);
}

#[test]
fn json_in_a_text_block_is_the_value_and_prose_stays_prose() {
    let intent = "bike = find_bike(dock=\"Mill Lane\")\nunlock_bike(bike_id=bike.bike_id)";
    let expected = json!([{ "bike_id": "B-204", "charge": 81 }, "Unlocked. Enjoy the ride."]);
    assert_eq!(results(&case("08-text-only-result", intent)), expected);
}

#[test]
fn noise_on_standard_output_is_passed_over() {
    assert_eq!(results(&case("09-stdout-noise", "read_tide(gauge=\"North Pier\")")), json!([{ "metres": 3.4 }]));
}

#[test]
fn a_result_that_is_an_error_fails_the_run() {
    let sandbox = case("10-is-error", "label = get_label_text(packet=\"SP-88\")\nprint_label(text=label)");
    let run = sandbox.json(1, &["run", "case.intent", "--yes"]);
    assert_eq!(each(&run["steps"], "status"), "failed not_run");
    assert!(run.to_string().contains("Packet SP-88 is not in the catalogue."), "{run}");
    assert_played(&sandbox);
}

const CANOE: &str = "paid = take_deposit(member=\"M-5\", cents=2000)\nreserve_canoe(receipt=paid.receipt)";

#[test]
fn resuming_does_not_charge_again() {
    let sandbox = case("11-resume-repeats-step", CANOE);
    let mut command = sandbox.command(&["run", "case.intent", "--yes"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while !sandbox.path("held").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let mut told = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(told.any(|line| line.unwrap().contains("Letting the calls under way finish")));
    sandbox.write("go", "");
    assert!(!child.wait().unwrap().success());
    assert!(!sandbox.read("requests.jsonl").contains("reserve_canoe"));

    let run = sandbox.json(0, &["runs"])["runs"][0].take();
    assert_eq!(sandbox.json(0, &["resume", string(&run["run"])])["steps"][1]["result"], json!({ "canoe": 12 }));
    assert_played(&sandbox);
}

#[test]
fn text_is_built_from_results_and_a_dollar_is_only_a_dollar() {
    let intent = r#"rye = count_loaves(kind="rye"); spelt = count_loaves(kind="spelt")
write_board(text=text(rye.count, " rye and ", spelt.count, " spelt, $2 each"))"#;
    let sandbox = case("12-placeholder-in-argument", intent);
    sandbox.write("wrong.intent", intent.replace("spelt.count", "wheat.count"));
    assert_eq!(codes(&sandbox.json(1, &["run", "wrong.intent", "--yes"])), "unknown-reference");
    assert_eq!(results(&sandbox)[2], "Written.");
}

#[test]
fn a_big_integer_keeps_its_digits() {
    let sandbox = case("13-big-integer", "scan = last_scan(parcel=\"PX-7\")\nvoid_scan(scan_id=scan.scan_id)");
    assert_eq!(results(&sandbox), json!([{ "scan_id": 1152921504606846979_u64 }, "Voided."]));
}

#[test]
fn a_server_that_has_changed_stops_an_approved_run_before_its_first_step() {
    let sandbox = case("11-resume-repeats-step", CANOE);
    sandbox.write("go", "");
    sandbox.json(0, &["approve", string(&sandbox.json(3, &["run", "case.intent"])["hash"])]);
    sandbox.edit("tools.json", "Reserve a canoe", "Buy a canoe");
    let printed = sandbox.text(1, &["run", "case.intent"]);
    assert!(printed.contains("`reserve_canoe` has changed") && printed.contains("intentc vocab import"), "{printed}");
    assert!(requests(&sandbox).iter().all(|request| request["method"] == "tools/list"));
}
