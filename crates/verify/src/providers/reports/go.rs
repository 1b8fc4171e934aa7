//! The events of `go test -json`.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Deserialize;

use super::Case;
use crate::providers::Outcome;
use crate::providers::output::excerpt;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    /// A build's events have the other.
    #[serde(default, alias = "ImportPath")]
    package: String,
    #[serde(default)]
    test: String,
    #[serde(default)]
    output: String,
}

pub(super) fn read(report: &str) -> Result<Vec<Case>, String> {
    // By package and test. One that never ends has given no result.
    let mut seen = IndexMap::<(String, String), (Outcome, String)>::new();
    for event in report.lines().filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
        let package = event.package.split(' ').next().unwrap_or_default().to_owned();
        let (outcome, output) = seen.entry((package, event.test)).or_insert((Outcome::Error, String::new()));
        match event.action.as_str() {
            // What a test prints can pose as an event, so nothing undoes a failure.
            _ if *outcome == Outcome::Fail => {}
            "pass" => *outcome = Outcome::Pass,
            "skip" => *outcome = Outcome::Skip,
            "fail" => *outcome = Outcome::Fail,
            _ => {}
        }
        output.extend(Some(event.output).filter(|line| !line.starts_with("=== ")));
    }
    if seen.is_empty() {
        return Err("it has no event of `go test -json`".to_owned());
    }
    // A package that failed with no failure of a test's own did not build, or crashed.
    let failures = || {
        seen.iter().filter(|(_, (outcome, _))| !matches!(outcome, Outcome::Pass | Outcome::Skip)).map(|(key, _)| key)
    };
    let mut broken: HashSet<&String> =
        failures().filter(|(_, test)| test.is_empty()).map(|(package, _)| package).collect();
    for (package, _) in failures().filter(|(_, test)| !test.is_empty()) {
        broken.remove(package);
    }
    let case = |((package, test), (outcome, output)): (&(String, String), &(Outcome, String))| {
        let (name, subtest) = test.split_at(test.find('/').unwrap_or(test.len()));
        let outcome = if broken.contains(&package) { Outcome::Error } else { *outcome };
        let names: Vec<String> =
            package.split(['.', '/']).chain([name]).filter(|_| !name.is_empty()).map(str::to_owned).collect();
        let findings = if outcome == Outcome::Pass { Vec::new() } else { excerpt(output) };
        (!name.is_empty() || broken.contains(&package)).then(|| Case {
            package: Some(package.clone()),
            module: names.len().saturating_sub(1),
            case: subtest.to_owned(),
            ..Case::new(names, outcome, findings)
        })
    };
    Ok(seen.iter().filter_map(case).collect())
}
