//! JUnit XML: a suite for each contract, and a case for each check. Whatever keeps the gate shut is a failure or an error.

use intentc_base::{Diagnostics, Severity};

use super::Group;
use crate::{Check, Verdict};

struct Case {
    name: String,
    /// The element inside it, with its message and its text.
    result: Option<(&'static str, String, String)>,
}

pub fn junit(groups: &[Group], faults: &Diagnostics) -> String {
    let of_check = |check: &Check| {
        let tag = match check.outcome {
            Verdict::Pass => None,
            _ if !check.blocks() => Some("skipped"),
            Verdict::Fail => Some("failure"),
            _ => Some("error"),
        };
        Case {
            name: check.name.clone(),
            result: tag.map(|tag| (tag, check.summary.clone(), check.finding_lines().join("\n"))),
        }
    };
    let errors = faults.iter().filter(|fault| fault.severity == Severity::Error);
    let errors = errors.map(|fault| Case {
        name: fault.code.clone(),
        result: Some(("error", fault.message.clone(), fault.render(false))),
    });
    let suites = groups.iter().map(|(source, checks)| {
        suite(source.map_or("providers", |source| source.name()), checks.iter().map(of_check).collect())
    });
    let suites: String = suites.chain([suite("workspace", errors.collect())]).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"intentc\">\n{suites}</testsuites>\n")
}

fn suite(name: &str, cases: Vec<Case>) -> String {
    let count = |tag: &str| cases.iter().flat_map(|case| &case.result).filter(|result| result.0 == tag).count();
    let (name, [failures, errors, skipped]) = (text(name), ["failure", "error", "skipped"].map(count));
    let case = |case: &Case| {
        let result = case
            .result
            .iter()
            .map(|(tag, message, body)| format!("<{tag} message=\"{}\">{}</{tag}>", text(message), text(body)));
        format!(
            "    <testcase classname=\"{name}\" name=\"{}\">{}</testcase>\n",
            text(&case.name),
            result.collect::<String>()
        )
    };
    let counts = format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\"", cases.len());
    match cases.is_empty() {
        true => String::new(),
        false => format!(
            "  <testsuite name=\"{name}\" {counts}>\n{}  </testsuite>\n",
            cases.iter().map(case).collect::<String>()
        ),
    }
}

/// XML has no way to write most control characters.
fn text(text: &str) -> String {
    let is_unwritable = |c: char| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_unwritable, "\u{fffd}")).into_owned()
}
