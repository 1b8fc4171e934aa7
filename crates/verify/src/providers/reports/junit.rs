//! JUnit XML, as pytest, nextest, Vitest and the Java tools write it.

use roxmltree::{Document, Node};

use super::{Case, line_in};
use crate::providers::output::excerpt;
use crate::providers::{Finding, Outcome};

pub(super) fn read(report: &str) -> Result<Vec<Case>, String> {
    let document = Document::parse(report.trim_start()).map_err(|fault| fault.to_string())?;
    let root = document.root_element();
    if !root.has_tag_name("testsuites") && !root.has_tag_name("testsuite") {
        return Err(format!("it is `<{}>`, and not JUnit XML", root.tag_name().name()));
    }
    let is_nextest = root.attribute("name") == Some("nextest-run");
    Ok(root.descendants().filter(|node| node.has_tag_name("testcase")).map(|node| case(node, is_nextest)).collect())
}

fn case(node: Node, is_nextest: bool) -> Case {
    let (class, name) = (node.attribute("classname").unwrap_or_default(), node.attribute("name").unwrap_or_default());
    let child = |tags: &[&str]| node.children().find(|child| tags.iter().any(|tag| child.has_tag_name(*tag)));
    let is_idle = matches!(node.attribute("status"), Some("notrun" | "disabled" | "skipped"));
    // A test that passed only when it was tried again has not shown anything.
    let (outcome, cause) = match (child(&["failure"]), child(&["error", "flakyFailure", "flakyError"])) {
        (Some(failure), _) => (Outcome::Fail, Some(failure)),
        (None, Some(error)) => (Outcome::Error, Some(error)),
        _ if is_idle || child(&["skipped"]).is_some() => (Outcome::Skip, None),
        _ => (Outcome::Pass, None),
    };
    // JavaScript's runners give the file as the class.
    let is_file = class.contains('/')
        || [".test.", ".spec."].iter().any(|mark| class.contains(mark) && class.ends_with(['s', 'x']));
    let file = node.attribute("file").or(is_file.then_some(class));
    let finding = |cause: Node| {
        let trace = cause.text().filter(|text| !text.trim().is_empty()).or(cause.attribute("message"))?;
        let line = file.and_then(|file| line_in(trace, file));
        Some(Finding { file: file.map(str::to_owned), line, ..excerpt(trace).pop()? })
    };
    let blank = Case {
        file: file.map(str::to_owned),
        ..Case::new(Vec::new(), outcome, Vec::from_iter(cause.and_then(finding)))
    };
    if outcome != Outcome::Pass && ((is_file && name == class) || (class.is_empty() && file.is_some())) {
        return blank;
    }
    let (mut names, case): (Vec<String>, _) = match is_file {
        true => (name.split(" > ").map(str::to_owned).collect(), ""),
        false => {
            let start = name.find(['[', '(']).filter(|at| *at > 0 && !name[..*at].contains(' '));
            let start = start.or(name.rfind("::case_").filter(|_| is_nextest));
            let (stem, case) = name.split_at(start.unwrap_or(name.len()));
            let names = class.split(['.', ':', '$']).chain(stem.split("::")).filter(|part| !part.is_empty());
            (names.map(str::to_owned).collect(), case)
        }
    };
    let package = is_nextest.then(|| names.first().cloned()).flatten();
    if is_nextest {
        names.iter_mut().for_each(|name| *name = name.replace('-', "_"));
    }
    let stem = file.and_then(|file| file.rsplit('/').next()?.split('.').next()).filter(|_| !is_file);
    let module = names.iter().position(|name| Some(name.as_str()) == stem).map_or(usize::from(is_nextest), |at| at + 1);
    Case { module: module.min(names.len().saturating_sub(1)), names, package, case: case.to_owned(), ..blank }
}
