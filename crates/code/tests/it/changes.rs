use intentc_code::Change;

use crate::languages::{PYTHON, SCRIPT};
use crate::project::*;

const CODE: &str = r#"==> src/lib.rs
mod rain;
use rain::read;
pub enum Unit { Mm, Inch }
pub struct Gust(u32);
impl std::fmt::Display for Gust { fn fmt(&self) { label() } }
fn label() -> &'static str { "a b" }
pub fn report() -> u32 { read(1) }
#[test] fn reports() { report(); }
#[test] fn prints() { format!("{}", Gust(1)); }
#[test] fn converts() { Unit::Mm; }
==> src/rain.rs
pub fn read(pulses: u32) -> u32 { pulses * 2 }
pub fn other(_: u32) -> u32 { 7 }
==> data.json
{}
"#;

fn with_change<T>(before: &str, from: &str, to: &str, look: impl Fn(&Change) -> T) -> T {
    assert!(before.contains(from), "{from}");
    let (old, new) = (files(before), files(&before.replace(from, to)));
    let folder = Folder::new(&before.replace(from, to));
    let graph = folder.graph();
    let changed: Vec<&str> = new.keys().filter(|path| old[*path] != new[*path]).map(String::as_str).collect();
    let earlier =
        changed.iter().filter(|path| graph.reads(path)).map(|path| (path.to_string(), Some(old[*path].clone().into())));
    look(&graph.change(&changed, &earlier.collect()))
}

/// The changes, then the tests that they reach.
fn summary(change: &Change) -> String {
    let symbols = change.symbols.iter().map(|one| format!("{} {}", one.how, change.graph_of(*one)[one.node].name));
    let mut tests: Vec<&str> = change.impact().tests().map(|test| change.now[test].name.as_str()).collect();
    tests.sort();
    format!("{} -> {}", symbols.collect::<Vec<_>>().join(", "), tests.join(" ")).trim().to_owned()
}

#[test]
fn a_change_reaches_the_tests_that_depend_on_it() {
    for (from, to, expected) in [
        ("pulses * 2", "pulses * 3", "changed read -> reports"),
        ("pulses * 2 }", "\r\n  pulses*2 // twice\r\n}", "->"),
        ("\"a b\"", "\"a  b\"", "changed label -> prints"),
        ("Mm, Inch", "Inch, Mm", "changed Unit -> converts"),
        ("#[test] fn reports", "#[test] #[ignore] fn reports", "changed reports -> reports"),
        ("use rain::read;", "use rain::read; use std::fmt;", "imports parcel ->"),
        ("use rain::read;", "use rain::other as read;", "imports parcel -> converts prints reports"),
        ("pub fn read(", "pub fn reed(", "added reed, removed read -> reports"),
        ("{}\n", "[]\n", "-> converts prints reports"),
    ] {
        assert_eq!(with_change(&format!("{PARCEL}{CODE}"), from, to, summary), expected, "{to}");
    }
}

#[test]
fn indentation_counts_only_where_it_has_meaning() {
    let code = "==> a.py\ndef f(x):\n    if x:\n        a()\n        b()\n";
    assert_eq!(with_change(code, "        b()", "    b()", summary), "changed f ->");
    assert_eq!(with_change(code, "    ", "  ", summary), "->");
    assert_eq!(with_change(PYTHON, "n * RATE", "n + RATE", summary), "changed add -> test_size");
    assert_eq!(with_change(SCRIPT, "return n;", "return\nn;", summary), "changed default -> adds up");
}

#[test]
fn a_renamed_symbol_is_told_from_another_that_was_added() {
    let successor = |to: &str| {
        with_change(&format!("{PARCEL}{CODE}"), "pub fn read(pulses: u32) -> u32 { pulses * 2 }", to, |change| {
            change.successor(&declared("rust-atlas: parcel::rain::read")).map(|node| change.now[node].name.clone())
        })
    };
    let unlike = "fn reads() { let total = other(9); }";
    assert_eq!(successor(&format!("{unlike} pub fn gauge(pulses: u32) -> u32 {{ pulses * 4 }}")).unwrap(), "gauge");
    assert_eq!(successor(unlike), None);
}
