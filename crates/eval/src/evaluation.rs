//! Running a suite. Only the model's answers are kept between runs; every verdict is derived afresh from them.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use intentc_base::{Diagnostic, quoted_list, shorten};
use intentc_engine::{Error, ErrorKind, Parser, Result, Workspace, files};

use crate::metered::Cost;
use crate::report::{Growth, Report};
use crate::standard::Standard;
use crate::subject::{Attempted, needs_embedded_model};
use crate::trial::{Trial, messages};
use crate::verdict::{Measure, Side, Verdict};
use crate::worlds::Ending;
use crate::{Case, Expected, Selection, Subject, Suite, faults, growth, public, suite_file};

/// The baseline writes a token a pass, as it would in use, only in the first cases of a run.
const TIMED_ONE_IN: usize = 5;
const LEAST_TIMED: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub selection: Selection,
    pub sides: Sides,
    /// Sizes of vocabulary at which the choice of operations is measured too.
    pub sizes: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sides {
    #[default]
    Parser,
    Both,
    Baseline,
}

/// A public suite as its makers publish it, or a user's own file.
pub fn read_suite(path: &Path, workspace: &Workspace) -> Result<Suite> {
    match public::read(path)? {
        Some(suite) => Ok(suite),
        None if path.is_dir() => {
            let unknown = Diagnostic::error("bad-suite", format!("{} is no suite that is known here", path.display()));
            Err(unknown.help("name a suite's TOML file, or the folder of BFCL, NESTFUL or τ-bench's retail").into())
        }
        None => suite_file::read(&files::read(path)?, path, workspace),
    }
}

/// Once the workspace's `interrupt` is set or the environment fails, it reports on the cases that are done.
pub fn evaluate(
    suite: &Suite,
    settings: &Settings,
    workspace: &Workspace,
    subject: Subject,
    tell: &mut dyn FnMut(String),
) -> Result<Report> {
    if settings.sides != Sides::Parser && workspace.has_hosted_model()? {
        return Err(needs_embedded_model().into());
    }
    let cases = settings.selection.of(&suite.cases)?;
    let grown = growth::padded(&cases, &suite.cases, &settings.sizes, settings.selection.seed)?;
    let threshold = workspace.parse_options(&cases[0].vocabulary)?.threshold;
    let model = subject.identity.clone();
    let evaluation = Evaluation { workspace, settings, subject: Rc::new(RefCell::new(subject)) };
    let total = cases.len() + grown.iter().map(|(_, cases)| cases.len()).sum::<usize>();
    let mut progress = Progress { workspace, tell, total, done: 0, error: None };

    let timed = if settings.sides == Sides::Both { LEAST_TIMED.max(cases.len() / TIMED_ONE_IN) } else { 0 };
    let (mut verdicts, mut unrunnable) = (Vec::new(), Vec::new());
    progress.each(cases.iter().copied(), |case| {
        let standard = evaluation.standard(case)?;
        let verdict = evaluation.verdict(&standard, verdicts.len() < timed)?;
        if verdict.expected.is_some() && standard.ending.is_none() {
            unrunnable.push(shorten(&case.id, 60).into_owned());
        }
        let sides =
            [("parser", verdict.parser.as_ref().map(|parser| &parser.side)), ("baseline", verdict.baseline.as_ref())];
        let said: Vec<String> = sides.into_iter().filter_map(|(name, side)| Some(outcome(name, side?))).collect();
        verdicts.push(verdict);
        Ok(said.join(", "))
    });
    let mut growth = Vec::new();
    for (size, cases) in &grown {
        let mut choices = Vec::new();
        progress.each(cases.iter(), |case| {
            let guess = evaluation.trial(case)?.0.guess();
            choices.extend(Standard { case, ending: None, passes_by_doing_nothing: None }.choice(&guess));
            Ok(format!("among {size} operations"))
        });
        growth.extend(Growth::of(*size, &choices));
    }

    let mut report = Report::of(suite, &settings.selection, model, threshold, verdicts);
    report.notes.extend(caveats(&cases[..report.cases.len()], &unrunnable));
    (report.selected, report.complete, report.growth) = (cases.len(), progress.done == total, growth);
    match progress.error {
        Some(error) if progress.done == 0 => Err(error),
        error => Ok(Report { stopped_by: error, ..report }),
    }
}

fn outcome(name: &str, side: &Side) -> String {
    let mark = if side.marks.get(&Measure::Right) == Some(&true) { "right" } else { "WRONG" };
    format!("{name} {mark} in {:.1} s", side.cost.seconds)
}

fn caveats(done: &[&Case], unrunnable: &[String]) -> Vec<String> {
    let standing_in = done.iter().filter(|case| case.world.is_none()).count();
    let mut notes = Vec::new();
    if standing_in > 0 {
        let stand_in = "whose results are made up from their types and whose state is the writes that it received";
        notes.push(format!("Cases run against a stand-in, {stand_in}: {standing_in}."));
    }
    if !unrunnable.is_empty() {
        let (why, named) = ("their expected intent does not itself run to its end", quoted_list(unrunnable));
        notes.push(format!("Cases left out of execution, since {why}: {} ({named}).", unrunnable.len()));
    }
    notes
}

struct Progress<'a> {
    workspace: &'a Workspace,
    tell: &'a mut dyn FnMut(String),
    total: usize,
    done: usize,
    error: Option<Error>,
}

impl Progress<'_> {
    fn each<'c>(&mut self, cases: impl Iterator<Item = &'c Case>, mut work: impl FnMut(&'c Case) -> Result<String>) {
        for case in cases {
            if self.error.is_some() || self.workspace.interrupt.load(Ordering::SeqCst) {
                return;
            }
            let start = Instant::now();
            match work(case) {
                Ok(outcome) => {
                    self.done += 1;
                    let (id, seconds) = (shorten(&case.id, 60).replace('\n', " "), start.elapsed().as_secs_f64());
                    (self.tell)(format!("[{}/{}, {seconds:.1} s] {id}: {outcome}", self.done, self.total));
                }
                Err(error) => self.error = Some(error),
            }
        }
    }
}

struct Evaluation<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    subject: Rc<RefCell<Subject>>,
}

impl Evaluation<'_> {
    fn standard<'c>(&self, case: &'c Case) -> Result<Standard<'c>> {
        let (ending, passes_by_doing_nothing) = match &case.expected {
            Expected::Question => (None, None),
            Expected::Intent(intent) => {
                let trial = Trial::of_intent(case, intent, self.workspace)?;
                (trial.stopped.is_none().then_some(trial.ending), None)
            }
            Expected::StateAfter(calls) => {
                let ending = Ending::after(calls, case)?;
                let is_unchanged = Ending::after(&[], case)?.difference(&ending).is_none();
                (Some(ending), Some(is_unchanged))
            }
        };
        Ok(Standard { case, ending, passes_by_doing_nothing })
    }

    fn verdict(&self, standard: &Standard, is_timed: bool) -> Result<Verdict> {
        let (case, sides) = (standard.case, self.settings.sides);
        let trial = (sides != Sides::Baseline).then(|| self.trial(case)).transpose()?;
        let faults = match &case.expected {
            Expected::Intent(intent) if trial.is_some() => {
                faults::inject(intent, &case.vocabulary, &case.context, self.settings.selection.seed)
            }
            _ => Vec::new(),
        };
        Ok(Verdict {
            id: case.id.clone(),
            group: case.group.clone(),
            request: case.request.clone(),
            expected: standard.expected_text(),
            parser: trial.map(|(trial, cost)| standard.parser(&trial, cost)),
            baseline: (sides != Sides::Parser).then(|| self.baseline(standard, is_timed)).transpose()?,
            faults,
        })
    }

    /// With the cost of all its rounds.
    fn trial(&self, case: &Case) -> Result<(Trial, Cost)> {
        let (mut options, total) =
            (self.workspace.parse_options(&case.vocabulary)?, Rc::new(Cell::new(Cost::default())));
        // The model must not be shown the answer.
        options.examples.retain(|example| example.request.trim() != case.request.trim());
        let (subject, own, cost) = (self.subject.clone(), case.clone(), total.clone());
        let parser = Parser {
            model: self.subject.borrow().identity.clone(),
            parse: Box::new(move |words, context| {
                let parsed = subject.borrow_mut().parse(&own, words, context, &options)?;
                cost.set(Cost::shared([cost.get(), parsed.cost], 1));
                Ok(parsed.parse)
            }),
        };
        Ok((Trial::of(case, parser, self.workspace)?, total.get()))
    }

    fn baseline(&self, standard: &Standard, is_timed: bool) -> Result<Side> {
        let (attempt, refusal) = match self.subject.borrow_mut().attempt(standard.case, !is_timed) {
            Ok(attempt) => (attempt, None),
            Err(error) if error.kind == ErrorKind::Refused => {
                (Attempted::default(), Some(messages(&error.diagnostics)))
            }
            Err(error) => return Err(error),
        };
        let ending = standard.case.world.as_ref().map(|_| Ending::after(&attempt.sent, standard.case)).transpose()?;
        let side = standard.baseline(&attempt, ending.as_ref());
        Ok(Side { why: refusal.or(side.why), ..side })
    }
}
