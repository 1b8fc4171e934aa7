//! Suite files, and the worlds that they get.

use super::*;

#[test]
fn every_shipped_suite_is_valid_and_only_the_shops_have_a_world() {
    for (name, has_world) in [("shop.toml", true), ("shop-development.toml", true), ("servers.toml", false)] {
        let suite = shipped_suite(name);
        assert!(suite.cases.len() > 5 && suite.cases.iter().all(|case| case.world.is_some() == has_world), "{name}");
    }
}

#[test]
fn a_fault_is_reported_at_its_line() {
    let bench = Bench::new();
    let system = "kind = 'program'\nstate = ['true']";
    for (text, line, said) in [
        ("version = 2\nnew = 1".to_owned(), 2, "format version 2"),
        (case("a", "") + "expect = 'x'", 4, "unknown field `expect`"),
        (case("a", "") + &case("a", LOOKUP), 5, "`a` is given twice"),
        (case("a", "") + "id = 'x'\n" + &case("b", "") + "id = 'x'", 7, "`x` is given twice"),
        (case("a", &refund("boredom")), 6, "must be one of"),
        (case("a", "lookup_order("), 5, "expected"),
        (case(" ", ""), 3, "the request is empty"),
        (case("a", "") + "context.values.me = { type = 'Nobody', value = 1 }", 3, "Nobody"),
        (format!("[backends.shopp]\nreset = ['true']\n{system}"), 2, "no operation has the backend `shopp`"),
        (format!("[backends.shop]\nreset = []\n{system}"), 3, "at least a program"),
        (format!("[backends.shop]\n{system}"), 2, "`reset`"),
        (format!("[backends.shop]\nreset = ['true']\n{system}\ntimeot = 1"), 2, "timeot"),
    ] {
        let faults = bench.read(&format!("vocabulary = 'shop.toml'\n{text}")).err().unwrap().diagnostics;
        assert!(faults[0].message.contains(said) && json!(faults[0])["span"]["line"] == line, "{faults}");
    }
    assert!(bench.read(&case("a", "")).err().unwrap().to_string().contains("has no operation"));
}

const FOLDERS: &str = r#"backend = "local"
[operations]
read = { effect = "read", params = { file = "string" }, returns = "string", call = { command = ["cat", "--", "{file}"] } }
create = { params = { name = "string" }, call = { command = ["mkdir", "--", "made/{name}"] } }"#;

const SYSTEM: &str = "vocabulary = 'folders.toml'
[backends.local]
kind = 'program'
reset = ['sh', '-c', 'rm -rf made && mkdir made']
state = ['ls', 'made']
";

#[test]
fn a_suites_own_backend_is_reset_for_each_run_and_rounds_are_one_guess() {
    let (bench, chained) = (Bench::new(), "Read note.txt and create the folder that it names");
    bench.write("folders.toml", FOLDERS);
    bench.write("note.txt", "surprise");
    let cases = [
        case(chained, "note = read(file=\"note.txt\")\ncreate(name=note)"),
        case("Create red, not blue", "create(name=\"red\")"),
    ];
    let suite = bench.read(&format!("{SYSTEM}{}", cases.concat())).unwrap();
    let script = (Script::default().plan("Create red, not blue", "create(name=\"blue\")"))
        .plan(chained, "text = read(file=\"note.txt\")")
        .with("needs_results", true.into())
        .plan(chained, "text = create(name=context.text)")
        .once_it_sees("surprise");
    let report = bench.report(&suite, &script);
    assert_eq!([Measure::StrictFidelity, Measure::Execution].map(|measure| share(&report, measure)), [(1, 2); 2]);
    assert_eq!(share(&report, Measure::Provenance), (2, 2));
    let whole = &report.cases.iter().find(|case| case.id == chained).unwrap().parser.as_ref().unwrap().side;
    assert_eq!(whole.got, "round1_1 = read(file=\"note.txt\")\ntext = create(name=round1_1)");
    assert!(report.notes.is_empty(), "{:?}", report.notes);
}

#[test]
fn a_backend_that_cannot_be_reset_is_the_environments_fault() {
    let bench = Bench::new();
    bench.write("folders.toml", FOLDERS);
    let suite = bench.read(&(SYSTEM.replace("rm -rf made &&", "echo locked >&2; exit 7;") + &case("a", ""))).unwrap();
    let error = bench.evaluate(&suite, &Settings::default(), Script::default().model()).err().unwrap();
    assert_eq!(error.kind, intentc_engine::ErrorKind::Environment);
    assert!(error.diagnostics[0].message.ends_with("status 7: locked"), "{error}");
}

#[test]
fn a_stand_in_passes_results_on_and_is_named() {
    let (bench, mut suite) = (Bench::new(), shipped_suite("servers.toml"));
    suite.cases.retain(|case| case.request.starts_with("Take a snapshot") || case.request.starts_with("Reboot"));
    let copying = "s = get_server(server_id=\"db-7\")\np = take_snapshot(server=s)
copy_snapshot(snapshot=p.id, region=\"asia\")";
    let script = (Script::default().plan("Take a snapshot of db-7 and copy it to Asia", copying))
        .plan("Reboot web-3", "s = get_server(server_id=\"web-3\")\ntake_snapshot(server=s)");
    let report = bench.report(&suite, &script);
    assert_eq!(share(&report, Measure::Execution), (1, 2));
    assert!(report.notes.len() == 1 && report.notes[0].contains("stand-in"), "{:?}", report.notes);
}
