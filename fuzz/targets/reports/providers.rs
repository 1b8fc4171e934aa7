//! The readers of reports are private, and their crate is slow to build. So their files are built here, beside as much
//! of `intentc_verify::providers` as they name.
#![allow(dead_code)]

#[path = "../../../crates/verify/src/providers/cargo_test/report.rs"]
mod libtest;
#[path = "../../../crates/verify/src/providers/output.rs"]
mod output;
#[path = "../../../crates/verify/src/providers/reports/mod.rs"]
mod reports;

use intentc_process::{Ending, Finished};

pub fn read(report: &str) {
    [Format::Jest, Format::Go, Format::Junit].into_iter().for_each(|format| drop(reports::cases(format, report)));
    drop((reports::eslint(report), reports::sarif(report)));
    for (status, log) in [(0, "ok a\n"), (101, "failed a\n"), (101, report)] {
        let finished = Finished { ending: Ending::Exited(status), stdout: report.into(), stderr: report.into() };
        libtest::judge(&cargo::Cargo::default(), "a", &finished, log);
    }
}

enum Format {
    Jest,
    Go,
    Junit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Pass,
    Fail,
    Error,
    Skip,
}

#[derive(Clone, Debug, Default)]
pub struct Finding {
    message: String,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
}

pub struct Evidence;

impl Evidence {
    fn new(_: Outcome, _: String) -> Evidence {
        Evidence
    }

    fn with_help(self, _: &str) -> Evidence {
        self
    }

    fn with_findings(self, _: Vec<Finding>) -> Evidence {
        self
    }
}

mod cargo {
    use super::Finding;

    #[derive(Default)]
    pub struct Cargo {
        pub timeout: std::time::Duration,
    }

    impl Cargo {
        pub fn finding(&self, message: String, file: &str, line: usize, column: usize) -> Finding {
            Finding { message, file: Some(file.to_owned()), line: Some(line), column: Some(column) }
        }
    }
}
