//! A report's figures in words, as both the text and the page show them.

use std::cmp::Reverse;
use std::fmt::Display;

use super::{Compared, Measures, Report, Speed};
use crate::faults::Kind;
use crate::verdict::{Measure, Parsing, StageAtFault, Verdict};

/// The JSON has them all.
const OPERATIONS_SHOWN: usize = 20;

pub(super) struct Table {
    pub title: String,
    pub note: String,
    /// The first is the heading.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// None if it has no row. A column that is empty in every row is left out.
    fn new<const N: usize>(
        title: &str,
        note: &str,
        heading: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Option<Table> {
        let rows: Vec<[String; N]> = [heading.map(str::to_owned)].into_iter().chain(rows).collect();
        let used: Vec<usize> = (0..N).filter(|column| rows[1..].iter().any(|row| !row[*column].is_empty())).collect();
        let rows = rows.iter().map(|row| used.iter().map(|column| row[*column].clone()).collect()).collect();
        (!used.is_empty()).then(|| Table { title: title.to_owned(), note: note.to_owned(), rows })
    }
}

fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

impl Measure {
    pub(super) fn label(self) -> &'static str {
        match self {
            Measure::Right => "Right, asking only if it must",
            Measure::SuiteScore => "The suite's own score",
            Measure::LooseFidelity => "Parse fidelity, loose",
            Measure::StrictFidelity => "Parse fidelity, strict",
            Measure::Validation => "Passes validation",
            Measure::Execution => "Execution is correct",
            Measure::Provenance => "Provenance is complete",
            Measure::NoCall => "Unservable: no call",
            Measure::Asked => "Unservable: asked",
            Measure::WrongWrite => "Wrong write, no question",
            Measure::PassesByDoingNothing => "Passes by doing nothing",
        }
    }
}

impl StageAtFault {
    pub(super) fn label(self) -> &'static str {
        match self {
            StageAtFault::ParseOperation => "parse: operation",
            StageAtFault::ParseArguments => "parse: arguments",
            StageAtFault::ParseNeedlessQuestion => "parse: needless question",
            StageAtFault::Validation => "validation",
            StageAtFault::Compilation => "compilation",
            StageAtFault::Execution => "execution",
        }
    }
}

fn measures(title: &str, note: &str, measures: &Measures) -> Option<Table> {
    let row = |(measure, Compared { parser, baseline, paired }): (&Measure, &Compared)| {
        let paired = paired.map(|only| format!("{} : {}, p = {:.3}", only.only_parser, only.only_baseline, only.p));
        [measure.label().to_owned(), cell(*parser), cell(*baseline), cell(paired)]
    };
    Table::new(title, note, ["", "intentc", "Baseline", "Only intentc : only baseline"], measures.iter().map(row))
}

/// The request, what was expected, what came, and why that is wrong.
pub(super) fn failure(case: &Verdict, parsing: &Parsing) -> [(&'static str, String); 4] {
    let questions = parsing.questions.iter().map(|question| format!("? {question}"));
    let got = parsing.side.got.lines().map(str::to_owned).chain(questions).collect::<Vec<_>>().join("\n");
    let or_nothing = |text: String| if text.is_empty() { "no step".to_owned() } else { text };
    [
        ("request", case.request.clone()),
        ("expected", case.expected.clone().map_or_else(|| "a question".to_owned(), or_nothing)),
        ("got", or_nothing(got)),
        ("why", cell(parsing.side.why.as_ref())),
    ]
}

impl Report {
    pub(super) fn summary(&self) -> String {
        let part = self.selection.part.map(|part| format!(" of the part {part:?}").to_lowercase());
        let sample = self.selection.sample.map(|_| format!(", sampled with seed {}", self.selection.seed));
        let unfinished = if self.complete { "" } else { " It is unfinished: the same command takes it up again." };
        let (done, selected, model) = (self.cases.len(), self.selected, &self.model);
        format!("{done} of {selected} cases{}{}, on {model}.{unfinished}", cell(part), cell(sample))
    }

    pub(super) fn overall_table(&self) -> Option<Table> {
        measures("Measures", "Each share has its 95% interval, and its count.", &self.measures)
    }

    pub(super) fn group_tables(&self) -> impl Iterator<Item = Table> {
        let groups = self.groups.iter().filter(|_| self.groups.len() > 1);
        groups.filter_map(|(name, own)| measures(&format!("Group {name}"), "", own))
    }

    pub(super) fn answering_table(&self) -> Option<Table> {
        let configured = self.answering.as_ref()?.threshold;
        let rows = self.curve.iter().map(|point| {
            let mark = if point.threshold == configured { " configured" } else { "" };
            [
                format!("{}{}{mark}", if point.estimated { "~" } else { "" }, point.threshold),
                cell(point.answered_of_servable),
                point.answered_of_all.to_string(),
                cell(point.right_of_answered),
            ]
        });
        let heading = ["Threshold", "Answered, of servable", "Answered, of all", "Right, of answered"];
        Table::new(
            "Error against the share answered",
            "~ marks an estimate, below the configured threshold.",
            heading,
            rows,
        )
    }

    pub(super) fn growth_table(&self) -> Option<Table> {
        let rows = (self.growth.iter())
            .map(|size| [size.operations.to_string(), size.missed.to_string(), size.wrong_cases.to_string()]);
        let heading = ["Operations", "Wanted operations missed", "Cases with a wrong choice"];
        Table::new("Operation choice as the vocabulary grows", "", heading, rows)
    }

    pub(super) fn other_tables(&self) -> impl Iterator<Item = Table> {
        let stages = self.stages_at_fault.iter().map(|(stage, count)| [stage.label().to_owned(), count.to_string()]);
        let stages = Table::new("The stage at fault", "", ["Stage", "Cases"], stages);
        [self.faults_table(), self.choice_table(), self.speed_table(), stages].into_iter().flatten()
    }

    fn faults_table(&self) -> Option<Table> {
        let rows = self.faults_caught.iter().map(|caught| {
            let kind = match caught.kind {
                Kind::SwappedOperands => "Swapped operands",
                Kind::WrongDomainType => "A wrong domain type",
                Kind::WrongOperation => "A wrong operation",
            };
            let [plain, domain, effects] = [0, 1, 2].map(|level| cell(caught.by_level.get(level)));
            [kind.to_owned(), plain, domain, effects]
        });
        let heading = ["Fault", "Level 0: plain types", "Level 1: domain types", "Level 2: effects"];
        Table::new("Injected faults that are caught", "", heading, rows)
    }

    fn choice_table(&self) -> Option<Table> {
        let choice = self.operation_choice.as_ref()?;
        let mut operations: Vec<_> = choice.operations.iter().collect();
        operations.sort_by_key(|(_, errors)| Reverse(errors.missed.map_or(0, |missed| missed.count) + errors.unwanted));
        let mut note = format!(
            "Missed, weighted by frequency: {}. With each operation counted once: {:.1}%.",
            choice.weighted,
            choice.unweighted * 100.0
        );
        if operations.len() > OPERATIONS_SHOWN {
            note += &format!(" These are the worst {OPERATIONS_SHOWN} of {}.", operations.len());
        }
        let rows = (operations.into_iter().take(OPERATIONS_SHOWN))
            .map(|(op, errors)| [op.clone(), cell(errors.missed), errors.unwanted.to_string()]);
        Table::new("Operation choice", &note, ["Operation", "Missed", "Chosen unwanted"], rows)
    }

    fn speed_table(&self) -> Option<Table> {
        let row = |(name, speed): (&str, &Option<Speed>)| {
            let speed = speed.as_ref()?;
            let [parser, baseline] = [speed.parser, speed.baseline].map(|cost| {
                cell(cost.map(|cost| match cost.passes {
                    0.0 => format!("{:.2} s", cost.seconds),
                    passes => format!("{:.2} s, {passes:.0} passes, {:.0} tokens", cost.seconds, cost.tokens),
                }))
            });
            Some([
                format!("{name}: {}", speed.cases),
                parser,
                baseline,
                cell(speed.times_faster.map(|times| format!("{times:.2}"))),
            ])
        };
        let rows =
            [("Timed", &self.speed), ("Both made calls", &self.speed_where_both_called)].into_iter().filter_map(row);
        let note = "Means for one case, without computing the attention state of prompts that are kept.";
        Table::new("Speed", note, ["Cases", "intentc", "Baseline", "Times faster"], rows)
    }
}
