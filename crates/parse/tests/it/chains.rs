//! Results without domain types, passed from one call to the next.

use intentc_ir::Context;
use intentc_parse::Parse;

use crate::models::Script;
use crate::{parsed_with, vocabulary};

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
