//! SARIF 2.1.0: a result for each finding of a check that did not pass, and for each fault.

use std::collections::BTreeSet;

use intentc_base::{Diagnostics, Severity, Source, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Group;
use crate::providers::Finding;
use crate::{CONFIG_FILE, Check, Verdict};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn sarif(groups: &[Group], faults: &Diagnostics) -> String {
    let checks = groups.iter().flat_map(|(source, checks)| checks.iter().map(|check| (*source, check)));
    let news = checks
        .filter(|(_, check)| check.outcome != Verdict::Pass && (check.required || check.outcome != Verdict::Skip));
    let mut results: Vec<Value> = news.flat_map(|(source, check)| of_check(source, check)).collect();
    results.extend(faults.iter().map(|fault| {
        result(
            &fault.code,
            fault.severity == Severity::Error,
            &placed(fault.source.as_ref(), fault.span, fault.message.clone()),
        )
    }));
    let rules: BTreeSet<&str> = results.iter().filter_map(|result| result["ruleId"].as_str()).collect();
    let rules: Vec<Value> = rules.into_iter().map(|id| json!({ "id": id })).collect();
    let driver = json!({ "name": "intentc", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let runs = json!([{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results }]);
    format!(
        "{:#}\n",
        json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": runs })
    )
}

fn of_check(source: Option<&Source>, check: &Check) -> Vec<Value> {
    let whole = placed(source, Some(check.span), format!("{}: {}", check.name, check.summary));
    let own = |finding: &Finding| {
        let place = if finding.file.is_some() { finding } else { &whole };
        Finding { message: format!("{}\n{}", whole.message, finding.message), ..place.clone() }
    };
    let findings =
        if check.findings.is_empty() { vec![whole.clone()] } else { check.findings.iter().map(own).collect() };
    findings.iter().map(|finding| result(&check.code(), check.required, finding)).collect()
}

fn placed(source: Option<&Source>, span: Option<Span>, message: String) -> Finding {
    let (line, column) = source.zip(span).map(|(source, span)| source.line_and_column(span.start)).unzip();
    Finding { message, file: source.map(|source| source.name().to_owned()), line, column }
}

/// Code scanning drops a result with no place, so such a one is put on the policy.
fn result(rule: &str, is_error: bool, finding: &Finding) -> Value {
    let uri = utf8_percent_encode(finding.file.as_deref().unwrap_or(CONFIG_FILE), NOT_IN_A_PATH).to_string();
    let region =
        json!({ "startLine": finding.line.unwrap_or(1).max(1), "startColumn": finding.column.unwrap_or(1).max(1) });
    // Brackets would make a link.
    let text = finding.message.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": rule,
        "level": if is_error { "error" } else { "warning" },
        "message": { "text": text },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
    })
}
