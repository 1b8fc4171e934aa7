//! Finds the one test that a selector names.

use intentc_base::{did_you_mean, nearest, quoted_list};
use intentc_spec::contract::Selector;

use super::suite::{Binary, Suite};
use crate::providers::{Evidence, Outcome, Stopped};

/// The test, or each of its cases. No reading is preferred to another: a new test must never quietly take over a scenario.
pub fn resolve<'a>(suite: &'a Suite, selector: &Selector) -> Result<Vec<(&'a Binary, &'a str)>, Stopped> {
    let wanted = &selector.test;
    if let Some(package) = &selector.package
        && !suite.packages.iter().any(|known| same_crate(known, package))
    {
        let help = did_you_mean(package, suite.packages.iter().map(String::as_str));
        return Err(refusal(format!("the cargo workspace has no package `{package}`"), help));
    }
    let is_meant = |(binary, path): &(&Binary, &str)| {
        in_scope(selector, binary) && (names(wanted, binary, path) || names(wanted, binary, without_case(path)))
    };
    let found: Vec<_> = suite.tests().filter(is_meant).collect();
    let test_of = |(binary, path): &(&'a Binary, &'a str)| (std::ptr::from_ref(*binary), without_case(path));
    match &found[..] {
        [] => Err(missing(suite, selector)),
        [first, rest @ ..] if rest.iter().all(|other| test_of(other) == test_of(first)) => Ok(found),
        _ => {
            let candidates = quoted_list(found.iter().map(|(binary, path)| binary.describe(path)));
            let help = "write more of its path, lead it with its target's name, give its package, or rename one";
            let ambiguous = refusal(format!("`{wanted}` names {} tests: {candidates}", found.len()), help);
            Err(Evidence { test: Some(wanted.clone()), ..*ambiguous }.into())
        }
    }
}

/// rstest makes a module of a test, with `case_1`, `case_2_name` and so on in it.
fn without_case(path: &str) -> &str {
    let parts = path.split_once("::case_").filter(|(_, case)| case.starts_with(|c: char| c.is_ascii_digit()));
    parts.map_or(path, |(test, _)| test)
}

fn in_scope(selector: &Selector, binary: &Binary) -> bool {
    selector.package.as_ref().is_none_or(|package| same_crate(package, &binary.package))
}

fn names(wanted: &str, binary: &Binary, path: &str) -> bool {
    let ends_path = |end: &str| path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with("::"));
    let leads = |first: &str| same_crate(first, &binary.target) || same_crate(first, &binary.package);
    ends_path(wanted) || wanted.split_once("::").is_some_and(|(first, rest)| leads(first) && ends_path(rest))
}

fn same_crate(one: &str, other: &str) -> bool {
    one.replace('-', "_") == other.replace('-', "_")
}

fn missing(suite: &Suite, selector: &Selector) -> Stopped {
    let wanted = &selector.test;
    let binaries = || suite.binaries.iter().filter(|binary| in_scope(selector, binary));
    let not_a_test = |what: &str| refusal(format!("`{wanted}` is {what}"), "bind the scenario to a `#[test]` function");
    if let Some((binary, path)) = suite.tests().find(|(binary, path)| names(wanted, binary, path)) {
        let summary =
            format!("package `{}` has no test named `{wanted}`", selector.package.as_deref().unwrap_or_default());
        return refusal(summary, format!("did you mean `{}`?", binary.describe(path)));
    }
    if wanted.starts_with("pending_") {
        return refusal(format!("`{wanted}` is the draft's placeholder"), "replace it with a test's name");
    }
    if wanted.contains(".rs - ") || wanted.contains("(line ") {
        return not_a_test("a doctest, which cannot be run alone by a lasting name");
    }
    if binaries().any(|binary| binary.benchmarks.iter().any(|path| names(wanted, binary, path))) {
        return not_a_test("a benchmark");
    }
    let first = wanted.split("::").next().unwrap_or_default();
    if binaries().any(|binary| !binary.has_harness && same_crate(first, &binary.target)) {
        return not_a_test("in a target with `harness = false`, which gives no result for a single test");
    }
    let paths: Vec<&str> = binaries().flat_map(|binary| &binary.tests).map(String::as_str).collect();
    let closest = nearest(last_segment(wanted), paths.iter().map(|path| last_segment(path)));
    let near: Vec<_> =
        paths.iter().filter(|path| Some(last_segment(path)) == closest || path.contains(wanted)).collect();
    let help = match near.is_empty() {
        false => format!("did you mean {}?", quoted_list(near)),
        true => "write the test, or check that no `#[cfg]` or feature leaves it out; doctests and targets with \
                 `harness = false` cannot be bound"
            .to_owned(),
    };
    refusal(format!("no test is named `{wanted}`"), help)
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn refusal(summary: String, help: impl Into<String>) -> Stopped {
    Box::new(Evidence::new(Outcome::Error, summary).with_help(help))
}
