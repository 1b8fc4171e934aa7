use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::rc::Rc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use intentc_base::Diagnostic;
use intentc_engine::{Result, Workspace, files};
use intentc_eval::{Part, Report, Selection, Settings, Sides, Subject, evaluate, read_suite};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::{interrupts, terminal};

/// Measure how faithfully a suite of requests is compiled. No backend of the workspace is called
#[derive(clap::Args)]
pub struct Args {
    /// A TOML file of cases, or the folder of BFCL, NESTFUL or τ-bench's retail
    suite: PathBuf,
    /// Only this group of cases; it can be given more than once
    #[arg(long, value_name = "NAME")]
    group: Vec<String>,
    /// Only this fixed part of each group: a quarter, a fifth, and the rest
    #[arg(long, value_parser = PossibleValuesParser::new(["tune", "calibrate", "test"]).map(part))]
    part: Option<Part>,
    /// At most this many cases, taken evenly from the groups
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Decides the sample, the injected faults and the padding
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also measure the same model calling the tools directly
    #[arg(long)]
    baseline: bool,
    /// Measure only the baseline; a later run with --baseline uses its answers
    #[arg(long, conflicts_with_all = ["baseline", "operations", "min_right"])]
    baseline_only: bool,
    /// Also measure the choice of operations with vocabularies of these sizes, such as 10,50,200
    #[arg(long, value_name = "SIZES", value_delimiter = ',')]
    operations: Vec<NonZeroUsize>,
    /// Where the model's answers and report.html are kept [default: .intentc/eval/SUITE]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Exit 1 if less than this share of the cases is right
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_right: Option<f64>,
}

fn part(name: String) -> Part {
    match name.as_str() {
        "tune" => Part::Tune,
        "calibrate" => Part::Calibrate,
        _ => Part::Test,
    }
}

fn percentage(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).ok_or("write a number from 0 to 100")
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let mut workspace = Workspace::find_or_default(&super::here()?)?;
        workspace.interrupt = interrupts::ASKED_TO_STOP.clone();
        let suite = read_suite(&self.suite, &workspace)?;
        let out = match &self.out {
            Some(out) => out.clone(),
            None => workspace.evaluations_folder()?.join(suite.name.replace(|c: char| !c.is_alphanumeric(), "-")),
        };
        let workspace = Rc::new(workspace);
        let loader = workspace.clone();
        let subject = Subject::new(workspace.model_identity()?, move || loader.load_model(), &out)?;
        let tell = &mut |line| terminal::tell([line]);
        let report = interrupts::deferred(|| evaluate(&suite, &self.settings(), &workspace, subject, tell))?;
        let page = out.join("report.html");
        files::write(&page, &report.page())?;
        let reply = self.outcome(&report).with(json!(report)).with(json!({ "page": page.display().to_string() }));
        Ok(reply.saying(report.lines()).advising([format!("The page is {}", page.display())]))
    }

    fn settings(&self) -> Settings {
        let sample = self.sample.map(NonZeroUsize::get);
        let sizes: std::collections::BTreeSet<usize> = self.operations.iter().map(|size| size.get()).collect();
        Settings {
            selection: Selection { groups: self.group.clone(), part: self.part, sample, seed: self.seed },
            sides: match (self.baseline, self.baseline_only) {
                (_, true) => Sides::Baseline,
                (true, _) => Sides::Both,
                _ => Sides::Parser,
            },
            sizes: sizes.into_iter().collect(),
        }
    }

    fn outcome(&self, report: &Report) -> Reply {
        match (&report.stopped_by, self.min_right.zip(report.right())) {
            (Some(error), _) => error.clone().into(),
            _ if !report.complete => Reply::new(Exit::Waiting),
            (_, Some((least, right))) if (right.count as f64) * 100.0 < least * right.of as f64 => {
                let message = format!("{} of {} cases are right, which is less than {least}%", right.count, right.of);
                Reply::new(Exit::Refused).noting([Diagnostic::error("too-few-right", message)])
            }
            _ => Reply::new(Exit::Done),
        }
    }
}
