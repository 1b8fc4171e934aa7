//! The JSON that Jest and Vitest write.

use serde::Deserialize;

use super::{Case, json, line_in};
use crate::providers::output::excerpt;
use crate::providers::{Finding, Outcome};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
    /// Jest's count of tries.
    invocations: Option<u32>,
}

pub(super) fn read(report: &str) -> Result<Vec<Case>, String> {
    Ok(json::<Report>(report)?.test_results.iter().flat_map(cases).collect())
}

fn cases(file: &File) -> Vec<Case> {
    let finding = |trace: &str| {
        let said = trace.lines().filter(|line| !line.trim_start().starts_with("at ")).take(30).collect::<Vec<_>>();
        Some(Finding {
            file: Some(file.name.clone()),
            line: line_in(trace, &file.name),
            ..excerpt(&said.join("\n")).pop()?
        })
    };
    let case = |names, outcome, findings| Case { file: Some(file.name.clone()), ..Case::new(names, outcome, findings) };
    // A hook or an import failed, so a test that passed may not have been set up.
    let is_broken = file.status == "failed" && file.assertion_results.iter().all(|test| test.status != "failed");
    let why = if file.message.trim().is_empty() { "its file failed outside any test" } else { &file.message };
    let of_test = |test: &Test| {
        let names = test.ancestor_titles.iter().chain([&test.title]).filter(|name| !name.is_empty()).cloned().collect();
        let findings: Vec<_> = test.failure_messages.iter().flatten().filter_map(|trace| finding(trace)).collect();
        match test.status.as_str() {
            "failed" => case(names, Outcome::Fail, findings),
            _ if is_broken => case(names, Outcome::Error, Vec::from_iter(finding(why))),
            "passed" if findings.is_empty() && test.invocations.unwrap_or(1) <= 1 => {
                case(names, Outcome::Pass, findings)
            }
            "passed" => case(names, Outcome::Error, Vec::from_iter(finding("it passed only when it was tried again"))),
            _ => case(names, Outcome::Skip, findings),
        }
    };
    let unloaded = (is_broken && file.assertion_results.is_empty())
        .then(|| case(Vec::new(), Outcome::Error, Vec::from_iter(finding(why))));
    file.assertion_results.iter().map(of_test).chain(unloaded).collect()
}
