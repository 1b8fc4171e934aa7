//! The figures of an evaluation. Its JSON is this structure.

mod page;
mod plots;
mod rate;
mod tables;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::faults::Kind;
use crate::metered::Cost;
use crate::verdict::{Measure, OperationChoice, Parsing, Side, StageAtFault, Verdict};
use crate::{Selection, Suite};
pub use rate::{Paired, Rate};

const THRESHOLDS: [f64; 13] = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99];

#[derive(Serialize)]
pub struct Report {
    pub suite: String,
    pub model: String,
    pub selection: Selection,
    pub selected: usize,
    /// Every selected case was measured, at every size.
    pub complete: bool,
    pub notes: Vec<String>,
    pub measures: Measures,
    pub groups: BTreeMap<String, Measures>,
    pub faults_caught: Vec<Caught>,
    pub operation_choice: Option<ChoiceErrors>,
    pub growth: Vec<Growth>,
    pub stages_at_fault: BTreeMap<StageAtFault, usize>,
    /// At the configured threshold.
    pub answering: Option<Answering>,
    pub curve: Vec<Answering>,
    pub speed: Option<Speed>,
    pub speed_where_both_called: Option<Speed>,
    pub cases: Vec<Verdict>,
    /// The failure of the environment that cut it short.
    #[serde(skip)]
    pub stopped_by: Option<intentc_engine::Error>,
}

pub type Measures = BTreeMap<Measure, Compared>;

#[derive(Serialize)]
pub struct Compared {
    pub parser: Option<Rate>,
    pub baseline: Option<Rate>,
    pub paired: Option<Paired>,
}

#[derive(Serialize)]
pub struct Caught {
    pub kind: Kind,
    /// With the types of levels 0, 0 to 1, and 0 to 2.
    pub by_level: Vec<Rate>,
}

/// How often an operation that a case wants is not in the best guess.
#[derive(Serialize)]
pub struct ChoiceErrors {
    /// Each operation counts as often as it is wanted.
    pub weighted: Rate,
    /// Each operation counts once.
    pub unweighted: f64,
    pub operations: BTreeMap<String, OperationErrors>,
}

#[derive(Serialize)]
pub struct OperationErrors {
    pub missed: Option<Rate>,
    /// The cases in which it was chosen and not wanted.
    pub unwanted: usize,
}

#[derive(Serialize)]
pub struct Growth {
    pub operations: usize,
    /// Of the wanted operations.
    pub missed: Rate,
    /// Of the cases: an operation is missed or unwanted.
    pub wrong_cases: Rate,
}

#[derive(Serialize)]
pub struct Answering {
    pub threshold: f64,
    /// It is below the configured threshold, and a question that low confidence may have caused is taken to fall away.
    pub estimated: bool,
    pub answered_of_servable: Option<Rate>,
    pub answered_of_all: Rate,
    pub right_of_answered: Option<Rate>,
}

/// The means for one case.
#[derive(Serialize)]
pub struct Speed {
    pub cases: usize,
    pub parser: Option<Cost>,
    pub baseline: Option<Cost>,
    pub times_faster: Option<f64>,
}

impl Verdict {
    fn sides(&self) -> [Option<&Side>; 2] {
        [self.parser.as_ref().map(|parser| &parser.side), self.baseline.as_ref()]
    }
}

impl Report {
    pub(crate) fn of(
        suite: &Suite,
        selection: &Selection,
        model: String,
        threshold: f64,
        cases: Vec<Verdict>,
    ) -> Report {
        let parsings = || cases.iter().filter_map(|case| case.parser.as_ref());
        let those =
            |is_wanted: &dyn Fn(&Verdict) -> bool| cases.iter().filter(|case| is_wanted(case)).collect::<Vec<_>>();
        let groups: BTreeSet<&String> = cases.iter().map(|case| &case.group).collect();
        let mut stages_at_fault = BTreeMap::new();
        for stage in parsings().filter_map(|parsing| parsing.stage_at_fault) {
            *stages_at_fault.entry(stage).or_default() += 1;
        }
        let mut thresholds = [&THRESHOLDS[..], &[threshold]].concat();
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        let both_called =
            |case: &Verdict| case.sides().iter().all(|side| side.is_some_and(|side| !side.got.is_empty()));
        Report {
            suite: suite.name.clone(),
            model,
            selection: selection.clone(),
            selected: cases.len(),
            complete: true,
            notes: suite.notes.clone(),
            measures: measures(&those(&|_| true)),
            groups: groups
                .into_iter()
                .map(|name| (name.clone(), measures(&those(&|case| case.group == *name))))
                .collect(),
            faults_caught: caught(&cases),
            operation_choice: ChoiceErrors::of(
                &parsings().filter_map(|parsing| parsing.choice.as_ref()).collect::<Vec<_>>(),
            ),
            growth: Vec::new(),
            stages_at_fault,
            answering: Answering::at(threshold, threshold, &cases),
            curve: thresholds.into_iter().filter_map(|other| Answering::at(other, threshold, &cases)).collect(),
            speed: Speed::of(&those(&|_| true)),
            speed_where_both_called: Speed::of(&those(&both_called)),
            cases,
            stopped_by: None,
        }
    }

    /// The share of cases that the parser got right.
    pub fn right(&self) -> Option<Rate> {
        self.measures.get(&Measure::Right)?.parser
    }

    fn failures(&self) -> impl Iterator<Item = (&Verdict, &Parsing, StageAtFault)> {
        self.cases.iter().filter_map(|case| {
            let parsing = case.parser.as_ref()?;
            Some((case, parsing, parsing.stage_at_fault?))
        })
    }
}

fn measures(cases: &[&Verdict]) -> Measures {
    let sides = cases.iter().flat_map(|case| case.sides()).flatten();
    let taken: BTreeSet<Measure> = sides.flat_map(|side| side.marks.keys().copied()).collect();
    let compared = |measure: Measure| {
        let marks: Vec<[Option<bool>; 2]> =
            cases.iter().map(|case| case.sides().map(|side| side?.marks.get(&measure).copied())).collect();
        let [parser, baseline] = [0, 1].map(|side| Rate::of(marks.iter().filter_map(|marks| marks[side])));
        let only = |parser: bool| marks.iter().filter(|marks| **marks == [Some(parser), Some(!parser)]).count();
        Compared { parser, baseline, paired: parser.and(baseline).map(|_| Paired::new(only(true), only(false))) }
    };
    taken.into_iter().map(|measure| (measure, compared(measure))).collect()
}

fn caught(cases: &[Verdict]) -> Vec<Caught> {
    let tallies = || cases.iter().flat_map(|case| &case.faults);
    let of_kind = |kind: Kind| {
        let own = || tallies().filter(|tally| tally.kind == kind);
        let at = |level: usize| {
            Rate::new(own().map(|tally| tally.caught[level]).sum(), own().map(|tally| tally.injected).sum())
        };
        Some(Caught { kind, by_level: (0..3).map(at).collect::<Option<_>>()? })
    };
    tallies().map(|tally| tally.kind).collect::<BTreeSet<_>>().into_iter().filter_map(of_kind).collect()
}

impl OperationChoice {
    fn misses(&self) -> impl Iterator<Item = bool> {
        self.wanted.iter().map(|op| !self.chosen.contains(op))
    }
}

impl ChoiceErrors {
    fn of(choices: &[&OperationChoice]) -> Option<ChoiceErrors> {
        let errors = |op: &String| {
            let (wanting, others): (Vec<&OperationChoice>, Vec<_>) =
                choices.iter().partition(|choice| choice.wanted.contains(op));
            OperationErrors {
                missed: Rate::of(wanting.iter().map(|choice| !choice.chosen.contains(op))),
                unwanted: others.iter().filter(|choice| choice.chosen.contains(op)).count(),
            }
        };
        let names: BTreeSet<&String> = choices.iter().flat_map(|choice| choice.wanted.union(&choice.chosen)).collect();
        let operations: BTreeMap<_, _> = names.into_iter().map(|op| (op.clone(), errors(op))).collect();
        let rates: Vec<f64> = operations.values().filter_map(|errors| Some(errors.missed?.rate)).collect();
        Some(ChoiceErrors {
            weighted: Rate::of(choices.iter().flat_map(|choice| choice.misses()))?,
            unweighted: rates.iter().sum::<f64>() / rates.len() as f64,
            operations,
        })
    }
}

impl Growth {
    pub(crate) fn of(operations: usize, choices: &[OperationChoice]) -> Option<Growth> {
        Some(Growth {
            operations,
            missed: Rate::of(choices.iter().flat_map(OperationChoice::misses))?,
            wrong_cases: Rate::of(choices.iter().map(|choice| choice.wanted != choice.chosen))?,
        })
    }
}

impl Answering {
    fn at(threshold: f64, configured: f64, cases: &[Verdict]) -> Option<Answering> {
        let answers = |parsing: &Parsing| match parsing.answered {
            true => threshold <= configured || parsing.confidence >= threshold,
            false => parsing.is_only_unsure && (threshold..configured).contains(&parsing.confidence),
        };
        let all = || cases.iter().filter_map(|case| Some((case.expected.is_some(), case.parser.as_ref()?)));
        let answered = all().filter(|(_, parsing)| answers(parsing));
        Some(Answering {
            threshold,
            estimated: threshold < configured,
            answered_of_servable: Rate::of(
                all().filter(|(is_servable, _)| *is_servable).map(|(_, parsing)| answers(parsing)),
            ),
            answered_of_all: Rate::of(all().map(|(_, parsing)| answers(parsing)))?,
            right_of_answered: Rate::of(answered.map(|(_, parsing)| parsing.guess_is_right)),
        })
    }
}

impl Speed {
    fn of(cases: &[&Verdict]) -> Option<Speed> {
        let is_timed = |case: &&&Verdict| case.baseline.as_ref().is_none_or(|baseline| !baseline.is_hastened);
        let cases: Vec<_> = cases.iter().filter(is_timed).collect();
        let [parser, baseline] = [0, 1].map(|side| {
            let costs: Option<Vec<Cost>> = cases.iter().map(|case| Some(case.sides()[side]?.cost)).collect();
            Some(Cost::shared(costs?, cases.len()))
        });
        let both = parser.zip(baseline).filter(|(parser, _)| parser.seconds > 0.0);
        let times_faster = both.map(|(parser, baseline)| baseline.seconds / parser.seconds);
        (!cases.is_empty()).then_some(Speed { cases: cases.len(), parser, baseline, times_faster })
    }
}
