//! Saying so when work is done over one page of a longer list. Tools have no one way to mark that, so it goes by the
//! usual names.

use intentc_base::Diagnostic;
use intentc_ir::Operation;
use intentc_run::Report;
use serde_json::Value;

const PAGE_PARAMS: [&str; 11] = [
    "page",
    "perpage",
    "pagesize",
    "pagetoken",
    "cursor",
    "after",
    "startingafter",
    "offset",
    "limit",
    "maxresults",
    "maxcount",
];
const MORE_MARKS: [&str; 11] = [
    "nextcursor",
    "nextpage",
    "nextpagetoken",
    "nextpageuri",
    "nexttoken",
    "nextlink",
    "next",
    "hasmore",
    "hasnextpage",
    "istruncated",
    "incompleteresults",
];
const ENVELOPES: [&str; 6] = ["pageinfo", "pagination", "paging", "meta", "links", "responsemetadata"];

fn is_one_of(names: &[&str], name: &str) -> bool {
    names.contains(&name.replace(['_', '-'], "").to_lowercase().as_str())
}

/// Whether a read takes its list a page at a time.
pub(super) fn is_paged(operation: &Operation) -> bool {
    !operation.effect.writes() && operation.params.keys().any(|param| is_one_of(&PAGE_PARAMS, param))
}

/// The member by which a result says that there is more.
fn more_mark(result: &Value) -> Option<&str> {
    result.as_object()?.iter().find_map(|(key, value)| match value {
        Value::Object(_) if is_one_of(&ENVELOPES, key) => more_mark(value),
        Value::Null | Value::Bool(false) => None,
        _ => (is_one_of(&MORE_MARKS, key) && *value != "").then_some(key.as_str()),
    })
}

pub(super) fn warnings(report: &Report) -> impl Iterator<Item = Diagnostic> {
    report.steps.iter().filter_map(|step| {
        let mark = more_mark(&step.result)
            .filter(|_| step.result.as_object().is_some_and(|members| members.values().any(Value::is_array)))?;
        let message = format!(
            "`{}` gave one page of a longer list (it has `{mark}`), and this run worked on that page alone",
            step.label
        );
        Some(Diagnostic::warning("one-page", message).help("ask for the next page, or for a larger one"))
    })
}
