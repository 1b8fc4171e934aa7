//! Results without domain types, passed from one call to the next.

use intentc_ir::Context;
use intentc_parse::Parse;
use intentc_parse::QuestionKind::{MissingValue, Unserved};

use crate::models::Script;
use crate::{kinds, parsed_with, vocabulary};

const FERRIES: &str = r#"
[operations.find_port]
description = "Find a port by its town."
effect = "read"
params = { town = "string" }
returns.fields = { portCode = "string", country = "string" }

[operations.list_sailings]
description = "List the sailings from a port."
effect = "read"
params = { port_code = "string" }

[operations.hire_pilot]
params = { name = "string" }
returns.fields = { pilot_id = "string", age = "integer" }

[operations]
page = { params = { pilot_id = "string" } }
pay = { params = { amount = "integer" } }
purge = { params = { folder = "string", owner = "string?", force_purge = "boolean?" } }
"#;
const FIND: &str = r#"find_port {"town": "Oban"}"#;
const LINKED: [&str; 2] = [r#"find_port(town="Oban")"#, "list_sailings(port_code=port.portCode)"];

fn ferries(request: &str, script: Script) -> Parse {
    parsed_with(&vocabulary(FERRIES), &Context::default(), request, script)
}

/// Without labels, which the parser is free to choose.
fn steps(parsed: &Parse) -> Vec<String> {
    let label = parsed.intent.steps[0].label.as_ref().map_or("", |label| &label.text);
    let text = parsed.intent.to_string().replace(&format!("{label} = "), "").replace(&format!("={label}."), "=port.");
    text.lines().map(str::to_owned).collect()
}

#[test]
fn an_invented_value_gives_way_to_the_result_of_that_name() {
    for invented in ["XQZ", "$1.code", "$2.portCode", "$1.portCode"] {
        let script = Script::calls(&[FIND, &format!(r#"list_sailings {{"port_code": "{invented}"}}"#)]);
        assert_eq!(steps(&ferries("Find the port of Oban and list its sailings", script)), LINKED, "{invented}");
    }
}

#[test]
fn a_value_that_the_request_gives_is_not_linked() {
    let script = Script::calls(&[FIND, r#"list_sailings {"port_code": "ULL"}"#]);
    let parsed = ferries("Find the port of Oban and list the sailings from ULL", script);
    assert!(parsed.intent.to_string().ends_with("list_sailings(port_code=\"ULL\")\n"), "{}", parsed.intent);
}

#[test]
fn the_read_that_gives_an_invented_value_is_put_in() {
    let sailings = r#"list_sailings {"port_code": "XQZ"}"#;
    let script = Script::calls(&[sailings]).or_calls(1e-4, &[FIND, sailings]);
    assert_eq!(steps(&ferries("List the sailings from Oban", script)), LINKED);
}

const ANN: &str = r#"hire_pilot {"name": "Ann"}"#;

fn last_step(parsed: &Parse) -> String {
    parsed.intent.steps.last().unwrap().to_string()
}

#[test]
fn an_action_keeps_the_name_that_the_request_gives() {
    let parsed = ferries("Hire pilot Ann and page mallory", Script::calls(&[ANN, r#"page {"pilot_id": "mallory"}"#]));
    assert_eq!(last_step(&parsed), r#"page(pilot_id="mallory")"#);
}

#[test]
fn an_action_takes_the_field_from_the_result_that_the_model_named() {
    let script = Script::calls(&[ANN, r#"hire_pilot {"name": "Bob"}"#, r#"page {"pilot_id": "$1.id"}"#]);
    let parsed = ferries("Hire pilots Ann and Bob, and page the first", script);
    let first = &parsed.intent.steps[0].label.as_ref().unwrap().text;
    assert_eq!(last_step(&parsed), format!("page(pilot_id={first}.pilot_id)"));
}

#[test]
fn an_action_is_not_given_a_field_that_merely_fits() {
    let parsed = ferries("Hire pilot Ann and pay", Script::calls(&[ANN, r#"pay {"amount": 50}"#]).finds("unknown"));
    assert_eq!((last_step(&parsed), kinds(&parsed).first()), ("pay()".to_owned(), Some(&MissingValue)));
}

#[test]
fn an_action_loses_no_filter_and_gains_no_flag_or_sign_unasked() {
    let filter = Script::calls(&[ANN, r#"purge {"folder": "logs", "owner": "$1.name"}"#]);
    assert!(kinds(&ferries("Hire pilot Ann and purge logs of that owner", filter)).contains(&MissingValue));
    let flag = Script::calls(&[r#"purge {"folder": "logs", "force_purge": true}"#]).finds("unknown");
    assert_eq!(last_step(&ferries("purge folder logs", flag)), r#"purge(folder="logs")"#);
    let sign = Script::calls(&[r#"pay {"amount": -50}"#]).finds("unknown");
    assert!(kinds(&ferries("pay 50", sign)).contains(&MissingValue));
}

#[test]
fn a_means_that_no_operand_carries_is_asked_about() {
    assert_eq!(kinds(&ferries("pay 50 via cheque", Script::calls(&[r#"pay {"amount": 50}"#]))), [Unserved]);
}
