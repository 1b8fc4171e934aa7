//! Tools' reports, read into cases or remarks. Paths are as the tool gave them.

mod eslint;
mod go;
mod jest;
mod junit;
mod sarif;

use regex::Regex;

pub(super) use eslint::read as eslint;
pub(super) use sarif::read as sarif;

use super::{Finding, Format, Outcome};

/// One run of one test.
#[derive(Clone, Debug)]
pub(super) struct Case {
    pub file: Option<String>,
    pub package: Option<String>,
    /// From the outermost module or suite to the test itself.
    pub names: Vec<String>,
    /// How many of `names` only repeat its file or package.
    pub module: usize,
    /// What tells it from the other cases of a parameterised test.
    pub case: String,
    pub outcome: Outcome,
    pub findings: Vec<Finding>,
}

impl Case {
    fn new(names: Vec<String>, outcome: Outcome, findings: Vec<Finding>) -> Case {
        Case { file: None, package: None, names, module: 0, case: String::new(), outcome, findings }
    }
}

pub(super) struct Remark {
    pub finding: Finding,
    pub is_error: bool,
}

pub(super) fn cases(format: Format, report: &str) -> Result<Vec<Case>, String> {
    match format {
        Format::Jest => jest::read(report),
        Format::Go => go::read(report),
        _ => junit::read(report),
    }
}

/// The lines of `output` that fit the pattern.
pub(super) fn lines(pattern: Option<Regex>, output: &str) -> Vec<Remark> {
    let remark = |line: &str| {
        let found = pattern.as_ref()?.captures(line)?;
        let text = |name| found.name(name).map(|part| part.as_str().to_owned());
        let number = |name| text(name)?.parse().ok();
        let message = text("message").unwrap_or_else(|| line.to_owned());
        Some(Remark {
            finding: Finding { message, file: text("file"), line: number("line"), column: number("column") },
            is_error: true,
        })
    };
    output.lines().filter_map(remark).collect()
}

fn json<T: serde::de::DeserializeOwned>(report: &str) -> Result<T, String> {
    serde_json::from_str(report).map_err(|fault| fault.to_string())
}

/// The last line of `file` that a trace names, as `file:12`.
fn line_in(trace: &str, file: &str) -> Option<usize> {
    let after = trace.rsplit_once(&format!("{file}:"))?.1;
    after[..after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len())].parse().ok()
}
