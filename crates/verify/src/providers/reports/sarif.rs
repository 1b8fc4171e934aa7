//! SARIF 2.1.0.

use serde_json::Value;

use super::{Remark, json};
use crate::providers::Finding;

pub(in crate::providers) fn read(report: &str) -> Result<Vec<Remark>, String> {
    let log: Value = json(report)?;
    let runs = log["runs"].as_array().filter(|runs| !runs.is_empty()).ok_or("it has no `runs`")?;
    let mut remarks = Vec::new();
    for run in runs {
        if items(&run["invocations"]).any(|invocation| invocation["executionSuccessful"] == false) {
            return Err("it says that the tool did not finish".to_owned());
        }
        // By the standard, only a tool that failed to start leaves this out.
        let results = run["results"].as_array().ok_or("a run has no `results`")?;
        remarks.extend(results.iter().filter_map(|result| remark(run, result)));
    }
    Ok(remarks)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn remark(run: &Value, result: &Value) -> Option<Remark> {
    let is_suppressed =
        items(&result["suppressions"]).any(|one| one["status"].is_null() || one["status"] == "accepted");
    if is_suppressed || result["kind"].as_str().is_some_and(|kind| kind != "fail") {
        return None;
    }
    let rules = &run["tool"]["driver"]["rules"];
    let by_index = result["ruleIndex"].as_u64().and_then(|index| rules.get(index as usize));
    let rule = by_index.or_else(|| items(rules).find(|rule| rule["id"] == result["ruleId"])).unwrap_or(&Value::Null);
    let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str()).unwrap_or("warning");
    let place = &result["locations"][0]["physicalLocation"];
    let number = |key: &str| place["region"][key].as_u64().map(|number| number as usize);
    let file = place["artifactLocation"]["uri"].as_str().map(|uri| {
        percent_encoding::percent_decode_str(uri.strip_prefix("file://").unwrap_or(uri))
            .decode_utf8_lossy()
            .into_owned()
    });
    let mut message = result["message"]["text"].as_str().unwrap_or("a finding with no text").to_owned();
    message.extend(result["ruleId"].as_str().map(|rule| format!(" [{rule}]")));
    let finding = Finding { message, file, line: number("startLine"), column: number("startColumn") };
    matches!(level, "error" | "warning").then_some(Remark { finding, is_error: level == "error" })
}
